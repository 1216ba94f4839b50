// Follows barriers, fences, atomics and sub-group operations: what each orders, and whether all who
// must take part do.
#include "check/hooks.hpp"
#include "check/launch_state.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace cw::check {
namespace {

/// Reads of the same few places, with no write to their address space between, after which nothing
/// more is expected.
constexpr std::uint64_t kHopelessPolls = std::uint64_t{1} << 23;
constexpr std::uint64_t kPollsPerTurn = 1 << 10;

/// All that has happened before this point in `item`.
Knowledge pastOf(const Item& item, std::uint8_t spaces) {
  const Group& group = *item.group;
  LaunchState& launch = *group.launch;
  Knowledge past = launch.history.merge(item.known, group.known);
  for (const std::uint8_t space : {ir::kLocalSpaceBit, ir::kGlobalSpaceBit})
    past = launch.history.with(past, group.first, group.items.size(), group.barrierTime[space],
                               space & spaces);
  return launch.history.with(past, item.id, 1, ++launch.now, spaces);
}

void prepare(Release& release, const Item& item, const Site& site) {
  History& history = item.group->launch->history;
  const Knowledge past = pastOf(item, site.spaces);
  if (site.scope >= ir::Scope::Subgroup)
    release.toGroup = history.merge(release.toGroup, past);
  if (site.scope >= ir::Scope::Device)
    release.toDevice = history.merge(release.toDevice, past);
}

Knowledge publishedAt(const std::unordered_map<std::uint64_t, Knowledge>& published,
                      std::uint64_t address) {
  const auto entry = published.find(address);
  return entry == published.end() ? 0 : entry->second;
}

/// Even a relaxed read acquires: GPUs keep what depends on it in order, and real code relies on
/// that. Returns whether anything had been released there.
bool acquire(Item& item, const Site& site, std::uint64_t address) {
  LaunchState& launch = *item.group->launch;
  const std::array<Knowledge, 2> offered{
      publishedAt(item.group->published, address),
      site.scope >= ir::Scope::Device ? publishedAt(launch.published, address) : 0};
  if (offered != std::exchange(item.lastAcquired, offered))
    item.known = launch.history.merge(item.known, launch.history.merge(offered[0], offered[1]));
  return offered[0] != 0 || offered[1] != 0;
}

void publish(const Item& item, const Site& site, std::uint64_t address) {
  Group& group = *item.group;
  LaunchState& launch = *group.launch;
  Release release = item.release;
  if (site.releases)
    prepare(release, item, site);
  const auto offer = [&](auto& published, Knowledge own, Knowledge ofGroup) {
    // An update passes on what earlier writes offered, and a plain store does not.
    const Knowledge earlier = site.reads ? publishedAt(published, address) : 0;
    if (const Knowledge all = launch.history.merge(earlier, launch.history.merge(own, ofGroup)))
      published[address] = all;
    else if (!published.empty())
      published.erase(address);
  };
  offer(group.published, release.toGroup, 0);
  if (site.scope >= ir::Scope::Device &&
      (release.toDevice != 0 || group.release.toDevice != 0 || !site.reads)) {
    offer(launch.published, release.toDevice, group.release.toDevice);
    if (release.toDevice != 0 || group.release.toDevice != 0)
      launch.historyInUse = launch.history.size();
  }
}

void watchForDeadlock(Item& item, std::uint32_t site, std::uint64_t address, std::uint8_t space,
                      bool changed) {
  Group& group = *item.group;
  LaunchState& launch = *group.launch;
  std::uint64_t& idle = launch.idlePolls[space];
  const bool isNew = std::ranges::find(item.lastPolled, address) == item.lastPolled.end();
  if (isNew) {
    std::shift_right(item.lastPolled.begin(), item.lastPolled.end(), 1);
    item.lastPolled[0] = address;
  }
  if (isNew || changed) {
    idle = 0;
    return;
  }
  // One work-item may poll while its whole group goes round a barrier.
  const std::uint64_t before = idle;
  const Time barrier = group.barrierTime[0];
  idle += std::exchange(group.barrierAtLastPoll, barrier) == barrier ? 1 : group.items.size();
  if (idle >= kHopelessPolls) {
    reportDeadlock(item, site);
    launch.abandon();
  } else if (idle / kPollsPerTurn != before / kPollsPerTurn &&
             !launch.turns.giveWay(/*toNewGroups=*/true)) {
    launch.abandon();
  }
}

std::span<Item> subgroupOf(const Item& item) {
  const std::span<Item> items = item.group->items;
  const std::size_t first = (item.id - item.group->first) / ir::kSubgroupSize * ir::kSubgroupSize;
  return items.subspan(first, std::min<std::size_t>(ir::kSubgroupSize, items.size() - first));
}

} // namespace

