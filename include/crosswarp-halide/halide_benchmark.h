// Timing, as Halide's apps do it.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>

namespace Halide::Tools {

inline std::chrono::steady_clock::time_point benchmark_now() {
  return std::chrono::steady_clock::now();
}

inline double benchmark_duration_seconds(std::chrono::steady_clock::time_point start,
                                         std::chrono::steady_clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

/// The seconds for one call, in the fastest of `samples` runs of `iterations` calls.
inline double benchmark(uint64_t samples, uint64_t iterations,
                        const std::function<void()>& operation) {
  double best = std::numeric_limits<double>::infinity();
  for (uint64_t sample = 0; sample < samples; ++sample) {
    const auto start = benchmark_now();
    for (uint64_t i = 0; i < iterations; ++i)
      operation();
    best = std::min(best, benchmark_duration_seconds(start, benchmark_now()));
  }
  return best / static_cast<double>(iterations);
}

struct BenchmarkConfig {
  double min_time = 0.1; ///< In seconds, for all samples together.
  double max_time = 0.4; ///< Fewer samples are taken rather than pass this.
};

struct BenchmarkResult {
  double wall_time; ///< Of one call.
  uint64_t samples;
  uint64_t iterations;
  operator double() const { return wall_time; }
};

/// The same, with counts that suit the operation. The first call is not counted.
inline BenchmarkResult benchmark(const std::function<void()>& operation,
                                 const BenchmarkConfig& config = {}) {

  operation();
  const double once = std::max(benchmark(1, 1, operation), 1e-8);
  const auto samples = static_cast<uint64_t>(std::clamp(config.max_time / once, 1.0, 5.0));
  const uint64_t iterations = static_cast<uint64_t>(config.min_time / samples / once) + 1;
  return {benchmark(samples, iterations, operation), samples, samples * iterations};
}

} // namespace Halide::Tools
