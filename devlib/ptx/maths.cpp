// The maths operations that NVIDIA's special function unit does within their bounds. The rest come
// from devlib/math.
#include "../math/real.hpp"

#define CW_HARDWARE(name, parameters)                                                              \
  float name parameters asm(CW_PREFIX #name ".f32");                                               \
  float name parameters

namespace cw::math::hardware {

#define CW_PREFIX "cw.math."

CW_HARDWARE(rsqrt, (float x)) {
  return __nvvm_rsqrt_approx_f(x);
}

CW_HARDWARE(exp2, (float x)) {
  return __nvvm_ex2_approx_f(x);
}

CW_HARDWARE(exp, (float x)) {
  constexpr float kLimit = 109;
  constexpr float kLow = 1.4426950408889634 - double(kLog2OfE<float>);
  x = clamp(x, -kLimit, kLimit);
  const float shifted = mad(x, kLog2OfE<float>, kRounder<float>);
  const float fraction = mad(x, kLow, mad(x, kLog2OfE<float>, kRounder<float> - shifted));
  return scale(__nvvm_ex2_approx_ftz_f(fraction), toBits(shifted));
}

#undef CW_PREFIX

namespace fast {

#define CW_PREFIX "cw.math.fast."

CW_HARDWARE(divide, (float x, float y)) {
  return __nvvm_div_approx_ftz_f(x, y);
}

CW_HARDWARE(recip, (float x)) {
  return __nvvm_rcp_approx_ftz_f(x);
}

CW_HARDWARE(rsqrt, (float x)) {
  return __nvvm_rsqrt_approx_ftz_f(x);
}

CW_HARDWARE(sqrt, (float x)) {
  return __nvvm_sqrt_approx_ftz_f(x);
}

CW_HARDWARE(exp2, (float x)) {
  return __nvvm_ex2_approx_ftz_f(x);
}

CW_HARDWARE(exp, (float x)) {
  return exp2(x * kLog2OfE<float>);
}

CW_HARDWARE(exp10, (float x)) {
  return exp2(x * Fitted<float>::kLog2Of10[0]);
}

CW_HARDWARE(log2, (float x)) {
  return __nvvm_lg2_approx_ftz_f(x);
}

CW_HARDWARE(log, (float x)) {
  return log2(x) * kLn2<float>;
}

CW_HARDWARE(log10, (float x)) {
  return log2(x) * 0.30102999566F;
}

/// Under relaxed maths this stands for pow too, so that anything to the power 0 is 1.
CW_HARDWARE(powr, (float x, float y)) {
  return exp2(select(y == 0, 0.0F, y * log2(x)));
}

CW_HARDWARE(sin, (float x)) {
  return __nvvm_sin_approx_ftz_f(x);
}

CW_HARDWARE(cos, (float x)) {
  return __nvvm_cos_approx_ftz_f(x);
}

// The tangent is not here: next to its poles the hardware's cosine is 0.

} // namespace fast
} // namespace cw::math::hardware
