// The vector arithmetic of a kernel's deepest loops, as one straight run of steps.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace llvm {
class Instruction;
} // namespace llvm

namespace cw::cpu::vector {

class Shapes;

/// Whether `value` takes a vector register once the kernel is widened.
bool needsVector(const Shapes& shapes, const llvm::Instruction& value);

class LoopBody {
public:
  explicit LoopBody(const Shapes& shapes);

  /// The operations for each one on the longest chain.
  [[nodiscard]] double parallelism() const;
  /// The spills and reloads for each operation, if registers hold `words` for each work-item.
  [[nodiscard]] double spillShare(double words) const;

private:
  struct Step {
    double words = 0;                     ///< Of its result.
    llvm::SmallVector<unsigned, 3> reads; ///< Earlier steps. Invariants can stay in memory.
    llvm::SmallVector<unsigned, 3> uses;  ///< In order. The next iteration's is past the end.
  };

  std::vector<Step> steps_;
  double operations_ = 0;
  unsigned longestChain_ = 1;
};

} // namespace cw::cpu::vector
