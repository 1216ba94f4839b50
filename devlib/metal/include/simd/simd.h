// The vector and matrix types under the names that a host's headers share with its kernels.
#pragma once

#include <metal_stdlib>

#define __CW_NAME(name, type)                                                                      \
  typedef metal::type simd_##name;                                                                 \
  namespace simd {                                                                                 \
  using metal::type;                                                                               \
  }
#define __CW_VECTOR(type, n)                                                                       \
  __CW_NAME(type##n, type##n) typedef metal::type##n vector_##type##n;                             \
  __CW_NAME(packed_##type##n, packed_##type##n)
#define __CW_MATRIX(type) __CW_NAME(type, type) typedef metal::type matrix_##type;
#define __CW_VECTORS(type) __CW_VECTOR(type, 2) __CW_VECTOR(type, 3) __CW_VECTOR(type, 4)
#define __CW_MATRICES(type) __CW_MATRIX(type##x2) __CW_MATRIX(type##x3) __CW_MATRIX(type##x4)

// clang-format off
__CW_VECTORS(char) __CW_VECTORS(uchar) __CW_VECTORS(short) __CW_VECTORS(ushort) __CW_VECTORS(int)
__CW_VECTORS(uint) __CW_VECTORS(long) __CW_VECTORS(ulong) __CW_VECTORS(half) __CW_VECTORS(float)
__CW_MATRICES(half2) __CW_MATRICES(half3) __CW_MATRICES(half4)
__CW_MATRICES(float2) __CW_MATRICES(float3) __CW_MATRICES(float4)
    // clang-format on

    namespace simd {
  using namespace metal;
}
