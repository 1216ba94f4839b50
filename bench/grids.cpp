// Stencils on floats, and filters on images of bytes.
#include "workloads.hpp"

#include <array>

namespace cw::bench {
namespace {

/// Reads a square image, taking the nearest pixel for a place outside it.
template <class T>
auto clamped(const std::vector<T>& image, int side) {
  return [&image, side](int x, int y) {
    return image[std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1)];
  };
}

bool isOnBorder(int x, int y, int side) {
  return std::min(x, y) == 0 || std::max(x, y) == side - 1;
}

void jacobi(Job& job) {
  const int side = job.size(1920, 7680);
  const Floats in = randomFloats(1, side * side, 0, 1);
  const auto relax = [side, at = clamped(in, side)](int x, int y) {
    return isOnBorder(x, y, side) ? at(x, y)
                                  : (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) / 4;
  };
  job.launch({{side, side}}, job.input(in),
             job.output(tabulateSquare<float>(side, relax), kRounding), side, side);
}

void heat(Job& job) {
  const int n = job.size(128, 384);
  const Floats in = randomFloats(1, n * n * n, 0, 1);
  const auto diffuse = [&](int i) {
    double flow = 0;
    for (const int stride : {1, n, n * n}) {
      const int place = i / stride % n;
      flow += in[place > 0 ? i - stride : i] + in[place < n - 1 ? i + stride : i] - 2 * in[i];
    }
    return in[i] + 0.125 * flow;
  };
  job.launch({{n, n, n}, {32, 4, 2}}, job.input(in),
             job.output(tabulate<float>(n * n * n, diffuse), kRounding), n, 0.125F);
}

void convolution(Job& job) {
  const int side = job.size(1000, 5000), padded = (side + 15) / 16 * 16;
  const Floats in = randomFloats(1, side * side, 0, 1), weights = randomFloats(2, 25, 0, 0.1F);
  const auto filter = [&, at = clamped(in, side)](int x, int y) {
    double sum = 0;
    for (int tap = 0; tap < 25; ++tap)
      sum += weights[tap] * at(x + tap % 5 - 2, y + tap / 5 - 2);
    return sum;
  };
  job.launch({{padded, padded}, {16, 16}}, job.input(in), job.input(weights),
             job.output(tabulateSquare<float>(side, filter), kRounding), side, side, 2);
  job.setFlops(50.0 * side * side);
}

void sobel(Job& job) {
  const int side = job.size(1920, 7680);
  const Pixels in = randomPixels(1, side * side);
  const auto edge = [side, at = clamped(in, side)](int x, int y) {
    int across = 0, down = 0;
    for (int d = -1; d <= 1; ++d) {
      across += (2 - d * d) * (at(x + 1, y + d) - at(x - 1, y + d));
      down += (2 - d * d) * (at(x + d, y + 1) - at(x + d, y - 1));
    }
    return isOnBorder(x, y, side) ? 0 : std::min(std::abs(across) + std::abs(down), 255);
  };
  job.launch({{side, side}, {32, 8}}, job.input(in),
             job.output(tabulateSquare<std::uint8_t>(side, edge)), side, side);
}

void median(Job& job) {
  const int side = job.size(960, 5760);
  const Pixels in = randomPixels(1, side * side);
  const auto middle = [at = clamped(in, side)](int x, int y) {
    std::array<std::uint8_t, 9> window{};
    for (int i = 0; i < 9; ++i)
      window[i] = at(x + i % 3 - 1, y + i / 3 - 1);
    std::sort(window.begin(), window.end());
    return window[4];
  };
  job.launch({{side, side}, {16, 16}}, job.input(in),
             job.output(tabulateSquare<std::uint8_t>(side, middle)), side, side);
}

void alphaBlend(Job& job) {
  const int n = job.size(1 << 20, 1 << 25);
  const Pixels front = randomPixels(1, 4 * n), back = randomPixels(2, 4 * n);
  // The divisor is odd, so no quotient is near enough to a half for rounding to matter.
  const auto blend = [&](int i) {
    const int alpha = front[i | 3];
    return i % 4 == 3 ? 255 : (front[i] * alpha + back[i] * (255 - alpha) + 127) / 255;
  };
  job.launch({{n}}, job.input(front), job.input(back),
             job.output(tabulate<std::uint8_t>(4 * n, blend)));
}

} // namespace

Workloads gridWorkloads() {
  return {{"jacobi_2d", "stencil", jacobi},        {"heat_3d", "stencil", heat},
          {"convolution", "stencil", convolution}, {"sobel", "byte image", sobel},
          {"median", "byte image", median},        {"alpha_blend", "byte image", alphaBlend}};
}

} // namespace cw::bench
