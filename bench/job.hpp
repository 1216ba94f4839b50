// One kernel with its buffers, the launches that make one pass, and the results expected.
#pragma once

#include "data.hpp"
#include "opencl.hpp"

#include <algorithm>
#include <cmath>

namespace cw::bench {

enum class Sizes : std::uint8_t { Small, Cpu, Gpu };

struct Tolerance {
  /// Absolute for an integer. For a float, relative to the expected value or to 1, if that is more.
  double error = 0;
  /// The share of elements that may differ by more, where rounding can flip a branch.
  double outliers = 0;
};

/// An empty `local` leaves the group size to the platform.
struct Range {
  std::vector<int> global;
  std::vector<int> local;
};

struct LocalBytes {
  std::size_t bytes;
};

class Job {
public:
  Job(const Session& session, std::string name, const std::string& source, Sizes sizes);

  /// The problem size of this run. A small one, for an interpreter, is a fraction of `cpu`.
  [[nodiscard]] int size(int cpu, int gpu) const;

  template <class T>
  cl_mem input(const std::vector<T>& contents) {
    return addBuffer(contents.size() * sizeof(T), contents.data());
  }

  template <class T>
  cl_mem output(std::vector<T> expected, Tolerance tolerance = {}) {
    const std::size_t bytes = expected.size() * sizeof(T);
    cl_mem buffer = addBuffer(bytes, nullptr);
    outputs_.push_back({buffer, bytes, [this, buffer, tolerance, expected = std::move(expected)] {
                          compare(download<T>(buffer, expected.size()), expected, tolerance);
                        }});
    return buffer;
  }

  /// An output that the kernel adds to. Each pass begins by zeroing it.
  cl_mem accumulator(Words expected);

  /// Adds a launch to the pass.
  template <class... Arguments>
  void launch(const Range& range, const Arguments&... arguments) {
    cl_kernel kernel = addLaunch(range);
    cl_uint index = 0;
    (setArgument(kernel, index++, arguments), ...);
  }

  void setFlops(double flops) { flops_ = flops; }
  /// The single-precision operations of a pass, or 0 if they are not counted.
  [[nodiscard]] double flops() const { return flops_; }
  /// The least memory traffic of a pass: each buffer once.
  [[nodiscard]] double bytes() const { return bytes_; }

  /// Enqueues `passes` passes, and waits.
  void run(int passes) const;

  /// Spoils the outputs, runs a pass, and throws unless every output is as expected.
  void check() const;

private:
  struct Launch {
    Kernel kernel;
    std::vector<std::size_t> global, local;
  };
  struct Output {
    cl_mem buffer;
    std::size_t bytes;
    std::function<void()> check;
    bool accumulates = false;
  };

  cl_mem addBuffer(std::size_t bytes, const void* contents);
  cl_kernel addLaunch(const Range& range);
  void fill(const Output& output, std::uint32_t word) const;
  [[noreturn]] static void reportWrong(std::size_t count, std::size_t first, double actual,
                                       double expected);

  template <class T>
  static void setArgument(cl_kernel kernel, cl_uint index, const T& value) {
    if constexpr (std::is_same_v<T, LocalBytes>)
      require(clSetKernelArg(kernel, index, value.bytes, nullptr), "clSetKernelArg");
    else // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle.
      require(clSetKernelArg(kernel, index, sizeof(T), &value), "clSetKernelArg");
  }

  template <class T>
  std::vector<T> download(cl_mem buffer, std::size_t count) const {
    std::vector<T> contents(count);
    require(clEnqueueReadBuffer(session_.queue(), buffer, CL_TRUE, 0, count * sizeof(T),
                                contents.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    return contents;
  }

  template <class T>
  static void compare(const std::vector<T>& actual, const std::vector<T>& expected,
                      Tolerance tolerance) {
    std::size_t wrong = 0, first = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const double want = expected[i];
      const double scale = std::is_integral_v<T> ? 1 : std::max(1.0, std::abs(want));
      if (!(std::abs(actual[i] - want) <= tolerance.error * scale) && wrong++ == 0)
        first = i;
    }
    if (wrong > tolerance.outliers * expected.size())
      reportWrong(wrong, first, actual[first], expected[first]);
  }

  const Session& session_;
  std::string name_;
  Sizes sizes_;
  Program program_;
  std::vector<Memory> buffers_;
  std::vector<Launch> launches_;
  std::vector<Output> outputs_;
  double flops_ = 0, bytes_ = 0;
};

} // namespace cw::bench
