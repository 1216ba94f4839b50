// cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
#include "overloads.h"

#define BIT_OPERATIONS(T, S, U) \
  BUILTIN T bit_reverse(T x) { return __builtin_elementwise_bitreverse((U)x); } \
  BUILTIN T bitfield_insert(T base, T insert, uint offset, uint count) { \
    const U mask = count == 0 ? 0 : HIGHEST(U) >> (BITS(T) - count) << offset; \
    return (base & ~mask) | ((U)insert << offset & mask); \
  } \
  BUILTIN S bitfield_extract_signed(T base, uint offset, uint count) { \
    return count == 0 ? 0 : (S)((U)base << (BITS(T) - offset - count)) >> (BITS(T) - count); \
  } \
  BUILTIN U bitfield_extract_unsigned(T base, uint offset, uint count) { \
    return count == 0 ? 0 : (U)((U)base << (BITS(T) - offset - count)) >> (BITS(T) - count); \
  }
FOR_INTEGERS(BIT_OPERATIONS)

#define DOT(R, A, B, signs) \
  BUILTIN R dot(A##4 a, B##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; } \
  BUILTIN R dot_acc_sat(A##4 a, B##4 b, R total) { return add_sat(dot(a, b), total); } \
  BUILTIN R dot_4x8packed_##signs##_##R(uint a, uint b) { return dot(as_##A##4(a), as_##B##4(b)); } \
  BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R total) { \
    return dot_acc_sat(as_##A##4(a), as_##B##4(b), total); \
  }
DOT(uint, uchar, uchar, uu)
DOT(int, char, char, ss)
DOT(int, uchar, char, us)
DOT(int, char, uchar, su)
