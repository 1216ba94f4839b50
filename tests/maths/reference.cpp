#include "maths/reference.hpp"

#include <mpfr.h>

#include <climits>
#include <functional>
#include <map>

namespace cw::test::maths {
namespace {

constexpr mpfr_prec_t kPrecision = 64;

class Number {
public:
  explicit Number(double value = 0) {
    mpfr_init2(number_, kPrecision);
    mpfr_set_d(number_, value, MPFR_RNDN);
  }
  ~Number() { mpfr_clear(number_); }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;

  operator mpfr_ptr() { return number_; } // NOLINT(*-explicit-*)

private:
  mpfr_t number_;
};

/// Calls a function of MPFR, and rounds its result to odd.
template <class... Arguments>
Truth evaluate(auto function, Arguments&&... arguments) {
  Number number;
  const mpfr_ptr result = number;
  const bool isExact = function(result, arguments..., MPFR_RNDZ) == 0;
  if (!isExact && mpfr_regular_p(result) && mpfr_min_prec(result) < kPrecision)
    (mpfr_signbit(result) ? mpfr_nextbelow : mpfr_nextabove)(result);
  return {mpfr_get_ld(result, MPFR_RNDN), isExact};
}

using Reference = std::function<std::optional<Truth>(double, double, double, const Format&)>;

Reference unary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](double x, auto&&...) { return evaluate(function, Number(x)); };
}

Reference binary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](double x, double y, auto&&...) { return evaluate(function, Number(x), Number(y)); };
}

Reference withInteger(int (*function)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t)) {
  return [=](double x, double n, auto&&...) {
    return evaluate(function, Number(x), static_cast<long>(n));
  };
}

/// For what the host's own arithmetic gives exactly.
Reference exactly(double (*function)(double, double)) {
  return [=](double x, double y, auto&&...) { return Truth{function(x, y)}; };
}

Truth multiplyAdd(double x, double y, double z, const Format& /*format*/) {
  return evaluate(mpfr_fma, Number(x), Number(y), Number(z));
}

Truth reciprocalRoot(double x, double /*y*/, double /*z*/, const Format& /*format*/) {
  // MPFR gives +infinity for -0.
  return x == 0 ? Truth{1 / x} : evaluate(mpfr_rec_sqrt, Number(x));
}

Truth powr(double x, double y, double /*z*/, const Format& /*format*/) {
  // MPFR gives 1 for powr(1, NaN).
  return std::isnan(y) ? Truth{y} : evaluate(mpfr_powr, Number(x), Number(y));
}

Truth fract(double x, double /*y*/, double /*z*/, const Format& format) {
  if (x == 0 || std::isinf(x))
    return {std::copysign(0.0, x)};
  const double fraction = format.round(evaluate(mpfr_sub, Number(x), Number(std::floor(x))).value);
  return {fraction == 1 ? format.next(1, 0) : std::abs(fraction)};
}

int lgamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

std::optional<Truth> lgammaSign(double x, double /*y*/, double /*z*/, const Format& /*format*/) {
  if (!std::isfinite(x))
    return std::nullopt;
  int sign = 0;
  if (x > 0 || x != std::floor(x))
    mpfr_lgamma(Number(), &sign, Number(x), MPFR_RNDN);
  return Truth{static_cast<long double>(sign)};
}

double remquoQuotient(double x, double y) {
  long quotient = 0;
  Number remainder;
  mpfr_remquo(remainder, &quotient, Number(x), Number(y), MPFR_RNDN);
  return std::isnan(mpfr_get_d(remainder, MPFR_RNDN)) ? 0 : quotient % 128;
}

double ilogb(double x, double /*y*/) {
  return x == 0 ? INT_MIN : !std::isfinite(x) ? INT_MAX : std::ilogb(x);
}

double frexpExponent(double x, double /*y*/) {
  return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1;
}

/// fmax, fmin, maxmag or minmag, none of which need order two zeros.
Reference extreme(bool greater, bool byMagnitude) {
  return [=](double x, double y, auto&&...) -> std::optional<Truth> {
    if (x == 0 && y == 0 && std::signbit(x) != std::signbit(y))
      return std::nullopt;
    if (byMagnitude && std::islessgreater(std::abs(x), std::abs(y)))
      return Truth{(std::abs(x) > std::abs(y)) == greater ? x : y};
    return evaluate(greater ? mpfr_max : mpfr_min, Number(x), Number(y));
  };
}

