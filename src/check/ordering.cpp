#include "check/ordering.hpp"

#include <algorithm>

namespace cw::check {
namespace {

/// A search that takes longer is worth an index, as when the last group reads every other's result.
constexpr unsigned kLongSearch = 256;
constexpr std::size_t kMostIndices = 64;
constexpr std::size_t kFewStatements = 1 << 20;
constexpr std::uint32_t kRun = 32;

} // namespace

Knowledge History::with(Knowledge known, std::uint32_t first, std::uint32_t count, Time time,
                        std::uint8_t spaces, std::uint32_t lanes) {
  if (time == 0 || spaces == 0)
    return known;
  nodes_.push_back(
      {known, 0, std::max(time, nodes_[known].newest), first, count, lanes, time, spaces});
  return nodes_.size() - 1;
}

Knowledge History::merge(Knowledge left, Knowledge right) {
  const auto [older, newer] = std::minmax(left, right);
  if (older == 0 || older == newer || nodes_[newer].left == older || nodes_[newer].right == older)
    return newer;
  nodes_.push_back({older, newer, std::max(nodes_[older].newest, nodes_[newer].newest)});
  return nodes_.size() - 1;
}

bool History::covers(Knowledge known, std::uint32_t item, Time time, std::uint8_t space) {
  const auto holds = [&](Knowledge node) { return nodes_[node].covers(item, time, space); };
  ++searches_;
  work_.assign(1, known);
  for (unsigned steps = 0; !work_.empty();) {
    const Knowledge next = work_.back();
    work_.pop_back();
    Node& node = nodes_[next];
    if (node.newest <= time || node.visited == searches_)
      continue;
    node.visited = searches_;
    if (holds(next))
      return true;
    if (const auto index = indices_.find(next); index != indices_.end()) {
      const auto run = index->second.find(item / kRun);
      if (run != index->second.end() && std::ranges::any_of(run->second, holds))
        return true;
    } else if (++steps == kLongSearch) {
      buildIndex(known);
      return covers(known, item, time, space);
    } else {
      work_.insert(work_.end(), {node.left, node.right});
    }
  }
  return false;
}

void History::buildIndex(Knowledge known) {
  if (indices_.size() == kMostIndices || indexed_ > std::max(2 * size(), kFewStatements)) {
    indices_.clear();
    indexed_ = 0;
  }
  Index& index = indices_[known];
  ++searches_;
  work_.assign(1, known);
  while (!work_.empty()) {
    const Knowledge next = work_.back();
    work_.pop_back();
    Node& node = nodes_[next];
    if (next == 0 || node.visited == searches_)
      continue;
    node.visited = searches_;
    for (std::uint64_t run = node.first / kRun; run * kRun < std::uint64_t{node.first} + node.count;
         ++run, ++indexed_)
      index[run].push_back(next);
    work_.insert(work_.end(), {node.left, node.right});
  }
}

void History::truncate(std::size_t size) {
  nodes_.resize(size);
  std::erase_if(indices_, [&](const auto& entry) { return entry.first >= size; });
}

} // namespace cw::check
