// Powers and roots.
#include "power.hpp"

namespace cw::math {

/// |x|^(y.high + y.low). If that is near or beyond the ends of the range, or x is not positive, or
/// an operand is not finite, `finish` turns the magnitude into the result.
template <bool kHasLow, class T, class Finish>
CW_INLINE T power(T x, Pair<T> y, Finish finish) {
  const Binade<T> parts = binade(abs(x));
  const Logarithm<T> logarithm = preciseLog2(parts);
  auto [n, r] = reduceProduct(y.high, logarithm);
  const T product = fromBits<T>(n) - kRounder<T>;
  if constexpr (kHasLow)
    r = mad(y.low, logarithm.high + logarithm.low, r);
  const T fraction = preciseExp2NearZero(r);

  T result = fromBits<T>(toBits(fraction) + (n << kFractionBits<T>));
  if (!both(abs(product) < kBias<T> - 2, x > 0)) [[unlikely]] {
    const T direction = select(isFinite(parts.exponent), product, y.high * parts.exponent);
    const T extreme = select(direction < 0, T(0), direction * kInfinity<T>);
    result =
        finish(select(abs(product) < kExponentLimit<T>, scale(fraction, integerIn<T>(n)), extreme));
  }
  return result;
}

template <class T>
CW_INLINE T pow(T x, T y) {
  return power<false, T>(x, {y}, [=](T magnitude) {
    const T result = select(isOdd(y), copySign(magnitude, x), magnitude);
    const bool one = either(y == 0, x == 1, both(x == -1, abs(y) == kInfinity<T>));
    return select(one, T(1), select(both(x < 0, isFinite(x), !isInteger(y)), kNan<T>, result));
  });
}
CW_BINARY(pow)

template <class T>
CW_INLINE T powr(T x, T y) {
  return power<false, T>(x, {y}, [=](T magnitude) { return select(x < 0, kNan<T>, magnitude); });
}
CW_BINARY(powr)

template <class T>
CW_INLINE T pown(T x, int n) {
  const int low = select(both(kIsFloat<T>, either(n > 1 << 24, n < -(1 << 24))), n & 127, 0);
  return power<kIsFloat<T>, T>(x, {T(n - low), T(low)}, [=](T magnitude) {
    return select(n == 0, T(1), select(n & 1, copySign(magnitude, x), magnitude));
  });
}
CW_WITH_INTEGER(pown)

template <class T>
CW_INLINE T rootn(T x, int n) {
  const T y = select(n == 0, kNan<T>, 1 / T(n));
  return power<true, T>(x, {y, residual(-y, T(n), 1) * y}, [=](T magnitude) {
    return select(n & 1, copySign(magnitude, x), select(x < 0, kNan<T>, magnitude));
  });
}
CW_WITH_INTEGER(rootn)

template <class T>
CW_INLINE T rsqrt(T x) {
  return 1 / sqrt(x);
}
CW_UNARY(rsqrt)

/// Within 3.5% of x^(-1/3): the bits of a number are nearly a linear function of its logarithm.
template <class T>
CW_INLINE T estimateReciprocalCbrt(T x) {
  constexpr int kShift = kWidth<T> - 32;
  constexpr float kOffset = (kBias<T> - 0.0495) * 4 / 3 * (1 << (kFractionBits<T> - kShift));
  const int top = int(mad(float(int(toBits(x) >> kShift)), -1.0F / 3, kOffset));
  return fromBits<T>(Bits<T>(top) << kShift);
}

template <class T>
CW_INLINE T cbrt(T x) {
  // The binomial series of (1 - h)^(-1/3) and (1 - h)^(-2/3), less 1 and over h.
  static constexpr T kFirst[] = {1.0 / 3, 2.0 / 9, 14.0 / 81};
  static constexpr T kSecond[] = {2.0 / 3, 5.0 / 9, 40.0 / 81};

  const bool tiny = abs(x) < kLeastNormal<T>;
  const T a = abs(x) * select(tiny, T(0x1p54), 1);
  T r = estimateReciprocalCbrt(a);
  T h = mad(-a * r, r * r, 1);
  r = mad(r * h, polynomial(h, kFirst), r);
  T root = a * r * r;
  h = residual(-root, r, 1);
  root = mad(root * h, kIsFloat<T> ? kSecond[0] : polynomial(h, kSecond), root);
  return select(isFiniteNonzero(x), copySign(root * select(tiny, T(0x1p-18), 1), x), x);
}
CW_UNARY(cbrt)

template <class T>
CW_INLINE T hypot(T x, T y) {
  const T sum = mad(x, x, y * y);
  T result = sqrt(sum);
  if (!isWithin(sum, kLeastNormal<T> / kEpsilon<T>, kInfinity<T>)) [[unlikely]] {
    constexpr T kFactor = byType<T>(0x1p100, 0x1p600);
    const T factor = select(sum < 1, kFactor, 1 / kFactor);
    const T a = x * factor;
    const T b = y * factor;
    result = select(either(abs(x) == kInfinity<T>, abs(y) == kInfinity<T>), kInfinity<T>,
                    sqrt(mad(a, a, b * b)) * select(sum < 1, 1 / kFactor, kFactor));
  }
  return result;
}
CW_BINARY(hypot)

} // namespace cw::math
