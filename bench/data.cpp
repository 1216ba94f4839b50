#include "data.hpp"

#include <algorithm>
#include <thread>

namespace cw::bench {

void inParallel(int count, const std::function<void(int first, int last)>& body) {
  const std::int64_t parts = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
  std::vector<std::jthread> threads;
  threads.reserve(parts);
  for (std::int64_t part = 0; part < parts; ++part)
    threads.emplace_back(body, count * part / parts, count * (part + 1) / parts);
}

std::uint32_t randomWord(int stream, int index) {
  // SplitMix64, which needs no state.
  std::uint64_t bits = ((static_cast<std::uint64_t>(stream) << 32) + index) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits >> 32;
}

Floats randomFloats(int stream, int count, float low, float high) {
  return tabulate<float>(
      count, [&](int i) { return low + (high - low) * 0x1p-32 * randomWord(stream, i); });
}

Words randomWords(int stream, int count, std::uint32_t bound) {
  return tabulate<std::uint32_t>(count, [&](int i) { return randomWord(stream, i) % bound; });
}

Pixels randomPixels(int stream, int count) {
  return tabulate<std::uint8_t>(count, [&](int i) { return randomWord(stream, i); });
}

} // namespace cw::bench
