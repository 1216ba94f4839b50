// The operations that libclc provides. C++ mangles these names as OpenCL C does.
#define DEFINE(symbol, Result, name, ...)                                                          \
  Result name##Operation(__VA_ARGS__) asm("cw.math." symbol);                                      \
  Result name##Operation(__VA_ARGS__)
#define FOR_BOTH(FORM, ...) FORM(float, ".f32", __VA_ARGS__) FORM(double, ".f64", __VA_ARGS__)

#define UNARY(T, suffix, name)                                                                     \
  T name(T);                                                                                       \
  DEFINE(#name suffix, T, name, T x) {                                                             \
    return name(x);                                                                                \
  }
#define BINARY(T, suffix, name, Y)                                                                 \
  T name(T, Y);                                                                                    \
  DEFINE(#name suffix, T, name, T x, Y y) {                                                        \
    return name(x, y);                                                                             \
  }
#define SAME(T, suffix, name) BINARY(T, suffix, name, T)
#define STORING(T, suffix, name, Stored, result, Result, operation)                                \
  T name(T, Stored*);                                                                              \
  DEFINE(#operation suffix, Result, operation, T x) {                                              \
    Stored stored;                                                                                 \
    [[maybe_unused]] const T returned = name(x, &stored);                                          \
    return result;                                                                                 \
  }
#define OTHERS(T, suffix, ...)                                                                     \
  STORING(T, suffix, fract, T, returned, T, fract)                                                 \
  STORING(T, suffix, modf, T, returned, T, modf)                                                   \
  STORING(T, suffix, frexp, int, returned, T, frexp)                                               \
  STORING(T, suffix, frexp, int, stored, int, frexp_exponent)                                      \
  STORING(T, suffix, lgamma_r, int, stored, int, lgamma_sign)                                      \
  int ilogb(T);                                                                                    \
  DEFINE("ilogb" suffix, int, ilogb, T x) {                                                        \
    return ilogb(x);                                                                               \
  }                                                                                                \
  T remquo(T, T, int*);                                                                            \
  DEFINE("remquo_quotient" suffix, int, remquo, T x, T y) {                                        \
    int quotient;                                                                                  \
    remquo(x, y, &quotient);                                                                       \
    return quotient;                                                                               \
  }
#define FAST(name)                                                                                 \
  DEFINE("fast." #name ".f32", float, name##Fast, float x) {                                       \
    return name(x);                                                                                \
  }

FOR_BOTH(UNARY, acos)
FOR_BOTH(UNARY, acosh)
FOR_BOTH(UNARY, acospi)
FOR_BOTH(UNARY, asin)
FOR_BOTH(UNARY, asinh)
FOR_BOTH(UNARY, asinpi)
FOR_BOTH(UNARY, atan)
FOR_BOTH(UNARY, atanh)
FOR_BOTH(UNARY, atanpi)
FOR_BOTH(UNARY, cbrt)
FOR_BOTH(UNARY, cos)
FOR_BOTH(UNARY, cosh)
FOR_BOTH(UNARY, cospi)
FOR_BOTH(UNARY, erf)
FOR_BOTH(UNARY, erfc)
FOR_BOTH(UNARY, exp)
FOR_BOTH(UNARY, exp10)
FOR_BOTH(UNARY, exp2)
FOR_BOTH(UNARY, expm1)
FOR_BOTH(UNARY, lgamma)
FOR_BOTH(UNARY, log)
FOR_BOTH(UNARY, log10)
FOR_BOTH(UNARY, log1p)
FOR_BOTH(UNARY, log2)
FOR_BOTH(UNARY, logb)
FOR_BOTH(UNARY, rsqrt)
FOR_BOTH(UNARY, sin)
FOR_BOTH(UNARY, sinh)
FOR_BOTH(UNARY, sinpi)
FOR_BOTH(UNARY, tan)
FOR_BOTH(UNARY, tanh)
FOR_BOTH(UNARY, tanpi)
FOR_BOTH(UNARY, tgamma)
FOR_BOTH(SAME, atan2)
FOR_BOTH(SAME, atan2pi)
FOR_BOTH(SAME, fdim)
FOR_BOTH(SAME, fmod)
FOR_BOTH(SAME, hypot)
FOR_BOTH(SAME, maxmag)
FOR_BOTH(SAME, minmag)
FOR_BOTH(SAME, nextafter)
FOR_BOTH(SAME, pow)
FOR_BOTH(SAME, powr)
FOR_BOTH(SAME, remainder)
FOR_BOTH(BINARY, ldexp, int)
FOR_BOTH(BINARY, pown, int)
FOR_BOTH(BINARY, rootn, int)
FOR_BOTH(OTHERS)
FAST(rsqrt)
FAST(exp)
FAST(exp2)
FAST(exp10)
FAST(log)
FAST(log2)
FAST(log10)
FAST(sin)
FAST(cos)
FAST(tan)
DEFINE("fast.divide.f32", float, divideFast, float x, float y) {
  return x / y;
}
DEFINE("fast.recip.f32", float, recipFast, float x) {
  return 1 / x;
}
DEFINE("fast.sqrt.f32", float, sqrtFast, float x) {
  return __builtin_sqrtf(x);
}
DEFINE("fast.powr.f32", float, powrFast, float x, float y) {
  return powr(x, y);
}
