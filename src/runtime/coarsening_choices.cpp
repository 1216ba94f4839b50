// The ways to coarsen one launch.
#include "ir/coarsening.hpp"
#include "runtime/tuner.hpp"

#include <algorithm>

namespace cw::runtime {
namespace {

using Kind = ir::Coarsening::Kind;

/// More would leave a multiprocessor too few blocks, and no room to emulate sub-groups.
constexpr std::uint64_t kMostLocalBytes = 32 << 10;
/// With fewer groups, those that run alone at the edges would be too many of them.
constexpr std::uint64_t kGroupsToSpareEdges = 48;
constexpr std::uint32_t kPackedThreads = 128;

class Choices {
public:
  Choices(const ir::KernelInfo& kernel, const ir::Grid& grid, const DeviceProperties& device,
          const ir::Coarsening& shape)
      : kernel_(kernel), grid_(grid), device_(device), shape_(shape) {}

  /// Returns false if it does not suit.
  bool add(Kind kind, unsigned dimension, std::uint32_t factor, bool sparesEdges) {
    const ir::Coarsening way{kind, dimension, factor,
                             sparesEdges && (kind == Kind::Groups || kind == Kind::Neighbours),
                             shape_.dynamicLocalBytes};
    if (!ir::mayCoarsen(kernel_, grid_, way) || !fits(way))
      return false;
    if (std::ranges::count(ways, way) == 0)
      ways.push_back(way);
    return true;
  }

  bool add(Kind kind, unsigned dimension, std::uint32_t factor) {
    return add(kind, dimension, factor, grid_.groupCount(dimension) >= kGroupsToSpareEdges);
  }

  std::vector<ir::Coarsening> ways;

private:
  [[nodiscard]] bool fits(const ir::Coarsening& way) const {
    const ir::GroupSize block = ir::dispatchedGrid(grid_, way).group;
    const std::uint64_t local = (kernel_.staticLocalBytes + way.dynamicLocalBytes) * way.factor;
    return block[0] * block[1] * block[2] <= device_.maxGroupSize &&
           block[way.dimension] <= device_.maxGroupShape[way.dimension] &&
           (way.kind != Kind::Groups || local <= std::min(kMostLocalBytes, device_.localBytes));
  }

  const ir::KernelInfo& kernel_;
  const ir::Grid& grid_;
  const DeviceProperties& device_;
  const ir::Coarsening& shape_;
};

} // namespace

std::vector<ir::Coarsening> promisingCoarsenings(const ir::KernelInfo& kernel, const ir::Grid& grid,
                                                 const DeviceProperties& device,
                                                 const ir::Coarsening& shape) {
  Choices choices(kernel, grid, device, shape);
  const std::uint32_t items = grid.group[0] * grid.group[1] * grid.group[2];
  if (items <= device.groupMultiple && choices.add(Kind::Packed, 0, kPackedThreads / items))
    return choices.ways;

  if (choices.add(Kind::Neighbours, 0, 4)) {
    // Neighbours in a row merge their accesses, and those in a column keep them coalesced.
    const unsigned across = grid.size[2] > 1 ? 2 : grid.size[1] > 1 ? 1 : 0;
    if (across == 0 || !choices.add(Kind::Neighbours, across, 4))
      choices.add(Kind::Groups, across, 4);
    choices.add(Kind::Groups, 0, 2);
    return choices.ways;
  }

  const unsigned outermost = grid.group[2] > 1 ? 2 : grid.group[1] > 1 ? 1 : 0;
  for (const std::uint32_t factor : {2, 4}) {
    // Warps keep their members, as old code exchanges values within one with no barrier.
    if (items % (factor * device.groupMultiple) == 0)
      choices.add(Kind::Items, outermost, factor);
    // Edges are not worth a second copy of a kernel that has barriers.
    choices.add(Kind::Groups, 0, factor,
                !kernel.usesBarriers && grid.groupCount(0) >= kGroupsToSpareEdges);
  }
  return choices.ways;
}

std::vector<ir::Coarsening> possibleCoarsenings(const ir::KernelInfo& kernel, const ir::Grid& grid,
                                                const DeviceProperties& device,
                                                const ir::Coarsening& shape) {
  Choices choices(kernel, grid, device, shape);
  for (const Kind kind : {Kind::Items, Kind::Groups, Kind::Neighbours, Kind::Packed})
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      for (const std::uint32_t factor : {2, 3, 4})
        for (const bool sparesEdges : {false, true})
          choices.add(kind, dimension, factor, sparesEdges);
  return choices.ways;
}

} // namespace cw::runtime
