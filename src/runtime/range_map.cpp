#include "runtime/range_map.hpp"

#include <algorithm>

namespace cw::runtime {

std::vector<RangeMap::Run> RangeMap::runs(std::uint64_t begin, std::uint64_t end) const {
  std::vector<Run> found;
  for (auto next = starts_.upper_bound(begin); begin < end; ++next) {
    const bool isLast = next == starts_.end();
    found.push_back({begin, isLast ? end : std::min(end, next->first), std::prev(next)->second});
    if (isLast)
      break;
    begin = found.back().end;
  }
  return found;
}

void RangeMap::assign(const Run& run) {
  if (run.begin == run.end)
    return;
  const auto beyond = starts_.upper_bound(run.end);
  const std::uint64_t following = std::prev(beyond)->second;
  starts_.erase(starts_.lower_bound(run.begin), beyond);
  if (run.begin == 0 || std::prev(beyond)->second != run.value)
    starts_.emplace(run.begin, run.value);
  if (following != run.value)
    starts_.emplace(run.end, following);
}

} // namespace cw::runtime
