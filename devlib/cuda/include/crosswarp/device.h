/* The device library that every .cu file sees. It needs no system header, but includes those that
   nvcc does where they exist. Names that begin with "cw.cuda." are lowered by the front end. */
#pragma once

extern const __device__ uint3 threadIdx __asm__("cw.cuda.thread");
extern const __device__ uint3 blockIdx __asm__("cw.cuda.block");
extern const __device__ dim3 blockDim __asm__("cw.cuda.block_size");
extern const __device__ dim3 gridDim __asm__("cw.cuda.grid_size");
constexpr int warpSize = 32;

/* Whether inline PTX runs as it is written, which it does only on the cuda device. */
__device__ bool __cw_has_ptx() __asm__("cw.has_ptx");

template <class To, class From>
__CW_HD constexpr To __cw_bits(const From& from) {
  return __builtin_bit_cast(To, from);
}

/* clang-format off */
template <int Bytes> struct __cw_word;
template <> struct __cw_word<1> { typedef unsigned char type; };
template <> struct __cw_word<2> { typedef unsigned short type; };
template <> struct __cw_word<4> { typedef unsigned type; };
template <> struct __cw_word<8> { typedef unsigned long long type; };
template <int Bytes> using __cw_unsigned = typename __cw_word<Bytes>::type;
/* clang-format on */

extern "C" cudaError_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0,
                                                   void* stream = 0);

/* These precede the system's headers, whose `using` declarations must find the device's forms. */
#include "atomics.h"
#include "integers.h"
#include "maths.h"
#include "rounding.h"
#include "standard_library.h"
#include "synchronisation.h"

#if __has_include(<cmath>) && __has_include(<features.h>)
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <utility>
#else
#include "freestanding.h"
#endif

#include "textures.h"

__CW_D void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  *reinterpret_cast<unsigned*>(handle) = value;
}

/* Loads and stores with cache hints. */
#define __CW_LOAD(name)                                                                            \
  template <class T>                                                                               \
  __CW_D T name(const T* address) {                                                                \
    return *address;                                                                               \
  }
#define __CW_STORE(name)                                                                           \
  template <class T, class Value>                                                                  \
  __CW_D void name(T* address, Value value) {                                                      \
    *address = value;                                                                              \
  }
/* clang-format off */
__CW_LOAD(__ldg) __CW_LOAD(__ldca) __CW_LOAD(__ldcs) __CW_LOAD(__ldlu)
__CW_STORE(__stwb) __CW_STORE(__stcg) __CW_STORE(__stcs) __CW_STORE(__stwt)
    /* clang-format on */

    /* These two pass the first-level cache, so they see what other blocks wrote. */
    template <class T>
    __CW_D T __ldcv(const T* address) {
  typedef __cw_unsigned<(alignof(T) < 8 ? alignof(T) : 8)> Word;
  Word words[sizeof(T) / sizeof(Word)];
  for (unsigned i = 0; i < sizeof(T) / sizeof(Word); ++i)
    words[i] = reinterpret_cast<const volatile Word*>(address)[i];
  return __cw_bits<T>(words);
}
template <class T>
__CW_D T __ldcg(const T* address) {
  return __ldcv(address);
}

/* Which memory a pointer leads to. */
__device__ bool __cw_is_local(size_t address) __asm__("cw.is_local");
__device__ bool __cw_is_private(size_t address) __asm__("cw.is_private");
__CW_D unsigned __isShared(const void* pointer) {
  return __cw_is_local((size_t)pointer);
}
__CW_D unsigned __isLocal(const void* pointer) {
  return __cw_is_private((size_t)pointer);
}
__CW_D unsigned __isGlobal(const void* pointer) {
  return !__isShared(pointer) && !__isLocal(pointer);
}

/* Addresses for inline PTX. */
__CW_D size_t __cvta_generic_to_shared(const void* pointer) {
  return (size_t)(const __attribute__((address_space(3))) void*)pointer;
}
__CW_D size_t __cvta_generic_to_global(const void* pointer) {
  return (size_t)pointer;
}
__CW_D void* __cvta_shared_to_generic(size_t address) {
  return (void*)(__attribute__((address_space(3))) void*)address;
}
__CW_D void* __cvta_global_to_generic(size_t address) {
  return (void*)address;
}
