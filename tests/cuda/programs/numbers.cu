// The oracles are the host's arithmetic in the same rounding mode, and its long double.
#include "check.cuh"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>
#include <mma.h>
#include <random>

constexpr int kCount = 2048;

// Random bits, then values near 1, where the results of sums interact, then special ones.
template <class T>
T* inputs(int seed) {
  std::mt19937_64 random(seed);
  const T special[] = {0, -T(0), 1, -1, INFINITY, -INFINITY, NAN, std::numeric_limits<T>::max()};
  T* values = managed<T>(kCount);
  for (int i = 0; i < kCount; ++i) {
    const unsigned long long bits = random();
    std::memcpy(&values[i], &bits, sizeof(T));
    if (i % 2)
      values[i] = i % 8 == 1 ? special[bits % 8] : T((long long)bits * 0x1p-61);
  }
  return values;
}

template <class T>
bool same(T a, T b) {
  return (a != a && b != b) || (a == b && std::signbit(a) == std::signbit(b));
}

#define ROUNDED(T, Result, device, mode, host)                                                     \
  {                                                                                                \
    const T *x = inputs<T>(1), *y = inputs<T>(2), *z = inputs<T>(3);                               \
    const Result* got = run<Result>(kCount, [=] __device__(int i) {                                \
      [[maybe_unused]] const T a = x[i], b = y[i], c = z[i];                                       \
      return device;                                                                               \
    });                                                                                            \
    for (int i = 0; i < kCount; ++i) {                                                             \
      std::fesetround(mode);                                                                       \
      [[maybe_unused]] volatile T a = x[i], b = y[i], c = z[i];                                    \
      volatile Result wanted = host;                                                               \
      std::fesetround(FE_TONEAREST);                                                               \
      CHECK(same<Result>(got[i], wanted));                                                         \
    }                                                                                              \
  }

CASE(roundingModes) {
  ROUNDED(float, float, __fadd_rd(a, b), FE_DOWNWARD, a + b)
  ROUNDED(float, float, __fmul_ru(a, b), FE_UPWARD, a * b)
  ROUNDED(float, float, __fdiv_rz(a, b), FE_TOWARDZERO, a / b)
  ROUNDED(float, float, __fsqrt_ru(a), FE_UPWARD, sqrtf(a))
  ROUNDED(float, float, __fmaf_rd(a, b, c), FE_DOWNWARD, fmaf(a, b, c))
  ROUNDED(float, float, __fadd_rn(__fmul_rn(a, b), c), FE_TONEAREST, (a = a * b, a + c))
  ROUNDED(double, double, __dsub_ru(a, b), FE_UPWARD, a - b)
  ROUNDED(double, double, __dmul_rd(a, b), FE_DOWNWARD, a * b)
  ROUNDED(double, double, __ddiv_ru(a, b), FE_UPWARD, a / b)
  ROUNDED(double, float, __double2float_rz(a), FE_TOWARDZERO, float(a))
  ROUNDED(float, float, __int2float_ru(__float_as_int(a)), FE_UPWARD, float((volatile int&)a))
}

#define NEAR(T, device, host, from, to, tolerance)                                                 \
  {                                                                                                \
    const T* got = run<T>(256, [] __device__(int i) {                                              \
      const T x = from + (to - from) / 256.0 * (i + 0.5);                                          \
      return device;                                                                               \
    });                                                                                            \
    for (int i = 0; i < 256; ++i) {                                                                \
      const long double x = T(from + (to - from) / 256.0 * (i + 0.5)), y = got[i];                 \
      CHECK(fabsl((host) - 1) < tolerance);                                                        \
    }                                                                                              \
  }

CASE(maths) {
  NEAR(float, std::sin(x) + pow(x, 2) + max(x, .5f), y / (sinl(x) + x * x + fmaxl(x, .5)), 0, 3,
      1e-6)
  NEAR(float, rsqrtf(x) * fmodf(x, 2) * lround(x), y * sqrtl(x) / fmodl(x, 2) / lroundl(x), 1,
      9, 1e-6)
  NEAR(float, __expf(x), y / expl(x), -4, 4, 2e-6)
  NEAR(float, erfinvf(x), erfl(y) / x, -1, 1, 1e-6)
  NEAR(double, erfinv(x), erfl(y) / x, -1, 1, 2e-15)
  NEAR(double, erfcinv(exp2(-floor(x))), erfcl(y) / exp2l(-floorl(x)), 1, 900, 1e-12)
  NEAR(double, erfcx(x), y / expl(x * x) / erfcl(x), -5, 60, 4e-15)
  NEAR(double, normcdfinv(x), erfcl(-y / sqrtl(2)) / 2 / x, 0, 1, 1e-14)
}

