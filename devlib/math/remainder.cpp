// Exact remainders, by long division in floating point. An ordinary quotient takes one step.
#include "real.hpp"

namespace cw::math {

/// The bits of quotient that one step can take off exactly.
template <class T>
constexpr int kStepBits = (kFused ? kFractionBits<T> : kFractionBits<T> / 2) - 2;

template <class T>
struct Division {
  T quotient, remainder;
};

/// a - quotient b, exactly, for a quotient that divideOnce() could give.
template <class T>
CW_INLINE T subtractMultiple(T a, T quotient, T b) {
  return kFused ? mad(-quotient, b, a)
                : a - quotient * upperHalf(b) - quotient * (b - upperHalf(b));
}

/// For positive operands whose quotient has at most kStepBits + 1 bits.
template <class T>
CW_INLINE Division<T> divideOnce(T a, T b) {
  // Rounding may make it one too many, which the remainder's sign shows.
  const T quotient = atLeast(trunc(a / b), 1);
  const T rest = subtractMultiple(a, quotient, b);
  return {select(rest < 0, quotient - 1, quotient), select(rest < 0, rest + b, rest)};
}

/// For operands that are not negative. NaN if there is no remainder.
template <class T>
CW_INLINE T modulo(T a, T b) {
  constexpr T kStep = 1 / powerOfTwo<T>(kStepBits<T>);
  a = select(both(a < kInfinity<T>, b > 0), a, kNan<T>);
  if (a * kStep >= b) [[unlikely]] {
    const T significand = 2 * normalise(b).fraction;
    do {
      const T binade = fromBits<T>(toBits(a) & ~kFractionMask<T>);
      a = divideOnce(a, atLeast(binade * kStep * significand, b)).remainder;
    } while (a * kStep >= b);
  }
  return select(a >= b, divideOnce(a, b).remainder, a);
}

/// Operands with the same remainder, in multiples of `unit`, and the same low bits of the quotient.
template <class T>
struct Operands {
  T a, b, unit;
};

/// By a tiny divisor, a partial remainder could be subnormal, which a GPU may flush.
template <class T>
CW_INLINE Operands<T> operandsOf(T x, T y) {
  constexpr T kLift = 4 / kEpsilon<T>;
  Operands<T> operands{abs(x), abs(y), 1};
  if (operands.b < kLeastNormal<T> * kLift) [[unlikely]]
    operands = {modulo(operands.a, operands.b * kLift) * kLift, operands.b * kLift, 1 / kLift};
  return operands;
}

template <class T>
CW_INLINE T fmod(T x, T y) {
  const auto [a, b, unit] = operandsOf(x, y);
  const T quotient = trunc(a / b);
  T rest = subtractMultiple(a, quotient, b);
  if (!both(rest >= 0, quotient < powerOfTwo<T>(kStepBits<T>))) [[unlikely]]
    rest = modulo(a, b);
  return copySign(rest * unit, x);
}
CW_BINARY(fmod)

template <class T>
CW_INLINE Division<T> longDivisionToNearest(T a, T b) {
  a = modulo(a, 128 * b);
  const Division<T> step = divideOnce(a, b);
  const T quotient = select(a >= b, step.quotient, 0);
  const T rest = select(a >= b, step.remainder, a);
  const bool up = either(rest > b - rest, both(rest == b - rest, int(quotient) & 1));
  return {select(up, quotient + 1, quotient), select(up, rest - b, rest)};
}

/// Of |x| by |y|, to the nearest quotient, of which only the low seven bits are right.
template <class T>
CW_INLINE Division<T> divideToNearest(T x, T y) {
  const auto [a, b, unit] = operandsOf(x, y);
  constexpr T kLimit = powerOfTwo<T>(kStepBits<T> < 30 ? kStepBits<T> : 30); // It must fit an int.
  const T quotient = rint(a / b);
  Division<T> result{quotient, subtractMultiple(a, quotient, b)};
  if (!both(2 * abs(result.remainder) < b, quotient < kLimit)) [[unlikely]]
    result = longDivisionToNearest(a, b);
  return {result.quotient, result.remainder * unit};
}

template <class T>
CW_INLINE T remainder(T x, T y) {
  return flipSign(divideToNearest(x, y).remainder, toBits(x));
}
CW_BINARY(remainder)

template <class T>
CW_INLINE int remquoQuotient(T x, T y) {
  const int quotient = int(divideToNearest(x, y).quotient) & 127;
  return select(hasSignBit(x) != hasSignBit(y), -quotient, quotient);
}
CW_EXPORT("remquo_quotient", remquoQuotient, (T x, T y), (x, y))

} // namespace cw::math
