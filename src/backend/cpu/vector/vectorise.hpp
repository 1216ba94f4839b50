// The vectoriser: turns the code of one work-item into the code of a whole group.
#pragma once

#include "ir/launch.hpp"

#include <cstdint>
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace cw::ir {
class PassRunner;
} // namespace cw::ir

namespace cw::cpu::vector {

/// What the vectoriser must know of the processor.
struct Machine {
  unsigned vectorBits = 128;
  unsigned registers = 16;
  bool hasMaskRegisters = false;
  bool hasMaskedWords = false;     ///< Loads and stores of 32 and 64 bits take a mask.
  bool hasFastMaskedLoad = false;  ///< It costs no more than a plain one, and is prefetched too.
  bool splitsShortRecords = false; ///< With any shuffle of two registers, or with loads that do so.
  bool hasFastGather = false;
  bool hasMaskedGather = false; ///< Its gather is the faster way only where some lanes are idle.
  bool hasFastScatter = false;

  /// The number of 32-bit values in a register.
  [[nodiscard]] unsigned nativeLanes() const { return vectorBits / 32; }
};

struct Result {
  std::string declined; ///< Why the kernel was left half done, or empty.
  /// It was left half done, as scalar code is best, and that is shorter without `smallBuffers`.
  bool regretsNarrowing = false;
  unsigned lanes = 0;
  std::string remarks; ///< What was done and why, in lines.
  std::uint64_t stackBytesPerPack = 0;
};

/// Needs `kernel` inlined and specialised. Leaves it without line tables, local and global ids,
/// barriers and sub-group operations, to be called once for each group.
Result vectorise(ir::PassRunner& passes, llvm::Function& kernel, const ir::KernelInfo& info,
                 const ir::LaunchFacts& facts, const Machine& machine);

} // namespace cw::cpu::vector
