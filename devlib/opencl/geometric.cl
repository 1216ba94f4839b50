// Geometric functions. length, distance and normalize rescale a vector whose square is out of range.
#include "overloads.h"

#define FOR_GEOMETRIC_WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__)

// A square that is at least SAFE_SQUARE has lost nothing that matters to underflow. Multiplying or
// dividing by SCALE brings any other finite vector's into range.
#define SAFE_SQUARE_float 0x1p-100f
#define SAFE_SQUARE_double 0x1p-960
#define SCALE_float 0x1p100f
#define SCALE_double 0x1p600
#define IS_SAFE(square, F) __builtin_expect(square >= SAFE_SQUARE_##F && square < INFINITY, 1)

#define VECTOR(N, F) \
  BUILTIN F dot(F##N p, F##N q) { \
    F sum = p.x * q.x; \
    FOR_EACH(i, N - 1) sum = mad(p[i + 1], q[i + 1], sum); \
    return sum; \
  } \
  BUILTIN F length(F##N p) { \
    F square = dot(p, p), unscale = 1; \
    if (!IS_SAFE(square, F)) { \
      unscale = square < 1 ? 1 / SCALE_##F : SCALE_##F; \
      p *= square < 1 ? SCALE_##F : 1 / SCALE_##F; \
      square = dot(p, p); \
    } \
    return sqrt(square) * unscale; \
  } \
  BUILTIN F distance(F##N p, F##N q) { return length(p - q); } \
  BUILTIN F##N normalize(F##N p) { \
    if (IS_SAFE(dot(p, p), F)) \
      return p * rsqrt(dot(p, p)); \
    const bool isTiny = dot(p, p) < 1; \
    F##N scaled = p * (isTiny ? SCALE_##F : 1 / SCALE_##F); \
    const bool isInfinite = dot(scaled, scaled) == INFINITY; \
    if (isInfinite) \
      FOR_EACH(i, N) scaled[i] = copysign((F)__builtin_isinf(p[i]), p[i]); \
    const F square = dot(scaled, scaled), factor = square == 0 ? 1 : rsqrt(square); \
    /* Scaling down comes last, or a small component beside a huge one would lose its bits. */ \
    return isTiny || isInfinite ? scaled * factor : p * factor * (1 / SCALE_##F); \
  }

#define GEOMETRIC(F, S, U) \
  BUILTIN F dot(F p, F q) { return p * q; } \
  BUILTIN F length(F p) { return fabs(p); } \
  BUILTIN F distance(F p, F q) { return fabs(p - q); } \
  BUILTIN F normalize(F p) { return p > 0 ? 1 : p < 0 ? -1 : p; } \
  BUILTIN F##3 cross(F##3 p, F##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; } \
  BUILTIN F##4 cross(F##4 p, F##4 q) { return (F##4)(cross(p.xyz, q.xyz), 0); } \
  FOR_GEOMETRIC_WIDTHS(VECTOR, F)
FOR_WIDE_FLOATS(GEOMETRIC)

#define THROUGH_FLOAT(N, ...) \
  BUILTIN half dot(half##N p, half##N q) { return dot(convert_float##N(p), convert_float##N(q)); } \
  BUILTIN half length(half##N p) { return length(convert_float##N(p)); } \
  BUILTIN half distance(half##N p, half##N q) { return distance(convert_float##N(p), convert_float##N(q)); } \
  BUILTIN half##N normalize(half##N p) { return convert_half##N(normalize(convert_float##N(p))); }
THROUGH_FLOAT(, )
FOR_GEOMETRIC_WIDTHS(THROUGH_FLOAT, )
BUILTIN half3 cross(half3 p, half3 q) { return convert_half3(cross(convert_float3(p), convert_float3(q))); }
BUILTIN half4 cross(half4 p, half4 q) { return (half4)(cross(p.xyz, q.xyz), 0); }

#define FAST(N, ...) \
  BUILTIN float fast_length(float##N p) { return half_sqrt(dot(p, p)); } \
  BUILTIN float fast_distance(float##N p, float##N q) { return fast_length(p - q); } \
  BUILTIN float##N fast_normalize(float##N p) { \
    const float square = dot(p, p); \
    return p * (square < FLT_MIN ? 1 : half_rsqrt(square)); \
  }
FAST(, )
FOR_GEOMETRIC_WIDTHS(FAST, )
