// The integer, common and relational functions and the conversions, against the specification's
// definitions in wider arithmetic. Each is checked on scalars and on one width of vector.
#include "common/device_test.hpp"
#include "function_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace cw::test {
namespace {

using Wide = __int128;
using Maybe = std::optional<Number>;

/// A reference of x, y and z. It is defined only where the condition holds.
#define WHERE(condition, ...)                                                                      \
  [=]([[maybe_unused]] Number x, [[maybe_unused]] Number y, [[maybe_unused]] Number z) -> Maybe {  \
    return (condition) ? Maybe(__VA_ARGS__) : std::nullopt;                                        \
  }
#define IS(...) WHERE(true, __VA_ARGS__)

Wide wide(Number value) {
  return static_cast<Wide>(value);
}

Number wrap(const NumberType& type, Wide value) {
  return type.fromBits(static_cast<std::uint64_t>(value));
}

/// Modulo 2^128, which loses nothing of the product of two 64-bit numbers.
Wide product(Number x, Number y) {
  return static_cast<Wide>(static_cast<unsigned __int128>(wide(x)) * wide(y));
}

std::vector<Function> integerFunctions(const NumberType& t) {
  const NumberType u = integerOf(t.bits, false);
  const auto pattern = [=](Number x) { return static_cast<std::uint64_t>(wrap(u, wide(x))); };
  const auto rotate = [=](Wide bits, int count) {
    return bits << count | bits >> (t.bits - count);
  };
  std::vector<Function> functions{
      {"abs(x)", u, {t}, IS(std::fabs(x))},
      {"abs_diff(x, y)", u, {t, t}, IS(std::fabs(x - y))},
      {"add_sat(x, y)", t, {t, t}, IS(t.round(x + y))},
      {"sub_sat(x, y)", t, {t, t}, IS(t.round(x - y))},
      {"hadd(x, y)", t, {t, t}, IS((wide(x) + wide(y)) >> 1)},
      {"rhadd(x, y)", t, {t, t}, IS((wide(x) + wide(y) + 1) >> 1)},
      {"min(x, y)", t, {t, t}, IS(std::min(x, y))},
      {"max(x, y)", t, {t, t}, IS(std::max(x, y)), 0, "y"},
      {"clamp(x, y, z)", t, {t, t, t}, WHERE(y <= z, std::clamp(x, y, z)), 0, "yz"},
      {"clz(x)", t, {t}, IS(t.bits - std::bit_width(pattern(x)))},
      {"popcount(x)", t, {t}, IS(std::popcount(pattern(x)))},
      {"rotate(x, y)", t, {t, t}, IS(wrap(t, rotate(pattern(x), pattern(y) % t.bits)))},
      {"mul_hi(x, y)", t, {t, t}, IS(wrap(t, product(x, y) >> t.bits))},
      {"mad_hi(x, y, z)", t, {t, t, t}, IS(wrap(t, (product(x, y) >> t.bits) + wide(z)))},
      {"mad_sat(x, y, z)", t, {t, t, t}, IS(t.round(std::fma(x, y, z)))},
  };
  if (t.bits < 64)
    functions.push_back({"upsample(x, y)",
                         integerOf(2 * t.bits, t.isSigned),
                         {t, u},
                         IS(std::ldexp(x, t.bits) + y)});
  if (t.bits == 32) {
    const auto fit = [](Number x, Number y) {
      return std::fabs(x) < 0x1p23 && std::fabs(y) < 0x1p23;
    };
    functions.push_back({"mul24(x, y)", t, {t, t}, WHERE(fit(x, y), wrap(t, product(x, y)))});
    functions.push_back(
        {"mad24(x, y, z)", t, {t, t, t}, WHERE(fit(x, y), wrap(t, product(x, y) + wide(z)))});
  }
  return functions;
}

std::vector<Function> commonFunctions(const NumberType& t) {
  constexpr Number kDegree = std::numbers::pi_v<Number> / 180;
  const auto areApart = [](Number x, Number y) { return x != y && std::isfinite(x - y); };
  const auto isModest = [](Number x) { return x >= 0.25 && x <= 300; };
  const auto smooth = [](Number fraction) { return fraction * fraction * (3 - 2 * fraction); };
  return {
      {"min(x, y)", t, {t, t}, WHERE(areApart(x, y), std::min(x, y)), 0, "y"},
      {"max(x, y)", t, {t, t}, WHERE(areApart(x, y), std::max(x, y))},
      {"clamp(x, y, z)",
       t,
       {t, t, t},
       WHERE(y < z && x != y && x != z, std::fmin(std::fmax(x, y), z))},
      {"degrees(x)", t, {t}, IS(x / kDegree), 2},
      {"radians(x)", t, {t}, IS(x * kDegree), 2},
      {"step(x, y)", t, {t, t}, IS(y < x ? 0 : 1), 0, "x"},
      {"sign(x)", t, {t}, IS(std::isnan(x) ? 0 : std::copysign(x != 0 ? 1 : 0, x))},
      {fmt::format("mix(x, y, ({})0.25)", t.name),
       t,
       {t, t},
       WHERE(isModest(x) && isModest(y), x + (y - x) / 4),
       4},
      {fmt::format("smoothstep(({0})0, ({0})200, x)", t.name),
       t,
       {t},
       WHERE(!std::isnan(x), smooth(std::clamp(x / 200, 0.0L, 1.0L))),
       8},
      {"nan(x)", t, {integerOf(t.bits, false)}, IS(std::nanl(""))},
  };
}

std::vector<Function> comparisons(const NumberType& t, int width) {
  const NumberType r = width == 1 ? kInt : integerOf(t.bits, true);
  const int yes = width == 1 ? 1 : -1;
  const Number leastNormal = t.fromBits(std::uint64_t{1} << (t.precision - 1));
  return {
      {"isequal(x, y)", r, {t, t}, IS(yes * (x == y))},
      {"isnotequal(x, y)", r, {t, t}, IS(yes * (x != y))},
      {"isgreater(x, y)", r, {t, t}, IS(yes * (x > y))},
      {"isgreaterequal(x, y)", r, {t, t}, IS(yes * (x >= y))},
      {"isless(x, y)", r, {t, t}, IS(yes * (x < y))},
      {"islessequal(x, y)", r, {t, t}, IS(yes * (x <= y))},
      {"islessgreater(x, y)", r, {t, t}, IS(yes * std::islessgreater(x, y))},
      {"isordered(x, y)", r, {t, t}, IS(yes * !std::isunordered(x, y))},
      {"isunordered(x, y)", r, {t, t}, IS(yes * std::isunordered(x, y))},
      {"isfinite(x)", r, {t}, IS(yes * std::isfinite(x))},
      {"isinf(x)", r, {t}, IS(yes * std::isinf(x))},
      {"isnan(x)", r, {t}, IS(yes * std::isnan(x))},
      {"isnormal(x)", r, {t}, IS(yes * (std::isfinite(x) && std::fabs(x) >= leastNormal))},
      {"signbit(x)", r, {t}, IS(yes * std::signbit(x))},
  };
}

std::vector<Function> selections(const NumberType& t, int width) {
  std::vector<Function> functions{
      {"bitselect(x, y, z)",
       t,
       {t, t, t},
       IS(t.fromBits((t.toBits(x) & ~t.toBits(z)) | (t.toBits(y) & t.toBits(z))))}};
  for (const bool isSigned : {false, true}) {
    const NumberType c = integerOf(t.bits, isSigned);
    const auto holds = [=](Number z) { return width == 1 ? z != 0 : c.toBits(z) >> (c.bits - 1); };
    functions.push_back({"select(x, y, z)", t, {t, t, c}, IS(holds(z) ? y : x)});
  }
  return functions;
}

/// Between integers, the specification has the rounding mode make no difference.
std::vector<Function> conversions(const NumberType& from, const NumberType& to, int width) {
  using enum Rounding;
  std::vector<Function> functions;
  const std::string name = "convert_" + to.vector(width);
  for (const auto& [suffix, rounding] : {std::pair{"", to.isFloat() ? Nearest : TowardsZero},
                                         {"_rte", Nearest},
                                         {"_rtz", TowardsZero},
                                         {"_rtp", Up},
                                         {"_rtn", Down}}) {
    const Rounding mode = rounding;
    const bool wraps = !from.isFloat() && !to.isFloat();
    const auto isDefined = [=](Number x) {
      return wraps || to.isFloat() || (x >= to.lowest() && x <= to.highest());
    };
    functions.push_back({name + suffix + "(x)",
                         to,
                         {from},
                         WHERE(isDefined(x), wraps ? wrap(to, wide(x)) : to.round(x, mode))});
    if (!to.isFloat())
      functions.push_back({name + "_sat" + suffix + "(x)", to, {from}, IS(to.round(x, mode))});
    if (wraps && mode == Nearest)
      break;
  }
  return functions;
}

/// The arithmetic of maths has its own suite. This is about which operation each name reaches.
std::vector<Function> mathsFunctions(const NumberType& t, int width) {
  const auto stored = [&](const NumberType& type, const char* call) {
    return fmt::format("({{ {} s; {}; s; }})", type.vector(width), call);
  };
  const auto exponent = [](Number x) { return x == 0 ? 0 : std::ilogb(x) + 1; };
  const auto quotient = [](Number x, Number y) { return std::rint(x / y); };
  return {
      {"fmin(x, y)", t, {t, t}, WHERE(x != y, std::fmin(x, y)), 0, "y"},
      {"ldexp(x, y)",
       t,
       {t, kInt},
       WHERE(std::fabs(y) < 400, std::ldexp(x, static_cast<int>(y))),
       0,
       "y"},
      {"rint(x)", t, {t}, IS(std::rint(x))},
      {"round(x)", t, {t}, IS(std::round(x))},
      {"ilogb(x)", kInt, {t}, WHERE(std::isnormal(x), std::ilogb(x))},
      {stored(t, "sincos(x, &s)"), t, {t}, WHERE(std::fabs(x) < 400, std::cos(x)), 4},
      {stored(t, "fract(x, &s)"), t, {t}, IS(std::floor(x))},
      {stored(t, "modf(x, &s)"), t, {t}, IS(std::trunc(x))},
      {stored(kInt, "frexp(x, &s)"), kInt, {t}, WHERE(std::isfinite(x), exponent(x))},
      {stored(kInt, "remquo(x, y, &s)"),
       kInt,
       {t, t},
       WHERE(std::isfinite(y) && std::fabs(x / y) < 100, quotient(x, y))},
  };
}

class ScalarFunctions : public DeviceTest {
protected:
  void check(const std::function<std::vector<Function>(int width)>& functions) {
    for (const int width : {1, kWidths[turn_++ % kWidths.size()]})
      checkFunctions(*this, functions(width), width);
  }

private:
  std::size_t turn_ = 0;
};
CW_ON_EVERY_DEVICE(ScalarFunctions);

TEST_P(ScalarFunctions, Integer) {
  for (const NumberType& type : kIntegers)
    check([&](int) { return integerFunctions(type); });
}

TEST_P(ScalarFunctions, Common) {
  for (const NumberType& type : kFloats)
    check([&](int) { return commonFunctions(type); });
}

TEST_P(ScalarFunctions, Comparisons) {
  for (const NumberType& type : kFloats)
    check([&](int width) { return comparisons(type, width); });
}

TEST_P(ScalarFunctions, Selections) {
  for (const NumberType& type : kScalars)
    check([&](int width) { return selections(type, width); });
}

TEST_P(ScalarFunctions, MathsReachesTheRightOperations) {
  for (const NumberType& type : kFloats)
    check([&](int width) { return mathsFunctions(type, width); });
}

TEST_P(ScalarFunctions, HalfDivideTakesTheLargestDivisors) {
  std::vector<float> values{-INFINITY, -0x1.fffffep127F};
  run(build("kernel void f(global float* p) { *p = half_divide(p[0], p[1]); }"), grid(1), values);
  EXPECT_EQ(values[0], INFINITY);
}

TEST_P(ScalarFunctions, ConversionsBetweenAllTypes) {
  for (const NumberType& from : kScalars) {
    std::vector<Function> functions;
    for (const NumberType& to : kScalars)
      std::ranges::move(conversions(from, to, 1), std::back_inserter(functions));
    checkFunctions(*this, functions, 1);
  }
}

TEST_P(ScalarFunctions, ConversionsOfVectors) {
  checkFunctions(*this, conversions(kFloat, kUchar, 4), 4);
  checkFunctions(*this, conversions(kUlong, kFloat, 3), 3);
  checkFunctions(*this, conversions(kInt, kUshort, 16), 16);
}

} // namespace
} // namespace cw::test
