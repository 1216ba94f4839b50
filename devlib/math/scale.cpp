// Multiplies by a power of two in two steps, each by a normal number.
#include "real.hpp"

namespace cw::math {

template <class T>
CW_INLINE T scaleInHalves(T x, Bits<T> n) {
  const Bits<T> half = (n + 2 * kBias<T>) << (kFractionBits<T> - 1);
  const Bits<T> first = half & ~kFractionMask<T>;
  return x * fromBits<T>(first) * fromBits<T>(half + half - first);
}

float scale(float x, SignedBits<float> n) {
  return scaleInHalves(x, n);
}

double scale(double x, SignedBits<double> n) {
  return scaleInHalves(x, n);
}

} // namespace cw::math