CASE(packedIntegers) {
  const unsigned* got = run<unsigned>(8, [] __device__(unsigned i) {
    const unsigned x = 0x80f01234 + i / 16;
    const unsigned results[] = {__vabs4(x),       __vabsss4(x),   __vneg2(x),
                                __vnegss4(x),     __vsadu2(x, 4), __vsetlts4(x, 0x1300),
                                __vsads4(x, 255), __vavgs4(x, 0x01010101)};
    return results[i];
  });
  const unsigned wanted[] = {0x80101234, 0x7f101234, 0x7f10edcc, 0x7f10eecc,
                             0x9320,     0x01010100, 215,        0xc0f80a1b};
  CHECK(std::memcmp(got, wanted, sizeof wanted) == 0);
}

// `host` gives a part of the result from the parts `a` and `b` of the operands.
#define PARTS(T, device, host)                                                                     \
  {                                                                                                \
    const unsigned* got = run<unsigned>(kCount, [=] __device__(int i) {                            \
      [[maybe_unused]] const unsigned x = xs[i], y = ys[i];                                        \
      return device;                                                                               \
    });                                                                                            \
    [[maybe_unused]] const int low = std::numeric_limits<T>::min(),                                \
                               high = std::numeric_limits<T>::max();                               \
    int wrong = 0;                                                                                 \
    for (int i = 0; i < kCount; ++i)                                                               \
      for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(T)) {                               \
        [[maybe_unused]] const int a = T(xs[i] >> shift), b = T(ys[i] >> shift);                   \
        wrong += T(got[i] >> shift) != T(host);                                                    \
      }                                                                                            \
    if (wrong != 0)                                                                                \
      std::printf("%s is wrong in %d parts\n", #device, wrong);                                    \
    allWrong += wrong;                                                                             \
  }
