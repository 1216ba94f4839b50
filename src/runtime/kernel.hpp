#pragma once

#include "runtime/image.hpp"
#include "runtime/program.hpp"

#include <string_view>
#include <vector>

namespace cw::runtime {

/// Where a Local argument's share begins, if the earlier ones end at `offset`.
constexpr std::uint64_t alignLocal(std::uint64_t offset) {
  return (offset + ir::kLocalAlignment - 1) / ir::kLocalAlignment * ir::kLocalAlignment;
}

/// Throws ErrorKind::InvalidArgument, listing the program's kernels, if it has none of that name.
/// An empty name means the only one.
const ir::KernelInfo& chooseKernel(const ir::Program& code, std::string_view name);

/// A kernel and the arguments for its next launch. A launch takes a snapshot, and a copy has
/// arguments of its own. Arguments are numbered as in KernelInfo.
class Kernel {
public:
  /// `name` is as for chooseKernel().
  Kernel(Program program, std::string_view name);

  [[nodiscard]] const Program& program() const { return program_; }
  /// With the source's arguments only.
  [[nodiscard]] const ir::KernelInfo& info() const { return declared_ ? *declared_ : *info_; }
  /// As the program has it.
  [[nodiscard]] const ir::KernelInfo& compiledInfo() const { return *info_; }

  // Each throws ErrorKind::InvalidArgument, with the argument's name and the kernel's signature, if
  // the index, the kind or the size is wrong.
  void setValue(std::size_t index, ByteView value);
  void setBuffer(std::size_t index, Buffer buffer);
  /// A pointer as C has it, of which `buffer` is the view if one is known. The kernel may index
  /// backwards from it, and any address will do as long as the kernel does not use it.
  void setPointer(std::size_t index, Buffer buffer, std::uint64_t address);
  void setLocal(std::size_t index, std::uint64_t bytes);
  void setImage(std::size_t index, Image image);
  void setSampler(std::size_t index, const Sampler& sampler);

  /// What the kernel may reach through pointers and handles in memory or in Value arguments. A
  /// launch brings it to the device and keeps it alive. An image is its levels and its descriptors.
  void setIndirect(std::vector<Buffer> buffers) { indirect_ = std::move(buffers); }
  [[nodiscard]] const std::vector<Buffer>& indirect() const { return indirect_; }

  /// The work-group memory that a launch would use now, static and dynamic.
  [[nodiscard]] std::uint64_t localBytes() const;

  struct Binding {
    bool isSet = false;
    Buffer buffer;
    std::uint64_t localBytes = 0;
    Image image;
    bool isLoose = false; ///< The kernel may touch more through it than `buffer`.
  };

  [[nodiscard]] const std::vector<Binding>& bindings() const { return bindings_; }

  /// The argument block, with only the Value and Sampler arguments filled in.
  [[nodiscard]] const Bytes& values() const { return values_; }

  /// Throws ErrorKind::InvalidArgument: "argument 2 ('n') of kernel 'f' PROBLEM", and the
  /// signature.
  [[noreturn]] void rejectArgument(std::size_t index, std::string_view problem) const;

private:
  void expect(std::size_t index, ir::ArgumentKind kind) const;

  Program program_;
  const ir::KernelInfo* info_;
  std::shared_ptr<const ir::KernelInfo> declared_; ///< Null if it is the same.
  std::vector<Binding> bindings_;
  std::vector<Buffer> indirect_;
  Bytes values_;
};

} // namespace cw::runtime
