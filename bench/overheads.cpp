#include "overheads.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <fstream>
#include <stdexcept>
#include <vector>

namespace cw::bench {
namespace {

/// A kernel of one group and one buffer. Unless another is named, it counts its launches.
class Counter {
public:
  Counter(const Session& session, const std::string& source, const char* name = "increment")
      : queue_(session.queue()), program_(session.build(source)),
        kernel_(createKernel(program_, name)),
        buffer_(session.allocate(sizeof(Counts), Counts{}.data())) {
    cl_mem buffer = buffer_.get();
    require(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
  }

  void launch() {
    require(clEnqueueNDRangeKernel(queue_, kernel_.get(), 1, nullptr, &kItems, &kItems, 0, nullptr,
                                   nullptr),
            "clEnqueueNDRangeKernel");
    ++launches_;
  }

  void wait() const { require(clFinish(queue_), "clFinish"); }

  void check() const {
    check([&](cl_uint /*item*/) { return launches_; });
  }

  void check(const std::function<cl_uint(cl_uint)>& expected) const {
    Counts counts{};
    require(clEnqueueReadBuffer(queue_, buffer_.get(), CL_TRUE, 0, sizeof counts, counts.data(), 0,
                                nullptr, nullptr),
            "clEnqueueReadBuffer");
    for (cl_uint item = 0; item < kItems; ++item)
      if (counts[item] != expected(item))
        throw std::runtime_error("the kernel gave a wrong result");
  }

private:
  static constexpr std::size_t kItems = 64;
  using Counts = std::array<cl_uint, kItems>;

  cl_command_queue queue_;
  Program program_;
  Kernel kernel_;
  Memory buffer_;
  cl_uint launches_ = 0;
};

cl_uint longHash(cl_uint item) {
  using std::rotr;
  std::array<cl_uint, 16> w{};
  for (cl_uint i = 0; i < w.size(); ++i)
    w[i] = item * (i + 1);
  std::array<cl_uint, 8> state{0, 1, 2, 3, 4, 5, 6, 7};
  for (cl_uint i = 0; i < 256; ++i) {
    auto& [a, b, c, d, e, f, g, h] = state;
    const cl_uint x = w[(i + 1) % 16], y = w[(i + 14) % 16];
    w[i % 16] += w[(i + 9) % 16] + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) +
                 (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
    h += (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + w[i % 16] +
         (i * 0x9e3779b9);
    d += h;
    h += (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    std::ranges::rotate(state, state.end() - 1);
  }
  return state[0];
}

double residentMebibytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(::sysconf(_SC_PAGESIZE)) / (1 << 20);
}

Growth growthOver(int steps, const std::function<void(int)>& step) {
  Growth growth{};
  for (int number = 1; number <= steps; ++number) {
    step(number);
    if (number == steps / 10)
      growth.early = residentMebibytes();
  }
  growth.last = residentMebibytes();
  return growth;
}

} // namespace

double secondsOf(const std::function<void()>& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double medianLatency(const std::function<void()>& launchAndWait) {
  constexpr int kSettling = 200, kSamples = 1001;
  for (int i = 0; i < kSettling; ++i)
    launchAndWait();
  std::vector<double> samples(kSamples);
  std::ranges::generate(samples, [&] { return secondsOf(launchAndWait); });
  std::ranges::sort(samples);
  return samples[kSamples / 2];
}

double firstResult(const Session& session) {
  const std::string source = kernelSource("increment");
  std::unique_ptr<Counter> counter; // Releasing it is not timed.
  return secondsOf([&] {
    counter = std::make_unique<Counter>(session, source);
    counter->launch();
    counter->check();
  });
}

double firstLargeResult(const Session& session) {
  const std::string source = kernelSource("long_hash");
  std::unique_ptr<Counter> hash;
  return secondsOf([&] {
    hash = std::make_unique<Counter>(session, source, "long_hash");
    hash->launch();
    hash->check(longHash);
  });
}

double launchLatency(const Session& session) {
  Counter counter(session, kernelSource("increment"));
  const double seconds = medianLatency([&] {
    counter.launch();
    counter.wait();
  });
  counter.check();
  return seconds;
}

double dependentLaunches(const Session& session) {
  Counter counter(session, kernelSource("increment"));
  counter.launch();
  counter.wait();
  const double seconds = secondsOf([&] {
    for (int i = 0; i < 10'000; ++i)
      counter.launch();
    counter.wait();
  });
  counter.check();
  return seconds;
}

Growth growthOverLaunches(const Session& session) {
  Counter counter(session, kernelSource("increment"));
  return growthOver(1'000, [&](int) {
    for (int i = 0; i < 1'000; ++i)
      counter.launch();
    counter.check();
  });
}

Growth growthOverBuilds(const Session& session) {
  const std::string source = kernelSource("increment");
  return growthOver(10'000, [&](int number) {
    // Every fourth is new to the caches. A line's number is part of the compiled code.
    Counter counter(session, "#line " + std::to_string(1 + (number / 4)) + '\n' + source);
    counter.launch();
    counter.check();
  });
}

} // namespace cw::bench
