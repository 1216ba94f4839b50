/* Matrix tiles that a warp multiplies together.

   A fragment is laid out as PTX's mma.sync wants it, in blocks of 8 rows of A, 8 columns of B or
   8 × 8 of C. Lane 4g + t holds, of a block's line g, the t-th of each four registers. */
#pragma once

#include "cuda_bf16.h"

#ifdef __CUDA__
/* clang-format off */
#define __CW_EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

namespace nvcuda {
namespace wmma {

struct matrix_a; struct matrix_b; struct accumulator; struct row_major; struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <class T> struct __stored { typedef T type; };
template <> struct __stored<precision::tf32> { typedef float type; };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  typedef typename __stored<T>::type element_type, storage_element_type;
  enum {
    num_elements =
        (__is_same(Use, matrix_a) ? M * K : __is_same(Use, matrix_b) ? N * K : M * N) / 32,
    num_storage_elements = num_elements
  };
  alignas(4) alignas(element_type) element_type x[num_elements];
};

__CW_D float __float_to_tf32(float x) {
  return __builtin_isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu) : x;
}

template <class Fragment>
__CW_D void fill_fragment(Fragment& fragment, const typename Fragment::element_type& value) {
  __CW_EACH(i, Fragment::num_elements) fragment.x[i] = value;
}

/* The elements of one register. */
template <class T, int Count = (sizeof(T) < 4 ? 4 / sizeof(T) : 1)>
struct alignas(Count * sizeof(T)) __run { enum { count = Count }; T x[Count]; };

template <class Use, int M, int N, int K, class T, class Layout>
__CW_D void load_matrix_sync(fragment<Use, M, N, K, T, Layout>& to,
                             const typename __stored<T>::type* from, unsigned stride) {
  typedef __run<typename __stored<T>::type> Run;
  enum { perLine = K / 4 / Run::count };
  __CW_EACH(i, to.num_elements / Run::count) {
    const unsigned line = i / perLine * 8 + __cw_lane() / 4;
    const unsigned k = (i % perLine * 4 + __cw_lane() % 4) * Run::count;
    if (__is_same(Use, matrix_a) == __is_same(Layout, row_major))
      ((Run*)to.x)[i] = *(const Run*)(from + line * stride + k);
    else
      __CW_EACH(j, Run::count) to.x[i * Run::count + j] = from[(k + j) * stride + line];
  }
}

template <int M> __CW_D unsigned __place(int i, unsigned stride, layout_t layout) {
  const unsigned row = i / 2 % (M / 8) * 8 + __cw_lane() / 4;
  const unsigned column = i / 2 / (M / 8) * 8 + __cw_lane() % 4 * 2 + i % 2;
  return layout == mem_row_major ? row * stride + column : column * stride + row;
}
template <int M, int N, int K, class T>
__CW_D void load_matrix_sync(fragment<accumulator, M, N, K, T>& to, const T* from, unsigned stride,
                             layout_t layout) {
  __CW_EACH(i, to.num_elements) to.x[i] = from[__place<M>(i, stride, layout)];
}
template <int M, int N, int K, class T>
__CW_D void store_matrix_sync(T* to, const fragment<accumulator, M, N, K, T>& from, unsigned stride,
                              layout_t layout) {
  __CW_EACH(i, from.num_elements) to[__place<M>(i, stride, layout)] = from.x[i];
  __syncwarp();
}

