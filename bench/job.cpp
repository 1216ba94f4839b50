#include "job.hpp"

#include <sstream>
#include <stdexcept>

namespace cw::bench {

Job::Job(const Session& session, std::string name, const std::string& source, Sizes sizes)
    : session_(session), name_(std::move(name)), sizes_(sizes), program_(session.build(source)) {}

int Job::size(int cpu, int gpu) const {
  constexpr int kLongestSide = 4096; // A larger size counts elements.
  constexpr int kMultiple = 64;
  if (sizes_ == Sizes::Small)
    return std::max(cpu / (cpu > kLongestSide ? 64 : 8) / kMultiple, 1) * kMultiple;
  return sizes_ == Sizes::Cpu ? cpu : gpu;
}

cl_mem Job::accumulator(Words expected) {
  cl_mem buffer = output(std::move(expected));
  outputs_.back().accumulates = true;
  return buffer;
}

void Job::run(int passes) const {
  for (int pass = 0; pass < passes; ++pass) {
    for (const Output& output : outputs_) {
      if (output.accumulates)
        fill(output, 0);
    }
    for (const auto& [kernel, global, local] : launches_)
      require(clEnqueueNDRangeKernel(session_.queue(), kernel.get(), global.size(), nullptr,
                                     global.data(), local.empty() ? nullptr : local.data(), 0,
                                     nullptr, nullptr),
              "clEnqueueNDRangeKernel");
  }
  require(clFinish(session_.queue()), "clFinish");
}

void Job::check() const {
  for (const Output& output : outputs_)
    fill(output, 0x7ffa5a5a); // Not a number, as a float and as a double.
  run(1);
  for (const Output& output : outputs_)
    output.check();
}

cl_mem Job::addBuffer(std::size_t bytes, const void* contents) {
  bytes_ += bytes;
  return buffers_.emplace_back(session_.allocate(bytes, contents)).get();
}

cl_kernel Job::addLaunch(const Range& range) {
  launches_.push_back({createKernel(program_, name_),
                       {range.global.begin(), range.global.end()},
                       {range.local.begin(), range.local.end()}});
  return launches_.back().kernel.get();
}

void Job::fill(const Output& output, std::uint32_t word) const {
  require(clEnqueueFillBuffer(session_.queue(), output.buffer, &word, sizeof word, 0, output.bytes,
                              0, nullptr, nullptr),
          "clEnqueueFillBuffer");
}

void Job::reportWrong(std::size_t count, std::size_t first, double actual, double expected) {
  std::ostringstream message;
  message.precision(10);
  message << count << " wrong results; element " << first << " is " << actual << ", not "
          << expected;
  throw std::runtime_error(message.str());
}

} // namespace cw::bench
