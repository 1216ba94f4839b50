// A correctly rounded multiply-add for targets that have none. linkMath() calls for these.
//
// A sum that is rounded to odd keeps, in its last bit, whether it was exact. Rounding it again to
// at least two bits fewer then gives what one rounding would have (Boldo and Melquiond).
#include "real.hpp"

namespace cw::math {

/// The rounded sum and its error (Knuth).
template <class T>
CW_INLINE Pair<T> exactSum(T a, T b) {
  const T sum = a + b;
  const T fromB = sum - a;
  return {sum, (a - (sum - fromB)) + (b - fromB)};
}

template <class T>
CW_INLINE T sumRoundedToOdd(T a, T b) {
  const auto [sum, error] = exactSum(a, b);
  const Bits<T> truncated = toBits(sum) - ((toBits(sum) ^ toBits(error)) >> (kWidth<T> - 1));
  return select(abs(error) > 0, fromBits<T>(truncated | 1), sum);
}

/// For a fraction below 1. Rounding it, unlike upperHalf(), makes every partial product exact.
template <class T>
CW_INLINE T roundedUpperHalf(T x) {
  constexpr T kShifter = kRounder<T> * byType<T>(0x1p-12, 0x1p-26);
  return x + kShifter - kShifter;
}

/// (x.high + x.low) 2^n, rounded once even if it is subnormal.
template <class T>
CW_INLINE T scalePair(Pair<T> x, int n) {
  const T result = ldexp(x.high, n);
  // Only a tie can have gone the wrong way, and then the other candidate is as far on the far side.
  const T dropped = x.high - ldexp(result, -n);
  const T other = ldexp(x.high + dropped, n);
  const bool tie =
      both(dropped != 0, ldexp(other, -n) - x.high == dropped, abs(result) <= kLeastNormal<T>);
  return select(both(tie, x.low != 0, hasSignBit(x.low) == hasSignBit(dropped)), other, result);
}

template <class T>
CW_INLINE T fma(T x, T y, T z) {
  constexpr int kNegligible = 2 * kFractionBits<T> + 8;
  const auto [a, aExponent] = normalise(x);
  const auto [b, bExponent] = normalise(y);
  const auto [c, cExponent] = normalise(z);
  const int n = aExponent + bExponent;
  const int gap = cExponent - n;

  const Pair<T> sum = exactSum(a * b, c * powerOfTwo<T>(clamp(gap, -kNegligible, kNegligible)));
  const T low =
      sumRoundedToOdd(sum.low, productError(a, roundedUpperHalf(a), b, roundedUpperHalf(b)));
  const T result = scalePair(exactSum(sum.high, low), n);

  const bool onlyAddend = either(!isFinite(z), both(z != 0, gap > kNegligible));
  return select(isFiniteNonzero(a * b), select(onlyAddend, z, result), a * b + z);
}
CW_EXPORT("fma", fma, (T x, T y, T z), (x, y, z))

CW_INLINE float fmaThroughDouble(float x, float y, float z) {
  return float(sumRoundedToOdd(double(x) * y, double(z)));
}
CW_EXPORT_AS(f32, "fma_through_double", fmaThroughDouble, (T x, T y, T z), (x, y, z))

/// For operands that were halves, and a result that will become one.
CW_INLINE float fmaOfHalves(float x, float y, float z) {
  return sumRoundedToOdd(x * y, z);
}
CW_EXPORT_AS(f32, "fma_of_halves", fmaOfHalves, (T x, T y, T z), (x, y, z))

} // namespace cw::math
