/* Complex numbers. */
#pragma once

#include "vector_types.h"

/* clang-format off */
typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __CW_COMPLEX(C, T, f)                                                                      \
  __CW_HD C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }                 \
  __CW_HD T cuCreal##f(C a) { return a.x; }                                                        \
  __CW_HD T cuCimag##f(C a) { return a.y; }                                                        \
  __CW_HD T cuCabs##f(C a) { return __builtin_hypot##f(a.x, a.y); }                                \
  __CW_HD C cuConj##f(C a) { return make_##C(a.x, -a.y); }                                         \
  __CW_HD C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                         \
  __CW_HD C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                         \
  __CW_HD C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  __CW_HD C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                     \
  __CW_HD C cuCdiv##f(C a, C b) {                                                                  \
    const T size = cuCabs##f(b);                                                                   \
    const C turned = cuCmul##f(a, make_##C(b.x / size, -b.y / size));                              \
    return make_##C(turned.x / size, turned.y / size);                                             \
  }
__CW_COMPLEX(cuFloatComplex, float, f)
__CW_COMPLEX(cuDoubleComplex, double, )
__CW_HD cuComplex make_cuComplex(float real, float imaginary) {
  return make_float2(real, imaginary);
}
__CW_HD cuDoubleComplex cuComplexFloatToDouble(cuComplex a) { return make_double2(a.x, a.y); }
__CW_HD cuComplex cuComplexDoubleToFloat(cuDoubleComplex a) { return make_float2(a.x, a.y); }
/* clang-format on */
