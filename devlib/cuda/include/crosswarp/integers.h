/* Integer intrinsics, and min and max for every arithmetic type. */
#pragma once

/* clang-format off */
/* They are templates so that a program's own functions of these names take their place. */
#define __CW_MIN_MAX(Result, A, B, least, greatest)                                                \
  template <class R = Result> __CW_HD Result least(A a, B b) { return R(a) < R(b) ? R(a) : R(b); } \
  template <class R = Result> __CW_HD Result greatest(A a, B b) {                                  \
    return R(a) > R(b) ? R(a) : R(b);                                                              \
  }
#define __CW_INTEGER_MIN_MAX(T)                                                                    \
  __CW_MIN_MAX(T, T, T, min, max) __CW_MIN_MAX(unsigned T, unsigned T, unsigned T, min, max)       \
  __CW_MIN_MAX(unsigned T, T, unsigned T, min, max)                                                \
  __CW_MIN_MAX(unsigned T, unsigned T, T, min, max)
#define __CW_REAL_MIN_MAX(Result, A, B, f)                                                         \
  template <class = void> __CW_HD Result min(A a, B b) { return __builtin_fmin##f(a, b); }         \
  template <class = void> __CW_HD Result max(A a, B b) { return __builtin_fmax##f(a, b); }
__CW_INTEGER_MIN_MAX(int) __CW_INTEGER_MIN_MAX(long) __CW_INTEGER_MIN_MAX(long long)
__CW_REAL_MIN_MAX(float, float, float, f) __CW_REAL_MIN_MAX(double, double, double, )
__CW_REAL_MIN_MAX(double, float, double, ) __CW_REAL_MIN_MAX(double, double, float, )
__CW_MIN_MAX(unsigned, unsigned, unsigned, umin, umax)
__CW_MIN_MAX(long long, long long, long long, llmin, llmax)
__CW_MIN_MAX(unsigned long long, unsigned long long, unsigned long long, ullmin, ullmax)

__CW_D int abs(int x) { return __builtin_elementwise_abs(x); }
__CW_D long abs(long x) { return __builtin_elementwise_abs(x); }
__CW_D long long abs(long long x) { return __builtin_elementwise_abs(x); }
__CW_D long labs(long x) { return abs(x); }
__CW_D long long llabs(long long x) { return abs(x); }

__CW_D int __popc(unsigned x) { return __builtin_popcount(x); }
__CW_D int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__CW_D int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__CW_D int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__CW_D int __ffs(int x) { return __builtin_ffs(x); }
__CW_D int __ffsll(long long x) { return __builtin_ffsll(x); }
__CW_D unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__CW_D unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__CW_D int __mul24(int a, int b) {
  return unsigned(int(unsigned(a) << 8) >> 8) * unsigned(int(unsigned(b) << 8) >> 8);
}
__CW_D unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__CW_D int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__CW_D unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__CW_D long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
__CW_D unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}
__CW_D int __hadd(int a, int b) { return (a & b) + ((a ^ b) >> 1); }
__CW_D int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
__CW_D unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
__CW_D unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
__CW_D unsigned __sad(int a, int b, unsigned c) { return unsigned(max(a, b)) - min(a, b) + c; }
__CW_D unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }

__CW_D unsigned long long __cw_join(unsigned low, unsigned high) {
  return (unsigned long long)high << 32 | low;
}
__CW_D unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__CW_D unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__CW_D unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__CW_D unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}
/* clang-format on */

__CW_D unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector & 0x7777));
  return result;
}

/* The place of the set bit that has `rank` set bits below it. */
__CW_D unsigned __cw_nth_bit(unsigned mask, unsigned rank) {
  unsigned place = 0;
#pragma unroll
  for (unsigned step = 16; step != 0; step /= 2)
    if (unsigned(__popc(mask & ((1u << (place + step)) - 1))) <= rank)
      place += step;
  return place;
}

__CW_D unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0)
    return mask >> base & 1 ? base : ~0u;
  const unsigned rest = offset > 0 ? mask >> base : __brev(mask) >> (31 - base);
  if (__popc(rest) < abs(offset))
    return ~0u;
  const unsigned distance = __cw_nth_bit(rest, abs(offset) - 1);
  return offset > 0 ? base + distance : base - distance;
}

