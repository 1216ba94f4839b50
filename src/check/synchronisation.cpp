// Follows barriers, fences, atomics and sub-group operations: what each orders, and whether all who
// must take part do.
#include "check/hooks.hpp"
#include "check/launch_state.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace cw::check {
namespace {

constexpr std::array<std::uint8_t, 3> kSpaces{ir::kLocalSpaceBit, ir::kGlobalSpaceBit,
                                              ir::kImageSpaceBit};
constexpr std::int64_t kLeastHistoryBytes = std::int64_t{8} << 20;
constexpr std::size_t kBytesPerPublication = 48;

/// Starts the history afresh if it has outgrown the allowance. No Knowledge may be held elsewhere
/// than in the launch's state.
void boundHistory(LaunchState& launch) {
  const std::size_t bytes =
      launch.history.memoryUsed() + (kBytesPerPublication * launch.published.size());
  if (std::cmp_less(bytes, std::max(launch.allowance, kLeastHistoryBytes)))
    return;
  const auto forget = [](auto& holder) {
    for (Knowledge* known : {&holder.known, &holder.release.toGroup, &holder.release.toDevice})
      *known = std::min(*known, kForgotten);
  };
  for (auto& [number, group] : launch.groups) {
    forget(group);
    group.published.clear();
    for (Item& item : group.items) {
      forget(item);
      item.lastAcquired = {};
    }
  }
  launch.published.clear();
  launch.history.truncate(launch.historyInUse = History::kSizeWhenEmpty);
  launch.historyBegins = ++launch.now;
}

/// All that has happened before this point in `item`.
Knowledge pastOf(const Item& item, std::uint8_t spaces) {
  const Group& group = *item.group;
  LaunchState& launch = *group.launch;
  Knowledge past = launch.history.merge(item.known, group.known);
  std::uint8_t alike = 0; // The spaces that one barrier ordered last need only one statement.
  for (const std::uint8_t space : kSpaces) {
    alike |= space & spaces;
    if (space == kSpaces.back() || group.barrierTime[space] != group.barrierTime[2 * space])
      past = launch.history.with(past, group.first, group.items.size(), group.barrierTime[space],
                                 std::exchange(alike, 0));
  }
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
  if (launch.historyBegins != 0)
    item.known = std::max(item.known, kForgotten);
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

/// Older code makes flags of volatile memory: it tests them, and writes them after a fence.
bool countsAsAtomic(Item& item, const Site& site, std::uint64_t address) {
  if (site.isAtomic)
    return true;
  if (site.writes)
    return item.release.toGroup != 0 || item.group->release.toDevice != 0;
  if (site.isTested)
    item.lastTested = address;
  return item.lastTested == address;
}

/// What the access is to other commands.
Touch touchOf(const Site& site, bool changed) {
  if (site.isAwaited && !changed)
    return Touch::Await;
  if (site.isAtomic && site.scope >= ir::Scope::Device)
    return site.writes ? Touch::AtomicWrite : Touch::AtomicRead;
  return site.writes ? Touch::Write : Touch::Read;
}

/// What the lanes of a meeting know, they now all know: as when one takes a lock for the rest, and
/// tells them with a shuffle. A barrier among them also orders what they did, and pools their
/// fences.
void share(std::span<Item> lanes, std::uint32_t together, std::uint8_t spaces) {
  LaunchState& launch = *lanes[0].group->launch;
  const auto pool = [&](const auto& field) {
    Knowledge all = 0;
    for (std::uint32_t rest = together; rest != 0; rest &= rest - 1)
      all = launch.history.merge(all, field(lanes[std::countr_zero(rest)]));
    return all;
  };
  Knowledge known = pool([](const Item& lane) { return lane.known; });
  Release release;
  if (spaces != 0) {
    known = launch.history.with(known, lanes[0].id, lanes.size(), ++launch.now, spaces, together);
    release = {pool([](const Item& lane) { return lane.release.toGroup; }),
               pool([](const Item& lane) { return lane.release.toDevice; })};
  }
  for (std::uint32_t rest = together; rest != 0; rest &= rest - 1) {
    Item& lane = lanes[std::countr_zero(rest)];
    lane.known = known;
    lane.release = spaces == 0 ? lane.release : release;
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
  LaunchState& launch = *group.launch;
  const Site& described = launch.code.sites[site];
  const View view = viewOfCheckedAccess(group, described, address);
  if (!view.region)
    return;
  boundHistory(launch);
  if (!described.reads)
    changed = item->rewrites ? 0 : 1;
  const bool isAtomic = countsAsAtomic(*item, described, address);
  const bool hasAcquired = described.reads && acquire(*item, described, address);
  const void* data = described.reads || changed != 0 ? nullptr : reinterpret_cast<void*>(address);
  const Access whole{*item, static_cast<std::uint32_t>(site), address, size, view};
  forEachUsedPart(whole, described, [&](const Access& part) {
    view.region->touch(touchOf(described, changed != 0), part.address - view.region->address,
                       part.size, part.site);
    if (view.region->shadow)
      findRaces(part, isAtomic, data, hasAcquired);
  });
  if (isAtomic && described.writes)
    publish(*item, described, address);

  if (changed != 0)
    launch.noteChange();
  else if (described.isAwaited || (!described.isInWait && described.endsLoop))
    goRound(*item, site, /*isEndless=*/described.isAwaited);
  else if (!described.isInWait)
    launch.stuckRounds = 0;
}

void hooks::fence(Item* item, Word site) noexcept {
  boundHistory(*item->group->launch);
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
  for (const std::uint8_t space : kSpaces)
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
  boundHistory(launch);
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
    for (std::uint32_t rest = together; rest != 0; rest &= rest - 1) {
      Item& member = lanes[std::countr_zero(rest)];
      if (member.members != caller.members)
        reportWrongMask(caller, member);
      member.waiting = Waiting::No;
    }
    share(lanes, together, spaces);
  }
}

} // namespace cw::check
