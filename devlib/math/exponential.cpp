// Exponentials and hyperbolic functions. Clamping the argument keeps the exponent in range, and
// the last multiplication then overflows or underflows by itself, so none of them branches.
#include "exponential.hpp"

namespace cw::math {

template <class T>
CW_INLINE T exp(T x) {
  constexpr T kLimit = kExponentLimit<T> * kLn2<T>;
  const auto [n, r] = reduceByLn2(clamp(x, -kLimit, kLimit));
  return scale(onePlus(r, Fitted<T>::kExp), integerIn<T>(n));
}
CW_UNARY(exp)

template <class T>
CW_INLINE T exp2(T x) {
  x = clamp(x, -kExponentLimit<T>, kExponentLimit<T>);
  const T shifted = x + kRounder<T>;
  return scale(onePlus(x - (shifted - kRounder<T>), Fitted<T>::kExp2),
               integerIn<T>(toBits(shifted)));
}
CW_UNARY(exp2)

template <class T>
CW_INLINE T exp10(T x) {
  constexpr T kLimit = kExponentLimit<T> / Fitted<T>::kLog2Of10[0];
  const auto [n, r] =
      reduce(clamp(x, -kLimit, kLimit), Fitted<T>::kLog2Of10[0], Fitted<T>::kLog10Of2Short);
  return scale(onePlus(r, Fitted<T>::kExp10), integerIn<T>(n));
}
CW_UNARY(exp10)

template <class T>
CW_INLINE T expm1(T x) {
  const auto [n, r] = reduceByLn2(clamp(x, -40, byType<T>(89, 710)));
  const T half = powerOfTwo<T>(n - 1); // 2^n itself may overflow.
  return select(abs(x) < kEpsilon<T>, x, 2 * mad(expm1NearZero(r), half, half - T(0.5)));
}
CW_UNARY(expm1)

/// Half of sinh |x| or cosh x, by the addition formula for n ln(2) + r, which needs no division.
template <bool kSine, class T>
CW_INLINE T halfHyperbolic(T x) {
  const auto [n, r] = reduceByLn2(atMost(abs(x), byType<T>(89.6, 710.6)));
  const T up = powerOfTwo<T>(n - 2);
  const T down = fromBits<T>(atLeast(SignedBits<T>(2 * toBits(T(0.25)) - toBits(up)), 0));
  const T even = kSine ? up - down : up + down;
  const T odd = kSine ? up + down : up - down;
  const T z = r * r;
  return mad(even * z, polynomial(z, Fitted<T>::kCosh),
             mad(odd, oddSeries(r, z, Fitted<T>::kSinh), even));
}

template <class T>
CW_INLINE T sinh(T x) {
  return select(abs(x) < kEpsilon<T>, x, copySign(2 * halfHyperbolic<true>(x), x));
}
CW_UNARY(sinh)

template <class T>
CW_INLINE T cosh(T x) {
  return 2 * halfHyperbolic<false>(x);
}
CW_UNARY(cosh)

template <class T>
CW_INLINE T tanh(T x) {
  const T twice = 2 * atMost(abs(x), 20);
  const T shifted = mad(twice, kLog2OfE<T>, kRounder<T>);
  // One part of ln(2) is enough: its error grows with x, but the slope of tanh falls faster.
  const T r = mad(shifted - kRounder<T>, -kLn2<T>, twice);
  const T power = powerOfTwo<T>(toBits(shifted));
  const T grown = mad(expm1NearZero(r), power, power - 1);
  return copySign(grown / (grown + 2), x);
}
CW_UNARY(tanh)

} // namespace cw::math
