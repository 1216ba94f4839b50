/* The upper half of a float. */
#pragma once

#include "cuda_fp16.h"

#ifdef __cplusplus
/* clang-format off */
__CW_HD float __cw_bfloat16_to_float(unsigned short bits) {
  return __builtin_bit_cast(float, unsigned(bits) << 16);
}

__CW_HD unsigned short __cw_bfloat16_from_float(float x) {
#ifdef __CUDA_ARCH__
  if (__cw_has_ptx()) {
    unsigned short rounded;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded) : "f"(x));
    return rounded;
  }
#endif
  const unsigned bits = __builtin_bit_cast(unsigned, x);
  return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#define __CW_T __nv_bfloat16
#define __CW_T2 __nv_bfloat162
#define __CW_NAME(before, after) before##bfloat16##after
#define __CW_SAME_KIND __bfloat162bfloat162
#define __CW_JOIN __halves2bfloat162
#define __CW_PTX "bf16"
#include "crosswarp/small_float.def"
/* clang-format on */

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#endif
