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

struct PastUse {
  RangeUse use;
  std::string command;
  std::uint64_t queue;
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

Step describe(const PastUse& past) {
  return {.what = fmt::format("{} {} {}", past.command, past.use.writes ? "writes" : "reads",
                              past.use.name.empty() ? "it" : "it as '" + past.use.name + "'")};
}

} // namespace

void join(Clock& clock, const Clock& other) {
  for (const auto& [queue, position] : other)
    clock[queue] = std::max(clock[queue], position);
}

Command*& runningCommand() {
  return commands().running;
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
  const std::scoped_lock lock(commandMutex());
  std::set<std::tuple<const void*, std::uint64_t, std::uint64_t>> reported;
  for (const RangeUse& use : command.uses) {
    const PastUse now{use, command.name, command.queue, command.clock.at(command.queue)};
    std::deque<PastUse>& history = commands().uses[use.buffer];
    std::erase_if(history, [&](const PastUse& past) {
      const auto known = command.clock.find(past.queue);
      if (known != command.clock.end() && known->second >= past.position)
        return use.begin <= past.use.begin && past.use.end <= use.end &&
               (use.writes || !past.use.writes);
      const std::uint64_t begin = std::max(use.begin, past.use.begin);
      const std::uint64_t end = std::min(use.end, past.use.end);
      if (begin < end && (use.writes || past.use.writes) &&
          reported.emplace(use.buffer, past.queue, past.position).second)
        report({.kind = Kind::MissingSynchronisation,
                .message = fmt::format("nothing orders the commands of queues {} and {} that use "
                                       "bytes {} to {} of a buffer",
                                       past.queue, command.queue, begin, end - 1),
                .steps = {describe(now), describe(past)},
                .fix = "make the later command wait for an event of the earlier one (an event wait "
                       "list, cudaStreamWaitEvent, or a fence or event in Metal)"});
      return false;
    });
    history.push_back(now);
    if (history.size() > kRememberedUses)
      history.pop_front();
  }
}

} // namespace cw::check
