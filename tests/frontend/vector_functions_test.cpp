// The built-ins that work across components: geometry, shuffles, any and all, loads and stores.
#include "common/device_test.hpp"
#include "numbers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cw::test {
namespace {

constexpr int kItems = 96;

class VectorFunctions : public DeviceTest {
protected:
  std::vector<Number> samples(const NumberType& type, std::size_t count) {
    std::vector<Number> values(count);
    std::ranges::generate(values, [&] { return type.sample(random_); });
    return values;
  }

  /// Runs `body` for each `i` below `items`, with the arrays `in` and `out`, which starts as zeros.
  std::vector<Number> map(const NumberType& from, const std::vector<Number>& in,
                          const NumberType& to, std::size_t outCount, const std::string& body,
                          int items = kItems) {
    std::vector<std::byte> out(outCount * to.size());
    run(build(fmt::format("kernel void map(global {}* in, global {}* out) {{\n"
                          "  size_t i = get_global_id(0);\n{}\n}}",
                          from.name, to.name, body)),
        grid(items), pack(from, in), out);
    return unpack(to, out);
  }

  std::mt19937_64 random_{2};
};
CW_ON_EVERY_DEVICE(VectorFunctions);

testing::AssertionResult areSame(const std::vector<Number>& actual,
                                 const std::vector<Number>& expected) {
  const auto [wrong, right] = std::ranges::mismatch(actual, expected, isSame);
  if (wrong == actual.end())
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << fmt::format("element {} is {} and not {}", wrong - actual.begin(), *wrong, *right);
}

std::vector<Number> normalised(std::vector<Number> p) {
  if (std::ranges::any_of(p, [](Number x) { return std::isinf(x); }))
    for (Number& x : p)
      x = std::isinf(x) ? std::copysign(1, x) : 0 * x;
  const Number length = std::sqrt(std::inner_product(p.begin(), p.end(), p.begin(), 0.0L));
  for (Number& x : p)
    x /= length == 0 ? 1 : length;
  return p;
}

TEST_P(VectorFunctions, LengthAndNormalizeHoldOverTheWholeRange) {
  for (const NumberType& type : kFloats)
    for (const int width : {2, 3, 4}) {
      std::vector<Number> in = samples(type, kItems * width);
      std::fill_n(in.begin(), width, -0.0L);
      std::fill_n(in.begin() + width, width, type.fromBits(3));
      std::fill_n(in.begin() + 2 * width, width, type.round(type.highest() / 3));
      const std::vector<Number> out =
          map(type, in, type, kItems * 5,
              fmt::format("out[5 * i] = length(vload{0}(i, in));"
                          "vstore{0}(normalize(vload{0}(i, in)), 0, out + 5 * i + 1);",
                          width));
      for (int item = 0; item < kItems; ++item) {
        const std::vector<Number> p(in.begin() + item * width, in.begin() + (item + 1) * width);
        std::vector<Number> exact = normalised(p);
        if (!device().properties().hasFloatDenormals &&
            (std::ranges::any_of(p, isTiny) || std::ranges::any_of(exact, isTiny)))
          continue;
        exact.insert(exact.begin(),
                     std::sqrt(std::inner_product(p.begin(), p.end(), p.begin(), 0.0L)));
        for (int index = 0; index <= width; ++index) {
          const Number actual = out[5 * item + index];
          ASSERT_TRUE(isSame(actual, type.round(exact[index])) ||
                      std::fabs(actual - exact[index]) <= 4 * type.ulp(exact[index]))
              << fmt::format("result {} for {} is {}", index, p, actual);
        }
      }
    }
}

TEST_P(VectorFunctions, ProductsAndDistances) {
  for (const NumberType& type : kFloats)
    EXPECT_TRUE(areSame(map(type, {1, 2, 3, 4, 3, -1, 9, 28}, type, 11, R"(
      out[0] = dot(in[1], in[2]);
      out[1] = dot(vload3(0, in), vload3(0, in + 4));
      out[2] = dot(vload4(0, in), vload4(1, in));
      out[3] = distance(vload3(0, in), vload3(0, in + 4));
      out[4] = distance(in[0], in[3]);
      out[5] = normalize(in[5]);
      out[6] = length(in[5]);
      vstore4(cross(vload4(0, in), vload4(1, in)), 0, out + 7);)",
                            1),
                        {6, 28, 140, 7, 3, -1, 1, 21, 0, -7, 0}));
}

TEST_P(VectorFunctions, DoNotCallTheUsersOwnOverloads) {
  std::vector<float> out{3, 4};
  run(build("__attribute__((overloadable)) float sqrt(float x) { return -x; }\n"
            "kernel void f(global float2* p) { *p = (float2)(length(*p), sqrt(p->y)); }"),
      grid(1), out);
  EXPECT_EQ(out, (std::vector<float>{5, -4}));
}

TEST_P(VectorFunctions, FastGeometry) {
  const std::vector<Number> out = map(kFloat, {3, 4, 0, 0}, kFloat, 6, R"(
    out[0] = fast_length(vload2(0, in));
    out[1] = fast_distance(vload2(1, in), vload2(0, in));
    vstore2(fast_normalize(vload2(0, in)), 1, out);
    vstore2(fast_normalize(vload2(1, in)), 2, out);)",
                                      1);
  const std::array expected{5.0, 5.0, 0.6, 0.8, 0.0, 0.0};
  for (std::size_t index = 0; index < expected.size(); ++index)
    EXPECT_NEAR(static_cast<double>(out[index]), expected[index], expected[index] / 1024);
}

