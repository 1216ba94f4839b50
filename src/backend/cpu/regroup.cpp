#include "backend/cpu/compiler.hpp"
#include "backend/cpu/executable.hpp"

#include <algorithm>

namespace cw::cpu {

ir::Grid regroup(const ir::Grid& grid, unsigned threads, unsigned granule) {
  // Whole rows suit the prefetcher, and several groups for each thread balance the load.
  constexpr std::uint64_t kGroupsPerThread = 16;
  const std::uint64_t items = grid.size[0] * grid.size[1] * grid.size[2];
  const std::uint64_t wanted = std::clamp<std::uint64_t>(
      items / (threads * kGroupsPerThread) / granule * granule, granule, kMaxGroupSize);
  ir::Grid result = grid;
  std::uint64_t left = wanted;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    result.group[dimension] = std::min(left, grid.size[dimension]);
    left /= result.group[dimension];
  }
  return result;
}

ir::Grid regroup(const ir::KernelInfo& kernel, const ir::Grid& grid, unsigned threads) {
  return isRegrouped(kernel) ? regroup(grid, threads, kMaxLanes) : grid;
}

} // namespace cw::cpu
