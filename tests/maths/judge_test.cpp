// The other tests are worth only as much as the judge's readiness to refuse.
#include "maths/functions.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

namespace cw::test::maths {
namespace {

bool accepts(std::string_view name, const Operands& operands, double result,
             const Format& format = kFloat) {
  const std::vector<Function> functions = accurateFunctions(format);
  const Function& function = *std::ranges::find(functions, name, &Function::name);
  return judge(function, operands, *trueValue(function.operation, operands, format), result)
      .isRight;
}

TEST(Judge, HoldsAResultToItsBound) {
  for (const Format& format : {kFloat, kDouble}) {
    const double e = format.round(std::numbers::e);
    const double ulp = format.next(e, 3) - e;
    EXPECT_TRUE(accepts("exp", {1}, e - 2 * ulp, format));
    EXPECT_FALSE(accepts("exp", {1}, e + 4 * ulp, format));
    EXPECT_FALSE(accepts("exp", {1}, NAN, format));
    EXPECT_FALSE(accepts("exp", {1}, INFINITY, format));
  }
}

TEST(Judge, HoldsSpecialValuesExactly) {
  EXPECT_TRUE(accepts("sin", {-0.0}, -0.0));
  EXPECT_FALSE(accepts("sin", {-0.0}, 0));
  EXPECT_FALSE(accepts("cos", {0}, kFloat.next(1, 0)));
  EXPECT_FALSE(accepts("log", {-1}, 0));
  EXPECT_FALSE(accepts("log", {0}, -kFloat.greatest()));
  EXPECT_FALSE(accepts("exp", {-90}, 0)) << "a subnormal result may not be flushed";
}

TEST(Judge, RoundsTheTruthOnce) {
  // The product is a tie, and the addend is far below the 64 bits of a true value.
  EXPECT_TRUE(accepts("fma", {4097, 4097, 0x1p-100}, 16785410));
  EXPECT_FALSE(accepts("fma", {4097, 4097, 0x1p-100}, 16785408));
}

} // namespace
} // namespace cw::test::maths
