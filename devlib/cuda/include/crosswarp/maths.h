/* The maths API. The front end turns calls of the functions that are only declared, and of those
   that <cmath> builds on, into the kernel IR's operations. */
#pragma once

/* clang-format off */
#define __CW_C_MATHS(unary, binary)                                                                \
  unary(acos) unary(acosh) unary(asin) unary(asinh) unary(atan) unary(atanh) unary(cbrt)           \
  unary(ceil) unary(cos) unary(cosh) unary(erf) unary(erfc) unary(exp) unary(exp2) unary(expm1)    \
  unary(fabs) unary(floor) unary(lgamma) unary(log) unary(log10) unary(log1p) unary(log2)          \
  unary(logb) unary(nearbyint) unary(rint) unary(round) unary(sin) unary(sinh) unary(sqrt)         \
  unary(tan) unary(tanh) unary(tgamma) unary(trunc) binary(atan2) binary(copysign) binary(fdim)    \
  binary(fmax) binary(fmin) binary(fmod) binary(hypot) binary(nextafter) binary(pow)               \
  binary(remainder)
#define __CW_UNARY(name) __device__ float name##f(float); __device__ double name(double);
#define __CW_BINARY(name)                                                                          \
  __device__ float name##f(float, float); __device__ double name(double, double);
#define __CW_OTHER_MATHS(T, f)                                                                     \
  __device__ T fma##f(T, T, T); __device__ T ldexp##f(T, int); __device__ T scalbn##f(T, int);     \
  __device__ int ilogb##f(T); __device__ long lrint##f(T); __device__ long lround##f(T);           \
  __device__ long long llrint##f(T); __device__ long long llround##f(T);
extern "C" {
__CW_C_MATHS(__CW_UNARY, __CW_BINARY)
__CW_UNARY(exp10) __CW_UNARY(rsqrt) __CW_UNARY(sinpi) __CW_UNARY(cospi)
__CW_OTHER_MATHS(float, f) __CW_OTHER_MATHS(double, )
}

