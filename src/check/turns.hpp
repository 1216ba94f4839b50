// Runs the groups of a launch one at a time, in order. A group that waits for another, as at a
// barrier of the whole grid, keeps its thread and lets the others have a turn.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cw::check {

class Turns {
public:
  using RunGroup = std::function<void(std::uint64_t)>;

  Turns(std::uint64_t groups, RunGroup run) : groups_(groups), run_(std::move(run)) {}

  /// Returns the first exception of a group, after which no other begins.
  std::exception_ptr runAll();

  /// Called from inside a group. Returns false if the launch has failed meanwhile.
  bool giveWay(bool toNewGroups);

private:
  void work();
  void waitForTurn(std::unique_lock<std::mutex>& lock);

  std::uint64_t groups_;
  RunGroup run_;
  std::mutex mutex_;
  std::condition_variable changed_;

  // Only the thread whose turn it is changes these.
  std::deque<std::thread::id> queue_; ///< The first has the turn.
  std::vector<std::thread> threads_;
  std::uint64_t next_ = 0;
  std::exception_ptr failure_;
};

} // namespace cw::check
