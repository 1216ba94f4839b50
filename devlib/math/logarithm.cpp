// Logarithms and inverse hyperbolic functions.
#include "logarithm.hpp"

namespace cw::math {

CW_UNARY(log)

template <class T>
CW_INLINE T log2(T x) {
  const auto [f, exponent] = binade(x);
  return mad(logTail(f, f), kLog2OfE<T>, exponent);
}
CW_UNARY(log2)

template <class T>
CW_INLINE T log10(T x) {
  const auto [f, exponent] = binade(x);
  const auto& step = Fitted<T>::kLog10Of2Short;
  return mad(exponent, step[0], mad(logTail(f, f), Fitted<T>::kLog10OfE[0], exponent * step[1]));
}
CW_UNARY(log10)

/// log(1 + x) + doublings ln(2).
template <class T>
CW_INLINE T logOfOnePlus(T x, T doublings = -0.0) {
  const T sum = 1 + x;
  auto [f, exponent] = binadeOfNormal(sum);
  T lost = (x - (sum - 1)) / sum;
  if (!isWithin(sum, kLeastNormal<T>, kInfinity<T>)) [[unlikely]] {
    exponent = select(sum > 0, sum, select(sum == 0, -kInfinity<T>, kNan<T>));
    lost = 0;
  }
  return mad(exponent + doublings, kLn2<T>, f + logTail(f, lost));
}

template <class T>
CW_INLINE T log1p(T x) {
  return copySign(logOfOnePlus(x), x);
}
CW_UNARY(log1p)

/// From here on, asinh x and acosh x are both log(2 x), and log(1 + x) is log x.
template <class T>
constexpr T kLarge = 1 / kEpsilon<T>;

template <class T>
CW_INLINE T asinh(T x) {
  const T a = abs(x);
  const bool large = a > kLarge<T>;
  const T excess = a + a * a / (1 + sqrt(mad(a, a, 1)));
  return copySign(logOfOnePlus(select(large, a, excess), select(large, T(1), 0)), x);
}
CW_UNARY(asinh)

template <class T>
CW_INLINE T acosh(T x) {
  const bool large = x > kLarge<T>;
  const T t = select(x < 1, kNan<T>, x - 1);
  return logOfOnePlus(select(large, x, t + sqrt(mad(t, t, t + t))), select(large, T(1), 0));
}
CW_UNARY(acosh)

template <class T>
CW_INLINE T atanh(T x) {
  const T a = abs(x);
  return copySign(logOfOnePlus(select(a > 1, kNan<T>, (a + a) / (1 - a))) / 2, x);
}
CW_UNARY(atanh)

} // namespace cw::math
