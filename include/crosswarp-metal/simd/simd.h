// The layouts of Metal's vectors and matrices, for structs that a host shares with its kernels.
// They have components and the four arithmetic operators, but no swizzles and no functions.
#pragma once

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): Apple's own.
namespace simd {

// clang-format off
template <class T, int N> struct Vector;
#define SIMD_VECTOR(n, stored, ...)                                                                \
  template <class T> struct alignas(stored * sizeof(T)) Vector<T, n> {                             \
    T __VA_ARGS__;                                                                                 \
    T& operator[](int i) { return reinterpret_cast<T*>(this)[i]; }                                 \
    T operator[](int i) const { return reinterpret_cast<const T*>(this)[i]; }                      \
  };
SIMD_VECTOR(2, 2, x, y) SIMD_VECTOR(3, 4, x, y, z) SIMD_VECTOR(4, 4, x, y, z, w)

#define SIMD_OPERATOR(op)                                                                          \
  template <class T, int N> Vector<T, N>& operator op##=(Vector<T, N>& a, Vector<T, N> b) {        \
    for (int i = 0; i < N; ++i) a[i] op##= b[i];                                                   \
    return a;                                                                                      \
  }                                                                                                \
  template <class T, int N> Vector<T, N>& operator op##=(Vector<T, N>& a, decltype(T()) b) {       \
    for (int i = 0; i < N; ++i) a[i] op##= b;                                                      \
    return a;                                                                                      \
  }                                                                                                \
  template <class T, int N, class U> Vector<T, N> operator op(Vector<T, N> a, U b) {               \
      return a op##= b; }
SIMD_OPERATOR(+) SIMD_OPERATOR(-) SIMD_OPERATOR(*) SIMD_OPERATOR(/)
template <class T, int N> Vector<T, N> operator*(decltype(T()) a, Vector<T, N> b) { return b *= a; }

template <int Columns, int Rows> struct Matrix { Vector<float, Rows> columns[Columns]; };

} // namespace simd

#define SIMD_NAME(name, other, ...)                                                                \
  namespace simd { using name = __VA_ARGS__; }                                                     \
  using simd_##name = simd::name; using other##_##name = simd::name;
#define SIMD_VECTORS(name, T)                                                                      \
  SIMD_NAME(name##2, vector, Vector<T, 2>) SIMD_NAME(name##3, vector, Vector<T, 3>)                \
  SIMD_NAME(name##4, vector, Vector<T, 4>)
#define SIMD_MATRICES(n)                                                                           \
  SIMD_NAME(float##n##x2, matrix, Matrix<n, 2>) SIMD_NAME(float##n##x3, matrix, Matrix<n, 3>)      \
  SIMD_NAME(float##n##x4, matrix, Matrix<n, 4>)
SIMD_VECTORS(char, signed char) SIMD_VECTORS(uchar, unsigned char) SIMD_VECTORS(short, short)
SIMD_VECTORS(ushort, unsigned short) SIMD_VECTORS(int, int) SIMD_VECTORS(uint, unsigned)
SIMD_VECTORS(long, long) SIMD_VECTORS(ulong, unsigned long) SIMD_VECTORS(float, float)
SIMD_MATRICES(2) SIMD_MATRICES(3) SIMD_MATRICES(4)
    // clang-format on

    inline simd_float2 simd_make_float2(float x, float y) {
  return {x, y};
}
inline simd_float3 simd_make_float3(float x, float y, float z) {
  return {x, y, z};
}
inline simd_float4 simd_make_float4(float x, float y, float z, float w) {
  return {x, y, z, w};
}

#undef SIMD_VECTOR
#undef SIMD_OPERATOR
#undef SIMD_NAME
#undef SIMD_VECTORS
#undef SIMD_MATRICES
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
