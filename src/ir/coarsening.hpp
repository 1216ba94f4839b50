// The geometry of coarsening, on which the compiler and the launch must agree. A *block* is what
// the GPU is told is a group, and a *thread* what it is told is a work-item.
#pragma once

#include "ir/launch.hpp"

#include <string>

namespace cw::ir {

/// The groups along the coarsened dimension: `head` that run alone, `merged` blocks of `factor`
/// groups each, and `tail` that run alone. The merged blocks are dispatched first.
struct GroupSplit {
  std::uint64_t head = 0;
  std::uint64_t merged = 0;
  std::uint64_t tail = 0;

  [[nodiscard]] std::uint64_t blocks() const { return head + merged + tail; }
};

GroupSplit splitGroups(std::uint64_t groups, const Coarsening& coarsening);

/// Whether `coarsening` suits the kernel's interface and the grid. Its code may still forbid it.
bool mayCoarsen(const KernelInfo& kernel, const Grid& grid, const Coarsening& coarsening);

/// The blocks and threads that run `grid`.
Grid dispatchedGrid(Grid grid, const Coarsening& coarsening);

/// `facts` with the sizes of that grid, and no coarsening.
LaunchFacts dispatchedFacts(LaunchFacts facts);

/// A block's work-group memory that is sized at launch.
std::uint64_t dispatchedLocalBytes(const Coarsening& coarsening);

std::string describe(const Coarsening& coarsening);

} // namespace cw::ir
