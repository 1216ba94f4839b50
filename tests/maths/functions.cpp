#include "maths/functions.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <span>

namespace cw::test::maths {
namespace {

/// The operations that are one of a function's two results.
const std::map<std::string_view, std::string_view> kExpressions{
    {"fract", "fract(x, &real)"},
    {"modf", "modf(x, &real)"},
    {"frexp", "frexp(x, &integer)"},
    {"frexp_exponent", "(frexp(x, &integer), integer)"},
    {"lgamma_sign", "(lgamma_r(x, &integer), integer)"},
    {"remquo_quotient", "(remquo(x, y, &integer), integer)"},
};

Function named(std::string_view prefix, std::string_view operation, std::string_view signature,
               const Format& format, double ulps) {
  Function function{std::string(prefix) += operation, operation, signature, "", format, ulps};
  const auto found = kExpressions.find(operation);
  const std::string operands = std::string("x, y, z").substr(0, 3 * signature.size() - 5);
  function.expression =
      found != kExpressions.end() ? found->second : function.name + '(' + operands + ')';
  return function;
}

bool isSame(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Whether the specification gives this very result, whatever the function's bound.
/// The peaks of sinpi and cospi are held to that too.
bool isPrescribed(std::string_view operation, std::span<const double> operands,
                  const Truth& truth) {
  const auto isSpecial = [](long double x) {
    return x == 0 || std::abs(x) == 1 || !std::isfinite(x);
  };
  if (!truth.isExact)
    return false;
  if (std::abs(truth.value) == 1)
    return operation == "sinpi" || operation == "cospi" || std::ranges::any_of(operands, isSpecial);
  return isSpecial(truth.value) || std::ranges::all_of(operands, isSpecial);
}

/// At a power of two, the gap below it.
long double ulpOf(long double x, const Format& format) {
  const long double below = std::nextafter(std::abs(x), 0.0L);
  const int exponent = std::ilogb(std::max<long double>(below, format.leastNormal()));
  return std::ldexp(1.0L, exponent + 1 - format.precision);
}

bool isJudged(const Function& function, std::span<const double> operands, const Truth& truth) {
  const auto isOrdinary = [&](double x) {
    return x == 0 || (std::abs(x) >= function.format.leastNormal() && std::isfinite(x) &&
                      std::abs(x) <= function.reach);
  };
  return !function.isApproximate ||
         (std::ranges::all_of(operands, isOrdinary) && std::isfinite(truth.value));
}

/// What is allowed to the fast operations that are built from others.
long double derivedTolerance(const Function& function, const Operands& operands, long double y) {
  if (function.absolute == 0)
    return 0;
  if (function.operation == "tan") // The errors of sine and cosine, through their quotient.
    return function.absolute * (1 + std::abs(y)) * std::sqrt(1 + y * y);
  if (function.operation == "powr" && y != 0) // The absolute error of log2, times the exponent.
    return y * std::expm1(0x1p-21L * std::abs(operands[1]));
  return 0;
}

} // namespace

std::vector<Function> accurateFunctions(const Format& format) {
  const bool isFloat = format.isFloat();
  std::vector<Function> functions{
#define CW_MATH(name, signature, floatUlps, doubleUlps)                                            \
  named("", #name, signature, format, isFloat ? floatUlps : doubleUlps),
#define CW_MATH_INTRINSIC(name, signature, intrinsic) named("", #name, signature, format, 0),
#include "ir/math_operations.def"
      {"divide", "divide", "xxx", "x / y", format, isFloat ? 2.5 : 0},
      {"sincos", "sin", "xx", "sincos(x, &real)", format, 4},
      {"sincos_stored", "cos", "xx", "(sincos(x, &real), real)", format, 4},
      {"fract_stored", "floor", "xx", "(fract(x, &real), real)", format},
      {"modf_stored", "trunc", "xx", "(modf(x, &real), real)", format},
      {"remquo", "remainder", "xxx", "remquo(x, y, &integer)", format},
      {"lgamma_r", "lgamma", "xx", "lgamma_r(x, &integer)", format, 16},
  };
  std::ranges::find(functions, "sqrt", &Function::name)->ulps = isFloat ? 3 : 0;
  std::ranges::sort(functions, {}, &Function::name);
  return functions;
}

std::vector<Function> nativeFunctions() {
  std::vector<Function> functions;
  const auto add = [&](Function function, double ulpsPerUnit, double absolute) {
    const std::string_view name = function.operation;
    function.ulpsPerUnit = ulpsPerUnit;
    function.absolute = absolute;
    function.isApproximate = true;
    if (name == "sin" || name == "cos" || name == "tan")
      function.reach = 100 * std::numbers::pi;
    if (name == "divide" || name == "recip")
      function.reach = 0x1p126;
    functions.push_back(function);
  };
#define CW_FAST_MATH(name, signature, ulps, ulpsPerUnit, absolute)                                 \
  add(named("native_", #name, signature, kFloat, ulps), ulpsPerUnit, absolute);
#include "ir/math_operations.def"
  return functions;
}

std::vector<Function> halfFunctions() {
  std::vector<Function> functions;
  for (const Function& native : nativeFunctions()) {
    Function half = named("half_", native.operation, native.signature, kFloat, 8192);
    half.isApproximate = true;
    half.reach = std::max(native.reach, 0x1p16);
    functions.push_back(half);
  }
  return functions;
}

Verdict judge(const Function& function, const Operands& operands, const Truth& truth,
              double result) {
  const Format& format = function.format;
  const auto used = std::span(operands).first(function.signature.size() - 1);
  if (function.signature[0] == 'i')
    return {result == truth.value};
  if (!isJudged(function, used, truth))
    return {};

  const bool isRounded = isSame(result, format.round(truth.value));
  if (function.operation == "mad")
    return {isRounded ||
            isSame(result, format.round(format.round(operands[0] * operands[1]) + operands[2]))};
  if (!function.isApproximate &&
      (function.ulps == 0 || isPrescribed(function.operation, used, truth)))
    return {isRounded};
  if (function.isApproximate && result == 0 && std::abs(truth.value) < format.leastNormal() * 1.001)
    return {};

  // Infinity counts as the number after the greatest.
  const long double beyond = std::ldexp(1.0L, format.maxExponent);
  const long double expected = std::clamp(truth.value, -beyond, beyond);
  const long double error = std::abs(std::clamp<long double>(result, -beyond, beyond) - expected);
  // Near its zeros below -2, lgamma is judged as if it were 1.
  const bool cancels = function.operation == "lgamma" && operands[0] < 0 && std::abs(expected) < 1;
  const long double ulp = ulpOf(cancels ? 1.5 : expected, format);
  const double growth = function.isApproximate ? function.ulpsPerUnit * std::abs(operands[0]) : 0;
  const long double tolerance =
      std::max({(function.ulps + growth) * ulp, static_cast<long double>(function.absolute),
                derivedTolerance(function, operands, expected)});
  const bool hasRightSign =
      function.isApproximate || cancels || std::signbit(result) == std::signbit(expected);
  return {error <= tolerance && hasRightSign, static_cast<double>(error / ulp)};
}

} // namespace cw::test::maths
