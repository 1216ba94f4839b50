// The steps that the exponentials share with the hyperbolic functions, the powers and erfc.
#pragma once

#include "real.hpp"

namespace cw::math {

/// An argument as n steps and a remainder of at most half a step.
template <class T>
struct Reduced {
  Bits<T> n; ///< In the low bits.
  T remainder;
};

/// `step` is a short part, whose product with n is exact, and the rest.
template <class T>
CW_INLINE Reduced<T> reduce(T x, T perStep, const T (&step)[2]) {
  const T shifted = mad(x, perStep, kRounder<T>);
  const T n = shifted - kRounder<T>;
  return {toBits(shifted), mad(n, -step[1], mad(n, -step[0], x))};
}

template <class T>
CW_INLINE Reduced<T> reduceByLn2(T x) {
  return reduce(x, kLog2OfE<T>, Fitted<T>::kLn2Short);
}

/// 1 + x P(x).
template <class T, int kCount>
CW_INLINE T onePlus(T x, const T (&coefficients)[kCount]) {
  return mad(polynomial(x, coefficients), x, 1);
}

/// e^x - 1 for |x| <= ln(2) / 2.
template <class T>
CW_INLINE T expm1NearZero(T x) {
  return mad(x * x, polynomial(x, Fitted<T>::kExpm1), x);
}

/// Beyond this power of two, a result has overflowed or is zero.
template <class T>
constexpr T kExponentLimit = kBias<T> + kFractionBits<T> + 8;

} // namespace cw::math
