// The common functions, and the one maths function that is no operation of the kernel IR.
#include "overloads.h"

#define COMMON(F, S, U) \
  BUILTIN F min(F x, F y) { return y < x ? y : x; } \
  BUILTIN F max(F x, F y) { return x < y ? y : x; } \
  BUILTIN F clamp(F x, F low, F high) { return fmin(fmax(x, low), high); } \
  BUILTIN F degrees(F x) { return x * (F)(180 / M_PI); } \
  BUILTIN F radians(F x) { return x * (F)(M_PI / 180); } \
  BUILTIN F mix(F x, F y, F a) { return mad(y - x, a, x); } \
  BUILTIN F step(F edge, F x) { return x < edge ? 0 : 1; } \
  BUILTIN F sign(F x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; } \
  BUILTIN F smoothstep(F low, F high, F x) { \
    const F t = clamp((x - low) / (high - low), (F)0, (F)1); \
    return t * t * mad((F)-2, t, (F)3); \
  }
FOR_FLOATS(COMMON)

BUILTIN float nan(uint code) {
  return as_float(0x7fc00000U | (code & 0x3fffffU));
}

BUILTIN double nan(ulong code) {
  return as_double(0x7ff8000000000000UL | (code & 0x7ffffffffffffUL));
}
