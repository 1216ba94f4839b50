// The inverse trigonometric functions, in radians and in half turns.
#include "real.hpp"

namespace cw::math {

enum class Unit { Radians, HalfTurns };

template <Unit kUnit, class T>
constexpr T kHalfTurn = kUnit == Unit::Radians ? kPi<T> : 1;

template <Unit kUnit, class T>
CW_INLINE T inUnit(T radians) {
  return kUnit == Unit::Radians ? radians : radians * kOneOverPi<T>;
}

/// asin a up to a = 1/2. Beyond, where that is too steep for a polynomial, acos(a) / 2.
template <Unit kUnit, class T>
CW_INLINE T foldedAsin(T a) {
  const bool steep = a > T(0.5);
  const T z = select(steep, mad(a, -0.5, 0.5), a * a);
  return inUnit<kUnit>(oddSeries(select(steep, sqrt(z), a), z, Fitted<T>::kAsin));
}

template <Unit kUnit, class T>
CW_INLINE T arcsine(T x) {
  const T angle = foldedAsin<kUnit>(abs(x));
  return copySign(select(abs(x) > T(0.5), mad(angle, -2, kHalfTurn<kUnit, T> / 2), angle), x);
}

template <Unit kUnit, class T>
CW_INLINE T arccosine(T x) {
  const T angle = copySign(foldedAsin<kUnit>(abs(x)), x);
  return select(abs(x) > T(0.5), mad(angle, 2, select(x < 0, kHalfTurn<kUnit, T>, 0)),
                kHalfTurn<kUnit, T> / 2 - angle);
}

/// Measured from the nearest multiple of pi / 4.
template <Unit kUnit, class T>
CW_INLINE T arctangent(T x) {
  constexpr T kRootOfTwo = 2 * Fitted<T>::kRootOfHalf[0];
  const T a = abs(x);
  const bool flat = a < kRootOfTwo - 1;
  const bool steep = a > kRootOfTwo + 1;
  const T t =
      select(steep, T(-1), select(flat, a, a - 1)) / select(steep, a, select(flat, T(1), a + 1));
  const T start =
      select(steep, kHalfTurn<kUnit, T> / 2, select(flat, T(0), kHalfTurn<kUnit, T> / 4));
  return copySign(start + inUnit<kUnit>(oddSeries(t, t * t, Fitted<T>::kAtanNearZero)), x);
}

/// Measured from the nearest axis, because the sum of the operands could overflow.
template <Unit kUnit, class T>
CW_INLINE T arctangent(T y, T x) {
  const T rise = abs(y);
  const T run = abs(x);
  const bool steep = rise > run;
  const T t = select(steep, run, rise) / select(steep, rise, run);
  T angle = inUnit<kUnit>(oddSeries(t, t * t, Fitted<T>::kAtan));
  angle = select(steep, kHalfTurn<kUnit, T> / 2 - angle, angle);
  // Two zeros or two infinities have no quotient.
  angle = select(rise == run, select(run == 0, T(0), kHalfTurn<kUnit, T> / 4), angle);
  return copySign(select(hasSignBit(x), kHalfTurn<kUnit, T> - angle, angle), y);
}

#define CW_IN_BOTH_UNITS(name, function, EXPORT)                                                   \
  CW_INLINE auto name(auto... operands) {                                                          \
    return function<Unit::Radians>(operands...);                                                   \
  }                                                                                                \
  CW_INLINE auto name##pi(auto... operands) {                                                      \
    return function<Unit::HalfTurns>(operands...);                                                 \
  }                                                                                                \
  EXPORT(name) EXPORT(name##pi)

CW_IN_BOTH_UNITS(asin, arcsine, CW_UNARY)
CW_IN_BOTH_UNITS(acos, arccosine, CW_UNARY)
CW_IN_BOTH_UNITS(atan, arctangent, CW_UNARY)
CW_IN_BOTH_UNITS(atan2, arctangent, CW_BINARY)

} // namespace cw::math