#define __CW_TWO_RESULTS(T, f, type)                                                               \
  __device__ T __cw_fraction(T) __asm__("cw.math.frexp." type);                                    \
  __device__ int __cw_exponent(T) __asm__("cw.math.frexp_exponent." type);                         \
  __device__ T __cw_modf(T) __asm__("cw.math.modf." type);                                         \
  __device__ int __cw_quotient(T, T) __asm__("cw.math.remquo_quotient." type);                     \
  __device__ T __cw_pown(T, int) __asm__("cw.math.pown." type);                                    \
  __CW_D T frexp(T x, int* e) { *e = __cw_exponent(x); return __cw_fraction(x); }                  \
  __CW_D T modf(T x, T* whole) { *whole = trunc##f(x); return __cw_modf(x); }                      \
  __CW_D T remquo(T x, T y, int* q) { *q = __cw_quotient(x, y); return remainder##f(x, y); }       \
  __CW_D void sincos(T x, T* s, T* c) { *s = sin##f(x); *c = cos##f(x); }                          \
  __CW_D void sincospi(T x, T* s, T* c) { *s = sinpi##f(x); *c = cospi##f(x); }                    \
  __CW_D T pow(T x, int n) { return __cw_pown(x, n); }                                             \
  __CW_D T scalbln##f(T x, long n) { return ldexp##f(x, max(min(n, 9999L), -9999L)); }             \
  __CW_D T nan##f(const char*) { return __builtin_nan##f(""); }
__CW_TWO_RESULTS(float, f, "f32")
__CW_TWO_RESULTS(double, , "f64")
__CW_D float frexpf(float x, int* exponent) { return frexp(x, exponent); }
__CW_D float modff(float x, float* whole) { return modf(x, whole); }
__CW_D float remquof(float x, float y, int* quotient) { return remquo(x, y, quotient); }
__CW_D void sincosf(float x, float* s, float* c) { sincos(x, s, c); }
__CW_D void sincospif(float x, float* s, float* c) { sincospi(x, s, c); }
__CW_D float rsqrt(float x) { return rsqrtf(x); }
__CW_D float exp10(float x) { return exp10f(x); }
__CW_D float sinpi(float x) { return sinpif(x); }
__CW_D float cospi(float x) { return cospif(x); }
template <class T, class = decltype(T() % 2)> __CW_D double rsqrt(T x) { return rsqrt(double(x)); }
#if !defined(__GLIBC__) || __GLIBC_MINOR__ < 42
__host__ inline float rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
__host__ inline double rsqrt(double x) { return 1 / __builtin_sqrt(x); }
#endif

/* The fast intrinsics. */
#define __CW_FAST(name) __device__ float __##name##f(float) __asm__("cw.math.fast." #name ".f32");
__CW_FAST(exp) __CW_FAST(exp10) __CW_FAST(log) __CW_FAST(log2) __CW_FAST(log10) __CW_FAST(sin)
__CW_FAST(cos) __CW_FAST(tan)
__device__ float __powf(float, float) __asm__("cw.math.fast.powr.f32");
__device__ float __fdividef(float, float) __asm__("cw.math.fast.divide.f32");
__CW_D float __tanhf(float x) { return tanhf(x); }
__CW_D float fdividef(float x, float y) { return x / y; }
__CW_D void __sincosf(float x, float* s, float* c) { *s = __sinf(x); *c = __cosf(x); }
__CW_D float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

__CW_D int __float_as_int(float x) { return __cw_bits<int>(x); }
__CW_D unsigned __float_as_uint(float x) { return __cw_bits<unsigned>(x); }
__CW_D float __int_as_float(int x) { return __cw_bits<float>(x); }
__CW_D float __uint_as_float(unsigned x) { return __cw_bits<float>(x); }
__CW_D long long __double_as_longlong(double x) { return __cw_bits<long long>(x); }
__CW_D double __longlong_as_double(long long x) { return __cw_bits<double>(x); }
__CW_D int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__CW_D int __double2loint(double x) { return __double_as_longlong(x); }
__CW_D double __hiloint2double(int high, int low) {
  return __cw_bits<double>(__cw_join(low, high));
}
__CW_D int __isnanf(float x) { return __builtin_isnan(x); }
__CW_D int __isinff(float x) { return __builtin_isinf(x); }
__CW_D int __finitef(float x) { return __builtin_isfinite(x); }
/* clang-format on */

/* exp(x²) erfc(x). Far out, where each factor leaves the range, it is a continued fraction. */
__CW_HD double __cw_erfcx(double x) {
  if (!(x >= 10)) {
    const double square = x * x, low = __builtin_fma(x, x, -square);
    return x < -27 ? __builtin_inf() : __builtin_exp(square) * (1 + low) * __builtin_erfc(x);
  }
  double tail = x;
  for (int term = 12; term > 0; --term)
    tail = x + 0.5 * term / tail;
  return 0.5641895835477563 / tail;
}

/* The x at which erf is `y` and erfc is `rest`, both in [0, 1], by Newton's method on whichever is
   the smaller. The first guess is Winitzki's. */
template <class T>
__CW_HD T __cw_inverse_erf(double y, double rest) {
  if (!(rest > 0) || y == 0)
    return rest == 0 ? __builtin_inf() : y == 0 ? 0 : __builtin_nan("");
  const double w = y < 0.5 ? __builtin_log1p(-y * y) : __builtin_log(rest * (2 - rest));
  const double centre = 4.330746750799873 + w / 2;
  double x = y < 0.5 ? 0.886226925452758 * y * (1 + 0.3 * y * y)
                     : __builtin_sqrt(__builtin_sqrt(centre * centre - w / 0.147) - centre);
  for (int step = 0; step < (sizeof(T) == 4 ? 2 : 4); ++step) {
    if (y < 0.5) {
      x -= (__builtin_erf(x) - y) * 0.886226925452758 * __builtin_exp(x * x);
    } else {
      const double scaled = __cw_erfcx(x);
      x += (__builtin_log(scaled) - __builtin_log(rest) - x * x) * 0.886226925452758 * scaled;
    }
  }
  return x;
}

/* clang-format off */
#define __CW_DERIVED(name, ...)                                                                    \
  __CW_HD double name(double x) { typedef double T __attribute__((unused)); return __VA_ARGS__; }  \
  __CW_HD float name##f(float x) { typedef float T __attribute__((unused)); return __VA_ARGS__; }  \
  __CW_HD float name(float x) { return name##f(x); }
__CW_DERIVED(erfcx, __cw_erfcx(x))
__CW_DERIVED(erfinv, __builtin_copysign(
    __cw_inverse_erf<T>(__builtin_fabs(x), 1 - __builtin_fabs(x)), x))
__CW_DERIVED(erfcinv, __builtin_copysign(
    __cw_inverse_erf<T>(__builtin_fabs(1.0 - x), __builtin_fmin(x, 2.0 - x)), 1.0 - x))
__CW_DERIVED(normcdfinv, T(-1.4142135623730951) * erfcinv(2 * x))
__CW_DERIVED(normcdf, 0.5 * __builtin_erfc(-0.7071067811865476 * x))
__CW_DERIVED(rcbrt, 1 / __builtin_cbrt(x))

#define __CW_NORMS(T, f)                                                                           \
  __CW_D T rhypot##f(T x, T y) { return 1 / hypot##f(x, y); }                                      \
  __CW_D T norm3d##f(T x, T y, T z) { return hypot##f(hypot##f(x, y), z); }                        \
  __CW_D T norm4d##f(T x, T y, T z, T w) { return hypot##f(hypot##f(x, y), hypot##f(z, w)); }      \
  __CW_D T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                            \
  __CW_D T rnorm4d##f(T x, T y, T z, T w) { return 1 / norm4d##f(x, y, z, w); }                    \
  __CW_D T norm##f(int count, const T* x) {                                                        \
    T length = 0;                                                                                  \
    for (int i = 0; i < count; ++i) length = hypot##f(length, x[i]);                               \
    return length;                                                                                 \
  }                                                                                                \
  __CW_D T rnorm##f(int count, const T* x) { return 1 / norm##f(count, x); }
__CW_NORMS(float, f)
__CW_NORMS(double, )
/* clang-format on */
