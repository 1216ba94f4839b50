/* What the two 16-bit floating-point types share. */
#pragma once

#include "../cuda_runtime.h"

#ifdef __cplusplus
/* clang-format off */
struct __half_raw { unsigned short x; };
struct __align__(4) __half2_raw { unsigned short x, y; };
struct __nv_bfloat16_raw { unsigned short x; };
struct __align__(4) __nv_bfloat162_raw { unsigned short x, y; };
/* clang-format on */

#define __CW_PASTE(a, b) __CW_PASTE_EXPANDED(a, b)
#define __CW_PASTE_EXPANDED(a, b) a##b

/* Rounds to odd, after which rounding to fewer bits gives what rounding once would have given.
   `error` has the sign of the exact value less `nearest`. */
__CW_HD float __cw_odd(float nearest, double error) {
  const unsigned bits = __builtin_bit_cast(unsigned, nearest);
  if (bits % 2 != 0 || !(error < 0 || error > 0))
    return nearest;
  return __builtin_bit_cast(float, (error < 0) == (bits >> 31) ? bits + 1 : bits - 1);
}

/* The product of two such numbers is exact in a float. */
__CW_HD float __cw_small_fma(float a, float b, float c) {
  const float sum = __builtin_fmaf(a, b, c), product = a * b;
  const bool ordered = __builtin_fabsf(product) >= __builtin_fabsf(c);
  const float error = ordered ? c - (sum - product) : product - (sum - c);
  return __cw_odd(sum, (error > 0) - (error < 0));
}

/* Saturates, and gives 0 for a NaN. */
template <class To>
__CW_HD To __cw_small_integer(float whole) {
  const To greatest = To(~0ull >> (64 - 8 * sizeof(To) + (To(-1) < 0))), least = To(~greatest);
  return whole != whole             ? 0
         : whole >= float(greatest) ? greatest
         : whole <= float(least)    ? least
                                    : To(whole);
}
#endif
