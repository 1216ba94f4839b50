// 2^(y log2 x), for the powers and the gamma function. The product may be as large as an exponent,
// so the logarithm needs about as many extra bits as an exponent has.
#pragma once

#include "exponential.hpp"
#include "logarithm.hpp"

namespace cw::math {

/// Adds a b, which is smaller than the sum unless that is zero.
template <class T>
CW_INLINE Pair<T> addProduct(Pair<T> sum, T a, T b) {
  const T high = mad(a, b, sum.high);
  return {high, sum.low + residual(a, b, sum.high - high)};
}

/// A logarithm as a sum, whose low part may be a hundredth of the high one.
template <class T>
struct Logarithm {
  T high, low;
  /// It is ready sooner than `low`, and is within 0.005 when multiplied up to kExponentLimit.
  T rough = high + low;
};

template <class T>
CW_INLINE Logarithm<T> preciseLog2(Binade<T> x) {
  // log2(1 + f) = c atanh(s), where c = 2 / ln(2) and s = f / (2 + f).
  const auto& c = Fitted<T>::kTwiceLog2OfE;
  const T s = x.f / (x.f + 2);
  const T z = s * s;
  // What the division left over, times the slope c / (2 (1 + s)).
  const T slope = mad(s, -c[0] / 2, c[0] / 2);
  const T leftOver = residual(-s, x.f, mad(s, -2, x.f)) * mad(slope, z, slope);
  const T tail = polynomial(z, Fitted<T>::kLog2Tail);

  if constexpr (kIsFloat<T>) {
    const auto [high, low] =
        addProduct<T>({x.exponent, mad(s, mad(z, tail, c[1]), leftOver)}, s, c[0]);
    return {high, low};
  } else {
    const auto& third = Fitted<T>::kThirdOfTwiceLog2OfE;
    const T cube = z * s;
    const T cubeError = mad(residual(s, s, -z), s, residual(z, s, -cube));
    const auto [high, low] =
        addProduct(addProduct<T>({x.exponent, mad(s, c[1], leftOver)}, s, c[0]), cube, third[0]);
    return {high, mad(cube, mad(z, tail, third[1]), mad(cubeError, third[0], low)),
            mad(cube * z, Fitted<T>::kLog2Tail[0], high)};
  }
}

/// y x as an integer and a remainder, if it is below kExponentLimit.
template <class T>
CW_INLINE Reduced<T> reduceProduct(T y, Logarithm<T> x) {
  const T shifted = mad(y, x.rough, kRounder<T>);
  return {toBits(shifted), mad(y, x.low, residual(y, x.high, -(shifted - kRounder<T>)))};
}

/// 2^x for |x| <= 1/2, closely enough that a small power of an integer is nearly always exact.
template <class T>
CW_INLINE T preciseExp2NearZero(T x) {
  return onePlus(x, Fitted<T>::kPreciseExp2);
}

} // namespace cw::math
