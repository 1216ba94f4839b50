#pragma once

#include "api/opencl/buffer.hpp"
#include "api/opencl/program.hpp"
#include "runtime/kernel.hpp"

namespace cw::opencl {

cl_kernel_arg_access_qualifier accessQualifierOf(const ir::ArgumentInfo& argument);

/// As the specification says, only one thread at a time may set a kernel's arguments.
class Kernel final : public ObjectOf<Kernel, cl_kernel, CL_INVALID_KERNEL> {
public:
  Kernel(Program& program, std::string_view name);
  /// The copy has the same arguments, and a handle of its own.
  Kernel(const Kernel& other);

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] Context& context() const { return program_->context(); }

  /// Its name and arguments are the same on every device.
  [[nodiscard]] const ir::KernelInfo& info() const { return builds_.front().info(); }

  /// Throws CL_INVALID_ARG_INDEX.
  [[nodiscard]] const ir::ArgumentInfo& argument(cl_uint index) const;

  /// Its buffers are null and its images unset. Throws `absentCode` if it was not built for
  /// `device`.
  [[nodiscard]] const runtime::Kernel& builtFor(const Device& device, cl_int absentCode) const;

  void setArgument(cl_uint index, std::size_t size, const void* value);

  /// For shared virtual memory.
  void setPointer(cl_uint index, const void* pointer);
  void setIndirect(std::span<const void* const> pointers) {
    indirect_.assign(pointers.begin(), pointers.end());
  }

  /// The kernel to launch on `device`, with all its arguments.
  [[nodiscard]] runtime::Kernel bind(const Device& device) const;

private:
  void bindSharedMemory(const Device& device, runtime::Kernel& bound) const;

  std::shared_ptr<Program> program_;
  std::vector<runtime::Kernel> builds_; ///< One for each device that has it.
  /// By argument. The specification forbids a kernel to keep them alive.
  std::vector<Weak<Buffer>> buffers_;
  std::map<cl_uint, const void*> pointers_;
  std::vector<const void*> indirect_;
};

} // namespace cw::opencl
