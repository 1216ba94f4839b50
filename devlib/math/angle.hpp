// Reducing an angle, and the sine and tangent of what is left.
#pragma once

#include "real.hpp"

namespace cw::math {

/// The multiples of pi / 2 from which an angle is measured: the zeros of sin, of cos, or both.
enum class Multiples { Even, Odd, All };

template <class T>
struct Angle {
  T remainder;
  /// The top bit says whether the nearest multiple is the second, fourth, sixth... from the zero
  /// at 0, or for Multiples::Odd at -pi / 2.
  Bits<T> alternate;
};

/// Up to here, subtracting pi / 2 in parts leaves enough good bits (Cody and Waite).
template <class T>
constexpr T kModerateAngle = kFused ? byType<T>(0x1p17, 0x1p40) : byType<T>(0x1p13, 0x1p24);

template <Multiples kFrom, class T>
CW_INLINE Angle<T> reduceModerateAngle(T x) {
  constexpr T kStep = kFrom == Multiples::All ? 1 : 2;
  const T shifted = kFrom == Multiples::Odd ? mad(x, kOneOverPi<T>, 0.5) + kRounder<T>
                                            : mad(x, 2 / kStep * kOneOverPi<T>, kRounder<T>);
  const T n = shifted - kRounder<T> - T(kFrom == Multiples::Odd ? 0.5 : 0);
  const auto subtract = [&](const auto& parts) {
#pragma unroll
    for (const T part : parts)
      x = mad(n, -kStep * part, x);
  };
  if constexpr (kFused)
    subtract(Fitted<T>::kHalfPi);
  else
    subtract(Fitted<T>::kHalfPiShort);
  return {x, toBits(shifted) << (kWidth<T> - 1)};
}

/// The fraction of a whole turn in x, in base 2^32 from the top down (Payne and Hanek).
template <class T>
struct Turns {
  static constexpr int kWords = kIsFloat<T> ? 2 : 4;
  unsigned words[kWords];

  CW_INLINE explicit Turns(T x) {
    using Wide = unsigned long long;
    const Bits<T> significand = (toBits(x) & kFractionMask<T>) | (kFractionMask<T> + 1);
    // Earlier bits of 1 / (2 pi) make only whole turns. The table starts 64 bits before the point.
    const unsigned start =
        unsigned(toBits(x) >> kFractionBits<T>) - kBias<T> - kFractionBits<T> + 64;
    constexpr int kFactorWords = sizeof(T) / 4;
    constexpr int kWindowWords = kWords + kFactorWords;

    unsigned product[kWindowWords] = {};
#pragma unroll
    for (int j = 0; j < kFactorWords; ++j) {
      Wide carry = 0;
#pragma unroll
      for (int i = kWindowWords - 1; i >= j; --i) {
        const unsigned window = __builtin_elementwise_fshl(tableWord(start / 32, i),
                                                           tableWord(start / 32, i + 1), start);
        carry += Wide(window) * unsigned(Wide(significand) >> 32 * j) + product[i - j];
        product[i - j] = unsigned(carry);
        carry >>= 32;
      }
    }
#pragma unroll
    for (int i = 0; i < kWords; ++i)
      words[i] = product[i];
  }

  CW_INLINE static unsigned tableWord(unsigned first, int i) {
    if constexpr (kIsFloat<T>) {
      // A float starts in one of five words, and choosing is cheaper than a gather.
      unsigned word = kTurnsPerRadian[1 + i];
#pragma unroll
      for (unsigned candidate = 2; candidate <= 5; ++candidate)
        word = select(first >= candidate, kTurnsPerRadian[candidate + i], word);
      return word;
    } else {
      return kTurnsPerRadian[atMost(first, 32) + i];
    }
  }
};

/// For digits in base 2^32, of which the first counts 2^-30. In effect it rounds only once.
template <class T, int kCount>
CW_INLINE T quarterTurnsToRadians(const int (&digits)[kCount]) {
  const auto addDigits = [&](T sum) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      const T weight = powerOfTwo<T>(-30 - 32 * i);
      const int beyondPrecision = kIsFloat<T> ? digits[i] & 0xff : 0;
      sum = mad(T(digits[i] - beyondPrecision), weight, sum);
      if constexpr (kIsFloat<T>)
        sum = mad(T(beyondPrecision), weight, sum);
    }
    return sum;
  };
  const T high = upperHalf(addDigits(-0.0));
  const T low = addDigits(-high);
  const auto& halfPi = Fitted<T>::kHalfPi;
  const T head = upperHalf(halfPi[0]);
  return mad(high, head, mad(high, halfPi[0] - head + halfPi[1], low * halfPi[0]));
}

template <Multiples kFrom, class T>
CW_INLINE Angle<T> reduceHugeAngle(T x) {
  constexpr int kWholeBits = kFrom == Multiples::All ? 2 : 1;
  Turns<T> turns(x);
  if constexpr (kFrom == Multiples::Odd)
    turns.words[0] += 1U << 30;
  const unsigned top = turns.words[0];
  turns.words[0] = unsigned(int(top << kWholeBits) >> kWholeBits);

  // With signed digits, a small negative fraction has leading zeros, and nothing cancels.
  int digits[Turns<T>::kWords];
  unsigned borrow = 0;
#pragma unroll
  for (int i = Turns<T>::kWords - 1; i >= 0; --i) {
    digits[i] = int(turns.words[i] + borrow);
    borrow = (turns.words[i] | (turns.words[i] + borrow)) >> 31;
  }
  const T remainder = quarterTurnsToRadians<T>(digits);
  const unsigned alternate = (top - turns.words[0]) << (kWholeBits - 1);
  return {select(x < kInfinity<T>, remainder, kNan<T>), Bits<T>(alternate) << (kWidth<T> - 32)};
}

/// For x that is not negative.
template <Multiples kFrom, class T>
CW_INLINE Angle<T> reduceAngle(T x) {
  Angle<T> angle = reduceModerateAngle<kFrom>(x);
  if (x >= kModerateAngle<T>) [[unlikely]]
    angle = reduceHugeAngle<kFrom>(x);
  return angle;
}

/// For |x| <= pi / 2. Rounding must not take it past 1, where acos and sqrt(1 - s^2) are NaN.
template <class T>
CW_INLINE T sinNearZero(T x) {
  return clamp(oddSeries(x, x * x, Fitted<T>::kSin), -1, 1);
}

/// tan x for |x| <= pi / 4, or with `turned`, tan(x + pi / 2).
template <class T>
CW_INLINE T tanNearZero(T x, bool turned) {
  const T z = x * x;
  const T above = mad(x * z, horner<1, 1>(z, Fitted<T>::kTan), x);
  const T below = polynomial(z, Fitted<T>::kTanDenominator);
  return select(turned, -below, above) / select(turned, above, below);
}

/// sin(pi x) for |x| <= 1/2. A zero is positive.
template <class T>
CW_INLINE T sinpiNearZero(T x) {
  return clamp(mad(x, polynomial(x * x, Fitted<T>::kSinpi), 0), -1, 1);
}

template <class T>
CW_INLINE T sinpi(T x) {
  // The sum loses the parity only of numbers so large that the result is zero.
  const T n = rint(abs(x));
  const Bits<T> odd = toBits(n + powerOfTwo<T>(kFractionBits<T>)) << (kWidth<T> - 1);
  return flipSign(sinpiNearZero(flipSign(abs(x) - n, odd)), toBits(x));
}

} // namespace cw::math
