// Arithmetic that is exact, in a wider type where need be.
#include "api/halide/bridge.hpp"

namespace Halide {
using Internal::beside;
using Internal::commonType;

#define CW_FORWARD(name, expression)                                                               \
  Expr name(const Expr& a, const Expr& b) {                                                        \
    return expression;                                                                             \
  }

Expr absd(const Expr& a, const Expr& b) {
  const Type type = commonType(a.type(), b.type());
  const Type result = type.with_code(Type::UInt);
  return type.is_float() ? abs(a - b) : cast(result, max(a, b)) - cast(result, min(a, b));
}

Expr lerp(const Expr& from, const Expr& to, const Expr& weight) {
  const Expr zero = beside(from, to);
  const Expr one = beside(to, zero);
  const Type type = zero.type();
  if (one.type() != type || weight.type().is_int() || (!type.is_float() && type.bits() > 32) ||
      (weight.type().is_uint() && weight.type().bits() > 32))
    refuse("lerp() needs two values of one type and a float or unsigned weight; integers have at "
           "most 32 bits");
  if (type.is_float()) {
    const Expr part = weight.type().is_float()
                          ? cast(type, weight)
                          : cast(type, weight) / cast(type, weight.type().max());
    return (zero * (1 - part)) + (one * part);
  }
  // In fixed point, with signed values moved up to be unsigned.
  const Type steps = weight.type().is_float() ? type.with_code(Type::UInt) : weight.type();
  const Type wide = UInt(std::max({type.bits(), steps.bits(), 8}) * 2);
  const Expr whole = cast(wide, steps.max());
  const Expr part = cast(wide, weight.type().is_float()
                                   ? cast(Float(type.bits() > 16 ? 64 : 32), weight) * whole + 0.5F
                                   : weight);
  const Expr bias = cast(wide, type.min());
  const Expr sum = ((cast(wide, zero) - bias) * (whole - part)) + ((cast(wide, one) - bias) * part);
  return cast(type, ((sum + (whole / 2)) / whole) + bias);
}

Expr div_round_to_zero(const Expr& a, const Expr& b) {
  const Expr size = cast(commonType(a.type(), b.type()), abs(a) / abs(b));
  return select((a < 0) == (b < 0), size, -size);
}

namespace {

Expr wider(const Expr& a) {
  return cast(a.type().widen(), a);
}

Expr widerAndSigned(const Expr& a) {
  return a.type().is_float() ? wider(a) : cast(Int(a.type().bits() * 2), a);
}

} // namespace

CW_FORWARD(mod_round_to_zero, select(b == 0, 0, a - (div_round_to_zero(a, b) * b)))
CW_FORWARD(widening_add, wider(a) + wider(beside(b, a)))
CW_FORWARD(widening_sub, widerAndSigned(a) - widerAndSigned(beside(b, a)))
CW_FORWARD(widening_mul, wider(a) * wider(beside(b, a)))
CW_FORWARD(saturating_add, saturating_cast(a.type(), widening_add(a, b)))
CW_FORWARD(saturating_sub, saturating_cast(a.type(), widening_sub(a, b)))
CW_FORWARD(halving_add, cast(a.type(), widening_add(a, b) >> 1))
CW_FORWARD(rounding_halving_add, cast(a.type(), (widening_add(a, b) + 1) >> 1))
CW_FORWARD(halving_sub, cast(a.type(), widening_sub(a, b) >> 1))
CW_FORWARD(widen_right_add, a + cast(a.type(), b))
CW_FORWARD(widen_right_sub, a - cast(a.type(), b))
CW_FORWARD(widen_right_mul, a* cast(a.type(), b))
CW_FORWARD(widening_shift_left, wider(a) << b)
CW_FORWARD(widening_shift_right, wider(a) >> b)
// Adding the last bit to be shifted out cannot overflow.
CW_FORWARD(rounding_shift_right, (a >> b) + select(b > 0, (a >> (max(b, 1) - 1)) & 1, 0))
CW_FORWARD(rounding_shift_left, b.type().is_uint() ? a << b : rounding_shift_right(a, -b))
CW_FORWARD(fast_integer_divide, cast(a.type(), wider(a) / cast(a.type().widen(), b)))
CW_FORWARD(fast_integer_modulo, cast(a.type(), wider(a) % cast(a.type().widen(), b)))
CW_FORWARD(fast_integer_divide_round_to_zero,
           cast(a.type(), div_round_to_zero(wider(a), cast(a.type().widen(), b))))

Expr mul_shift_right(const Expr& a, const Expr& b, const Expr& shift) {
  return saturating_cast(a.type(), widening_mul(a, b) >> shift);
}

Expr rounding_mul_shift_right(const Expr& a, const Expr& b, const Expr& shift) {
  return saturating_cast(a.type(), rounding_shift_right(widening_mul(a, b), shift));
}

Expr extract_bits(Type type, const Expr& a, const Expr& lowest) {
  const int bits = a.type().bits();
  const Expr all = cast(UInt(std::max(bits, type.bits())), reinterpret(UInt(bits), a));
  const Expr at = cast<int>(lowest);
  const Expr moved = all >> clamp(at, 1 - all.type().bits(), bits - 1);
  return reinterpret(type,
                     cast(UInt(type.bits()), select(at < bits && at > -type.bits(), moved, 0)));
}

Expr concat_bits(const std::vector<Expr>& parts) {
  const Type part = parts.at(0).type();
  Expr all = cast(UInt(part.bits() * static_cast<int>(parts.size())), 0);
  for (int i = 0; i < std::ssize(parts); ++i)
    all = all | (cast(all.type(), reinterpret(UInt(part.bits()), parts[i])) << (i * part.bits()));
  return reinterpret(all.type().with_code(part.code()), all);
}

} // namespace Halide
