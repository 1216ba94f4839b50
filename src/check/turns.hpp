// Runs the groups of a launch one at a time, in order. A group that waits for another, as at a
// barrier of the whole grid, keeps its thread and lets the others have a turn. Whoever has the turn
// holds commandMutex().
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace cw::check {

class Turns {
public:
  using RunGroup = std::function<void(std::uint64_t)>;

  Turns(std::uint64_t groups, RunGroup run) : groups_(groups), run_(std::move(run)) {}

  /// Returns the first exception of a group, after which no other begins.
  std::exception_ptr runAll();

  /// Called from inside a group. Another group begins if fewer than `mostLive` are under way.
  /// Returns false if the launch has failed meanwhile.
  bool giveWay(std::size_t mostLive);

  /// Keeps the turn, but lets the host and other commands use the checker.
  static void rest(std::chrono::microseconds duration);

private:
  struct Runner {
    std::condition_variable called;
    std::thread thread; ///< None for the caller of runAll().
  };

  void work(Runner& self);
  void waitForTurn(Runner& self, std::unique_lock<std::mutex>& lock);

  std::uint64_t groups_;
  RunGroup run_;
  std::mutex mutex_;

  // Only the thread whose turn it is changes these.
  std::deque<Runner> runners_;
  std::deque<Runner*> queue_; ///< The first has the turn.
  std::uint64_t next_ = 0;
  std::exception_ptr failure_;
};

} // namespace cw::check
