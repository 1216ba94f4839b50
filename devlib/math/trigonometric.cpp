// Sine, cosine and tangent. The first two measure the angle from their own nearest zero, so that
// one polynomial serves every quadrant.
#include "angle.hpp"

namespace cw::math {

template <class T>
CW_INLINE T sin(T x) {
  const auto [r, alternate] = reduceAngle<Multiples::Even>(abs(x));
  return flipSign(sinNearZero(r), alternate ^ toBits(x));
}
CW_UNARY(sin)

template <class T>
CW_INLINE T cos(T x) {
  const auto [r, alternate] = reduceAngle<Multiples::Odd>(abs(x));
  return flipSign(sinNearZero(r), alternate);
}
CW_UNARY(cos)

template <class T>
CW_INLINE T tan(T x) {
  const auto [r, alternate] = reduceAngle<Multiples::All>(abs(x));
  return flipSign(tanNearZero(r, alternate != 0), toBits(x));
}
CW_UNARY(tan)

CW_UNARY(sinpi)

template <class T>
CW_INLINE T cospi(T x) {
  return sinpiNearZero(T(0.5) - abs(mad(rint(x / 2), -2, x)));
}
CW_UNARY(cospi)

template <class T>
CW_INLINE T tanpi(T x) {
  const T turn = abs(x) - 2 * floor(abs(x) / 2);
  const T quarters = rint(2 * turn);
  const T r = mad(quarters, -0.5, turn);
  const bool turned = abs(quarters - 2) == 1;
  // Zeros and poles are positive in the first half of a turn, and negative in the second.
  const T exact = copySign(select(turned, kInfinity<T>, 0), T(0.75) - turn);
  return flipSign(select(r == 0, exact, tanNearZero(r * kPi<T>, turned)), toBits(x));
}
CW_UNARY(tanpi)

} // namespace cw::math