#define SIGNED_PARTS(T, n)                                                                         \
  PARTS(T, __vabs##n(x), std::abs(a))                                                              \
  PARTS(T, __vabsss##n(x), std::min(std::abs(a), high))                                            \
  PARTS(T, __vneg##n(x), -a)                                                                       \
  PARTS(T, __vnegss##n(x), std::min(-a, high))                                                     \
  PARTS(T, __vaddss##n(x, y), std::clamp(a + b, low, high))                                        \
  PARTS(T, __vabsdiffs##n(x, y), std::abs(a - b))                                                  \
  PARTS(T, __vsetlts##n(x, y), a < b)                                                              \
  PARTS(T, __vavgs##n(x, y), std::lround((a + b) / 2.0))

CASE(eachPartOfPackedIntegers) {
  std::mt19937 random(1);
  unsigned *xs = managed<unsigned>(kCount), *ys = managed<unsigned>(kCount);
  for (int i = 0; i < kCount; ++i) {
    xs[i] = i < 2 ? 0x80008080u >> i : random();
    ys[i] = random();
  }
  int allWrong = 0;
  SIGNED_PARTS(int8_t, 4)
  SIGNED_PARTS(int16_t, 2)
  PARTS(int8_t, __vcmplts4(__vneg4(x), 0), -(int8_t(-a) < 0))
  PARTS(uint8_t, __vsubus4(x, y), std::max(a - b, 0))
  PARTS(uint16_t, __vabsdiffu2(x, y), std::abs(a - b))
  CHECK(allWrong == 0);
}

CASE(integers) {
  const unsigned* got = run<unsigned>(12, [] __device__(unsigned i) {
    const unsigned x = 0x80f01234 + i / 16;
    const unsigned results[] = {
        unsigned(__clz(x >> 9)), unsigned(__ffs(x)), __brev(x), __byte_perm(x, 0xaabbccdd, 0x4703),
        __umulhi(x, 16), unsigned(__mul24(x, 2)), __funnelshift_l(x, 1, 4), __fns(x, 3, 2),
        unsigned(__dp4a(int(x), 0x01010101, 0)), __vaddus4(x, x), unsigned(__float2int_rd(x * 2.f)),
        unsigned(__umul64hi(1ull * x << 32, 1ull << 40) >> 8)};
    return results[i];
  });
  const unsigned wanted[] = {9, 3, 0x2c480f01, 0xddaa3480, 8, 0xffe02468, 0x18, 5, -74u, 0xffff2468,
                             0x7fffffff, 0x80f01234};
  for (int i = 0; i < 12; ++i)
    CHECK(got[i] == wanted[i]);
}

// The nearest number of `bits` significant bits whose last is at least 2^least.
long double rounded(long double x, int bits, int least, long double greatest) {
  if (x == 0 || !std::isfinite(x))
    return x;
  const int last = std::max(ilogbl(x) - bits + 1, least);
  x = ldexpl(rintl(ldexpl(x, -last)), last);
  return fabsl(x) > greatest ? x * INFINITY : x;
}

CASE(sixteenBitFloats) {
  const float *x = inputs<float>(4), *y = inputs<float>(5), *z = inputs<float>(6);
  const float4* got = run<float4>(kCount, [=] __device__(int i) {
    const half a = x[i], b = y[i], c = z[i];
    return make_float4(a / b, __high2float(__hfma2(__halves2half2(c, a), __half2half2(b), {a, c})),
                       __float2bfloat16(x[i]) * __float2bfloat16(y[i]), a);
  });
  for (int i = 0; i < kCount; ++i) {
    const auto h = [](long double v) { return rounded(v, 11, -24, 65504); };
    const auto b = [](long double v) { return rounded(v, 8, -133, 0x1.fep127); };
    CHECK(same<float>(got[i].x, h(h(x[i]) / h(y[i]))));
    CHECK(same<float>(got[i].y, h(h(x[i]) * h(y[i]) + h(z[i]))));
    CHECK(same<float>(got[i].z, b(b(x[i]) * b(y[i]))));
    CHECK(same<float>(got[i].w, h(x[i])) && same<float>(half(x[i]), h(x[i])));
  }
  half* sums = managed<half>(2);
  run<half>(64, [=] __device__(int i) { return atomicAdd(sums + i % 2, half(1 + i % 2)); });
  CHECK(float(sums[0]) == 32 && float(sums[1]) == 64);
}

using namespace nvcuda::wmma;

template <int M, int N, int K, class Element, class Layout, class T, class Sum>
__global__ void tileProduct(const T* a, const T* b, Sum* c) {
  fragment<matrix_a, M, N, K, Element, row_major> left;
  fragment<matrix_b, M, N, K, Element, Layout> right;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 32);
  load_matrix_sync(sum, c, 32, mem_col_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(c + 1024, sum, 32, mem_row_major);
}

template <int M, int N, int K, class T, class Sum, class Layout, class Element = T>
void checkProduct() {
  T *a = managed<T>(1024), *b = managed<T>(1024);
  Sum* c = managed<Sum>(2048);
  for (int i = 0; i < 1024; ++i)
    a[i] = float(i * 7 % 11 - 5), b[i] = float(i * 5 % 13 - 6), c[i] = float(i % 17);
  tileProduct<M, N, K, Element, Layout><<<1, 32>>>(a, b, c);
  finish();
  for (int row = 0; row < M; ++row)
    for (int column = 0; column < N; ++column) {
      float wanted = c[column * 32 + row];
      for (int k = 0; k < K; ++k)
        wanted += float(a[row * 32 + k]) *
                  float(b[std::is_same_v<Layout, row_major> ? k * 32 + column : column * 32 + k]);
      CHECK(float(c[1024 + row * 32 + column]) == wanted);
    }
}

CASE(matrixTiles) {
  checkProduct<16, 16, 16, half, float, col_major>();
  checkProduct<8, 32, 16, half, half, row_major>();
  checkProduct<32, 8, 16, nv_bfloat16, float, row_major>();
  checkProduct<16, 16, 16, signed char, int, col_major>();
  checkProduct<16, 16, 8, float, float, col_major, precision::tf32>();
  checkProduct<8, 8, 4, double, double, row_major>();
}

template <class State>
__host__ __device__ double4 draw(int i) {
  State state;
  curand_init(0x123456789abcull, i * 1000003ull, i * 7, &state);
  const double word = curand(&state), uniform = curand_uniform(&state);
  const double wide = curand_uniform_double(&state), first = curand_normal(&state);
  return {word, uniform, wide,
          first + 2 * curand_normal(&state) + 4 * curand_normal_double(&state)};
}

CASE(randomNumbers) {
  const double4* got = run<double4>(4, [] __device__(int i) {
    return i < 2 ? draw<curandState>(i % 2 * 3) : draw<curandStatePhilox4_32_10_t>(i % 2 * 3);
  });
  // What NVIDIA's header gives in CUDA 13.0.
  const double4 wanted[] = {
      {3569251815, 0.0900530144572258, 0.37100348179050374, -1.068117},
      {1241218352, 0.97114986181259155, 0.70090469857609605, 5.484081},
      {1163829020, 0.9785466194152832, 0.10643330495804548, 1.525736},
      {2580968011, 0.67311924695968628, 0.3330796763766557, -0.434891}};
  for (int i = 0; i < 4; ++i)
    CHECK(got[i].x == wanted[i].x && got[i].y == wanted[i].y && got[i].z == wanted[i].z &&
          std::abs(got[i].w - wanted[i].w) < 1e-4);
}
