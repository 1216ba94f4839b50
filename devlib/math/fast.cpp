// The cw.math.fast operations. Sine and cosine are far closer than their bound, since programs
// written for GPUs count on that.
#include "angle.hpp"
#include "exponential.hpp"
#include "logarithm.hpp"

#define CW_FAST_UNARY(name) CW_EXPORT_AS(f32, "fast." #name, name, (float x), (x))
#define CW_FAST_BINARY(name) CW_EXPORT_AS(f32, "fast." #name, name, (float x, float y), (x, y))

namespace cw::math::fast {

using Constants = Fitted<float>;

CW_INLINE float divide(float x, float y) {
  return x / y;
}
CW_FAST_BINARY(divide)

CW_INLINE float recip(float x) {
  return 1 / x;
}
CW_FAST_UNARY(recip)

CW_FAST_UNARY(sqrt)

CW_INLINE float rsqrt(float x) {
  return 1 / sqrt(x);
}
CW_FAST_UNARY(rsqrt)

CW_INLINE float exp2(float x) {
  // Rounding down lets one factor cover the range: its ends are the bits of zero and of infinity.
  x = clamp(x, -127, 128);
  const float n = floor(x);
  return onePlus(x - n, Constants::kFastExp2) *
         fromBits<float>(toBits(n + (kRounder<float> + 127)) << 23);
}
CW_FAST_UNARY(exp2)

CW_INLINE float exp(float x) {
  return exp2(x * kLog2OfE<float>);
}
CW_FAST_UNARY(exp)

CW_INLINE float exp10(float x) {
  return exp2(x * Constants::kLog2Of10[0]);
}
CW_FAST_UNARY(exp10)

CW_INLINE float log2(float x) {
  const auto [f, exponent] = binade(x);
  return mad(f, polynomial(f, Constants::kFastLog2), exponent);
}
CW_FAST_UNARY(log2)

CW_INLINE float log(float x) {
  return log2(x) * kLn2<float>;
}
CW_FAST_UNARY(log)

CW_INLINE float log10(float x) {
  return log2(x) * (1 / Constants::kLog2Of10[0]);
}
CW_FAST_UNARY(log10)

/// Under relaxed maths this stands for pow too, so that anything to the power 0 is 1.
CW_INLINE float powr(float x, float y) {
  return exp2(select(y == 0, 0.0F, y * log2(x)));
}
CW_FAST_BINARY(powr)

/// In [-1/2, 1/2], however large x is.
CW_INLINE float turns(float x) {
  const float all = x * (kOneOverPi<float> / 2);
  return all - rint(all);
}

CW_INLINE float sin(float x) {
  const float t = turns(x);
  return t * polynomial(t * t, Constants::kFastSinTurns);
}
CW_FAST_UNARY(sin)

CW_INLINE float cos(float x) {
  const float t = turns(x);
  return onePlus(t * t, Constants::kFastCosTurns);
}
CW_FAST_UNARY(cos)

CW_INLINE float tan(float x) {
  const auto [r, alternate] = reduceModerateAngle<Multiples::All>(x);
  return tanNearZero(r, alternate != 0);
}
CW_FAST_UNARY(tan)

} // namespace cw::math::fast
