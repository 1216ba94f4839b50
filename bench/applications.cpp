// Kernels in the shapes that real programs give them.
#include "workloads.hpp"

#include <array>
#include <bit>
#include <complex>
#include <numbers>

namespace cw::bench {
namespace {

void hashSearch(Job& job) {
  const int n = job.size(1 << 13, 1 << 19);
  const std::uint32_t tries = 64;
  const Words seeds = randomWords(1, n, UINT32_MAX);
  const auto best = [&](int i) {
    std::uint32_t least = UINT32_MAX;
    for (std::uint32_t guess = 0; guess < tries; ++guess) {
      std::array<std::uint32_t, 4> state{seeds[i], guess, 0x98badcfe, 0x10325476};
      for (std::uint32_t step = 0; step < 32; ++step) {
        const auto [a, b, c, d] = state;
        const std::uint32_t sum = a + ((b & c) | (~b & d)) + step * 0x9e3779b9;
        state = {d, b + std::rotl(sum, static_cast<int>(step % 19 + 3)), b, c};
      }
      least = std::min(least, state[1]);
    }
    return least;
  };
  job.launch({{n}, {1}}, job.input(seeds), job.output(tabulate<std::uint32_t>(n, best)), tries);
}

void matmulFloat4(Job& job) {
  const int n = job.size(512, 2048);
  const Floats a = randomFloats(1, n * n, -1, 1), b = randomFloats(2, n * n, -1, 1);
  const auto transposed = [&](const Floats& matrix) {
    return tabulateSquare<float>(n, [&](int x, int y) { return matrix[x * n + y]; });
  };
  const Floats aColumns = transposed(a), bColumns = transposed(b);
  const auto element = [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < n; ++k)
      sum += aColumns[x * n + k] * bColumns[y * n + k];
    return sum;
  };
  job.launch({{n / 4, n / 2}, {8, 16}}, job.input(a), job.input(b),
             job.output(tabulateSquare<float>(n, element), kLongSum), n);
  job.setFlops(2.0 * n * n * n);
}

void quantisedMatvec(Job& job) {
  const int n = job.size(2048, 16384);
  const Pixels weights = randomPixels(1, n * n / 2);
  const Floats scales = randomFloats(2, n * n / 32, 0, 0.1F), in = randomFloats(3, n, -1, 1);
  const auto element = [&](int row) {
    double sum = 0;
    for (int at = row * n; at < (row + 1) * n; ++at)
      sum += scales[at / 32] * ((weights[at / 2] >> (at % 2 * 4) & 15) - 8) * in[at % n];
    return sum;
  };
  job.launch({{32 * n}, {32}}, job.input(weights), job.input(scales), job.input(in),
             job.output(tabulate<float>(n, element), kLongSum), n);
}

void nv12ToRgba(Job& job) {
  const int side = job.size(1024, 4096);
  const Pixels luma = randomPixels(1, side * side), chroma = randomPixels(2, side * side / 2);
  const auto channel = [&](int i) {
    const int x = i / 4 % side, y = i / 4 / side, pair = y / 2 * side + x / 2 * 2;
    const double grey = 1.164 * (luma[i / 4] - 16), u = chroma[pair] - 128;
    const double v = chroma[pair + 1] - 128;
    const std::array rgba{grey + 1.596 * v, grey - 0.392 * u - 0.813 * v, grey + 2.017 * u, 255.0};
    return std::clamp(std::round(rgba[i % 4]), 0.0, 255.0);
  };
  job.launch({{side, side}, {16, 16}}, job.input(luma), job.input(chroma),
             job.output(tabulate<std::uint8_t>(4 * side * side, channel), {1}), side);
}

void kmeansAssign(Job& job) {
  const int n = job.size(1 << 15, 1 << 20), features = 34, clusters = 5;
  const Floats points = randomFloats(1, n * features, 0, 1);
  const Floats centres = randomFloats(2, clusters * features, 0, 1);
  const auto nearest = [&](int i) {
    std::array<double, clusters> sums{};
    for (int at = 0; at < clusters * features; ++at)
      sums[at / features] += std::pow(points[i * features + at % features] - centres[at], 2);
    return std::ranges::min_element(sums) - sums.begin();
  };
  job.launch({{n}, {256}}, job.input(points), job.input(centres),
             job.output(tabulate<std::uint32_t>(n, nearest), {.outliers = 1e-4}), features,
             clusters);
}

void fftPass(Job& job) {
  const int pairs = job.size(1 << 18, 1 << 23), span = 256;
  const Floats in = randomFloats(1, 4 * pairs, -1, 1);
  const auto number = [&](int i) { return std::complex<double>(in[2 * i], in[2 * i + 1]); };
  const auto element = [&](int part) {
    const int place = part / 2, i = place / (2 * span) * span + place % span;
    const std::complex result =
        number(i) + number(i + pairs) * std::polar(1.0, -std::numbers::pi * place / span);
    return part % 2 == 0 ? result.real() : result.imag();
  };
  job.launch({{pairs}, {128}}, job.input(in),
             job.output(tabulate<float>(4 * pairs, element), kRounding), span);
}

void latticeBoltzmann(Job& job) {
  static constexpr std::array kX{0, 1, 0, -1, 0, 1, -1, -1, 1}, kY{0, 0, 1, 0, -1, 1, 1, -1, -1};
  const int side = job.size(512, 2048), cells = side * side;
  const float omega = 1.2F;
  const Floats in = randomFloats(1, 9 * cells, 0.05F, 0.2F);
  const auto element = [&](int i) {
    const auto arriving = [&](int d) -> double {
      return in[d * cells + (i / side - kY[d] + side) % side * side + (i - kX[d] + side) % side];
    };
    double density = 0, ux = 0, uy = 0;
    for (int d = 0; d < 9; ++d) {
      density += arriving(d);
      ux += kX[d] * arriving(d);
      uy += kY[d] * arriving(d);
    }
    const int d = i / cells;
    const double along = 3 * (kX[d] * ux + kY[d] * uy) / density;
    const double speed = std::hypot(ux, uy) / density;
    const double weight = 4.0 / 9 / std::pow(4, std::abs(kX[d]) + std::abs(kY[d]));
    return std::lerp(arriving(d),
                     weight * density * (1 + along + along * along / 2 - 1.5 * speed * speed),
                     static_cast<double>(omega));
  };
  job.launch({{side, side}, {64, 1}}, job.input(in),
             job.output(tabulate<float>(9 * cells, element), kRounding), side, omega);
}

void resizeBilinear(Job& job) {
  const int side = job.size(1024, 4096);
  const float ratio = 0.625F;
  const Floats in = randomFloats(1, side * side, 0, 1);
  const auto element = [&](int x, int y) {
    const auto at = [&](int dx, int dy) { return in[(y * 5 / 8 + dy) * side + x * 5 / 8 + dx]; };
    const auto row = [&](int dy) { return std::lerp(at(0, dy), at(1, dy), x * 5 % 8 / 8.0F); };
    return std::lerp(row(0), row(1), y * 5 % 8 / 8.0F);
  };
  job.launch({{side, side}, {16, 16}}, job.input(in),
             job.output(tabulateSquare<float>(side, element), kRounding), side, ratio);
}

} // namespace

Workloads applicationWorkloads() {
  return {{"hash_search", "application", hashSearch},
          {"matmul_float4", "application", matmulFloat4},
          {"quantised_matvec", "application", quantisedMatvec},
          {"nv12_to_rgba", "application", nv12ToRgba},
          {"kmeans_assign", "application", kmeansAssign},
          {"fft_pass", "application", fftPass},
          {"lattice_boltzmann", "application", latticeBoltzmann},
          {"resize_bilinear", "application", resizeBilinear}};
}

} // namespace cw::bench
