// The functions on half that do not follow from those on float. The front end computes the other
// maths functions in float, and rounds once more.
#include "overloads.h"

BUILTIN half nan(ushort code) { return as_half((ushort)(0x7e00 | (code & 0x1ff))); }

BUILTIN half nextafter(half x, half y) {
  if (x != x || y != y)
    return x + y;
  if (x == y)
    return y;
  if (x == 0)
    return as_half((ushort)((as_ushort(y) & 0x8000) | 1));
  return as_half((ushort)(as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1)));
}

#define FRACT(space, ...) \
  BUILTIN half fract(half x, space half* whole) { \
    *whole = floor(x); \
    const half fraction = x - floor(x); \
    return x == 0 ? x : __builtin_isinf(x) ? copysign(0.0h, x) : fraction == 1 ? 0x1.ffcp-1h : fraction; \
  }
FOR_WRITABLE_SPACES(FRACT, )
