// Sliding windows: a function that is stored outside a serial loop computes, in each iteration,
// only what the one before did not. If it does not move at all, only the first computes anything.
//
//   for y:                        store f, folded to 4 rows
//     f over [y - 1, y + 1]   →   for y:
//                                   f over [select(0 < y, y + 1, y - 1), y + 1]
#pragma once

#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {

struct Window {
  std::vector<Box> regions;    ///< What is left for each stage to compute.
  std::vector<Box> reach;      ///< The same, but never empty: it then needs what its last row did.
  std::string loop;            ///< The outermost loop that it slides on. Storage lies outside it.
  std::vector<bool> isGuarded; ///< The dimensions in which it must compute no more than is left.
  std::optional<Fold> fold;
  Expr isDue = boolean(true); ///< False after the start of the loops in which it stands still.
};

/// `stages` has the region of each. `loops` are the variables of the serial loops between the
/// function's compute level and its store level, innermost first.
std::optional<Window> slide(const Function& function, const std::vector<Box>& stages,
                            const std::vector<std::string>& loops);

} // namespace cw::pipeline