/* One instruction of the tensor cores. `a` and `c` hold `blocks` blocks, one or two. */
#define __CW_MMA_FLOAT(T, shape, type)                                                             \
  __CW_D void __mma(T*, float* c, const void* left, const void* right, int blocks) {               \
    const unsigned *a = (const unsigned*)left, *b = (const unsigned*)right;                        \
    float spare[2] = {}, *d = blocks == 2 ? c + 2 : spare;                                         \
    const unsigned* e = blocks == 2 ? a + 2 : a;                                                   \
    asm volatile("mma.sync.aligned." shape ".row.col.f32." type "." type                           \
                 ".f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                      \
                 : "+f"(c[0]), "+f"(c[1]), "+f"(d[0]), "+f"(d[1])                                  \
                 : "r"(a[0]), "r"(e[0]), "r"(a[1]), "r"(e[1]), "r"(b[0]), "r"(b[1]));              \
  }
#define __CW_MMA_NARROW(T, Sum, Word, instruction, sum, word)                                      \
  __CW_D void __mma(T*, Sum* c, const void* a, const void* b, int blocks) {                        \
    __CW_EACH(i, blocks)                                                                           \
      asm volatile("mma.sync.aligned." instruction " {%0,%1}, {%2}, {%3}, {%0,%1};"                \
                   : "+" sum(c[2 * i]), "+" sum(c[2 * i + 1])                                      \
                   : word(((const Word*)a)[i]), word(*(const Word*)b));                            \
  }
__CW_MMA_FLOAT(__half, "m16n8k16", "f16")
__CW_MMA_FLOAT(__nv_bfloat16, "m16n8k16", "bf16")
__CW_MMA_FLOAT(precision::tf32, "m16n8k8", "tf32")
__CW_MMA_NARROW(signed char, int, int, "m8n8k16.row.col.s32.s8.s8.s32", "r", "r")
__CW_MMA_NARROW(unsigned char, int, int, "m8n8k16.row.col.s32.u8.u8.s32", "r", "r")
__CW_MMA_NARROW(double, double, double, "m8n8k4.row.col.f64.f64.f64.f64", "d", "d")

template <class T> __CW_D T __operand(T x) { return x; }
__CW_D float __operand(float tf32) { return __uint_as_float(__float_as_uint(tf32) & ~0x1fffu); }

/* The same product by shuffles: each lane fetches the rows and columns of its own elements. */
template <int M, int N, int K, class Sum, class T>
__CW_D void __multiply(Sum* sums, const T* a, const T* b) {
  enum { perLane = K / 4 };
  Sum left[M / 8 * perLane], right[N / 8 * perLane];
  __CW_EACH(i, M / 8 * perLane) left[i] = __operand(a[i]);
  __CW_EACH(i, N / 8 * perLane) right[i] = __operand(b[i]);
#pragma nounroll
  for (int holder = 0; holder < 4; ++holder) {
    __CW_EACH(k, perLane) {
      Sum rows[M / 8];
      __CW_EACH(m, M / 8)
        rows[m] = __cw_shuffle(~0u, left[m * perLane + k], (__cw_lane() & ~3) + holder);
      __CW_EACH(n, N / 8) __CW_EACH(j, 2) {
        const Sum column =
            __cw_shuffle(~0u, right[n * perLane + k], (__cw_lane() % 4 * 2 + j) * 4 + holder);
        __CW_EACH(m, M / 8) sums[(n * (M / 8) + m) * 2 + j] += rows[m] * column;
      }
    }
  }
}

template <class T> struct __sum { typedef T type; };
template <> struct __sum<__half> { typedef float type; };

template <int M, int N, int K, class D, class C, class T, class LayoutA, class LayoutB>
__CW_D void mma_sync(fragment<accumulator, M, N, K, D>& d,
                     const fragment<matrix_a, M, N, K, T, LayoutA>& a,
                     const fragment<matrix_b, M, N, K, T, LayoutB>& b,
                     const fragment<accumulator, M, N, K, C>& c, bool saturate = false) {
  typedef typename __sum<D>::type Sum;
  const bool clamps = saturate && __is_same(D, int);
  Sum sums[M * N / 32];
  __CW_EACH(i, d.num_elements) sums[i] = clamps ? Sum(0) : Sum(c.x[i]);
  if (__cw_has_ptx()) {
    __CW_EACH(n, N / 8) __CW_EACH(m, (M + 15) / 16)
      __mma((T*)nullptr, sums + n * (M / 4) + m * 4, a.x + m * K / 2, b.x + n * K / 4,
            M > 8 ? 2 : 1);
  } else {
    __multiply<M, N, K>(sums, a.x, b.x);
  }
  __CW_EACH(i, d.num_elements)
    d.x[i] = clamps ? Sum(__builtin_elementwise_add_sat(int(sums[i]), int(c.x[i]))) : sums[i];
}

} // namespace wmma
} // namespace nvcuda
/* clang-format on */
#endif
