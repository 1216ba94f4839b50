// Spreads a loop over the thread that calls it and the pool's workers.
//
// Each thread starts with an equal share, the same one every time, so that its cache is warm for
// the next kernel. A thread that runs out steals the far half of another's share. The caller never
// waits for a worker to wake: it steals that worker's share too.
#pragma once

#include "runtime/cpu/signal.hpp"

#include <array>
#include <functional>
#include <mutex>
#include <vector>

namespace cw::runtime {

struct Loop {
  std::uint64_t count = 0;
  /// The expected time of one iteration, or 0 if it is unknown. Only speed depends on it.
  double nanosecondsEach = 0;
  /// Iterations start in order, so one may wait for an earlier one. If there are no more of them
  /// than threads, they run at the same time, and one may wait for any other.
  bool inOrder = false;
  unsigned maxThreads = ~0U; ///< With the caller.
  /// Runs the iterations [first, last).
  std::function<void(std::uint64_t first, std::uint64_t last)> body;
};

/// Its workers start with the first loop that needs them, and never end: a pool is never destroyed.
class ThreadPool {
public:
  /// `threads` counts the caller.
  explicit ThreadPool(unsigned threads) : threads_(threads) {}

  [[nodiscard]] unsigned threads() const { return threads_; }

  /// Any number of threads may call this at once. Returns about how long one iteration took. If the
  /// body throws, iterations that have not begun are dropped, and the exception is thrown here.
  double run(const Loop& loop);

private:
  class Job;

  /// Where workers find a job. It outlasts the job, so a late worker touches nothing that is gone.
  struct alignas(kCacheLineBytes) Slot {
    std::atomic<bool> taken = false;
    std::atomic<Job*> job = nullptr;
    std::atomic<unsigned> visitors = 0;
    Signal emptied;
  };

  double share(const Loop& loop, std::uint64_t first, double nanosecondsEach);
  void work(unsigned thread);

  unsigned threads_;
  std::once_flag started_;
  std::array<Slot, 16> slots_;
  Signal posted_;
};

/// The one that kernels and pipelines share.
ThreadPool& cpuThreads();

} // namespace cw::runtime
