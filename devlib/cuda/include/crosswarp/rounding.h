/* Arithmetic and conversions with a stated rounding mode, none of which is ever fused.

   Without PTX, each finds the nearest result and on which side of it the exact one lies, and steps
   to the neighbour if the mode asks for that. */
#pragma once

#define __CW_UNFUSED _Pragma("clang fp contract(off)")

enum __cw_mode { __cw_rn, __cw_rz, __cw_ru, __cw_rd };

/* `error` has the sign of the exact result less `nearest`. */
template <__cw_mode Mode, class T, class Error>
__CW_HD T __cw_step(T nearest, Error error) {
  const bool negative = __builtin_signbit(nearest);
  const bool up = error > 0 && (Mode == __cw_ru || (Mode == __cw_rz && negative));
  const bool down = error < 0 && (Mode == __cw_rd || (Mode == __cw_rz && !negative));
  typedef __cw_unsigned<sizeof(T)> Bits;
  return __cw_bits<T>(Bits(__cw_bits<Bits>(nearest) + (!up && !down     ? 0
                                                       : up != negative ? 1
                                                                        : -1)));
}

template <class T>
struct __cw_inexact {
  T nearest, error;
};

template <class T>
__CW_HD __cw_inexact<T> __cw_add(T a, T b) {
  __CW_UNFUSED
  const T sum = a + b;
  const bool ordered = __builtin_elementwise_abs(a) >= __builtin_elementwise_abs(b);
  return {sum, ordered ? b - (sum - a) : a - (sum - b)};
}

/* The residual of such a number could underflow, so the operands are first scaled to near 1. */
template <class T>
__CW_D bool __cw_is_tiny(T x) {
  return __builtin_elementwise_abs(x) < T(sizeof(T) == 4 ? 0x1p-70 : 0x1p-900);
}
template <class T>
__CW_D T __cw_scale(T x, int exponent) {
  return sizeof(T) == 4 ? T(ldexpf(x, exponent)) : T(ldexp(double(x), exponent));
}
template <class T>
__CW_D __cw_inexact<T> __cw_mul(T a, T b) {
  if (!__cw_is_tiny(a * b) || a == 0 || b == 0)
    return {a * b, __builtin_elementwise_fma(a, b, -(a * b))};
  const T scaled = __cw_scale(a * b, -__cw_exponent(a) - __cw_exponent(b));
  return {a * b, __builtin_elementwise_fma(__cw_fraction(a), __cw_fraction(b), -scaled)};
}
template <class T>
__CW_D __cw_inexact<T> __cw_div(T a, T b) {
  T residual = __builtin_elementwise_fma(-(a / b), b, a);
  if (__cw_is_tiny(a) && a != 0) {
    const T scaled = __cw_scale(a / b, __cw_exponent(b) - __cw_exponent(a));
    residual = __builtin_elementwise_fma(-scaled, __cw_fraction(b), __cw_fraction(a));
  }
  return {a / b, b < 0 ? -residual : residual};
}
template <class T>
__CW_D __cw_inexact<T> __cw_sqrt(T x) {
  const T root = __builtin_elementwise_sqrt(x), scaled = __cw_fraction(root);
  return {root,
          __builtin_elementwise_fma(-scaled, scaled, __cw_scale(x, -2 * __cw_exponent(root)))};
}
__CW_D __cw_inexact<float> __cw_fma(float a, float b, float c) {
  const float nearest = fmaf(a, b, c);
  const __cw_inexact<double> wide = __cw_add<double>(double(a) * b, c);
  const double error = (wide.nearest - nearest) + wide.error;
  return {nearest, float((error > 0) - (error < 0))};
}
/* Boldo and Muller's error of a fused multiply-add. It needs the product's error to be in range. */
__CW_D __cw_inexact<double> __cw_fma(double a, double b, double c) {
  const double nearest = fma(a, b, c), product = a * b;
  const __cw_inexact<double> low = __cw_add(c, fma(a, b, -product));
  const __cw_inexact<double> high = __cw_add(product, low.nearest);
  if (__builtin_isinf(nearest) && __builtin_isfinite(a * 0 + b * 0 + c))
    return {nearest, -nearest};
  return {nearest, ((high.nearest - nearest) + high.error) + low.error};
}

/* An exact sum of zero is negative when rounding down, unless both terms are +0. */
template <__cw_mode Mode, class T>
__CW_D T __cw_round_sum(__cw_inexact<T> sum, T a, T b) {
  if (Mode == __cw_rd && sum.nearest == 0 && sum.error == 0)
    return __builtin_signbit(a) || __builtin_signbit(b) ? -T(0) : T(0);
  return __cw_step<Mode>(sum.nearest, sum.error);
}

template <__cw_mode Mode, class T>
__CW_D T __cw_round(__cw_inexact<T> result) {
  return __cw_step<Mode>(result.nearest, result.error);
}

/* Saturates, and gives 0 for a NaN. */
template <class To, class From>
__CW_HD To __cw_saturate(From whole) {
  const To greatest = To(-1) < 0 ? To(__cw_unsigned<sizeof(To)>(-1) >> 1) : To(-1);
  const To least = To(~greatest);
  return whole != whole            ? 0
         : whole >= From(greatest) ? greatest
         : whole <= From(least)    ? least
                                   : To(whole);
}

