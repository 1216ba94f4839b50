// The maths, common, geometric and pack functions. Each is written for float, in `a`, `b` and `c`.
// clang-format off
namespace __cw {
#define __CW_OPERATION1(f) extern "C" float f##_(float) __asm__("cw.math." #f ".f32");
#define __CW_OPERATION2(f) extern "C" float f##_(float, float) __asm__("cw.math." #f ".f32");
#define __CW_FAST1(f) extern "C" float fast_##f##_(float) __asm__("cw.math.fast." #f ".f32");
#define __CW_FAST2(f) extern "C" float fast_##f##_(float, float) __asm__("cw.math.fast." #f ".f32");
#define __CW_PLAIN(each)                                                                           \
  each(acos) each(acosh) each(asin) each(asinh) each(atan) each(atanh) each(cosh) each(cospi)      \
  each(sinh) each(sinpi) each(tanh) each(tanpi) each(fract)
#define __CW_QUICK(each) each(exp) each(exp2) each(exp10) each(log) each(log2) each(log10)         \
    each(rsqrt)
#define __CW_ANGLES(each) each(sin) each(cos) each(tan)
__CW_PLAIN(__CW_OPERATION1) __CW_QUICK(__CW_OPERATION1) __CW_ANGLES(__CW_OPERATION1)
__CW_QUICK(__CW_FAST1) __CW_ANGLES(__CW_FAST1) __CW_FAST1(sqrt) __CW_FAST2(divide) __CW_FAST2(powr)
__CW_OPERATION1(frexp) __CW_OPERATION1(modf) __CW_OPERATION2(atan2) __CW_OPERATION2(fdim)
__CW_OPERATION2(fmod) __CW_OPERATION2(nextafter) __CW_OPERATION2(pow) __CW_OPERATION2(powr)
extern "C" float ldexp_(float, int) __asm__("cw.math.ldexp.f32");
extern "C" int ilogb_(float) __asm__("cw.math.ilogb.f32");
extern "C" int exponent_(float) __asm__("cw.math.frexp_exponent.f32");
/// The front end keeps this one division exact.
extern "C" inline float __cw_divide(float a, float b) { return a / b; }
inline float sqrt_(float a) { return __builtin_elementwise_sqrt(a); }

#ifdef __FAST_MATH__
constexpr constant bool is_fast = true;
#else
constexpr constant bool is_fast = false;
#endif

/// Calls with a bfloat, or with both a half and a float, use the overload for float.
template <class A, class... More> using if_mixed = when<
    __is_floating_point(A) && (__is_floating_point(More) && ...) &&
    (__is_same(A, bfloat) || (!__is_same(A, More) || ...)), float>;
} // namespace __cw

#define __CW_SCALAR1(f, ...)                                                                       \
  inline float f(float a) { return __VA_ARGS__; } inline half f(half a) { return f(float(a)); }    \
  template <class A> __cw::if_mixed<A> f(A a) { return f(float(a)); }                              \
  __CW_LIFT1(half, f, half) __CW_LIFT1(float, f, float)
#define __CW_MIXED2(f) template <class A, class B>                                                 \
  __cw::if_mixed<A, B> f(A a, B b) { return f(float(a), float(b)); }
#define __CW_SCALAR2(f, ...)                                                                       \
  inline float f(float a, float b) { return __VA_ARGS__; }                                         \
  inline half f(half a, half b) { return f(float(a), float(b)); }                                  \
  __CW_MIXED2(f) __CW_LIFT2(half, f, half, half) __CW_LIFT2(float, f, float, float)
#define __CW_VECTOR1(f, ...) __CW_ALL_FLOATS(__CW_UNARY, f, __VA_ARGS__)                           \
  template <class A> __cw::if_mixed<A> f(A a) { return f(float(a)); }
#define __CW_VECTOR2(f, ...) __CW_ALL_FLOATS(__CW_BINARY, f, __VA_ARGS__) __CW_MIXED2(f)
#define __CW_VECTOR3(f, ...) __CW_ALL_FLOATS(__CW_TERNARY, f, __VA_ARGS__)                         \
  template <class A, class B, class C> __cw::if_mixed<A, B, C> f(A a, B b, C c) {                  \
    return f(float(a), float(b), float(c)); }

