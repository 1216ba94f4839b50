// Arithmetic on every half, against the host's.
#include "kernel_files.hpp"

#include <bit>
#include <cmath>
#include <set>

namespace cw::test {
namespace {

using Halves = DeviceTest;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Halves);

constexpr unsigned kCount = 1 << 16;

double valueOf(std::uint32_t bits) {
  return static_cast<double>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
}

double rounded(double exact) {
  return static_cast<double>(static_cast<_Float16>(exact));
}

TEST_P(Halves, AreRoundedOnceAndKeepTheirSubnormals) {
  if (!device().properties().hasHalf)
    GTEST_SKIP() << "the device has no half";
  const Words others = randomWords(kCount);
  // At, just below or just above the middle between two halves.
  std::vector<float> ties;
  for (unsigned i = 0; i < kCount; ++i) {
    const auto middle = static_cast<float>((valueOf(i) + valueOf(i + 1)) / 2);
    ties.push_back(std::nextafter(middle, middle * static_cast<float>(others[i] % 3)));
  }
  constexpr unsigned kResults = 10;
  std::vector<float> out(std::size_t{kResults} * kCount);
  run(build(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #pragma OPENCL FP_CONTRACT OFF
      kernel void f(global const half2* others, global const float* ties, global float* out) {
        uint i = get_global_id(0);
        half a = as_half((ushort)i), b = others[i].x, c = others[i].y;
        half results[] = {a, a + b, a - b, a * b, a * b + c, fma(a, b, c), a + 0.0h, a * 0.0h,
                          (half)ties[i], (half)ties[i] * b};
        for (int k = 0; k < 10; ++k)
          out[10 * i + k] = results[k];
      })"),
      grid(kCount), others, std::as_const(ties), out);
  std::set<unsigned> reported;
  for (unsigned i = 0; i < kCount; ++i) {
    const double a = valueOf(i), b = valueOf(others[i]), c = valueOf(others[i] >> 16);
    const std::array<double, kResults> exact{
        a,           a + b,   a - b,   a * b,   rounded(a * b) + c,
        (a * b) + c, a + 0.0, a * 0.0, ties[i], rounded(ties[i]) * b};
    for (unsigned k = 0; k < kResults; ++k) {
      const double expected = rounded(exact.at(k)), found = out[(kResults * i) + k];
      const bool isRight = std::isnan(expected)
                               ? std::isnan(found)
                               : found == expected && std::signbit(found) == std::signbit(expected);
      if (!isRight && reported.insert(k).second)
        ADD_FAILURE() << "result " << k << " of " << a << ", " << b << ", " << c << " and "
                      << ties[i] << " is " << found << ", not " << expected;
    }
  }
}

} // namespace
} // namespace cw::test
