// Finds data races by happens-before, so the answer does not depend on who happened to run first.
#include "check/launch_state.hpp"

#include <algorithm>
#include <cstring>

namespace cw::check {
namespace {

class RaceFinder {
public:
  RaceFinder(const Access& access, const void* data, bool hasAcquired)
      : access_(access), item_(access.item), group_(*item_.group), launch_(*group_.launch),
        region_(*access.view.region), data_(data), hasAcquired_(hasAcquired) {}

  void visit(Shadow::Cell& cell, const Record& now) {
    std::span<Record> records = region_.shadow->recordsOf(cell);
    std::size_t kept = 0;
    std::size_t used = 0;
    // Of accesses like this one that are not ordered among themselves, two show any later race.
    std::array<Record*, 2> alike{};
    for (; used < records.size() && records[used].bytes != 0; ++used) {
      Record earlier = records[used];
      if ((earlier.bytes & now.bytes) != 0) {
        const bool ordered = isOrdered(earlier) || (hasAcquired_ && earlier.isAtomic &&
                                                    earlier.writes && !conflicts(earlier, now));
        const bool races = !ordered && conflicts(earlier, now) && !mayHaveKnown(earlier);
        if (races)
          reportRace(access_, earlier, now.isAtomic, earlier.writes && writesSameValue());
        if ((ordered || races) && standsFor(now, earlier))
          earlier.bytes &= ~now.bytes;
        if (earlier.bytes == 0)
          continue;
        if (!ordered && (now.bytes & ~earlier.bytes) == 0 && standsFor(earlier, now) &&
            earlier.writes == now.writes)
          alike[alike[0] ? 1 : 0] = &records[kept];
      }
      records[kept++] = earlier;
    }
    for (std::size_t index = kept; index < used; ++index)
      records[index].bytes = 0;
    if (alike[1]) {
      // The farther apart they are, the less there is that could order both before a third.
      if (alike[1]->bytes == now.bytes &&
          distance(alike[0]->item, now.item) > distance(alike[0]->item, alike[1]->item))
        *alike[1] = now;
      return;
    }
    if (kept == records.size()) {
      std::int64_t unlimited = INT64_MAX; // Work-group memory is small, and goes with its group.
      records = region_.shadow->grow(cell, region_.block ? launch_.allowance : unlimited);
    }
    if (kept == records.size()) { // There is no more room, and a read is the smallest loss.
      launch_.hasForgotten = true;
      kept =
          std::ranges::min_element(records, {}, [](Record each) -> bool { return each.writes; }) -
          records.begin();
    }
    records[kept] = now;
  }

private:
  bool isOrdered(const Record& earlier) {
    if (earlier.item == item_.id || (earlier.item - group_.first < group_.items.size() &&
                                     earlier.time < group_.barrierTime[region_.space]))
      return true;
    const auto knows = [&](Knowledge known) {
      return known != 0 && launch_.history.covers(known, earlier.item, earlier.time, region_.space);
    };
    return knows(item_.known) || knows(group_.known);
  }

  /// What is forgotten is given the benefit of the doubt.
  bool mayHaveKnown(const Record& earlier) {
    const bool may = earlier.time < launch_.historyBegins && (item_.known | group_.known) != 0;
    launch_.hasAssumedOrder |= may;
    return may;
  }

  /// The narrowest scope that holds both work-items.
  [[nodiscard]] ir::Scope distance(std::uint32_t left, std::uint32_t right) const {
    const std::uint32_t size = launch_.groupSize();
    const std::uint32_t first = left - group_.first < size ? group_.first : left - (left % size);
    if (right - first >= size)
      return ir::Scope::Device;
    if ((left - first) / ir::kSubgroupSize != (right - first) / ir::kSubgroupSize)
      return ir::Scope::Group;
    return left == right ? ir::Scope::WorkItem : ir::Scope::Subgroup;
  }

  [[nodiscard]] ir::Scope reach(const Record& record) const {
    return record.isAtomic ? std::min(launch_.code.sites[record.site].scope, ir::Scope::Device)
                           : ir::Scope::WorkItem;
  }

  [[nodiscard]] bool conflicts(const Record& earlier, const Record& now) const {
    if (!earlier.writes && !now.writes)
      return false;
    const ir::Scope common = std::min(reach(earlier), reach(now));
    return common < ir::Scope::Device && common < distance(earlier.item, now.item) &&
           !watches(earlier, now) && !watches(now, earlier);
  }

  /// Older code reads an atomic variable, or a flag that needs no fence, as volatile memory.
  [[nodiscard]] bool watches(const Record& read, const Record& write) const {
    const Site& reader = launch_.code.sites[read.site];
    const Site& writer = launch_.code.sites[write.site];
    if (read.writes || !reader.isVolatile || reader.isAtomic)
      return false;
    if (writer.isAtomic)
      return reach(write) >= distance(read.item, write.item);
    return writer.isVolatile && read.isAtomic && (reader.isFlag || !reader.isTested);
  }

  /// Whether all that conflicts with `other` also conflicts with `record`.
  [[nodiscard]] bool standsFor(const Record& record, const Record& other) const {
    return record.writes >= other.writes && (!record.isAtomic || reach(record) <= reach(other));
  }

  [[nodiscard]] bool writesSameValue() const {
    // NOLINTNEXTLINE(*-int-to-ptr)
    return data_ && std::memcmp(data_, reinterpret_cast<void*>(access_.address), access_.size) == 0;
  }

  const Access& access_;
  const Item& item_;
  Group& group_;
  LaunchState& launch_;
  Region& region_;
  const void* data_;
  bool hasAcquired_;
};

} // namespace

void findRaces(const Access& access, bool isAtomic, const void* data, bool hasAcquired) {
  const LaunchState& launch = *access.item.group->launch;
  Region& region = *access.view.region;
  Record now{.item = access.item.id,
             .time = launch.now,
             .site = access.site,
             .writes = launch.code.sites[access.site].writes,
             .isAtomic = isAtomic,
             .afterFence = access.item.hasFenced};
  RaceFinder finder(access, data, hasAcquired);
  std::uint64_t offset = access.address - region.address;
  for (const std::uint64_t end = offset + access.size; offset < end; offset = (offset | 3) + 1) {
    now.bytes = ((1U << std::min<std::uint64_t>(end - offset, 4)) - 1) << (offset % 4);
    finder.visit(region.shadow->cellOf(offset / 4), now);
  }
}

} // namespace cw::check
