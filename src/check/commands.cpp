// Finds commands of different queues that use the same memory with nothing to order them.
#include "check/buffers.hpp"
#include "check/observer.hpp"
#include "check/report.hpp"

#include <fmt/format.h>

#include <deque>
#include <set>

namespace cw::check {
namespace {

/// For each buffer. Older uses are forgotten.
constexpr std::size_t kRememberedUses = 1024;
/// For each queue. Further commands with nothing between them are taken to follow an earlier one.
constexpr std::uint64_t kMostChains = 256;

struct PastUse {
  RangeUse use;
  std::string command;
  std::uint64_t queue;
  std::uint64_t chain;
  std::uint64_t position;
};

struct Commands {
  Command* running = nullptr;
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
  return {.what = fmt::format("{} {} {}", past.command, past.use.writes ? "writes" : "reads",
                              past.use.name.empty() ? "it" : "it as '" + past.use.name + "'")};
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
  return commands().running;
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

void noteCommand(const Command& command) {
  if (command.clock.empty())
    return;
  const std::scoped_lock lock(commandMutex());
  std::set<std::tuple<const void*, std::uint64_t, std::uint64_t>> reported;
  for (const RangeUse& use : command.uses) {
    const PastUse now{use, command.name, command.queue, command.chain,
                      command.clock.at(command.chain)};
    std::deque<PastUse>& history = commands().uses[use.buffer];
    std::erase_if(history, [&](const PastUse& past) {
      const auto known = command.clock.find(past.chain);
      if (known != command.clock.end() && known->second >= past.position)
        return use.begin <= past.use.begin && past.use.end <= use.end &&
               (use.writes || !past.use.writes);
      const std::uint64_t begin = std::max(use.begin, past.use.begin);
      const std::uint64_t end = std::min(use.end, past.use.end);
      if (begin < end && (use.writes || past.use.writes) &&
          reported.emplace(use.buffer, past.queue, past.position).second)
        report(
            {.kind = Kind::MissingSynchronisation,
             .message = fmt::format("nothing orders {} that use bytes {} to {} of a buffer",
                                    command.advice ? "two commands"
                                                   : "the commands of " +
                                                         nameQueues(past.queue, command.queue),
                                    begin, end - 1),
             .steps = {describe(now), describe(past)},
             .fix =
                 command.advice
                     ? command.advice
                     : "make the later command wait for an event of the earlier one (an event wait "
                       "list, cudaStreamWaitEvent, or waitUntilCompleted in Metal)"});
      return false;
    });
    history.push_back(now);
    if (history.size() > kRememberedUses)
      history.pop_front();
  }
}

} // namespace cw::check