/// The same in metal, metal::fast and metal::precise.
#define __CW_SHARE(f) namespace fast { using metal::f; } namespace precise { using metal::f; }
#define __CW_MATH(define, f, ...) __cw_for(f) { define(f, __VA_ARGS__) __CW_SHARE(f) }
#define __CW_EACH_FLOAT(f, ...) __CW_ALL_FLOATS(__VA_ARGS__)
#define __CW_MODES(define, f, usesFast, quick, exact) __cw_for(f) {                                \
  namespace fast { define(f, quick) } namespace precise { define(f, exact) }                       \
  define(f, usesFast ? quick : exact) }

namespace metal {

namespace fast {} namespace precise {}

#define __CW_DEFINE_PLAIN(f) __CW_MATH(__CW_SCALAR1, f, __cw::f##_(a))
#define __CW_DEFINE_QUICK(f) __CW_MODES(__CW_SCALAR1, f, __cw::is_fast, __cw::fast_##f##_(a),      \
    __cw::f##_(a))
#define __CW_DEFINE_ANGLE(f) __CW_MODES(__CW_SCALAR1, f, false, __cw::fast_##f##_(a), __cw::f##_(a))
__CW_PLAIN(__CW_DEFINE_PLAIN) __CW_QUICK(__CW_DEFINE_QUICK) __CW_DEFINE_QUICK(sqrt)
__CW_ANGLES(__CW_DEFINE_ANGLE)
__CW_MODES(__CW_SCALAR2, powr, __cw::is_fast, __cw::fast_powr_(a, b), __cw::powr_(a, b))
__CW_MODES(__CW_SCALAR2, divide, __cw::is_fast, __cw::fast_divide_(a, b), __cw::__cw_divide(a, b))
__CW_MATH(__CW_SCALAR2, atan2, __cw::atan2_(a, b))
__CW_MATH(__CW_SCALAR2, fdim, __cw::fdim_(a, b))
__CW_MATH(__CW_SCALAR2, fmod, __cw::fmod_(a, b))
__CW_MATH(__CW_SCALAR2, pow, __cw::pow_(a, b))

__CW_MATH(__CW_VECTOR1, fabs, __builtin_elementwise_abs(a))
__CW_MATH(__CW_VECTOR1, abs, __builtin_elementwise_abs(a))
__CW_MATH(__CW_VECTOR1, ceil, __builtin_elementwise_ceil(a))
__CW_MATH(__CW_VECTOR1, floor, __builtin_elementwise_floor(a))
__CW_MATH(__CW_VECTOR1, rint, __builtin_elementwise_rint(a))
__CW_MATH(__CW_VECTOR1, round, __builtin_elementwise_round(a))
__CW_MATH(__CW_VECTOR1, trunc, __builtin_elementwise_trunc(a))
__CW_MATH(__CW_VECTOR2, copysign, __builtin_elementwise_copysign(a, b))
__CW_MATH(__CW_VECTOR2, fmin, __builtin_elementwise_minnum(a, b))
__CW_MATH(__CW_VECTOR2, fmax, __builtin_elementwise_maxnum(a, b))
__CW_MATH(__CW_VECTOR2, min, __builtin_elementwise_minnum(a, b))
__CW_MATH(__CW_VECTOR2, max, __builtin_elementwise_maxnum(a, b))
__CW_MATH(__CW_VECTOR3, fma, __builtin_elementwise_fma(a, b, c))
__CW_MATH(__CW_VECTOR3, fmin3, fmin(fmin(a, b), c))
__CW_MATH(__CW_VECTOR3, fmax3, fmax(fmax(a, b), c))
__CW_MATH(__CW_VECTOR3, fmedian3, fmax(fmin(a, b), fmin(fmax(a, b), c)))
__CW_MATH(__CW_VECTOR3, min3, fmin3(a, b, c))
__CW_MATH(__CW_VECTOR3, max3, fmax3(a, b, c))
__CW_MATH(__CW_VECTOR3, median3, fmedian3(a, b, c))
__CW_MATH(__CW_VECTOR3, clamp, fmin(fmax(a, b), c))
__CW_MATH(__CW_VECTOR3, mix, a + (b - a) * c)
__CW_MATH(__CW_VECTOR1, saturate, clamp(a, decltype(a)(0), decltype(a)(1)))
__CW_MATH(__CW_VECTOR2, step, decltype(a)(!(b < a)))
__CW_MATH(__CW_VECTOR3, smoothstep, (c = saturate((c - a) / (b - a)), c * c * (3 - 2 * c)))
__CW_MATH(__CW_SCALAR1, sign, a > 0 ? 1 : a < 0 ? -1 : a == 0 ? a : 0)

__cw_for(nextafter) {
inline float nextafter(float a, float b) { return __cw::nextafter_(a, b); }
inline half nextafter(half a, half b) {
  if (!(a < b || a > b)) return a == b ? b : a + b;
  return as_type<half>(ushort(a == 0 ? b < 0 ? 0x8001 : 1 :
      as_type<ushort>(a) + (a < b == a > 0 ? 1 : -1)));
}
__CW_LIFT2(half, nextafter, half, half) __CW_LIFT2(float, nextafter, float, float)
    __CW_SHARE(nextafter)
}
__cw_for(ldexp) {
inline float ldexp(float a, int b) { return __cw::ldexp_(a, b); }
inline half ldexp(half a, int b) { return __cw::ldexp_(a, b); }
__CW_LIFT2(half, ldexp, half, int) __CW_LIFT2(float, ldexp, float, int) __CW_SHARE(ldexp)
}
__cw_for(ilogb) {
inline int ilogb(float a) { return __cw::ilogb_(a); }
inline int ilogb(half a) { return __cw::ilogb_(a); }
__CW_LIFT1(int, ilogb, half) __CW_LIFT1(int, ilogb, float) __CW_SHARE(ilogb)
}
__cw_for(__fraction) { __CW_SCALAR1(__fraction, __cw::modf_(a)) }
__cw_for(__significand) {
__CW_SCALAR1(__significand, __cw::frexp_(a))
inline int __exponent(float a) { return __cw::exponent_(a); }
__CW_LIFT1(int, __exponent, float)
}
#define __CW_FREXP(V, S, B, ...) inline V frexp(V a, __like<V, int>& exponent) {                   \
  exponent = __exponent(__like<V, float>(a)); return __significand(a); }
