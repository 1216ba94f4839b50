/* cuRAND's device API, with its sequences, for the XORWOW and Philox4x32-10 generators. */
#pragma once

#include "cuda_runtime.h"

/* clang-format off */
struct __cw_gaussian_cache { int held, heldDouble; float spare; double spareDouble; };

/* XORWOW: Marsaglia's xorshift on 160 bits, plus a counter. */
struct __cw_160 { unsigned w[5]; };
typedef struct curandStateXORWOW { unsigned d; __cw_160 v; __cw_gaussian_cache normal; }
    curandStateXORWOW_t, curandState_t, curandState;

__CW_HD void __cw_xorshift(__cw_160& v) {
  const unsigned t = v.w[0] ^ v.w[0] >> 2;
  v = {{v.w[1], v.w[2], v.w[3], v.w[4], v.w[4] ^ v.w[4] << 4 ^ t ^ t << 1}};
}
/* Multiplies by x, modulo the xorshift's characteristic polynomial. */
__CW_HD void __cw_times_x(__cw_160& p) {
  const __cw_160 modulus = {{0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e}};
  const unsigned carry = -(p.w[4] >> 31);
  for (int i = 4; i >= 0; --i)
    p.w[i] = (p.w[i] << 1 | (i ? p.w[i - 1] >> 31 : 0)) ^ (modulus.w[i] & carry);
}
/* polynomial(Step) applied to `value`. */
template <void Step(__cw_160&)> __CW_HD __cw_160 __cw_apply(__cw_160 polynomial, __cw_160 value) {
  __cw_160 sum = {};
  for (int word = 0; word < 5; ++word) {
    for (int bit = 0; bit < 32; ++bit, Step(value))
      for (int i = 0; i < 5; ++i) sum.w[i] ^= value.w[i] & -(polynomial.w[0] >> bit & 1);
    polynomial = {{polynomial.w[1], polynomial.w[2], polynomial.w[3], polynomial.w[4]}};
  }
  return sum;
}
__CW_HD void __cw_jump(__cw_160& state, __cw_160 jump, unsigned long long times) {
  for (; times != 0; times /= 2, jump = __cw_apply<__cw_times_x>(jump, jump))
    if (times % 2) state = __cw_apply<__cw_xorshift>(jump, state);
}
__CW_HD void skipahead(unsigned long long n, curandState* state) {
  __cw_jump(state->v, {{2}}, n);
  state->d += 362437 * unsigned(n);
}
/* Sequences are 2^67 steps apart. */
__CW_HD void skipahead_sequence(unsigned long long n, curandState* state) {
  __cw_jump(state->v, {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}}, n);
}
__CW_HD void curand_init(unsigned long long seed, unsigned long long sequence,
                         unsigned long long offset, curandState* state) {
  const unsigned low = 1099087573u * (unsigned(seed) ^ 0xaad26b49u);
  const unsigned high = 2591861531u * (unsigned(seed >> 32) ^ 0xf7dcefddu);
  curandState made = {6615241 + high + low, {{123456789 + low, 362436069 ^ low, 521288629 + high,
                                              88675123 ^ high, 5783321 + low}}};
  skipahead_sequence(sequence, &made);
  skipahead(offset, &made);
  *state = made;
}
__CW_HD unsigned curand(curandState* state) {
  __cw_xorshift(state->v);
  return state->v.w[4] + (state->d += 362437);
}

/* Philox, by Salmon and others: ten rounds of a cipher over a counter. */
typedef struct curandStatePhilox4_32_10 {
  uint4 output;
  unsigned long long key, position, sequence;
  unsigned used;
  __cw_gaussian_cache normal;
} curandStatePhilox4_32_10_t;

