#include "ir/coarsening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace cw::ir {
namespace {

using Kind = Coarsening::Kind;

bool worksAlone(const KernelInfo& kernel, const Coarsening& coarsening) {
  return !kernel.usesBarriers && !kernel.usesSubgroups && kernel.staticLocalBytes == 0 &&
         coarsening.dynamicLocalBytes == 0;
}

/// Whether the threads of one sub-group always run the work-items of one, in order.
bool keepsSubgroups(const GroupSize& group, const Coarsening& coarsening) {
  std::uint32_t inner = group[coarsening.dimension] / coarsening.factor;
  for (unsigned dimension = 0; dimension < coarsening.dimension; ++dimension)
    inner *= group[dimension];
  return inner % kSubgroupSize == 0;
}

} // namespace

GroupSplit splitGroups(std::uint64_t groups, const Coarsening& coarsening) {
  const std::uint64_t spared = coarsening.sparesEdges && groups >= 2 ? 1 : 0;
  const std::uint64_t merged = (groups - (2 * spared)) / coarsening.factor;
  return {spared, merged, groups - spared - (merged * coarsening.factor)};
}

bool mayCoarsen(const KernelInfo& kernel, const Grid& grid, const Coarsening& coarsening) {
  const unsigned dimension = coarsening.dimension;
  const bool dividesGroup = grid.group[dimension] % coarsening.factor == 0;
  const bool hasGroups = splitGroups(grid.groupCount(dimension), coarsening).merged != 0;
  if (kernel.prints)
    return false;
  switch (coarsening.kind) {
  case Kind::Items:
    return dividesGroup && (!kernel.usesSubgroups || keepsSubgroups(grid.group, coarsening));
  case Kind::Groups:
    return hasGroups;
  case Kind::Neighbours:
    return dividesGroup && hasGroups && worksAlone(kernel, coarsening);
  case Kind::Packed:
    return hasGroups && worksAlone(kernel, coarsening);
  default:
    return false;
  }
}

Grid dispatchedGrid(Grid grid, const Coarsening& coarsening) {
  const unsigned dimension = coarsening.dimension;
  std::uint64_t blocks = grid.groupCount(dimension);
  if (coarsening.kind == Kind::Items) {
    grid.group[dimension] /= coarsening.factor;
  } else if (coarsening.kind == Kind::Packed) {
    grid.group[dimension] *= coarsening.factor;
    blocks = grid.groupCount(dimension);
  } else {
    blocks = splitGroups(blocks, coarsening).blocks();
  }
  grid.size[dimension] = blocks * grid.group[dimension];
  return grid;
}

LaunchFacts dispatchedFacts(LaunchFacts facts) {
  if (const Coarsening coarsening = std::exchange(facts.coarsening, {})) {
    const Grid grid =
        dispatchedGrid({.size = *facts.gridSize, .group = *facts.groupSize}, coarsening);
    facts.gridSize = grid.size;
    facts.groupSize = grid.group;
  }
  return facts;
}

std::uint64_t dispatchedLocalBytes(const Coarsening& coarsening) {
  return std::uint64_t{coarsening.dynamicLocalBytes} *
         (coarsening.kind == Kind::Groups ? coarsening.factor : 1);
}

std::string describe(const Coarsening& coarsening) {
  constexpr std::array kPhrases{
      "", "a thread runs {} work-items of its group", "a thread runs a work-item of {} groups",
      "a thread runs {} neighbouring work-items", "a block holds {} groups"};
  std::string text =
      fmt::format(fmt::runtime(kPhrases.at(static_cast<int>(coarsening.kind))), coarsening.factor);
  text += fmt::format(" along {}", "xyz"[coarsening.dimension]);
  if (coarsening.sparesEdges)
    text += " but at the edges";
  if (coarsening.dynamicLocalBytes != 0)
    text += fmt::format(" with {} bytes of work-group arguments", coarsening.dynamicLocalBytes);
  return text;
}

} // namespace cw::ir
