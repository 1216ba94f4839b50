// Functions of numbers.
#pragma once

#include "operators.h"

namespace Halide {

Expr abs(const Expr& a);
Expr absd(const Expr& a, const Expr& b);
Expr lerp(const Expr& zero, const Expr& one, const Expr& weight);
Expr div_round_to_zero(const Expr& a, const Expr& b);
Expr mod_round_to_zero(const Expr& a, const Expr& b);
Expr popcount(const Expr& a);
Expr count_leading_zeros(const Expr& a);
Expr count_trailing_zeros(const Expr& a);

Expr widening_add(const Expr& a, const Expr& b);
Expr widening_sub(const Expr& a, const Expr& b);
Expr widening_mul(const Expr& a, const Expr& b);
Expr saturating_add(const Expr& a, const Expr& b);
Expr saturating_sub(const Expr& a, const Expr& b);
Expr halving_add(const Expr& a, const Expr& b);
Expr halving_sub(const Expr& a, const Expr& b);
Expr rounding_halving_add(const Expr& a, const Expr& b);
Expr widen_right_add(const Expr& a, const Expr& b);
Expr widen_right_sub(const Expr& a, const Expr& b);
Expr widen_right_mul(const Expr& a, const Expr& b);
Expr widening_shift_left(const Expr& a, const Expr& b);
Expr widening_shift_right(const Expr& a, const Expr& b);
Expr rounding_shift_left(const Expr& a, const Expr& b);
Expr rounding_shift_right(const Expr& a, const Expr& b);
Expr mul_shift_right(const Expr& a, const Expr& b, const Expr& shift);
Expr rounding_mul_shift_right(const Expr& a, const Expr& b, const Expr& shift);
/// The divisor is a uint8, of which 0 gives 0.
Expr fast_integer_divide(const Expr& a, const Expr& b);
Expr fast_integer_divide_round_to_zero(const Expr& a, const Expr& b);
Expr fast_integer_modulo(const Expr& a, const Expr& b);

Expr extract_bits(Type type, const Expr& a, const Expr& lowest);
template <class T>
Expr extract_bits(const Expr& a, const Expr& lowest) {
  return extract_bits(type_of<T>(), a, lowest);
}
/// The first is the least significant.
Expr concat_bits(const std::vector<Expr>& parts);

/// Each is a hash of the seed, of this call and of the point that its function is computed at.
Expr random_uint(const Expr& seed = {});
Expr random_int(const Expr& seed = {});
Expr random_float(const Expr& seed = {});

/// An integer argument becomes a float.
// clang-format off
#define CW_HALIDE_MATHS(X)                                                                         \
  X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)  \
  X(exp) X(log) X(erf) X(sqrt) X(floor) X(ceil) X(trunc)
// clang-format on
#define CW_HALIDE_DECLARE(name) Expr name(const Expr& a);
CW_HALIDE_MATHS(CW_HALIDE_DECLARE)
#undef CW_HALIDE_DECLARE
Expr round(const Expr& a);
Expr fract(const Expr& a);
Expr atan2(const Expr& y, const Expr& x);
Expr hypot(const Expr& a, const Expr& b);
Expr pow(const Expr& a, const Expr& b);
Expr fast_exp(const Expr& a);
Expr fast_log(const Expr& a);
Expr fast_sin(const Expr& a);
Expr fast_cos(const Expr& a);
Expr fast_pow(const Expr& a, const Expr& b);
Expr fast_inverse(const Expr& a);
Expr fast_inverse_sqrt(const Expr& a);
Expr is_nan(const Expr& a);
Expr is_inf(const Expr& a);
Expr is_finite(const Expr& a);

} // namespace Halide
