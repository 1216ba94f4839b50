// Kernels that touch each element once, and the two that find the device's limits.
#include "workloads.hpp"

#include <bit>

namespace cw::bench {
namespace {

void saxpy(Job& job) {
  const int n = job.size(4'000'001, 64'000'001);
  const Floats x = randomFloats(1, n, -1, 1), y = randomFloats(2, n, -1, 1);
  cl_mem out = job.output(tabulate<float>(n, [&](int i) { return 2.5 * x[i] + y[i]; }), kRounding);
  job.launch({{(n + 255) / 256 * 256}, {256}}, job.input(x), job.input(y), out, 2.5F, n);
}

void triad(Job& job) {
  const int n = job.size(1 << 21, 1 << 25);
  const auto b = tabulate<double>(n, [](int i) { return randomWord(1, i); });
  const auto c = tabulate<double>(n, [](int i) { return randomWord(2, i); });
  cl_mem a = job.output(tabulate<double>(n, [&](int i) { return b[i] + 0.4 * c[i]; }), {1e-14});
  job.launch({{n}}, a, job.input(b), job.input(c), 0.4);
}

void leakyRelu(Job& job) {
  const int n = job.size(1 << 22, 1 << 26);
  const Floats in = randomFloats(1, n, -1, 1);
  cl_mem out = job.output(tabulate<float>(n, [&](int i) { return std::max(in[i], in[i] / 8); }));
  job.launch({{n / 16}, {256}}, job.input(in), out, 0.125F, n);
}

void transpose(Job& job) {
  const int side = job.size(2000, 8000);
  const Floats in = randomFloats(1, side * side, -1, 1);
  const auto element = [&](int x, int y) { return in[x * side + y]; };
  job.launch({{side, side}, {16, 16}}, job.input(in),
             job.output(tabulateSquare<float>(side, element)), side, side);
}

void murmur(Job& job) {
  const int n = job.size(1 << 19, 1 << 23), words = 8;
  const Words keys = randomWords(1, n * words, ~0U);
  const auto hash = [&](int i) {
    std::uint32_t h = 42;
    for (int word = 0; word < words; ++word) {
      const std::uint32_t mixed = std::rotl(keys[i * words + word] * 0xcc9e2d51, 15) * 0x1b873593;
      h = std::rotl(h ^ mixed, 13) * 5 + 0xe6546b64;
    }
    h ^= words * 4;
    h = (h ^ (h >> 16)) * 0x85ebca6b;
    h = (h ^ (h >> 13)) * 0xc2b2ae35;
    return h ^ (h >> 16);
  };
  job.launch({{n}, {128}}, job.input(keys), job.output(tabulate<std::uint32_t>(n, hash)), words,
             42);
}

void philox(Job& job) {
  const int n = job.size(1 << 19, 1 << 24);
  Words expected(4 * n);
  inParallel(n, [&](int first, int last) {
    for (int i = first; i < last; ++i) {
      std::uint32_t* c = &expected[4 * i];
      c[0] = i;
      for (std::uint32_t pass = 0; pass < 10; ++pass) {
        const std::uint64_t left = 0xcd9e8d57ULL * c[2], right = 0xd2511f53ULL * c[0];
        c[0] = (left >> 32) ^ c[1] ^ (7 + pass * 0x9e3779b9);
        c[1] = left;
        c[2] = (right >> 32) ^ c[3] ^ (pass * 0xbb67ae85);
        c[3] = right;
      }
    }
  });
  job.launch({{n}}, job.output(std::move(expected)), 7);
}

void peakBandwidth(Job& job) {
  const int n = job.size(1 << 24, 1 << 27);
  const Floats in = randomFloats(1, n, -1, 1);
  job.launch({{n / 4}, {256}}, job.input(in), job.output(in));
}

void peakFlops(Job& job) {
  const int n = job.size(1 << 16, 1 << 22), rounds = 512, chains = 12;
  const float factor = 0.999F;
  const double decay = std::pow(static_cast<double>(factor), rounds);
  const auto sum = [&](int i) {
    return chains * (((i & 255) + (chains - 1) / 2.0) * decay + (1 - decay) / (1.0 - factor));
  };
  job.launch({{n}, {256}}, job.output(tabulate<float>(n, sum), kLongSum), factor, 1.0F, rounds);
  job.setFlops(2.0 * n * rounds * chains);
}

} // namespace

Workloads streamingWorkloads() {
  return {{"peak_bandwidth", "limit", peakBandwidth},
          {"peak_flops", "limit", peakFlops},
          {"saxpy", "streaming", saxpy},
          {"triad", "streaming", triad},
          {"leaky_relu", "streaming", leakyRelu},
          {"transpose", "streaming", transpose},
          {"murmur", "hashing", murmur},
          {"philox", "hashing", philox}};
}

} // namespace cw::bench
