// The order in which a pack visits blocks when its lanes take different paths.
#pragma once

#include "backend/cpu/vector/shapes.hpp"

namespace cw::cpu::vector {

/// One block or, with no block, the end of an iteration of a divergent loop.
struct Step {
  static constexpr unsigned kNone = ~0U;

  llvm::BasicBlock* block = nullptr;
  const llvm::Loop* ends = nullptr;

  /// The step that dominates this one, and forgets who was sent here before.
  unsigned parent = kNone;
  /// An earlier step that has the same active lanes, if that is certain.
  unsigned sameLanesAs = kNone;
  /// Where to go if no lane is active here. Without it, one always is.
  unsigned skipTo = kNone;

  /// For each edge of the block's branch, the step that its lanes wait for...
  std::array<unsigned, 2> target{kNone, kNone};
  /// ...and the step that runs next. A divergent branch has the same one twice. The end of an
  /// iteration goes to the header and to the exit.
  std::array<unsigned, 2> next{kNone, kNone};
};

/// A uniform branch stays a branch. A divergent one runs both sides in turn.
std::vector<Step> scheduleBlocks(const Shapes& shapes);

} // namespace cw::cpu::vector
