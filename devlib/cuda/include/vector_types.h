/* The vector types, the functions that make them, and dim3. */
#pragma once

#include "host_defines.h"

/* clang-format off */
#define __CW_VECTOR4(name, T, alignment)                                                           \
  typedef struct __align__(alignment) name { T x, y, z, w; } name;                                 \
  __CW_HD name make_##name(T x, T y, T z, T w) { name v = {x, y, z, w}; return v; }

#define __CW_VECTORS(name, T)                                                                      \
  typedef struct name##1 { T x; } name##1;                                                         \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                             \
  typedef struct name##3 { T x, y, z; } name##3;                                                   \
  __CW_HD name##1 make_##name##1(T x) { name##1 v = {x}; return v; }                               \
  __CW_HD name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; }                       \
  __CW_HD name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; }               \
  __CW_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define __CW_WIDE_VECTORS(name, T)                                                                 \
  __CW_VECTORS(name, T) __CW_VECTOR4(name##4_16a, T, 16) __CW_VECTOR4(name##4_32a, T, 32)

__CW_VECTORS(char, signed char)
__CW_VECTORS(uchar, unsigned char)
__CW_VECTORS(short, short)
__CW_VECTORS(ushort, unsigned short)
__CW_VECTORS(int, int)
__CW_VECTORS(uint, unsigned)
__CW_VECTORS(float, float)
__CW_WIDE_VECTORS(long, long)
__CW_WIDE_VECTORS(ulong, unsigned long)
__CW_WIDE_VECTORS(longlong, long long)
__CW_WIDE_VECTORS(ulonglong, unsigned long long)
__CW_WIDE_VECTORS(double, double)
/* clang-format on */

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  __CW_HD constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
  __CW_HD constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __CW_HD constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
