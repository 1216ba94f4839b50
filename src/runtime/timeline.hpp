// The life of a queue's commands: held until their dependencies end, submitted to the device's
// stream, ended, and settled (callbacks run, resources released).
//
// Whichever thread learns of progress moves them on, so that a launch and a wait involve no second
// thread. Each timeline also has an attendant thread, for the progress that nobody asks about.
#pragma once

#include "runtime/allocation.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"
#include "runtime/variants.hpp"

#include <list>

namespace cw::check {
struct Command;
class QueueOrder;
} // namespace cw::check

namespace cw::runtime {

struct BufferUse {
  Buffer buffer;
  Use use;
};

struct Command {
  std::string_view name; ///< For the trace.
  Work work;
  std::vector<BufferUse> buffers;
  std::shared_ptr<Variant> variant;
  std::shared_ptr<check::Command> observed; ///< Only under the checker.

  bool followsAll = false;  ///< The earlier commands, even if the queue is out of order.
  bool precedesAll = false; ///< The later ones.

  EventPtr event;
  std::vector<EventPtr> after;
};

class Timeline : public std::enable_shared_from_this<Timeline> {
public:
  Timeline(Device& device, bool profiling);

  [[nodiscard]] Device& device() const { return device_; }
  void setProfiling(bool profiling) { profiling_ = profiling; }
  void setOutOfOrder(bool outOfOrder) { outOfOrder_ = outOfOrder; }

  EventPtr enqueue(Command command, WaitList after);

  /// Starts what the stream holds back.
  void flush();

  /// The same, and ends the commands that it has completed.
  void flushAndPoll();

  /// Returns when `event`, which is one of this timeline's, has ended.
  void waitFor(const Event& event);

  /// Has `event` ended as soon as its work is complete, even if nobody waits for it.
  void watch(const Event& event);

  /// As Queue::finish.
  void finish();

  /// No command will follow.
  void close();

private:
  using Lock = std::unique_lock<std::mutex>;

  [[nodiscard]] bool isOwn(const Event& event) const;
  [[nodiscard]] bool isReady(const Command& command) const;
  void placeInOrder(Command& command);
  void submitHeld(std::list<Command>::iterator held);
  void submit(Command& command);
  void release();

  template <class Call>
  void advance(Lock& lock, const Call& call);
  void end(Command& command);
  void report(const Command& command);
  void settle(Lock& lock);

  void attend();

  Device& device_;
  std::uint64_t number_;
  std::string track_;
  std::atomic<bool> profiling_;
  std::atomic<bool> outOfOrder_ = false;

  std::mutex mutex_;
  std::shared_ptr<Stream> stream_; ///< Made for the first command.
  std::list<Command> held_;
  std::size_t heldBarriers_ = 0; ///< The held commands that precede all later ones.
  std::list<Command> submitted_;
  std::list<Command> ended_;
  /// Settled, and holding only memory. The thread that enqueues frees it, or else the two would
  /// contend for the allocator's lock.
  std::list<Command> spent_;
  std::condition_variable heldChanged_;
  EventPtr lastEvent_;
  std::shared_ptr<check::QueueOrder> order_; ///< Only under the checker.
  std::uint64_t placed_ = 0;
  Ticket lastTicket_ = 0;
  std::int64_t lastSpanEnd_ = 0;
  std::optional<Error> unreportedError_;
  std::optional<Error> lost_;
  bool settling_ = false;

  std::condition_variable attendantNeeded_;
  std::uint64_t watchedPosition_ = 0;
  bool attendantParked_ = false;
  bool closed_ = false;
};

} // namespace cw::runtime