__CW_HD void __cw_advance(curandStatePhilox4_32_10_t* state, unsigned long long blocks) {
  state->sequence += (state->position += blocks) < blocks;
  uint4 c = {unsigned(state->position), unsigned(state->position >> 32), unsigned(state->sequence),
             unsigned(state->sequence >> 32)};
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long a = 0xd2511f53ull * c.x, b = 0xcd9e8d57ull * c.z;
    c = {unsigned(b >> 32) ^ c.y ^ (unsigned(state->key) + round * 0x9e3779b9u), unsigned(b),
         unsigned(a >> 32) ^ c.w ^ (unsigned(state->key >> 32) + round * 0xbb67ae85u), unsigned(a)};
  }
  state->output = c;
}
__CW_HD void skipahead(unsigned long long n, curandStatePhilox4_32_10_t* state) {
  const unsigned used = state->used + n % 4;
  state->used = used % 4;
  __cw_advance(state, n / 4 + used / 4);
}
__CW_HD void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10_t* state) {
  state->sequence += n;
  __cw_advance(state, 0);
}
__CW_HD void curand_init(unsigned long long seed, unsigned long long sequence,
                         unsigned long long offset, curandStatePhilox4_32_10_t* state) {
  *state = {{}, seed, 0, sequence};
  skipahead(offset, state);
}
__CW_HD uint4 curand4(curandStatePhilox4_32_10_t* state) {
  const uint4 a = state->output;
  __cw_advance(state, 1);
  const uint4 b = state->output;
  return state->used == 0 ? a : state->used == 1 ? uint4{a.y, a.z, a.w, b.x}
       : state->used == 2 ? uint4{a.z, a.w, b.x, b.y} : uint4{a.w, b.x, b.y, b.z};
}
__CW_HD unsigned curand(curandStatePhilox4_32_10_t* state) {
  const uint4 a = state->output;
  const unsigned used = state->used;
  if ((state->used = (used + 1) % 4) == 0) __cw_advance(state, 1);
  return used == 0 ? a.x : used == 1 ? a.y : used == 2 ? a.z : a.w;
}

/* Distributions. Uniform ones lie in (0, 1], and normal ones come in Box and Muller's pairs. */
template <class State> __CW_HD float curand_uniform(State* state) {
  return curand(state) * 0x1p-32f + 0x1p-33f;
}
template <class State> __CW_HD double __cw_uniform53(State* state) {
  const unsigned low = curand(state);
  return (low ^ (unsigned long long)curand(state) << 21) * 0x1p-53 + 0x1p-54;
}
__CW_HD double curand_uniform_double(curandState* state) { return __cw_uniform53(state); }
__CW_HD double curand_uniform_double(curandStatePhilox4_32_10_t* state) {
  return curand(state) * 0x1p-32 + 0x1p-32;
}
template <class State> __CW_HD float2 curand_normal2(State* state) {
  const float radius = __builtin_sqrtf(-2 * __builtin_logf(curand_uniform(state)));
  const float angle = 6.2831855f * curand_uniform(state);
  return {radius * __builtin_sinf(angle), radius * __builtin_cosf(angle)};
}
template <class State> __CW_HD double2 curand_normal2_double(State* state) {
  const double radius = __builtin_sqrt(-2 * __builtin_log(__cw_uniform53(state)));
  const double angle = 6.283185307179586 * __cw_uniform53(state);
  return {radius * __builtin_sin(angle), radius * __builtin_cos(angle)};
}
#define __CW_NORMAL(T, suffix, Suffix, f)                                                          \
  template <class State> __CW_HD T curand_normal##suffix(State* state) {                           \
    if (!(state->normal.held##Suffix ^= 1)) return state->normal.spare##Suffix;                    \
    const T##2 pair = curand_normal2##suffix(state);                                               \
    state->normal.spare##Suffix = pair.y;                                                          \
    return pair.x;                                                                                 \
  }                                                                                                \
  template <class State> __CW_HD T curand_log_normal##suffix(State* state, T mean, T deviation) {  \
    return __builtin_exp##f(mean + deviation * curand_normal##suffix(state));                      \
  }
__CW_NORMAL(float, , , f)
__CW_NORMAL(double, _double, Double, )
__CW_HD float4 curand_uniform4(curandStatePhilox4_32_10_t* s) {
  return {curand_uniform(s), curand_uniform(s), curand_uniform(s), curand_uniform(s)};
}
__CW_HD double2 curand_uniform2_double(curandStatePhilox4_32_10_t* s) {
  return {__cw_uniform53(s), __cw_uniform53(s)};
}
__CW_HD float4 curand_normal4(curandStatePhilox4_32_10_t* state) {
  const float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}
/* clang-format on */
