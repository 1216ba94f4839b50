/* The copy behind every form of memcpy_async. */
#pragma once

#include "../cuda_runtime.h"

/* clang-format off */
namespace cuda {

template <size_t Alignment> struct aligned_size_t {
  size_t value;
  __CW_HD explicit constexpr aligned_size_t(size_t bytes) : value(bytes) {}
  __CW_HD constexpr operator size_t() const { return value; }
};

template <class T, class Size> struct __unit { enum { bytes = alignof(T) }; };
template <class Size> struct __unit<void, Size> { enum { bytes = 1 }; };
template <size_t N> struct __unit<void, aligned_size_t<N>> { enum { bytes = N }; };
template <class T, size_t N> struct __unit<T, aligned_size_t<N>> { enum { bytes = N }; };

template <class T, class Size>
__CW_HD void __copy(T* to, const void* from, Size size, size_t rank, size_t threads) {
  enum { step = __unit<T, Size>::bytes < 16 ? __unit<T, Size>::bytes : 16 };
  struct alignas(step) Unit { __cw_unsigned<(step < 4 ? step : 4)> words[(step + 3) / 4]; };
  const size_t bytes = size;
  for (size_t i = rank; i < bytes / step; i += threads) ((Unit*)to)[i] = ((const Unit*)from)[i];
  for (size_t i = bytes / step * step + rank; i < bytes; i += threads)
    ((char*)to)[i] = ((const char*)from)[i];
}

} // namespace cuda
/* clang-format on */