#define __CW_MODF(V, S, B, ...) inline V modf(V a, V& whole) { whole = trunc(a);                   \
    return __fraction(a); }
#define __CW_SINCOS(V, S, B, ...) inline V sincos(V a, V& cosine) { cosine = cos(a);               \
    return sin(a); }
__CW_MATH(__CW_EACH_FLOAT, frexp, __CW_FREXP, )
__CW_MATH(__CW_EACH_FLOAT, modf, __CW_MODF, )
__CW_MATH(__CW_EACH_FLOAT, sincos, __CW_SINCOS, )

#define __CW_TEST1(V, S, B, f, ...) inline B f(V x) { typedef S Scalar;                            \
    const __like<V, float> a(x); return __VA_ARGS__; }
#define __CW_TEST2(V, S, B, f, ...) inline B f(V a, V b) { return __VA_ARGS__; }
#define __CW_TEST(define, f, ...) __cw_for(f) {                                                    \
  __CW_ALL_FLOATS(define, f, __VA_ARGS__) __CW_WIDTHS(bfloat, define, f, __VA_ARGS__) }
__CW_TEST(__CW_TEST1, isnan, a != a)
__CW_TEST(__CW_TEST1, isinf, fabs(a) == __builtin_inff())
__CW_TEST(__CW_TEST1, isfinite, fabs(a) < __builtin_inff())
__CW_TEST(__CW_TEST1, isnormal, isfinite(a) && fabs(a) >= float(numeric_limits<Scalar>::min()))
__CW_TEST(__CW_TEST1, signbit, as_type<__like<decltype(a), int>>(a) < 0)
__CW_TEST(__CW_TEST2, isordered, !isnan(a) && !isnan(b))
__CW_TEST(__CW_TEST2, isunordered, isnan(a) || isnan(b))

