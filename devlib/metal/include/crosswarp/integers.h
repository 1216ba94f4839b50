// The integer and relational functions. In each, `a`, `b` and `c` are the arguments.
// clang-format off
namespace __cw {
template <class T> using unsigned_of = __make_unsigned(T);
template <class T> constexpr constant uint bits = 8 * sizeof(T);

template <class T> T high_product(T a, T b) {
  if constexpr (sizeof(T) < 8) {
    typedef metal::conditional_t<__is_signed(T), long, ulong> Wide;
    return Wide(a) * Wide(b) >> bits<T>;
  } else {
    const ulong x = a, y = b, low = 0xffffffff;
    const ulong middle = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
    const ulong high = (x >> 32) * (y >> 32) + (middle >> 32) +
                       (((x & low) * (y >> 32) + (middle & low)) >> 32);
    return high - (a < 0 ? y : 0) - (b < 0 ? x : 0);
  }
}

template <class T> T saturated_mad(T a, T b, T c) {
  typedef unsigned_of<T> U;
  const U product = ulong(a) * ulong(b), low = product + U(c);
  const T high = U(high_product(a, b)) + U(low < product) - U(c < 0);
  const T most = U(~U(0)) >> __is_signed(T);
  return high == (T(low) < 0 ? T(-1) : T(0)) ? T(low) : high < 0 ? T(~most) : most;
}

template <class T> T field_mask(uint count) {
  return count >= bits<T> ? T(-1) : T((1ul << count) - 1);
}
} // namespace __cw

namespace metal {

#define __CW_U(x) __cw::unsigned_of<decltype(x)>(x)
#define __CW_INTEGER1(T, f, ...) inline T f(T a) { return __VA_ARGS__; } __CW_LIFT1(T, f, T)
#define __CW_INTEGER2(T, f, ...) inline T f(T a, T b) { return __VA_ARGS__; } __CW_LIFT2(T, f, T, T)
#define __CW_INTEGER3(T, f, ...) inline T f(T a, T b, T c) { return __VA_ARGS__; } __CW_LIFT3(f, T)
#define __CW_INTEGER(define, f, ...) __cw_for(f) {                                                 \
  define(char, f, __VA_ARGS__) define(uchar, f, __VA_ARGS__) define(short, f, __VA_ARGS__)         \
  define(ushort, f, __VA_ARGS__) define(int, f, __VA_ARGS__) define(uint, f, __VA_ARGS__)          \
  define(long, f, __VA_ARGS__) define(ulong, f, __VA_ARGS__) }
#define __CW_INTEGER_VECTORS(define, f, ...) __cw_for(f) {                                         \
    __CW_ALL_INTEGERS(define, f, __VA_ARGS__) }

__CW_INTEGER_VECTORS(__CW_BINARY, min, __builtin_elementwise_min(a, b))
__CW_INTEGER_VECTORS(__CW_BINARY, max, __builtin_elementwise_max(a, b))
__CW_INTEGER_VECTORS(__CW_TERNARY, clamp, min(max(a, b), c))
__CW_INTEGER_VECTORS(__CW_TERNARY, min3, min(min(a, b), c))
__CW_INTEGER_VECTORS(__CW_TERNARY, max3, max(max(a, b), c))
__CW_INTEGER_VECTORS(__CW_TERNARY, median3, max(min(a, b), min(max(a, b), c)))
__CW_INTEGER_VECTORS(__CW_BINARY, addsat, __builtin_elementwise_add_sat(a, b))
__CW_INTEGER_VECTORS(__CW_BINARY, subsat, __builtin_elementwise_sub_sat(a, b))
__CW_INTEGER_VECTORS(__CW_BINARY, hadd, (a >> 1) + (b >> 1) + (a & b & 1))
__CW_INTEGER_VECTORS(__CW_BINARY, rhadd, (a >> 1) + (b >> 1) + ((a | b) & 1))
__CW_INTEGER_VECTORS(__CW_UNARY, popcount, __builtin_elementwise_popcount(a))
__CW_INTEGER_VECTORS(__CW_UNARY, reverse_bits, __builtin_elementwise_bitreverse(a))
__CW_INTEGER_VECTORS(__CW_BINARY, rotate, __builtin_elementwise_fshl(a, a, b))
__CW_INTEGER(__CW_INTEGER1, abs, a < 0 ? 0 - __CW_U(a) : a)
__CW_INTEGER(__CW_INTEGER1, clz, __builtin_clzg(__CW_U(a), int(8 * sizeof a)))
__CW_INTEGER(__CW_INTEGER1, ctz, __builtin_ctzg(__CW_U(a), int(8 * sizeof a)))
__CW_INTEGER(__CW_INTEGER2, mulhi, __cw::high_product(a, b))
__CW_INTEGER(__CW_INTEGER3, madhi, __CW_U(c) + __cw::high_product(a, b))
__CW_INTEGER(__CW_INTEGER3, madsat, __cw::saturated_mad(a, b, c))

