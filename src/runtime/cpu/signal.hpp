#pragma once

#include <atomic>
#include <climits>
#include <cstdint>

namespace cw::runtime {

inline constexpr std::size_t kCacheLineBytes = 64;

/// An event count. A waiter reads it, tests its own condition, and then waits for the count to move
/// on from what it read. Raising it makes no system call unless a thread is asleep.
class alignas(kCacheLineBytes) Signal {
public:
  [[nodiscard]] std::uint32_t read() const { return count_; }

  /// Spins for `spinNanoseconds`, then sleeps. May return early.
  void wait(std::uint32_t seen, std::int64_t spinNanoseconds);

  /// Releases every thread that spins, and up to `sleepers` of those that sleep.
  void raise(int sleepers = INT_MAX) {
    ++count_;
    wake(sleepers);
  }

  void wake(int sleepers);

private:
  std::atomic<std::uint32_t> count_ = 0;
  std::atomic<std::uint32_t> sleepers_ = 0;
};

} // namespace cw::runtime