#define __CW_GEOMETRIC(define, f, ...) __cw_for(f) {                                               \
  __CW_VECTORS_OF(half, define, f, __VA_ARGS__)                                                    \
      __CW_VECTORS_OF(float, define, f, __VA_ARGS__) __CW_SHARE(f) }
#define __CW_MEASURE1(V, S, B, f, ...) inline S f(V a) { return __VA_ARGS__; }
#define __CW_MEASURE2(V, S, B, f, ...) inline S f(V a, V b) { return __VA_ARGS__; }
#define __CW_DOT(V, S, B, ...) inline S dot(V a, V b) {                                            \
  S sum = a.x * b.x;                                                                               \
  sum += a.y * b.y;                                                                                \
  if (__width<V> > 2) sum += a[2 % __width<V>] * b[2 % __width<V>];                                \
  if (__width<V> > 3) sum += a[3 % __width<V>] * b[3 % __width<V>];                                \
  return sum; }
#define __CW_REFRACT(V, S, B, ...) inline V refract(V a, V b, S eta) {                             \
  const S d = dot(b, a), k = 1 - eta * eta * (1 - d * d);                                          \
  return k < 0 ? V(0) : eta * a - (eta * d + sqrt(k)) * b; }
#define __CW_WIDE(a) __like<decltype(a), float>(a)
__CW_GEOMETRIC(__CW_DOT, dot)
__CW_GEOMETRIC(__CW_MEASURE1, length_squared, dot(a, a))
__CW_GEOMETRIC(__CW_MEASURE1, length, sqrt(dot(__CW_WIDE(a), __CW_WIDE(a))))
__CW_GEOMETRIC(__CW_MEASURE2, distance_squared, length_squared(a - b))
__CW_GEOMETRIC(__CW_MEASURE2, distance, length(a - b))
__CW_GEOMETRIC(__CW_UNARY, normalize, decltype(a)(__CW_WIDE(a) *
    rsqrt(length_squared(__CW_WIDE(a)))))
__CW_GEOMETRIC(__CW_BINARY, reflect, a - 2 * dot(b, a) * b)
__CW_GEOMETRIC(__CW_TERNARY, faceforward, dot(c, b) < 0 ? a : -a)
__CW_GEOMETRIC(__CW_REFRACT, refract)
__cw_for(cross) {
__CW_BINARY(half3, , , cross, a.yzx * b.zxy - a.zxy * b.yzx)
__CW_BINARY(float3, , , cross, a.yzx * b.zxy - a.zxy * b.yzx)
}

