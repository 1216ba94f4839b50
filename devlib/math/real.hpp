// What the maths library is written in. T is float or double throughout.
//
// The functions are inlined into SIMD lanes and GPU threads. So they choose with select(), branch
// only to rare cases, read no table on a common path, and use no double to compute a float.
#pragma once

#include "fitted.hpp"

#define CW_INLINE [[gnu::always_inline]] inline

// Each gives cw.math.NAME.f32 and cw.math.NAME.f64 the body of the function template `name`.
#define CW_UNARY(name) CW_EXPORT(#name, name, (T x), (x))
#define CW_BINARY(name) CW_EXPORT(#name, name, (T x, T y), (x, y))
#define CW_WITH_INTEGER(name) CW_EXPORT(#name, name, (T x, int n), (x, n))

#define CW_EXPORT(symbol, ...)                                                                     \
  CW_EXPORT_AS(f32, symbol, __VA_ARGS__) CW_EXPORT_AS(f64, symbol, __VA_ARGS__)
#define CW_EXPORT_AS(type, symbol, function, parameters, arguments)                                \
  namespace type {                                                                                 \
  auto function##Body parameters asm("cw.math." symbol "." #type);                                 \
  auto function##Body parameters {                                                                 \
    return function arguments;                                                                     \
  }                                                                                                \
  }

