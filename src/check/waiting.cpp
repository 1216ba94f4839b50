// Lets others run while a work-item waits for memory to change, and tells when none can change it.
#include "check/hooks.hpp"
#include "check/launch_state.hpp"

#include <algorithm>

namespace cw::check {
namespace {

using namespace std::chrono_literals;

// These count rounds of loops that wait, and their atomic or volatile reads, by all work-items
// together.
constexpr std::uint64_t kIdleRoundsPerTurn = 1 << 10;
/// A wait may keep changing memory, as when it counts its tries or works until it is stopped.
constexpr std::uint64_t kRoundsPerRest = 1 << 17;
/// Enough for each work-item of each live group to have had its turn.
constexpr std::uint64_t kHopelessRounds = 1 << 23;

constexpr std::size_t kMostLiveGroups = 256;
/// A loop that would end by itself may be no wait at all, and each live work-item has a stack.
constexpr std::size_t kMostLiveItemsOnSuspicion = 8192;

/// How long something outside the launch is given to end a wait. Only a host thread can, through
/// shared memory or another command, and it may be the one that now waits for this launch.
std::chrono::seconds patience(const LaunchState& launch, bool hostWaits) {
  if (!hostWaits)
    return 30s;
  const auto isShared = [](const auto& entry) { return entry.first->isShared; };
  return std::ranges::any_of(launch.buffers, isShared) ? 5s : 0s;
}

void rest(Item& item, std::uint32_t site) {
  LaunchState& launch = *item.group->launch;
  publishIfDue(launch);
  const bool hostWaits = !launch.command.letHostGoOn || launch.command.letHostGoOn();
  const auto now = std::chrono::steady_clock::now();
  const bool isHopeless = launch.stuckRounds >= kHopelessRounds;
  if (!isHopeless)
    launch.lastHope = now;
  else if (now - launch.lastHope >= patience(launch, hostWaits)) {
    reportDeadlock(item, site);
    launch.abandon();
  }
  Turns::rest(isHopeless ? 20ms : 100us);
}

} // namespace

void goRound(Item& item, std::uint32_t site, bool isEndless) {
  LaunchState& launch = *item.group->launch;
  launch.stuckRounds = isEndless ? launch.stuckRounds + 1 : 0;
  const bool isIdle = ++launch.idleRounds % kIdleRoundsPerTurn == 0;
  if (++launch.rounds % kRoundsPerRest == 0)
    rest(item, site);
  else if (!isIdle)
    return;
  const std::size_t mostLive =
      isEndless && isIdle ? kMostLiveGroups : kMostLiveItemsOnSuspicion / launch.groupSize();
  if (!launch.turns.giveWay(std::min(mostLive, kMostLiveGroups)))
    launch.abandon();
}

void hooks::wait(Item* item, Word site) noexcept {
  goRound(*item, site, /*isEndless=*/true);
}

} // namespace cw::check
