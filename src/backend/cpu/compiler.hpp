// The CPU back end: kernel IR to machine code, as bytes that the disk cache can hold.
#pragma once

#include "ir/launch.hpp"
#include "ir/program.hpp"
#include "support/bytes.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace cw::cpu {

inline constexpr std::uint32_t kMaxGroupSize = 4096;
inline constexpr std::uint64_t kMaxLocalBytes = std::uint64_t{1} << 20;
inline constexpr std::uint64_t kMaxPrivateBytes = std::uint64_t{16} << 20;

/// The most work-items in one vector, which may span several registers.
inline constexpr std::uint32_t kMaxLanes = 64;

struct Target {
  std::string name;      ///< "avx512", "avx2", "sse4", "neon" or "reference".
  std::string processor; ///< LLVM's name for the processor to tune for.
  std::string features;  ///< LLVM's list of the instructions that may be used.
  unsigned vectorBits = 128;
  bool hasFusedMultiplyAdd = false;
  bool hasMaskRegisters = false;
  bool reference = false; ///< Each work-item is a coroutine.
  bool literal = false;   ///< And its code is not optimised at all.
};

/// The target that a value of CROSSWARP_CPU names, or the host's widest if it is empty. Throws if
/// the name is unknown or the host lacks those instructions.
Target findTarget(std::string_view name);

/// Whether cpu::regroup chooses the kernel's groups. Their rows are then whole rows of the grid, or
/// multiples of kMaxLanes.
bool isRegrouped(const ir::KernelInfo& kernel);

/// `facts` without those that would not change the code, so that fewer variants are built.
ir::LaunchFacts usefulFacts(const ir::KernelInfo& kernel, const Target& target,
                            ir::LaunchFacts facts);

/// Whether `variant` runs groups of one work-item one by one, though those of `launch` could merge.
bool leavesLanesIdle(const ir::KernelInfo& kernel, const ir::LaunchFacts& variant,
                     const ir::LaunchFacts& launch);

/// Throws ErrorKind::Unsupported if the CPU cannot run `kernel`. Runs no LLVM.
void checkSupported(const ir::KernelInfo& kernel);

/// One variant of one kernel, for cpu::Executable.
Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
              const ir::LaunchFacts& facts, const Target& target);

/// The same as assembly text.
std::string compileToAssembly(const ir::Program& program, const ir::KernelInfo& kernel,
                              const ir::LaunchFacts& facts, const Target& target);

} // namespace cw::cpu
