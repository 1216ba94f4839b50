// The gamma function and its logarithm. Their ranges share little, so these do branch.
#include "angle.hpp"
#include "power.hpp"

namespace cw::math {

/// What Stirling's formula leaves out of lgamma x, for x >= 4.
template <class T>
CW_INLINE T stirlingCorrection(T x) {
  const T inverse = 1 / x;
  return inverse * polynomial(inverse * inverse, Fitted<T>::kStirling);
}

/// value 2^exponent, which may be beyond the range of T.
template <class T>
struct Scaled {
  T value;
  SignedBits<T> exponent;
};

/// gamma(x + 1), for x from 0 to a little past where that overflows.
template <class T>
CW_INLINE Scaled<T> factorial(T x) {
  constexpr T kStirlingFrom = 12;
  if (x < kStirlingFrom) {
    T product = 1;
#pragma nounroll
    for (; x >= 1; x -= 1)
      product *= x;
    return {product / onePlus(x, Fitted<T>::kReciprocalFactorial), 0};
  }
  // sqrt(2 pi x) (x / e)^x, corrected.
  const Logarithm<T> logarithm = preciseLog2(binadeOfNormal(x));
  const T high = logarithm.high - kLog2OfE<T>;
  const T low = logarithm.high - high - kLog2OfE<T> - Fitted<T>::kLog2OfE[1] + logarithm.low;
  const auto [n, r] = reduceProduct<T>(x, {high, mad(stirlingCorrection(x), kLog2OfE<T> / x, low)});
  return {preciseExp2NearZero(r) * sqrt(2 * kPi<T> * x), integerIn<T>(n)};
}

template <class T>
CW_INLINE T tgamma(T x) {
  const T a = atMost(abs(x), byType<T>(45, 190));
  const auto [value, exponent] = factorial(a);
  const bool reflect = x < 0;
  const T quotient =
      select(reflect, kPi<T>, value) / select(reflect, sinpi(x) * value, copySign(a, x));
  return select(both(reflect, isInteger(x)), kNan<T>,
                scale(quotient, select(reflect, -exponent, exponent)));
}
CW_UNARY(tgamma)

template <class T>
CW_INLINE T lgamma(T x) {
  const T a = abs(x);
  if (both(x >= T(0.25), x < 4)) {
    const T t = x - T(0.25);
    const T ratio =
        polynomial(t, Fitted<T>::kLgamma) / polynomial(t, Fitted<T>::kLgammaDenominator);
    return (x - 1) * (x - 2) * ratio + 0; // The sum makes lgamma(1) a positive zero.
  }
  T result;
  if (both(x > -28, x < 4)) {
    // The terms of the reflection formula would cancel near the zeros in this range.
    const bool tiny = a < kEpsilon<T>;
    result = flipSign(log(select(tiny, a, abs(tgamma(x)))), select(tiny, kSignMask<T>, 0));
  } else {
    result = mad(a - T(0.5), log(a) - 1, Fitted<T>::kStirlingOffset[0] + stirlingCorrection(a));
    if (x < 0)
      result = -log(abs(sinpi(x)) * a * kOneOverPi<T>) - result;
  }
  return select(both(x <= 0, isInteger(x)), kInfinity<T>, result);
}
CW_UNARY(lgamma)

/// 0 at the poles, as OpenCL has it.
template <class T>
CW_INLINE int lgammaSign(T x) {
  return select(x > 0, 1,
                select(either(isInteger(x), isNan(x)), 0, select(isOdd(floor(x)), -1, 1)));
}
CW_EXPORT("lgamma_sign", lgammaSign, (T x), (x))

} // namespace cw::math
