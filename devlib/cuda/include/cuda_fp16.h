/* IEEE 754 half precision. */
#pragma once

#include "crosswarp/small_float.h"

#ifdef __cplusplus
/* clang-format off */
__CW_HD float __cw_half_to_float(unsigned short bits) {
#ifdef __CUDA_ARCH__
  return __builtin_bit_cast(_Float16, bits);
#else
  const unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
  const float size = exponent == 31 ? (fraction ? __builtin_nanf("") : __builtin_inff())
                     : exponent == 0 ? fraction / 16777216.0f
                                     : __builtin_ldexpf(1024 + fraction, int(exponent) - 25);
  return bits >> 15 ? -size : size;
#endif
}

__CW_HD unsigned short __cw_half_from_float(float x) {
  if (x != x) return 0x7fff;
#ifdef __CUDA_ARCH__
  return __builtin_bit_cast(unsigned short, _Float16(x));
#else
  const unsigned bits = __builtin_bit_cast(unsigned, x), size = bits & 0x7fffffff;
  return (bits >> 16 & 0x8000) |
         (size >= 0x477ff000  ? 0x7c00
          : size < 0x38800000 ? unsigned(__builtin_rintf(__builtin_fabsf(x) * 16777216.0f))
                              : (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13);
#endif
}

#define __CW_T __half
#define __CW_T2 __half2
#define __CW_NAME(before, after) before##half##after
#define __CW_SAME_KIND __half2half2
#define __CW_JOIN __halves2half2
#define __CW_PTX "f16"
#include "crosswarp/small_float.def"
/* clang-format on */

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#endif
