// What the runtime tells the checker about memory and commands. Only call these if it is enabled().
#pragma once

#include "check/byte_set.hpp"
#include "check/report.hpp"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace cw::check {

/// Guards all that the checker knows. A launch holds it, except while it waits.
std::recursive_mutex& commandMutex();

/// `buffer` names an allocation, and `address` is its copy in host memory.
void noteAllocated(const void* buffer, std::uint64_t address, std::uint64_t size);
void noteWritten(const void* buffer, std::uint64_t offset, std::uint64_t size);
void noteReadOnly(const void* buffer);
/// The host may write it at any time, unseen.
void noteShared(const void* buffer);
/// `memory` is held for a while, so that a stale pointer is not mistaken for a new one.
void noteFreed(const void* buffer, std::shared_ptr<void> memory);

/// For each chain, the position of its last command that comes before some point. A chain is a run
/// of one queue's commands that are in order: all of them, unless the queue is out of order.
using Clock = std::map<std::uint64_t, std::uint64_t>;

void join(Clock& clock, const Clock& other);
/// What the host has waited for. Its threads are taken to be in step with each other.
Clock hostClock();
void noteHostWaited(const Clock& clock);

enum class Touch : std::uint8_t {
  Read,
  Write,
  AtomicRead,
  AtomicWrite,
  Await, ///< A launch waited for it to be written.
};

constexpr bool writes(Touch touch) {
  return touch == Touch::Write || touch == Touch::AtomicWrite;
}

struct BufferUse {
  const void* buffer = nullptr;
  Touch touch = Touch::Read;
  ByteSet bytes;
  std::string name; ///< The kernel's argument, or empty.
  Step place;       ///< Of the kernel's first such access.
};

struct Command {
  std::string name; ///< "kernel 'f'", "copy".
  std::uint64_t queue = 0;
  std::uint64_t chain = 0;
  bool followsAll = true;  ///< The earlier commands of its queue.
  bool precedesAll = true; ///< The later ones.
  Clock clock;             ///< Includes the command itself.
  std::vector<BufferUse> uses;
  /// Of a launch: how many bytes each pointer argument may reach, or 0 for all of its buffer.
  std::vector<std::uint64_t> argumentBytes;
  bool wasCheckedInside = false; ///< Then `uses` is what it really touched.
  /// The API has given it its place, and says how to order such commands. With no clock, it is the
  /// API's own work and is not checked.
  const char* advice = nullptr;
  const char* eventCalls = nullptr; ///< Those of the API that goes with the kernel's language.
  /// A launch calls it now and then while it waits for memory to change. It returns whether the
  /// host has begun to wait for the launch.
  std::function<bool()> letHostGoOn;
};

/// What one queue's commands come after.
class QueueOrder {
public:
  explicit QueueOrder(std::uint64_t queue) : queue_(queue) {}

  /// Completes the clock of the queue's next command, which has what it was told to wait for.
  void place(Command& command, std::uint64_t position);

private:
  std::uint64_t queue_;
  std::uint64_t chains_ = 0;
  Clock all_;
  Clock barriers_;
};

/// An API that promises less order than its queues keep sets this while it enqueues. Those commands
/// take its chain, clock and advice, and waiting for them orders nothing.
const Command*& placeOnThisThread();

/// The command that this thread submits or runs now, or null.
Command*& runningCommand();

/// Reports the earlier commands that `command` conflicts with and is not ordered after, and takes
/// its uses.
void noteCommand(Command& command);

} // namespace cw::check
