#include "api/halide/bridge.hpp"

#include <limits>

namespace Halide {
using Internal::operand;
using Internal::raised;

namespace {

/// Up to this, a whole power is multiplied out.
constexpr int kLargestExpandedPower = 64;

Expr apply(const std::string& name, Type type, const std::vector<Expr>& operands) {
  core::Exprs args;
  for (const Expr& e : operands)
    args.push_back(operand(cast(type, e)));
  return raised(core::make(Op::Math, type, args, 0, name));
}

Type realType(const Expr& a) {
  return Float(a.type() == Float(64) ? 64 : 32);
}

Expr countBits(const char* name, const Expr& a) {
  if (!a.type().is_int_or_uint())
    refuse("bits can be counted only in an integer, not in a ", a.type());
  return apply(name, a.type(), {a});
}

} // namespace

#define CW_UNARY(name, expression)                                                                 \
  Expr name(const Expr& a) {                                                                       \
    return expression;                                                                             \
  }
#define CW_MATHS(name) CW_UNARY(name, apply(#name, realType(a), {a}))
CW_HALIDE_MATHS(CW_MATHS)
CW_UNARY(round, apply("rint", realType(a), {a}))
CW_UNARY(fract, a - trunc(a))
CW_UNARY(fast_exp, apply("fast_exp", Float(32), {a}))
CW_UNARY(fast_log, apply("fast_log", Float(32), {a}))
CW_UNARY(fast_sin, apply("fast_sin", Float(32), {a}))
CW_UNARY(fast_cos, apply("fast_cos", Float(32), {a}))
CW_UNARY(fast_inverse, apply("fast_recip", Float(32), {a}))
CW_UNARY(fast_inverse_sqrt, apply("fast_rsqrt", Float(32), {a}))
CW_UNARY(is_nan, a != a)
CW_UNARY(is_inf, abs(a) == realType(a).max())
CW_UNARY(is_finite, abs(a) < realType(a).max())
CW_UNARY(popcount, countBits("popcount", a))
CW_UNARY(count_leading_zeros, countBits("clz", a))
CW_UNARY(count_trailing_zeros, countBits("ctz", a))

/// Of a signed integer, it is unsigned, so that the least value has one.
Expr abs(const Expr& a) {
  if (a.type().is_float())
    return apply("fabs", a.type(), {a});
  const Expr bits = cast(a.type().with_code(Type::UInt), a);
  return a.type().is_uint() ? a : select(a < 0, 0 - bits, bits);
}

Expr atan2(const Expr& y, const Expr& x) {
  return apply("atan2", realType(y), {y, x});
}

Expr hypot(const Expr& a, const Expr& b) {
  return sqrt((a * a) + (b * b));
}

Expr pow(const Expr& a, const Expr& b) {
  const std::int64_t power = core::asInteger(operand(b)).value_or(kLargestExpandedPower + 1);
  if (power < -kLargestExpandedPower || power > kLargestExpandedPower)
    return apply("pow", realType(a), {a, b});
  if (power <= 1)
    return power == 1 ? a : power == 0 ? cast(a.type(), 1) : 1 / pow(a, static_cast<int>(-power));
  const Expr root = pow(a, static_cast<int>(power / 2));
  return power % 2 == 0 ? root * root : root * root * a;
}

Expr fast_pow(const Expr& a, const Expr& b) {
  return core::asInteger(operand(b)) ? pow(cast<float>(a), b)
                                     : apply("fast_powr", Float(32), {a, b});
}

} // namespace Halide
