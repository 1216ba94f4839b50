// The logarithm, for the functions that are built on it.
#pragma once

#include "real.hpp"

namespace cw::math {

/// A number as (1 + f) 2^exponent, with 1 + f between the square roots of 1/2 and 2.
template <class T>
struct Binade {
  T f;
  T exponent; ///< For a number with no finite logarithm, that logarithm.
};

template <class T>
CW_INLINE Binade<T> binadeOfNormal(T x) {
  constexpr Bits<T> kStart = toBits(Fitted<T>::kRootOfHalf[0]);
  const Bits<T> offset = toBits(x) - kStart;
  const T f = fromBits<T>((offset & kFractionMask<T>)+kStart) - 1;
  if constexpr (kIsFloat<T>) {
    return {f, T(int(offset) >> kFractionBits<T>)};
  } else {
    // Before AVX-512, x86 can neither convert 64-bit lanes nor shift them arithmetically.
    const Bits<T> biased = (offset + toBits(T(1))) >> kFractionBits<T>;
    return {f, fromBits<T>(biased | toBits(kRounder<T>)) - (kRounder<T> + kBias<T>)};
  }
}

template <class T>
CW_INLINE Binade<T> binade(T x) {
  Binade<T> parts = binadeOfNormal(x);
  if (!isWithin(x, kLeastNormal<T>, kInfinity<T>)) [[unlikely]] {
    parts = binadeOfNormal(x / kEpsilon<T>);
    const T exponent = select(x < kLeastNormal<T>, parts.exponent - (kFractionBits<T> + 1), x);
    parts.exponent = select(x > 0, exponent, select(x == 0, -kInfinity<T>, kNan<T>));
  }
  return parts;
}

/// log(1 + f) - f + `addend`, for the f of a Binade.
template <class T>
CW_INLINE T logTail(T f, T addend) {
  if constexpr (kIsFloat<T>) {
    return mad(f * f, polynomial(f, Fitted<T>::kLog1p), addend);
  } else {
    // log(1 + f) = 2 atanh(s), and 2 s = f - s f.
    const T s = f / (f + 2);
    return mad(s, mad(s * s, polynomial(s * s, Fitted<T>::kTwiceAtanh), -f), addend);
  }
}

template <class T>
CW_INLINE T log(T x) {
  const auto [f, exponent] = binade(x);
  return mad(exponent, kLn2<T>, logTail(f, f));
}

} // namespace cw::math
