#pragma once

#include "api/opencl/context.hpp"
#include "frontend/spirv/reader.hpp"
#include "runtime/program.hpp"

#include <map>

namespace cw::opencl {

using Binary = std::shared_ptr<const ir::Program>;

/// What a program is on one of its devices.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  Binary binary;
  std::optional<runtime::Program> executable; ///< Once an Executable binary has been built.
};

class Program final : public ObjectOf<Program, cl_program, CL_INVALID_PROGRAM> {
public:
  enum class Origin : std::uint8_t { Source, Spirv, Binaries, Link };

  Program(Context& context, std::string source, Origin origin = Origin::Source);
  /// One binary for each device.
  Program(Context& context, Devices devices, std::span<const Binary> binaries);
  /// For the linker to fill.
  Program(Context& context, Devices devices);

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Devices& devices() const { return devices_; }
  [[nodiscard]] Origin origin() const { return origin_; }
  /// The text, or the SPIR-V module.
  [[nodiscard]] const std::string& source() const { return source_; }

  /// Throws cw::Error.
  [[nodiscard]] frontend::spirv::Shader readSpirv(ir::ProgramKind kind) const;
  void setConstant(cl_uint id, std::uint64_t bits);

  /// Throws CL_INVALID_DEVICE if `device` is not one of the program's.
  [[nodiscard]] Build buildFor(const Device& device) const;

  /// That of the first device that has an executable. Throws CL_INVALID_PROGRAM_EXECUTABLE.
  [[nodiscard]] Binary executable() const;

  /// False if it was built from source without -cl-kernel-arg-info.
  [[nodiscard]] bool describesArguments() const;

  /// Makes a device's build, given the binary that it had. A failure is in the result.
  using Step = std::function<Build(Device&, const Binary&)>;

  /// Replaces the build of each of `devices`, and holds no lock while `step` runs. Throws
  /// CL_INVALID_OPERATION if one of them is being built, or if the program has kernels.
  void rebuild(const Devices& devices, const Step& step);

  /// While a kernel holds one of these, the program lives and cannot be rebuilt.
  [[nodiscard]] std::shared_ptr<Program> attach();

private:
  Ref<Context> context_;
  Devices devices_;
  Origin origin_;
  std::string source_;

  mutable std::mutex mutex_;
  std::vector<Build> builds_ = std::vector<Build>(devices_.size());
  std::weak_ptr<Program> attachment_;
  std::map<cl_uint, std::uint64_t> constants_;
};

} // namespace cw::opencl
