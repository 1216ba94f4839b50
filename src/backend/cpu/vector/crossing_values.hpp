// Finds what a pack must remember while the others catch up with it at a barrier.
#pragma once

#include "backend/cpu/vector/shapes.hpp"

#include <llvm/ADT/SetVector.h>

namespace cw::cpu::vector {

/// The blocks that follow a barrier. Each has one predecessor, and no phi.
using ResumePoints = llvm::SmallSetVector<llvm::BasicBlock*, 8>;

struct CrossingValue {
  llvm::Instruction* value;
  bool sameForAllPacks;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> liveAt; ///< Resume points.
};

/// Computes cheap values again where they are used, and returns the others that live across a
/// barrier. Variables in memory are left out.
std::vector<CrossingValue> findCrossingValues(const Shapes& acrossPacks,
                                              const ResumePoints& points);

} // namespace cw::cpu::vector
