// The PTX back end: kernel IR to the text that NVIDIA's driver compiles. It needs no GPU.
#pragma once

#include "backend/ptx/launch.hpp"
#include "ir/program.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace cw::ptx {

inline constexpr std::uint32_t kMaxGroupSize = 1024;
inline constexpr ir::GroupSize kMaxGroupExtent{1024, 1024, 64};
inline constexpr std::uint64_t kMaxPrivateBytes = std::uint64_t{512} << 10;
/// The driver takes 4 KiB of parameters, of which the grid needs some.
inline constexpr std::uint32_t kMaxArgumentBytes = 3840;

/// The default is the oldest that is supported. Its code runs on every later GPU.
struct Target {
  unsigned architecture = 70; ///< The compute capability, times ten.
};

/// The newest target that a GPU of this compute capability (times ten) runs. None if it is too old.
std::optional<Target> findTarget(unsigned computeCapability);

/// `facts` without those that would not change the code, so that fewer variants are built.
ir::LaunchFacts usefulFacts(const ir::KernelInfo& kernel, ir::LaunchFacts facts);

/// Throws ErrorKind::Unsupported if no NVIDIA GPU can run `kernel`. Runs no LLVM.
void checkSupported(const ir::KernelInfo& kernel);

struct Variant {
  LaunchNeeds needs;
  std::string text;
  std::uint32_t threads = 0; ///< In its largest group. A directive in `text` says the same.

  /// The text without that directive, which lets the driver use too many registers for the group.
  [[nodiscard]] std::string unboundedText() const;
};

/// One variant of one kernel. launch.hpp says how to call it.
Variant compile(const ir::Program& program, const ir::KernelInfo& kernel,
                const ir::LaunchFacts& facts, const Target& target);

/// The generic variants of `kernels`, as one module for the oldest target.
std::string compileTogether(const ir::Program& program, std::span<const ir::KernelInfo> kernels);

} // namespace cw::ptx
