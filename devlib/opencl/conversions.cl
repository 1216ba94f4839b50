// convert_TYPE[_sat][_ROUNDING].
#include "rounding.h"

// FOR_INTEGERS cannot be used inside its own expansion.
#define FROM_INTEGERS(M, ...) \
  M(char, __VA_ARGS__) M(uchar, __VA_ARGS__) M(short, __VA_ARGS__) M(ushort, __VA_ARGS__) \
  M(int, __VA_ARGS__) M(uint, __VA_ARGS__) M(long, __VA_ARGS__) M(ulong, __VA_ARGS__)

// The least power of two that the integer type T cannot hold, as an F.
#define BEYOND(T, F) (2 * (F)(HIGHEST(T) / 2 + 1))

#define ROUND_TO_WHOLE(F, S, U) \
  HELPER F roundToWhole(F x, Rounding mode) { \
    return mode == kNearest ? rint(x) : mode == kUp ? ceil(x) : mode == kDown ? floor(x) : x; \
  }
FOR_WIDE_FLOATS(ROUND_TO_WHOLE)

#define INTEGER_TO_INTEGER(From, To, suffix) \
  BUILTIN To convert_##To##suffix(From x) { return (To)x; } \
  BUILTIN To convert_##To##_sat##suffix(From x) { \
    const From low = (long)LOWEST(To) > (long)LOWEST(From) ? (From)LOWEST(To) : LOWEST(From); \
    const From high = (ulong)HIGHEST(To) < (ulong)HIGHEST(From) ? (From)HIGHEST(To) : HIGHEST(From); \
    return (To)__builtin_elementwise_min(__builtin_elementwise_max(x, low), high); \
  }

#define FLOAT_TO_INTEGER(From, To, suffix, mode) \
  BUILTIN To convert_##To##suffix(From x) { return (To)roundToWhole(x, mode); } \
  BUILTIN To convert_##To##_sat##suffix(From x) { \
    const From whole = roundToWhole(x, mode); \
    if (BITS(To) < 32) { \
      const From low = IS_SIGNED(To) && x != x ? 0 : (From)LOWEST(To); \
      const From raised = whole > low ? whole : low; \
      return (To)(int)(raised < (From)HIGHEST(To) ? raised : (From)HIGHEST(To)); \
    } \
    if (whole >= BEYOND(To, From)) \
      return HIGHEST(To); \
    return whole > (From)LOWEST(To) ? (To)whole : x != x ? 0 : LOWEST(To); \
  }

#define TO_INTEGER_IN_MODE(suffix, mode, To) \
  FROM_INTEGERS(INTEGER_TO_INTEGER, To, suffix) \
  FLOAT_TO_INTEGER(float, To, suffix, mode) \
  FLOAT_TO_INTEGER(double, To, suffix, mode) \
  BUILTIN To convert_##To##suffix(half x) { return convert_##To##suffix((float)x); } \
  BUILTIN To convert_##To##_sat##suffix(half x) { return convert_##To##_sat##suffix((float)x); }
#define TO_INTEGER(To, S, U) FOR_ROUNDINGS(TO_INTEGER_IN_MODE, kTowardsZero, To)
FOR_INTEGERS(TO_INTEGER)

#define INTEGER_TO_FLOAT(From, To, Bits, suffix, mode) \
  BUILTIN To convert_##To##suffix(From x) { \
    const To nearest = (To)x; \
    if (mode == kNearest || 2 * BITS(From) <= BITS(To)) \
      return nearest; \
    const bool overflows = nearest >= BEYOND(From, To); \
    const From back = overflows ? x : (From)nearest; \
    return as_##To(as_##Bits(nearest) + correction(mode, x < 0, overflows || back > x, back < x)); \
  }

// An integer that a float cannot hold is beyond every half.
#define TO_HALF(From, suffix, mode) \
  BUILTIN half convert_half##suffix(From x) { return toHalf((float)x, mode); }

#define TO_FLOAT(suffix, mode, ...) \
  FROM_INTEGERS(TO_HALF, suffix, mode) TO_HALF(float, suffix, mode) \
  BUILTIN half convert_half##suffix(half x) { return x; } \
  BUILTIN half convert_half##suffix(double x) { return toHalf(x, mode); } \
  BUILTIN float convert_float##suffix(half x) { return x; } \
  BUILTIN double convert_double##suffix(half x) { return x; } \
  FROM_INTEGERS(INTEGER_TO_FLOAT, float, int, suffix, mode) \
  FROM_INTEGERS(INTEGER_TO_FLOAT, double, long, suffix, mode) \
  BUILTIN float convert_float##suffix(float x) { return x; } \
  BUILTIN float convert_float##suffix(double x) { return narrow(x, mode); } \
  BUILTIN double convert_double##suffix(float x) { return x; } \
  BUILTIN double convert_double##suffix(double x) { return x; }
FOR_ROUNDINGS(TO_FLOAT, kNearest, )
