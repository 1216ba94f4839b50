// Finds commands of different queues that use the same memory with nothing to order them.
#include "check/buffers.hpp"
#include "check/observer.hpp"

#include <fmt/format.h>

#include <deque>
#include <set>
#include <utility>

namespace cw::check {
namespace {

/// For each buffer. Older uses are forgotten.
constexpr std::size_t kRememberedUses = 1024;
constexpr std::uint64_t kRememberedBitmapBytes = std::uint64_t{16} << 20;
/// For each queue. Further commands with nothing between them are taken to follow an earlier one.
constexpr std::uint64_t kMostChains = 256;

struct PastUse {
  BufferUse use;
  std::string command;
  std::uint64_t queue;
  std::uint64_t chain;
  std::uint64_t position;
  const char* eventCalls;
};

struct Commands {
  Clock host;
  std::unordered_map<const void*, std::deque<PastUse>> uses;
};

Commands& commands() {
  static Commands instance;
  return instance;
}

std::string nameQueues(std::uint64_t earlier, std::uint64_t later) {
  return earlier == later ? fmt::format("out-of-order queue {}", later)
                          : fmt::format("queues {} and {}", earlier, later);
}

Step describe(const PastUse& past) {
  Step step = past.use.place;
  step.what = fmt::format("{} {} it{}{}", past.command, writes(past.use.touch) ? "writes" : "reads",
                          past.use.touch >= Touch::AtomicRead ? " atomically" : "",
                          past.use.name.empty() ? "" : " as '" + past.use.name + "'");
  return step;
}

void reportUnordered(const Command& command, const PastUse& now, const PastUse& past,
                     ByteSet::Range bytes) {
  const char* calls = now.eventCalls    ? now.eventCalls
                      : past.eventCalls ? past.eventCalls
                                        : "an event wait list, or cudaStreamWaitEvent";
  report({.kind = Kind::MissingSynchronisation,
          .message =
              fmt::format("nothing orders {} that use bytes {} to {} of a buffer",
                          command.advice ? "two commands"
                                         : "the commands of " + nameQueues(past.queue, now.queue),
                          bytes.begin, bytes.end - 1),
          .steps = {describe(now), describe(past)},
          .fix = command.advice
                     ? command.advice
                     : fmt::format("make the later command wait for the earlier one: {}", calls)});
}

bool conflicts(Touch left, Touch right) {
  return (writes(left) || writes(right)) && std::min(left, right) < Touch::AtomicRead;
}

/// Whether all that conflicts with `other` also conflicts with `touch`.
bool standsFor(Touch touch, Touch other) {
  return touch == other || touch == Touch::Write || other == Touch::AtomicRead;
}

/// A launch that has waited for a flag comes after the command that set it.
void followAwaited(const Command& command, Clock& clock) {
  for (const BufferUse& use : command.uses)
    if (use.touch == Touch::Await)
      for (const PastUse& past : commands().uses[use.buffer])
        if (writes(past.use.touch) && use.bytes.overlap(past.use.bytes))
          join(clock, {{past.chain, past.position}});
}

void forgetOldest(std::deque<PastUse>& history) {
  std::uint64_t bitmapBytes = 0;
  for (const PastUse& past : history)
    bitmapBytes += past.use.bytes.memoryUsed();
  for (; history.size() > kRememberedUses ||
         (history.size() > 2 && bitmapBytes > kRememberedBitmapBytes);
       history.pop_front())
    bitmapBytes -= history.front().use.bytes.memoryUsed();
}

} // namespace

void join(Clock& clock, const Clock& other) {
  for (const auto& [queue, position] : other)
    clock[queue] = std::max(clock[queue], position);
}

void QueueOrder::place(Command& command, std::uint64_t position) {
  join(command.clock, command.followsAll ? all_ : barriers_);
  const std::uint64_t first = queue_ * kMostChains;
  const auto followsEndOf = [&](std::uint64_t chain) {
    const auto known = command.clock.find(chain);
    return known != command.clock.end() && known->second == all_[chain];
  };
  std::uint64_t index = 0;
  while (index < chains_ && !followsEndOf(first + index))
    ++index;
  index = index < kMostChains ? index : position % kMostChains;
  chains_ = std::max(chains_, index + 1);
  command.queue = queue_;
  command.chain = first + index;
  command.clock[command.chain] = position;
  join(all_, command.clock);
  if (command.precedesAll)
    join(barriers_, command.clock);
}

Command*& runningCommand() {
  thread_local Command* running = nullptr;
  return running;
}

const Command*& placeOnThisThread() {
  thread_local const Command* place = nullptr;
  return place;
}

Clock hostClock() {
  const std::scoped_lock lock(commandMutex());
  return commands().host;
}

void noteHostWaited(const Clock& clock) {
  const std::scoped_lock lock(commandMutex());
  join(commands().host, clock);
}

void forgetCommandsOn(const void* buffer) {
  commands().uses.erase(buffer);
}

void noteCommand(Command& command) {
  const std::scoped_lock lock(commandMutex());
  for (const BufferUse& use : command.uses)
    if (const auto [begin, end] = use.bytes.span(); writes(use.touch) && !command.wasCheckedInside)
      noteWritten(use.buffer, begin, end - begin);
  if (command.clock.empty())
    return;
  // Other threads may be reading the command's own clock.
  Clock clock = command.clock;
  followAwaited(command, clock);
  std::set<std::tuple<const void*, std::uint64_t, std::uint64_t>> reported;
  for (BufferUse& next : std::exchange(command.uses, {})) {
    if (next.touch == Touch::Await)
      continue;
    next.bytes.compact();
    PastUse now{std::move(next),
                command.name,
                command.queue,
                command.chain,
                command.clock.at(command.chain),
                command.eventCalls};
    const BufferUse& use = now.use;
    std::deque<PastUse>& history = commands().uses[use.buffer];
    std::erase_if(history, [&](const PastUse& past) {
      const auto known = clock.find(past.chain);
      if (known != clock.end() && known->second >= past.position)
        return standsFor(use.touch, past.use.touch) && use.bytes.covers(past.use.bytes);
      if (conflicts(use.touch, past.use.touch))
        if (const auto both = use.bytes.overlap(past.use.bytes);
            both && reported.emplace(use.buffer, past.queue, past.position).second)
          reportUnordered(command, now, past, *both);
      return false;
    });
    history.push_back(std::move(now));
    forgetOldest(history);
  }
}

} // namespace cw::check
