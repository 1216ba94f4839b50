// The functions that take numbers apart, compare them or step between them.
#include "real.hpp"

namespace cw::math {

CW_WITH_INTEGER(ldexp)

template <class T>
CW_INLINE T frexp(T x) {
  return normalise(x).fraction;
}
CW_UNARY(frexp)

template <class T>
CW_INLINE int frexpExponent(T x) {
  return normalise(x).exponent;
}
CW_EXPORT("frexp_exponent", frexpExponent, (T x), (x))

template <class T>
CW_INLINE int ilogb(T x) {
  return select(isFiniteNonzero(x), frexpExponent(x) - 1,
                select(x == 0, -__INT_MAX__ - 1, __INT_MAX__));
}
CW_UNARY(ilogb)

template <class T>
CW_INLINE T logb(T x) {
  return select(isFiniteNonzero(x), T(frexpExponent(x) - 1), select(x == 0, -kInfinity<T>, abs(x)));
}
CW_UNARY(logb)

template <class T>
CW_INLINE T modf(T x) {
  return copySign(select(abs(x) == kInfinity<T>, T(0), x - trunc(x)), x);
}
CW_UNARY(modf)

template <class T>
CW_INLINE T fract(T x) {
  return select(either(x == 0, abs(x) == kInfinity<T>), copySign(0, x),
                atMost(x - floor(x), 1 - kEpsilon<T>));
}
CW_UNARY(fract)

template <class T>
CW_INLINE T fdim(T x, T y) {
  return select(x <= y, T(0), x - y);
}
CW_BINARY(fdim)

template <class T>
CW_INLINE T maxmag(T x, T y) {
  return select(either(isNan(x), isNan(y), magnitude(x) == magnitude(y)),
                __builtin_elementwise_maxnum(x, y), select(magnitude(x) > magnitude(y), x, y));
}
CW_BINARY(maxmag)

template <class T>
CW_INLINE T minmag(T x, T y) {
  return select(either(isNan(x), isNan(y), magnitude(x) == magnitude(y)),
                __builtin_elementwise_minnum(x, y), select(magnitude(x) < magnitude(y), x, y));
}
CW_BINARY(minmag)

template <class T>
CW_INLINE T nextafter(T x, T y) {
  const auto rank = [](T value) {
    const SignedBits<T> size = magnitude(value);
    return select(hasSignBit(value), -size, size);
  };
  const SignedBits<T> from = rank(x);
  const SignedBits<T> to = rank(y);
  const SignedBits<T> next = Bits<T>(from) + select(from < to, 1, -1);
  const Bits<T> sign = select(next == 0, toBits(x), Bits<T>(next)) & kSignMask<T>;
  const T stepped = fromBits<T>(select(next < 0, -Bits<T>(next), next) | sign);
  return select(either(isNan(x), isNan(y)), kNan<T>, select(from == to, y, stepped));
}
CW_BINARY(nextafter)

} // namespace cw::math
