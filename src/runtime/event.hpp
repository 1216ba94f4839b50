#pragma once

#include "support/error.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

namespace cw::check {
struct Command;
} // namespace cw::check

namespace cw::runtime {

class Event;
class Timeline;

using EventPtr = std::shared_ptr<Event>;
using WaitList = std::span<const EventPtr>;

/// An event only moves down this list, and ends at one of the last two.
enum class EventStatus : std::uint8_t { Queued, Submitted, Complete, Failed };

/// On the clock of trace::now(), and in this order.
struct Profile {
  std::int64_t queued = 0;
  std::int64_t submitted = 0;
  std::int64_t started = 0;
  std::int64_t ended = 0;
};

/// The progress of one command, or of something that the host does. Any thread may use it.
class Event {
public:
  /// It is Submitted until finish() is called.
  static EventPtr createUserEvent();

  /// Ends a user event. With an error, every command that waits for it fails without running.
  /// Returns false if it had already ended.
  bool finish(std::optional<Error> error = std::nullopt);

  /// Also starts the command if it was held back, so that a loop on this ends.
  [[nodiscard]] EventStatus status();

  /// Returns when the event has ended and its callbacks have run. Throws its error if it Failed.
  void wait();

  /// `callback` runs once, when the event reaches or passes `status`, and is given the status then.
  /// It may run on any thread, this one too. It may enqueue, but must neither wait nor throw.
  void onStatus(EventStatus status, std::function<void(EventStatus)> callback);

  /// Null unless it has Failed.
  [[nodiscard]] const Error* error() const;

  /// Valid once it is Complete, for a command of a queue that profiles.
  [[nodiscard]] const Profile& profile() const { return profile_; }

  /// For a command of `timeline`; only queues call this.
  explicit Event(std::weak_ptr<Timeline> timeline) : timeline_(std::move(timeline)) {}

private:
  friend class Timeline;

  struct Callback {
    EventStatus status;
    std::function<void(EventStatus)> function;
  };

  [[nodiscard]] bool hasEnded() const { return status_ >= EventStatus::Complete; }
  void runCallbacks(EventStatus reached);
  void noteSeenByHost() const;
  void settle();
  void waitUntilSettled();

  std::weak_ptr<Timeline> timeline_;
  std::uint64_t position_ = 0; ///< In its timeline, from 1.
  std::uint64_t ticket_ = 0;   ///< Once it is Submitted: it ends when its stream has got this far.
  std::atomic<EventStatus> status_ = EventStatus::Queued;
  std::optional<Error> error_; ///< Set before it ends, if it is already known that it will fail.
  Profile profile_;
  std::shared_ptr<const check::Command> observed_; ///< Only under the checker.

  std::mutex mutex_;
  std::condition_variable settledChanged_;
  bool settled_ = false; ///< It has ended, and the callbacks that were waiting for that have run.
  std::vector<Callback> callbacks_;
};

} // namespace cw::runtime