TEST_P(VectorFunctions, AnyAndAllTestTheHighestBit) {
  for (const auto& [type, width] : {std::pair{kChar, 16}, {kShort, 3}, {kInt, 4}, {kLong, 2}}) {
    std::vector<Number> in = samples(type, kItems * width);
    std::fill_n(in.begin(), width, -2);
    std::fill_n(in.begin() + width, width, 1);
    std::vector<Number> expected;
    for (auto first = in.begin(); first != in.end(); first += width) {
      const auto set = std::count_if(first, first + width, [](Number x) { return x < 0; });
      expected.push_back((set > 0) + 2 * (set == width) + 4 * (*first < 0));
    }
    EXPECT_TRUE(areSame(map(type, in, kInt, kItems,
                            fmt::format("out[i] = any(vload{0}(i, in)) + 2 * all(vload{0}(i, in))"
                                        " + 4 * any(in[i * {0}]);",
                                        width)),
                        expected));
  }
}

TEST_P(VectorFunctions, ShufflesUseTheLowBitsOfTheMask) {
  for (const auto& [type, from, to] :
       {std::tuple{kUchar, 16, 4}, {kUshort, 2, 16}, {kUint, 4, 4}, {kUlong, 8, 2}}) {
    const std::vector<Number> in = samples(type, kItems * 48);
    std::vector<Number> expected;
    for (int item = 0; item < kItems; ++item)
      for (const int choices : {from, 2 * from})
        for (int index = 0; index < to; ++index)
          expected.push_back(in[48 * item + type.toBits(in[48 * item + 32 + index]) % choices]);
    EXPECT_TRUE(areSame(map(type, in, type, expected.size(),
                            fmt::format(R"(
      in += 48 * i;
      vstore{1}(shuffle(vload{0}(0, in), vload{1}(0, in + 32)), 2 * i, out);
      vstore{1}(shuffle2(vload{0}(0, in), vload{0}(1, in), vload{1}(0, in + 32)), 2 * i + 1, out);)",
                                        from, to)),
                        expected));
  }
}

TEST_P(VectorFunctions, LoadsAndStoresNeedOnlyAScalarsAlignmentAndStayInBounds) {
  for (std::size_t index = 0; index < kScalars.size(); ++index) {
    const NumberType& type = kScalars[index];
    const int width = kWidths[index % kWidths.size()];
    const std::vector<Number> in = samples(type, kItems * width + 2);
    std::vector<Number> expected = in;
    expected.front() = expected.back() = 0;
    EXPECT_TRUE(areSame(map(type, in, type, in.size(),
                            fmt::format(R"(
      local {0} shared[{2} * {1} + 1];
      {0} own[{1} + 1];
      vstore{1}(vload{1}(i, in + 1), i, shared + 1);
      vstore{1}(vload{1}(i, shared + 1), 0, own + 1);
      vstore{1}(vload{1}(0, own + 1), i, out + 1);)",
                                        type.name, width, kItems)),
                        expected))
        << type.vector(width);
  }
}

TEST_P(VectorFunctions, EveryHalfLoads) {
  std::vector<Number> in(1 << 16);
  for (std::size_t pattern = 0; pattern < in.size(); ++pattern)
    in[pattern] = kHalf.fromBits(pattern);
  EXPECT_TRUE(
      areSame(map(kHalf, in, kFloat, in.size(), "out[i] = vload_half(i, in);", 1 << 16), in));
}

TEST_P(VectorFunctions, HalvesAreRoundedOnceInEachMode) {
  using enum Rounding;
  for (const NumberType& type : kFloats) {
    // Halves, the points midway between them, and the neighbours of both.
    std::vector<Number> in = samples(type, 200);
    for (const Number half : samples(kHalf, 300))
      for (const Number point : {half, half + kHalf.ulp(half) / 2})
        for (const int step : {-1, 0, 1})
          in.push_back(type.round(point + step * type.ulp(point)));
    if (!device().properties().hasFloatDenormals)
      std::erase_if(in, isTiny);
    std::vector<Number> expected;
    for (const Number value : in)
      for (const Rounding mode : {Nearest, Nearest, TowardsZero, Up, Down})
        expected.push_back(kHalf.round(value, mode));
    EXPECT_TRUE(areSame(map(type, in, kHalf, expected.size(), R"(
      vstore_half(in[i], 5 * i, out);
      vstore_half_rte(in[i], 5 * i + 1, out);
      vstore_half_rtz(in[i], 5 * i + 2, out);
      vstore_half_rtp(in[i], 5 * i + 3, out);
      vstore_half_rtn(in[i], 5 * i + 4, out);)",
                            static_cast<int>(in.size())),
                        expected));
  }
}

TEST_P(VectorFunctions, AnAlignedVectorOfThreeHalvesTakesTheRoomOfFour) {
  EXPECT_TRUE(areSame(map(kHalf, {1, 2, 3, 4, 5, 6, 7, 8}, kHalf, 14, R"(
    vstore_half3(vloada_half3(1, in), 1, out);
    vstorea_half3_rtz(vload_half3(1, in), 2, out);
    vstore_half2(vload_half8(0, in).s70, 6, out);)",
                          1),
                      {0, 0, 0, 5, 6, 7, 0, 0, 4, 5, 6, 0, 8, 1}));
}

} // namespace
} // namespace cw::test