template <__cw_mode Mode, class To, class From>
__CW_HD To __cw_from_integer(From x) {
  const To nearest = To(x);
  const From back = __cw_saturate<From>(nearest);
  const bool beyond = nearest >= To(1ull << (8 * sizeof(From) - 1)) * (From(-1) < 0 ? 1 : 2);
  return __cw_step<Mode>(nearest, beyond ? -1 : (x > back) - (x < back));
}

/* clang-format off */
#define __CW_PTX_rz "rz"
#define __CW_PTX_ru "rp"
#define __CW_PTX_rd "rm"
#define __CW_DIRECTED(T, portable, instruction, c, ...)                                            \
  if (!__cw_has_ptx()) return portable;                                                            \
  T r;                                                                                             \
  asm(instruction : "=" c(r) : __VA_ARGS__);                                                       \
  return r;
#define __CW_DIRECTED_ARITHMETIC(T, p, f, type, c, m)                                              \
  template <class = void> __CW_D T __##p##add_##m(T a, T b) {                                      \
    __CW_DIRECTED(T, __cw_round_sum<__cw_##m>(__cw_add(a, b), a, b),                               \
                  "add." __CW_PTX_##m type " %0, %1, %2;", c, c(a), c(b)) }                        \
  template <class = void> __CW_D T __##p##mul_##m(T a, T b) {                                      \
    __CW_DIRECTED(T, __cw_round<__cw_##m>(__cw_mul(a, b)),                                         \
                  "mul." __CW_PTX_##m type " %0, %1, %2;", c, c(a), c(b)) }                        \
  template <class = void> __CW_D T __##p##div_##m(T a, T b) {                                      \
    __CW_DIRECTED(T, __cw_round<__cw_##m>(__cw_div(a, b)),                                         \
                  "div." __CW_PTX_##m type " %0, %1, %2;", c, c(a), c(b)) }                        \
  template <class = void> __CW_D T __##p##sqrt_##m(T a) {                                          \
    __CW_DIRECTED(T, __cw_round<__cw_##m>(__cw_sqrt(a)), "sqrt." __CW_PTX_##m type " %0, %1;",     \
        c, c(a)) }                                                                                 \
  template <class = void> __CW_D T __fma##f##_##m(T a, T b, T d) {                                 \
    __CW_DIRECTED(T, __cw_round_sum<__cw_##m>(__cw_fma(a, b, d), a * b, d),                        \
                  "fma." __CW_PTX_##m type " %0, %1, %2, %3;", c, c(a), c(b), c(d)) }              \
  template <class = void> __CW_D T __##p##sub_##m(T a, T b) { return __##p##add_##m(a, -b); }      \
  template <class = void> __CW_D T __##p##rcp_##m(T a) { return __##p##div_##m(1, a); }
#define __CW_ARITHMETIC(T, p, f, type, c)                                                          \
  __CW_D T __##p##add_rn(T a, T b) { __CW_UNFUSED return a + b; }                                  \
  __CW_D T __##p##sub_rn(T a, T b) { __CW_UNFUSED return a - b; }                                  \
  __CW_D T __##p##mul_rn(T a, T b) { __CW_UNFUSED return a * b; }                                  \
  __CW_D T __##p##div_rn(T a, T b) { __CW_UNFUSED return a / b; }                                  \
  __CW_D T __##p##rcp_rn(T a) { return 1 / a; }                                                    \
  __CW_D T __##p##sqrt_rn(T a) { return __builtin_elementwise_sqrt(a); }                           \
  __CW_D T __fma##f##_rn(T a, T b, T d) { return fma##f(a, b, d); }                                \
  __CW_DIRECTED_ARITHMETIC(T, p, f, type, c, rz) __CW_DIRECTED_ARITHMETIC(T, p, f, type, c, ru)    \
  __CW_DIRECTED_ARITHMETIC(T, p, f, type, c, rd)
__CW_ARITHMETIC(float, f, f, ".f32", "f")
__CW_ARITHMETIC(double, d, , ".f64", "d")
__CW_D float __frsqrt_rn(float x) { return 1 / __builtin_sqrt(x); }

#define __CW_CONVERT(real, Real, f, name, Integer, m, whole)                                       \
  template <class I = Integer> __CW_D I __##real##2##name##_##m(Real x) {                          \
    return __cw_saturate<I>(whole##f(x));                                                          \
  }                                                                                                \
  template <class R = Real> __CW_D R __##name##2##real##_##m(Integer x) {                          \
    return __cw_from_integer<__cw_##m, R>(x);                                                      \
  }
#define __CW_CONVERSIONS(m, whole)                                                                 \
  __CW_CONVERT(float, float, f, int, int, m, whole)                                                \
  __CW_CONVERT(float, float, f, uint, unsigned, m, whole)                                          \
  __CW_CONVERT(float, float, f, ll, long long, m, whole)                                           \
  __CW_CONVERT(float, float, f, ull, unsigned long long, m, whole)                                 \
  __CW_CONVERT(double, double, , int, int, m, whole)                                               \
  __CW_CONVERT(double, double, , uint, unsigned, m, whole)                                         \
  __CW_CONVERT(double, double, , ll, long long, m, whole)                                          \
  __CW_CONVERT(double, double, , ull, unsigned long long, m, whole)                                \
  __CW_D float __double2float_##m(double x) { return __cw_step<__cw_##m>(float(x), x - float(x)); }
__CW_CONVERSIONS(rn, rint) __CW_CONVERSIONS(rz, trunc) __CW_CONVERSIONS(ru, ceil)
__CW_CONVERSIONS(rd, floor)
    /* clang-format on */
