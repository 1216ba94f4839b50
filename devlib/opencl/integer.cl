// Integer functions.
#include "overloads.h"

#define INTEGER(T, S, U) \
  BUILTIN T min(T x, T y) { return x < y ? x : y; } \
  BUILTIN T max(T x, T y) { return x > y ? x : y; } \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); } \
  BUILTIN U abs(T x) { return x > 0 ? (U)x : -(U)x; } \
  BUILTIN U abs_diff(T x, T y) { return (U)max(x, y) - (U)min(x, y); } \
  BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); } \
  BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); } \
  BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); } \
  BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); } \
  BUILTIN T clz(T x) { return __builtin_clzg((U)x, BITS(T)); } \
  BUILTIN T ctz(T x) { return __builtin_ctzg((U)x, BITS(T)); } \
  BUILTIN T popcount(T x) { return __builtin_elementwise_popcount((U)x); } \
  BUILTIN T rotate(T x, T count) { return __builtin_elementwise_fshl((U)x, (U)x, (U)count); }
FOR_INTEGERS(INTEGER)

// T has a type of twice its size, Wide.
#define WIDENING(T, U, Wide, UnsignedWide) \
  BUILTIN T mul_hi(T x, T y) { return (Wide)((UnsignedWide)x * (UnsignedWide)y) >> BITS(T); } \
  BUILTIN T mad_sat(T x, T y, T z) { \
    return clamp((Wide)((Wide)x * y + z), (Wide)LOWEST(T), (Wide)HIGHEST(T)); \
  } \
  BUILTIN Wide upsample(T high, U low) { return (UnsignedWide)high << BITS(T) | low; }
WIDENING(char, uchar, short, uint)
WIDENING(uchar, uchar, ushort, uint)
WIDENING(short, ushort, int, uint)
WIDENING(ushort, ushort, uint, uint)
WIDENING(int, uint, long, ulong)
WIDENING(uint, uint, ulong, ulong)

// From 32-bit halves, since no device has lanes of 128 bits.
BUILTIN ulong mul_hi(ulong x, ulong y) {
  const ulong xLow = (uint)x, xHigh = x >> 32, yLow = (uint)y, yHigh = y >> 32;
  const ulong first = xHigh * yLow + (xLow * yLow >> 32);
  const ulong second = xLow * yHigh + (uint)first;
  return xHigh * yHigh + (first >> 32) + (second >> 32);
}

BUILTIN long mul_hi(long x, long y) {
  return mul_hi((ulong)x, (ulong)y) - (ulong)(x >> 63 & y) - (ulong)(y >> 63 & x);
}

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  return mul_hi(x, y) != 0 ? ULONG_MAX : add_sat(x * y, z);
}

BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? (long)low : high >> 63 ^ LONG_MAX;
}

#define MAD_HI(T, S, U) BUILTIN T mad_hi(T x, T y, T z) { return (U)mul_hi(x, y) + (U)z; }
FOR_INTEGERS(MAD_HI)

// The result for operands beyond 24 bits is ours to define: the whole product's low 32 bits.
#define FAST_INTEGER(T) \
  BUILTIN T mul24(T x, T y) { return (uint)x * (uint)y; } \
  BUILTIN T mad24(T x, T y, T z) { return (uint)x * (uint)y + (uint)z; }
FAST_INTEGER(int)
FAST_INTEGER(uint)