__cw_for(__srgb) {
inline float __srgb(float a) { return a <= 0.0031308 ? 12.92 * a :
    1.055 * pow(a, 1 / 2.4) - 0.055; }
inline float __linear(float a) { return a <= 0.04045 ? a / 12.92 : pow((a + 0.055) / 1.055, 2.4); }
inline float4 __srgb(float4 a) { return {__srgb(a.x), __srgb(a.y), __srgb(a.z), a.w}; }
inline float4 __srgb(float4 a, int) { return {__linear(a.x), __linear(a.y), __linear(a.z), a.w}; }
}
/// Both directions of one format, for float and half.
#define __CW_PACK_AS(T, format, n, Word, pack, unpack)                                             \
  __cw_for(pack_##T##_to_##format) { inline Word pack_##T##_to_##format(T##n x) {                  \
    const float##n a(x); return pack; } }                                                          \
  __cw_for(unpack_##format##_to_##T) { inline T##n unpack_##format##_to_##T(Word a) {              \
    return T##n(unpack); } }
#define __CW_PACK(...) __CW_PACK_AS(float, __VA_ARGS__) __CW_PACK_AS(half, __VA_ARGS__)
#define __CW_NORM(format, n, Fields, least, most)                                                  \
  __CW_PACK(format, n, uint, as_type<uint>(Fields(rint(clamp(a, least, 1) * most))),               \
            fmax(float##n(as_type<Fields>(a)) / most, least))
__CW_NORM(unorm4x8, 4, uchar4, 0, 255) __CW_NORM(snorm4x8, 4, char4, -1, 127)
__CW_NORM(unorm2x16, 2, ushort2, 0, 65535) __CW_NORM(snorm2x16, 2, short2, -1, 32767)
#define __CW_PACK_SRGB(T) __cw_for(pack_##T##_to_srgb_unorm4x8) {                                  \
  inline uint pack_##T##_to_srgb_unorm4x8(T##4 a) {                                                \
      return pack_float_to_unorm4x8(__srgb(float4(a))); } }
__CW_FLOATS(__CW_PACK_SRGB)
__cw_for(unpack_unorm4x8_srgb_to_float) {
inline float4 unpack_unorm4x8_srgb_to_float(uint a) {
    return __srgb(unpack_unorm4x8_to_float(a), 0); }
}
__cw_for(unpack_unorm4x8_srgb_to_half) {
inline half4 unpack_unorm4x8_srgb_to_half(uint a) {
    return half4(unpack_unorm4x8_srgb_to_float(a)); }
}
__cw_for(__join) {
inline uint __join(float4 a, uint4 most, uint4 shift) {
  const uint4 fields = uint4(rint(saturate(a) * float4(most))) << shift;
  return fields.x | fields.y | fields.z | fields.w;
}
inline float4 __join(uint a, uint4 most, uint4 shift) {
    return float4(a >> shift & most) / float4(most); }
}
__CW_PACK(unorm10a2, 4, uint, __join(a, uint4(1023, 1023, 1023, 3), uint4(0, 10, 20, 30)),
          __join(a, uint4(1023, 1023, 1023, 3), uint4(0, 10, 20, 30)))
__CW_PACK(unorm565, 3, ushort, __join(float4(a, 0), uint4(31, 63, 31, 1), uint4(0, 5, 11, 0)),
          __join(uint(a), uint4(31, 63, 31, 1), uint4(0, 5, 11, 0)).xyz)

} // namespace metal

// What Apple's own header is made of. Libraries that add overloads call these.
#define __METAL_FAST_MATH__ true
#define __METAL_PRECISE_MATH__ false
#define __METAL_MAYBE_FAST_MATH__ ::__cw::is_fast
#define __CW_BUILTIN(f, parameters, arguments) __cw_for(__metal_##f) {                             \
  template <class T> T __metal_##f parameters {                                                    \
    return fast ? metal::fast::f arguments : metal::precise::f arguments; } }
#define __CW_BUILTIN1(f) __CW_BUILTIN(f, (T a, bool fast = false), (a))
#define __CW_BUILTIN2(f) __CW_BUILTIN(f, (T a, T b, bool fast = false), (a, b))
#define __CW_BUILTIN3(f) __CW_BUILTIN(f, (T a, T b, T c, bool fast = false), (a, b, c))
__CW_PLAIN(__CW_BUILTIN1) __CW_QUICK(__CW_BUILTIN1) __CW_ANGLES(__CW_BUILTIN1) __CW_BUILTIN1(sqrt)
__CW_BUILTIN1(fabs) __CW_BUILTIN1(ceil) __CW_BUILTIN1(floor) __CW_BUILTIN1(rint)
__CW_BUILTIN1(round) __CW_BUILTIN1(trunc) __CW_BUILTIN2(atan2) __CW_BUILTIN2(copysign)
__CW_BUILTIN2(divide) __CW_BUILTIN2(fmax) __CW_BUILTIN2(fmin) __CW_BUILTIN2(fmod)
__CW_BUILTIN2(nextafter) __CW_BUILTIN2(pow) __CW_BUILTIN2(powr) __CW_BUILTIN3(fma)
__CW_BUILTIN3(fmax3) __CW_BUILTIN3(fmin3) __CW_BUILTIN3(fmedian3)
__CW_BUILTIN(ldexp, (T a, metal::__like<T, int> b, bool fast = false), (a, b))
__CW_BUILTIN(frexp, (T a, metal::__like<T, int>* b, bool fast = false), (a, *b))