namespace cw::math {

namespace f32 {
using T = float;
}
namespace f64 {
using T = double;
}

/// The library is built twice: for targets with a fused multiply-add, and for those without.
constexpr bool kFused = CW_FUSED;

/// A parameter of this type takes T from the others, so that it can be given a plain literal.
template <class T>
using Same = decltype(T());

unsigned unsignedLike(float);
unsigned long long unsignedLike(double);

template <class T>
constexpr bool kIsFloat = sizeof(T) == 4;
template <class T>
using Bits = decltype(unsignedLike(T()));
template <class T>
using SignedBits = __make_signed(Bits<T>);

template <class T>
consteval T byType(double forFloat, double forDouble) {
  return T(kIsFloat<T> ? forFloat : forDouble);
}

template <class T>
constexpr int kWidth = 8 * sizeof(T);
template <class T>
constexpr int kFractionBits = kIsFloat<T> ? 23 : 52;
template <class T>
constexpr int kBias = kIsFloat<T> ? 127 : 1023;
template <class T>
constexpr Bits<T> kSignMask = Bits<T>(1) << (kWidth<T> - 1);
template <class T>
constexpr Bits<T> kFractionMask = (Bits<T>(1) << kFractionBits<T>)-1;
template <class T>
constexpr T kInfinity = __builtin_inff();
template <class T>
constexpr T kNan = __builtin_nanf("");
template <class T>
constexpr T kLeastNormal = byType<T>(0x1p-126, 0x1p-1022);
/// The gap between 1 and the number before it.
template <class T>
constexpr T kEpsilon = byType<T>(0x1p-24, 0x1p-53);
/// Adding this rounds a smaller number to an integer, and leaves that integer in the low bits.
template <class T>
constexpr T kRounder = byType<T>(0x1.8p23, 0x1.8p52);

template <class T>
constexpr T kPi = 2 * Fitted<T>::kHalfPi[0];
template <class T>
constexpr T kOneOverPi = Fitted<T>::kOneOverPi[0];
template <class T>
constexpr T kLn2 = Fitted<T>::kLn2[0];
template <class T>
constexpr T kLog2OfE = Fitted<T>::kLog2OfE[0];

template <class T>
CW_INLINE constexpr Bits<T> toBits(T x) {
  return __builtin_bit_cast(Bits<T>, x);
}
template <class T>
CW_INLINE constexpr T fromBits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

/// Unlike `?:`, evaluates both values, which leaves the compiler no reason to branch.
template <class T>
CW_INLINE T select(bool condition, T ifTrue, Same<T> ifFalse) {
  return condition ? ifTrue : ifFalse;
}

template <class... Bools>
CW_INLINE bool either(Bools... conditions) {
  return (... | conditions);
}
template <class... Bools>
CW_INLINE bool both(Bools... conditions) {
  return (... & conditions);
}

// These let a NaN in `x` through, and are one instruction each on x86.
template <class T>
CW_INLINE T atMost(T x, Same<T> limit) {
  return select(x > limit, limit, x);
}
template <class T>
CW_INLINE T atLeast(T x, Same<T> limit) {
  return select(x < limit, limit, x);
}
template <class T>
CW_INLINE T clamp(T x, Same<T> low, Same<T> high) {
  return atMost(atLeast(x, low), high);
}

template <class T>
CW_INLINE T abs(T x) {
  return __builtin_elementwise_abs(x);
}
template <class T>
CW_INLINE T floor(T x) {
  return __builtin_elementwise_floor(x);
}
template <class T>
CW_INLINE T trunc(T x) {
  return __builtin_elementwise_trunc(x);
}
template <class T>
CW_INLINE T rint(T x) {
  return __builtin_elementwise_rint(x);
}
template <class T>
CW_INLINE T sqrt(T x) {
  return __builtin_elementwise_sqrt(x);
}
template <class T>
CW_INLINE T copySign(Same<T> x, T sign) {
  return __builtin_elementwise_copysign(x, sign);
}

/// Orders numbers by size, even where arithmetic and comparisons take subnormal ones for zero.
template <class T>
CW_INLINE Bits<T> magnitude(T x) {
  return toBits(x) & ~kSignMask<T>;
}

template <class T>
CW_INLINE bool isNan(T x) {
  return x != x;
}
template <class T>
CW_INLINE bool isFinite(T x) {
  return abs(x) < kInfinity<T>;
}
template <class T>
CW_INLINE bool isFiniteNonzero(T x) {
  return magnitude(x) - 1 < toBits(kInfinity<T>) - 1;
}
template <class T>
CW_INLINE bool hasSignBit(T x) {
  return SignedBits<T>(toBits(x)) < 0;
}
template <class T>
CW_INLINE bool isInteger(T x) {
  return trunc(x) == x;
}
template <class T>
CW_INLINE bool isOdd(T x) {
  return both(isInteger(x), !isInteger(x / 2));
}

/// Whether low <= x < high, for positive limits, in one comparison.
template <class T>
CW_INLINE bool isWithin(T x, Same<T> low, Same<T> high) {
  return toBits(x) - toBits(low) < toBits(high) - toBits(low);
}

/// Negates `x` if the top bit of `bits` is set.
template <class T>
CW_INLINE T flipSign(T x, Bits<T> bits) {
  return fromBits<T>(toBits(x) ^ (bits & kSignMask<T>));
}

/// 2^n, for the exponent of a normal number. Only the low bits of `n` count.
template <class T>
CW_INLINE constexpr T powerOfTwo(Bits<T> n) {
  return fromBits<T>((n + kBias<T>) << kFractionBits<T>);
}

/// x 2^n, rounded once, for x near 1 and |n| a little less than twice the largest exponent. It is
/// ir::linkMath that inlines it, or puts the target's instruction in its place.
[[gnu::const]] float scale(float x, SignedBits<float> n) asm("cw.math.scale.f32");
[[gnu::const]] double scale(double x, SignedBits<double> n) asm("cw.math.scale.f64");

/// The integer in the low bits of a sum with kRounder.
template <class T>
CW_INLINE SignedBits<T> integerIn(Bits<T> sum) {
  return SignedBits<T>(sum - toBits(kRounder<T>));
}

/// a b + c, with one rounding or two.
template <class T>
CW_INLINE T mad(T a, Same<T> b, Same<T> c) {
  if constexpr (kFused)
    return __builtin_elementwise_fma(a, b, c);
  else
    return a * b + c;
}

/// The leading 12 bits of a float, or 26 of a double.
template <class T>
CW_INLINE T upperHalf(T x) {
  return fromBits<T>(toBits(x) & ~Bits<T>(0) << (kFractionBits<T> / 2 + 1));
}

/// What rounding took from a b, given the upper halves of both (Dekker).
template <class T>
CW_INLINE T productError(T a, T aHigh, T b, T bHigh) {
  const T aLow = a - aHigh;
  const T bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/// a b + c where the two nearly cancel, so that the low bits of the product matter.
template <class T>
CW_INLINE T residual(T a, Same<T> b, Same<T> c) {
  if constexpr (kFused)
    return mad(a, b, c);
  else
    return (a * b + c) + productError(a, upperHalf(a), b, upperHalf(b));
}

/// A number held as a sum, for more precision.
template <class T>
struct Pair {
  T high, low;
};

template <int kFirst, int kStep, class T, int kCount>
CW_INLINE T horner(T x, const T (&coefficients)[kCount]) {
  if constexpr (kFirst + kStep >= kCount)
    return coefficients[kFirst];
  else
    return mad(horner<kFirst + kStep, kStep>(x, coefficients), x, coefficients[kFirst]);
}

/// A long polynomial is two chains, of its even and its odd terms, which run side by side.
template <class T, int kCount>
CW_INLINE T polynomial(T x, const T (&coefficients)[kCount]) {
  if constexpr (kCount <= 6)
    return horner<0, 1>(x, coefficients);
  else
    return mad(mad(horner<2, 2>(x * x, coefficients), x, horner<1, 2>(x * x, coefficients)), x,
               coefficients[0]);
}

/// x + x^3 P(x^2).
template <class T, int kCount>
CW_INLINE T oddSeries(T x, T square, const T (&coefficients)[kCount]) {
  return mad(x * square, polynomial(square, coefficients), x);
}

/// A number as fraction 2^exponent.
template <class T>
struct Normalised {
  T fraction; ///< Of magnitude in [1/2, 1). Zero, infinity and NaN are themselves.
  int exponent;
};

template <class T>
CW_INLINE Normalised<T> normalise(T x) {
  const bool tiny = abs(x) < kLeastNormal<T>;
  const T lifted = fromBits<T>(magnitude(x) | toBits(T(1))) - 1; // It has no subnormal operand.
  const Bits<T> bits = select(tiny, toBits(lifted), magnitude(x));
  const int exponent = int(bits >> kFractionBits<T>) - select(tiny, 2, 1) * (kBias<T> - 1);
  const T fraction = flipSign(fromBits<T>((bits & kFractionMask<T>) | toBits(T(0.5))), toBits(x));
  const bool ordinary = isFiniteNonzero(x);
  return {select(ordinary, fraction, x), select(ordinary, exponent, 0)};
}

template <class T>
CW_INLINE T ldexp(T x, int n) {
  constexpr int kFar = 2 * (kBias<T> - 2);
  const auto [fraction, exponent] = normalise(x);
  return scale(fraction,
               SignedBits<T>(clamp(exponent + clamp(n, -2 * kFar, 2 * kFar), -kFar, kFar)));
}

} // namespace cw::math
