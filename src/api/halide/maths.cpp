#include "api/halide/bridge.hpp"

#include <atomic>

namespace Halide {
using Internal::operand;
using Internal::raised;

namespace {

/// Up to this, a whole power is multiplied out.
constexpr int kLargestExpandedPower = 64;

Expr apply(const std::string& name, Type type, const std::vector<Expr>& operands) {
  const Type worked = type == Float(16) ? Float(32) : type;
  core::Exprs args;
  for (const Expr& e : operands)
    args.push_back(operand(cast(worked, e)));
  return cast(type, raised(core::make(Op::Math, worked, args, 0, name)));
}

Type realType(const Expr& a) {
  return a.type().is_float() ? a.type() : Float(32);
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
  if (!a.type().is_int())
    return a;
  const core::Expr e = core::make(Op::Math, a.type().with_code(Type::UInt), {operand(a)}, 0, "abs");
  return raised(core::fold(e) ? core::fold(e) : e);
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

Expr strict_float(const Expr& a) {
  return raised(core::rewrite(operand(a), [](const core::Expr& e) {
    const bool rounds = e->type.is_float() && e->op >= Op::Add && e->op <= Op::Div;
    return rounds ? core::make(e->op, e->type, e->args, core::kStrict) : e;
  }));
}

/// It is a call with no name until its function is defined.
Expr random_uint(const Expr& seed) {
  static std::atomic<int> calls = 0;
  if (seed.defined() && (!seed.type().is_int_or_uint() || seed.type().bits() > 32))
    refuse("a seed must be an integer of at most 32 bits, not a ", seed.type());
  return raised(core::make(Op::Extern, UInt(32),
                           seed.defined() ? core::Exprs{operand(seed)} : core::Exprs(), ++calls));
}

Expr random_int(const Expr& seed) {
  return cast<int>(random_uint(seed));
}

Expr random_float(const Expr& seed) {
  return cast<float>(random_uint(seed) >> 8) * 0x1p-24F;
}

} // namespace Halide