void hooks::polled(Item* item, Word site, Word address, Word size, Word changed) noexcept {
  Group& group = *item->group;
  const Site& described = group.launch->code.sites[site];
  const View view = viewOfCheckedAccess(group, described, address);
  if (!view.region)
    return;
  // Older code makes flags of volatile memory, with a fence before the write.
  const bool isAtomic = described.isAtomic || !described.writes || item->release.toGroup != 0 ||
                        group.release.toDevice != 0;
  const bool hasAcquired = isAtomic && described.reads && acquire(*item, described, address);
  if (view.region->shadow)
    findRaces({*item, static_cast<std::uint32_t>(site), address, size, view}, isAtomic, nullptr,
              hasAcquired);
  if (isAtomic && described.writes)
    publish(*item, described, address);
  watchForDeadlock(*item, site, address, view.region->space, changed != 0);
}

void hooks::fence(Item* item, Word site) noexcept {
  item->hasFenced = true;
  if (const Site& described = item->group->launch->code.sites[site]; described.releases)
    prepare(item->release, *item, described);
}

void hooks::arriveAtBarrier(Item* item, Word site) noexcept {
  item->waiting = Waiting::AtBarrier;
  item->site = site;
}

/// The first to leave does the work of all.
void hooks::leaveBarrier(Item* item) noexcept {
  if (item->waiting != Waiting::AtBarrier)
    return;
  Group& group = *item->group;
  LaunchState& launch = *group.launch;
  // In CUDA a thread that has exited counts as having arrived.
  const auto stray = std::ranges::find_if(group.items, [&](const Item& other) {
    return other.waiting == Waiting::Finished ? launch.code.language != Language::Cuda
                                              : other.site != item->site;
  });
  if (stray != group.items.end())
    reportDivergence(*item, *stray);

  const Site& site = launch.code.sites[item->site];
  group.barrierTime[0] = ++launch.now;
  for (const std::uint8_t space : {ir::kLocalSpaceBit, ir::kGlobalSpaceBit})
    if ((site.spaces & space) != 0)
      group.barrierTime[space] = launch.now;
  for (Item& member : group.items) {
    if (member.waiting == Waiting::AtBarrier)
      member.waiting = Waiting::No;
    if (member.known != 0 || member.hasFenced) {
      group.known = launch.history.merge(group.known, std::exchange(member.known, 0));
      // A fence and then a barrier order a work-item's writes, as a barrier's own flags would.
      group.known =
          launch.history.merge(group.known, member.hasFenced ? member.release.toGroup : 0);
      if (std::exchange(member.hasFenced, false))
        group.release.toDevice =
            launch.history.merge(group.release.toDevice, member.release.toDevice);
    }
  }
  if (site.scope >= ir::Scope::Device)
    prepare(group.release, *item, site);
}

void hooks::arriveAtMeeting(Item* item, Word site, Word members) noexcept {
  item->waiting = Waiting::AtMeeting;
  item->site = site;
  item->members = members;
}

void hooks::leaveMeeting(Item* item) noexcept {
  if (item->waiting != Waiting::AtMeeting)
    return;
  LaunchState& launch = *item->group->launch;
  const std::span<Item> lanes = subgroupOf(*item);
  std::uint32_t present = 0;
  std::uint32_t absent = 0;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes[lane].waiting == Waiting::AtMeeting && lanes[lane].site == item->site)
      present |= 1U << lane;
    else if (lanes[lane].waiting != Waiting::Finished)
      absent |= 1U << lane;
  }
  const std::uint8_t spaces = launch.code.sites[item->site].spaces;
  for (std::uint32_t left = present; left != 0;) {
    const std::uint32_t self = left & -left;
    const Item& caller = lanes[std::countr_zero(left)];
    if (const std::uint32_t wrong = (caller.members & absent) | (self & ~caller.members))
      reportWrongMask(caller, lanes[std::countr_zero(wrong)]);
    const std::uint32_t together = (caller.members & left) | self;
    left &= ~together;
    Knowledge known = 0;
    for (std::uint32_t rest = together; rest != 0; rest &= rest - 1) {
      Item& member = lanes[std::countr_zero(rest)];
      if (member.members != caller.members)
        reportWrongMask(caller, member);
      member.waiting = Waiting::No;
      known = spaces == 0 ? 0 : launch.history.merge(known, member.known);
    }
    if (spaces == 0)
      continue;
    known = launch.history.with(known, lanes[0].id, lanes.size(), ++launch.now, spaces, together);
    for (std::uint32_t rest = together; rest != 0; rest &= rest - 1)
      lanes[std::countr_zero(rest)].known = known;
  }
}

} // namespace cw::check
