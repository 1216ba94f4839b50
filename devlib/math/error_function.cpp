// erf and erfc, each one rational function over its whole range.
#include "exponential.hpp"

namespace cw::math {

template <class T>
CW_INLINE T erf(T x) {
  const T a = abs(x);
  const T z = a * a;
  const T size = a * (polynomial(z, Fitted<T>::kErf) / polynomial(z, Fitted<T>::kErfDenominator));
  return copySign(select(a > Fitted<T>::kErfLimit[0], T(1), atMost(size, 1)), x);
}
CW_UNARY(erf)

template <class T>
CW_INLINE T erfc(T x) {
  const T a = atMost(abs(x), Fitted<T>::kErfcLimit[0]);
  const T square = a * a;
  const auto [n, r] = reduceByLn2(-square);
  const T gaussian = 1 + expm1NearZero(r - residual(a, a, -square));
  const T ratio = polynomial(a, Fitted<T>::kErfc) / polynomial(a, Fitted<T>::kErfcDenominator);
  const T tail = scale(gaussian * ratio, integerIn<T>(n));
  return select(x < 0, 2 - tail, tail);
}
CW_UNARY(erfc)

} // namespace cw::math