/* clang-format off */
#define __CW_DOT(T, type, Bytes, Shorts)                                                           \
  __CW_D T __dp4a(T a, T b, T c) {                                                                 \
    asm("dp4a." #type "." #type " %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));                    \
    return c;                                                                                      \
  }                                                                                                \
  __CW_D T __dp4a(Bytes a, Bytes b, T c) { return __dp4a(__cw_bits<T>(a), __cw_bits<T>(b), c); }   \
  __CW_D T __dp2a_lo(Shorts a, Bytes b, T c) { return unsigned(c) + a.x * b.x + a.y * b.y; }       \
  __CW_D T __dp2a_hi(Shorts a, Bytes b, T c) { return unsigned(c) + a.x * b.z + a.y * b.w; }       \
  __CW_D T __dp2a_lo(T a, T b, T c) {                                                              \
    return __dp2a_lo(__cw_bits<Shorts>(a), __cw_bits<Bytes>(b), c);                                \
  }                                                                                                \
  __CW_D T __dp2a_hi(T a, T b, T c) {                                                              \
    return __dp2a_hi(__cw_bits<Shorts>(a), __cw_bits<Bytes>(b), c);                                \
  }
__CW_DOT(int, s32, char4, short2)
__CW_DOT(unsigned, u32, uchar4, ushort2)
/* clang-format on */

/* Operations on the bytes or the halves of a word. They are templates only to be parsed quickly. */
template <class Part, class Operation>
__CW_D unsigned __cw_each_part(unsigned x, unsigned y, Operation operation) {
  unsigned result = 0;
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part))
    result |= unsigned(__cw_unsigned<sizeof(Part)>(operation(Part(x >> shift), Part(y >> shift))))
              << shift;
  return result;
}

/* clang-format off */
#define __CW_PARTS(name, Part, least, greatest, result)                                            \
  template <class P = Part> __CW_D unsigned __v##name(unsigned x, unsigned y) {                    \
    enum { low = least, high = greatest };                                                         \
    return __cw_each_part<P>(x, y, [](int a, int b) { return result; });                           \
  }
#define __CW_UNSIGNED_PARTS(name, result)                                                          \
  __CW_PARTS(name##4, unsigned char, 0, 255, result)                                               \
  __CW_PARTS(name##2, unsigned short, 0, 65535, result)
#define __CW_SIGNED_PARTS(name, result)                                                            \
  __CW_PARTS(name##4, signed char, -128, 127, result)                                              \
  __CW_PARTS(name##2, short, -32768, 32767, result)
#define __CW_BOTH_PARTS(name, suffix, result)                                                      \
  __CW_UNSIGNED_PARTS(name##u##suffix, result) __CW_SIGNED_PARTS(name##s##suffix, result)
__CW_UNSIGNED_PARTS(add, a + b) __CW_UNSIGNED_PARTS(sub, a - b)
__CW_UNSIGNED_PARTS(cmpeq, -(a == b)) __CW_UNSIGNED_PARTS(cmpne, -(a != b))
__CW_UNSIGNED_PARTS(avgu, (a + b + 1) >> 1) __CW_UNSIGNED_PARTS(haddu, (a + b) >> 1)
__CW_BOTH_PARTS(add, s, min(max(a + b, low), high))
__CW_BOTH_PARTS(sub, s, min(max(a - b, low), high))
__CW_BOTH_PARTS(min, , min(a, b)) __CW_BOTH_PARTS(max, , max(a, b))
__CW_BOTH_PARTS(absdiff, , abs(a - b))
__CW_BOTH_PARTS(cmpgt, , -(a > b)) __CW_BOTH_PARTS(cmpge, , -(a >= b))
__CW_BOTH_PARTS(cmplt, , -(a < b)) __CW_BOTH_PARTS(cmple, , -(a <= b))
__CW_UNSIGNED_PARTS(seteq, a == b) __CW_UNSIGNED_PARTS(setne, a != b)
__CW_BOTH_PARTS(setgt, , a > b) __CW_BOTH_PARTS(setge, , a >= b)
__CW_BOTH_PARTS(setlt, , a < b) __CW_BOTH_PARTS(setle, , a <= b)
__CW_SIGNED_PARTS(avgs, (a + b + (a + b >= 0)) >> 1)
__CW_D unsigned __cw_sum4(unsigned x) { return __dp4a(x, 0x01010101u, 0u); }
__CW_D unsigned __cw_sum2(unsigned x) { return (x >> 16) + (x & 0xffff); }
#define __CW_DERIVED(name, parameters, result)                                                     \
  template <class P = unsigned> __CW_D unsigned __v##name parameters { return result; }
#define __CW_DERIVED_PARTS(n)                                                                      \
  __CW_DERIVED(sadu##n, (unsigned x, unsigned y), __cw_sum##n(__vabsdiffu##n(P(x), y)))            \
  __CW_DERIVED(sads##n, (unsigned x, unsigned y), __cw_sum##n(__vabsdiffs##n(P(x), y)))            \
  __CW_DERIVED(abs##n, (unsigned x), __vabsdiffs##n(P(x), 0))                                      \
  __CW_DERIVED(neg##n, (unsigned x), __vsub##n(0, P(x)))                                           \
  __CW_DERIVED(negss##n, (unsigned x), __vsubss##n(0, P(x)))                                       \
  __CW_DERIVED(absss##n, (unsigned x), __vmaxs##n(x, __vnegss##n(P(x))))
__CW_DERIVED_PARTS(2) __CW_DERIVED_PARTS(4)
    /* clang-format on */
