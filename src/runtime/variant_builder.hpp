// Makes the variants of one kernel for one device, through the disk cache.
#pragma once

#include "runtime/device.hpp"

#include <array>
#include <atomic>
#include <optional>

namespace cw::runtime {

/// How long the last few timed launches took, in nanoseconds. Any thread may add one.
class LaunchTimes {
public:
  static constexpr unsigned kKept = 5;

  void add(std::int64_t nanoseconds) {
    times_.at(started_++ % kKept) = last_ = nanoseconds;
    ++count_;
  }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::int64_t last() const { return last_; }
  /// Of the last `count`, which is at most kKept. Of two it is the lesser.
  [[nodiscard]] std::int64_t median(unsigned count) const;

  /// Whether to time a launch, by its number from 1. Timing costs a GPU a few microseconds.
  [[nodiscard]] bool isDue(std::uint64_t launch) const {
    return launch == 1 || launch == 16 || launch % 128 == 0 || last_ > kLongNanoseconds;
  }

private:
  static constexpr std::int64_t kLongNanoseconds = 500'000;

  std::array<std::atomic<std::int64_t>, kKept> times_{};
  std::atomic<std::int64_t> last_ = 0;
  std::atomic<std::uint64_t> started_ = 0;
  std::atomic<std::uint64_t> count_ = 0;
};

struct Variant {
  ir::LaunchFacts facts;
  std::unique_ptr<LoadedKernel> loaded;
  LaunchTimes times;
};

/// Threads may share one.
class VariantBuilder {
public:
  VariantBuilder(std::shared_ptr<const ir::Program> code, const ir::KernelInfo& kernel,
                 Device& device);

  [[nodiscard]] const ir::KernelInfo& kernel() const { return kernel_; }
  [[nodiscard]] const Device& device() const { return device_; }

  /// What the last compilation took.
  [[nodiscard]] std::int64_t compileNanoseconds() const { return compileNanoseconds_; }

  std::unique_ptr<Variant> build(const ir::LaunchFacts& facts);

  /// The half of build() that a background thread may do. Without `mayCompile`, a miss gives
  /// nothing.
  std::optional<Bytes> obtainInBackground(const ir::LaunchFacts& facts, bool mayCompile);
  std::unique_ptr<Variant> load(const ir::LaunchFacts& facts, ByteView compiled);

  /// Says in the trace why there will be no variant that was not needed.
  void giveUp(const std::exception& error) const;

  [[nodiscard]] std::string cacheKey(const ir::LaunchFacts& facts) const;

private:
  /// Until a compilation has been timed, as when every variant came from the disk cache.
  static constexpr std::int64_t kAssumedCompileNanoseconds = 50'000'000;

  [[nodiscard]] std::optional<Bytes> fetch(const ir::LaunchFacts& facts) const;
  Bytes compile(const ir::LaunchFacts& facts);

  std::shared_ptr<const ir::Program> code_;
  const ir::KernelInfo& kernel_;
  Device& device_;
  std::atomic<std::int64_t> compileNanoseconds_ = kAssumedCompileNanoseconds;
};

} // namespace cw::runtime