__cw_for(mul24) { __CW_WIDTHS(int, __CW_BINARY, mul24, a * b)
    __CW_WIDTHS(uint, __CW_BINARY, mul24, a * b) }
__cw_for(mad24) {
  __CW_WIDTHS(int, __CW_TERNARY, mad24, a * b + c) __CW_WIDTHS(uint, __CW_TERNARY, mad24, a * b + c)
}

#define __CW_DIFFERENCE(V, S, B, ...) inline make_unsigned_t<V> absdiff(V a, V b) {                \
  return make_unsigned_t<V>(max(a, b)) - make_unsigned_t<V>(min(a, b)); }
__CW_INTEGER_VECTORS(__CW_DIFFERENCE, absdiff)

#define __CW_EXTRACT(V, S, B, ...) inline V extract_bits(V a, uint offset, uint count) {           \
  const V top = V(make_unsigned_t<V>(a) << S(__cw::bits<S> - offset - count));                     \
  return count == 0 ? V(0) : V(top >> S(__cw::bits<S> - count)); }
__CW_INTEGER_VECTORS(__CW_EXTRACT, extract_bits)

#define __CW_INSERT(V, S, B, ...) inline V insert_bits(V a, V b, uint offset, uint count) {        \
  const S mask = __cw::field_mask<ulong>(count) << offset;                                         \
  return (a & S(~mask)) | (b << S(offset) & mask); }
__CW_INTEGER_VECTORS(__CW_INSERT, insert_bits)

inline bool all(bool a) { return a; }
inline bool all(bool2 a) { return a.x & a.y; }
inline bool all(bool3 a) { return a.x & a.y & a.z; }
inline bool all(bool4 a) { return a.x & a.y & a.z & a.w; }
inline bool any(bool a) { return a; }
inline bool any(bool2 a) { return a.x | a.y; }
inline bool any(bool3 a) { return a.x | a.y | a.z; }
inline bool any(bool4 a) { return a.x | a.y | a.z | a.w; }

#define __CW_CHOOSE(f, i) c.i ? b.i : a.i
#define __CW_SELECT(T)                                                                             \
  inline T select(T a, T b, bool c) { return c ? b : a; }                                          \
  inline T##2 select(T##2 a, T##2 b, bool2 c) __CW_BODY2(, __CW_CHOOSE)                            \
  inline T##3 select(T##3 a, T##3 b, bool3 c) __CW_BODY3(, __CW_CHOOSE)                            \
  inline T##4 select(T##4 a, T##4 b, bool4 c) __CW_BODY4(, __CW_CHOOSE)
__cw_for(select) { __CW_INTEGERS(__CW_SELECT) __CW_FLOATS(__CW_SELECT) __CW_SELECT(bool)
    __CW_SELECT(bfloat) }

} // namespace metal