// clang-format off
const std::map<std::string_view, Reference> kReferences{
    {"acos", unary(mpfr_acos)},   {"acosh", unary(mpfr_acosh)}, {"acospi", unary(mpfr_acospi)},
    {"asin", unary(mpfr_asin)},   {"asinh", unary(mpfr_asinh)}, {"asinpi", unary(mpfr_asinpi)},
    {"atan", unary(mpfr_atan)},   {"atanh", unary(mpfr_atanh)}, {"atanpi", unary(mpfr_atanpi)},
    {"cos", unary(mpfr_cos)},     {"cosh", unary(mpfr_cosh)},   {"cospi", unary(mpfr_cospi)},
    {"sin", unary(mpfr_sin)},     {"sinh", unary(mpfr_sinh)},   {"sinpi", unary(mpfr_sinpi)},
    {"tan", unary(mpfr_tan)},     {"tanh", unary(mpfr_tanh)},   {"tanpi", unary(mpfr_tanpi)},
    {"exp", unary(mpfr_exp)},     {"exp2", unary(mpfr_exp2)},   {"exp10", unary(mpfr_exp10)},
    {"log", unary(mpfr_log)},     {"log2", unary(mpfr_log2)},   {"log10", unary(mpfr_log10)},
    {"expm1", unary(mpfr_expm1)}, {"log1p", unary(mpfr_log1p)},
    {"erf", unary(mpfr_erf)},     {"erfc", unary(mpfr_erfc)},
    {"sqrt", unary(mpfr_sqrt)},   {"cbrt", unary(mpfr_cbrt)},   {"rsqrt", reciprocalRoot},
    {"tgamma", unary(mpfr_gamma)}, {"lgamma", unary(lgamma)},   {"lgamma_sign", lgammaSign},
    {"atan2", binary(mpfr_atan2)}, {"atan2pi", binary(mpfr_atan2pi)},
    {"pow", binary(mpfr_pow)},     {"powr", powr},
    {"pown", withInteger(mpfr_pow_si)}, {"rootn", withInteger(mpfr_rootn_si)},
    {"hypot", binary(mpfr_hypot)}, {"fdim", binary(mpfr_dim)},  {"divide", binary(mpfr_div)},
    {"fma", multiplyAdd},          {"mad", multiplyAdd},
    {"recip", [](double x, auto&&...) { return evaluate(mpfr_div, Number(1), Number(x)); }},
    {"fmod", binary(mpfr_fmod)},   {"remainder", binary(mpfr_remainder)},
    {"remquo_quotient", exactly(remquoQuotient)},
    {"fmax", extreme(true, false)},  {"fmin", extreme(false, false)},
    {"maxmag", extreme(true, true)}, {"minmag", extreme(false, true)},
    {"ceil", unary(mpfr_rint_ceil)},   {"floor", unary(mpfr_rint_floor)},
    {"round", unary(mpfr_rint_round)}, {"trunc", unary(mpfr_rint_trunc)},
    {"rint", unary(mpfr_rint_roundeven)},
    {"fract", fract},
    {"modf", exactly([](double x, double whole) { return std::modf(x, &whole); })},
    {"fabs", unary(mpfr_abs)},
    {"copysign", exactly(std::copysign)},
    {"ldexp", withInteger(mpfr_mul_2si)},
    {"frexp", exactly([](double x, double) { return std::ldexp(x, -frexpExponent(x, 0)); })},
    {"frexp_exponent", exactly(frexpExponent)},
    {"ilogb", exactly(ilogb)},
    {"logb", exactly([](double x, double) { return std::logb(x); })},
    {"nextafter", [](double x, double y, double, const Format& f) { return Truth{f.next(x, y)}; }},
};
// clang-format on

} // namespace

std::optional<Truth> trueValue(std::string_view operation, const Operands& operands,
                               const Format& format) {
  return kReferences.at(operation)(operands[0], operands[1], operands[2], format);
}

} // namespace cw::test::maths
