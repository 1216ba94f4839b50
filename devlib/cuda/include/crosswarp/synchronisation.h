/* Barriers, fences and the functions of a warp. */
#pragma once

__device__ void __cw_barrier(int execution, int memory, int spaces) __asm__("cw.barrier");
__device__ void __cw_fence(int order, int scope, int spaces) __asm__("cw.fence");
__device__ unsigned __activemask() __asm__("cw.subgroup.active_mask");
__device__ unsigned __cw_ballot(unsigned members, bool vote) __asm__("cw.subgroup.ballot");
__device__ unsigned __cw_shuffle_word(unsigned members, unsigned value,
                                      unsigned lane) __asm__("cw.subgroup.shuffle");
__device__ void __syncwarp(unsigned members = ~0u) __asm__("cw.subgroup.barrier");

/* Clang has a built-in of this name, which the front end makes a cw.barrier. */
extern "C" __device__ void __syncthreads();

/* clang-format off */
__CW_D unsigned __cw_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__CW_D unsigned __cw_lane() { return __cw_rank() % 32; }
__CW_D unsigned __cw_block_size() { return blockDim.x * blockDim.y * blockDim.z; }

__CW_D void __threadfence_block() { __cw_fence(4, __CW_BLOCK, 3); }
__CW_D void __threadfence() { __cw_fence(4, __CW_DEVICE, 3); }
__CW_D void __threadfence_system() { __cw_fence(4, __CW_SYSTEM, 3); }
/* clang-format on */

__CW_D int __syncthreads_count(int predicate) {
  int count;
  if (__cw_has_ptx()) {
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
                 : "=r"(count)
                 : "r"(predicate)
                 : "memory");
    return count;
  }
  /* Any thread may have returned already, so each clears the counter. */
  __shared__ int votes;
  atomicExch_block(&votes, 0);
  __syncthreads();
  if (predicate)
    atomicAdd_block(&votes, 1);
  __syncthreads();
  count = votes;
  __syncthreads();
  return count;
}

/* clang-format off */
__CW_D int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__CW_D int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

__CW_D unsigned __ballot_sync(unsigned mask, int predicate) { return __cw_ballot(mask, predicate); }
__CW_D int __any_sync(unsigned mask, int predicate) { return __cw_ballot(mask, predicate) != 0; }
__CW_D int __all_sync(unsigned mask, int predicate) { return __cw_ballot(mask, !predicate) == 0; }
__CW_D int __uni_sync(unsigned mask, int predicate) {
  return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}
__CW_D unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
__CW_D int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__CW_D int __all(int predicate) { return __all_sync(__activemask(), predicate); }
/* clang-format on */

/* `value`, of any type, as `lane` has it. */
template <class T>
__CW_D T __cw_shuffle(unsigned mask, T value, unsigned lane) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned i = 0; i < sizeof words / 4; ++i)
    words[i] = __cw_shuffle_word(mask, words[i], lane);
  __builtin_memcpy((void*)&value, words, sizeof(T));
  return value;
}

/* clang-format off */
/* The lane that each kind of shuffle reads. */
__CW_D unsigned __cw_lane_shfl(int source, int width) {
  return (__cw_lane() & -width) | (source & (width - 1));
}
__CW_D unsigned __cw_lane_shfl_up(unsigned delta, int width) {
  return (__cw_lane() & (width - 1)) >= delta % 32 ? __cw_lane() - delta % 32 : __cw_lane();
}
__CW_D unsigned __cw_lane_shfl_down(unsigned delta, int width) {
  return (__cw_lane() & (width - 1)) + delta % 32 < width ? __cw_lane() + delta % 32 : __cw_lane();
}
__CW_D unsigned __cw_lane_shfl_xor(unsigned bits, int width) {
  const unsigned source = __cw_lane() ^ bits % 32;
  return source <= (__cw_lane() | (width - 1)) ? source : __cw_lane();
}

#define __CW_SHUFFLE(name, T, Operand)                                                             \
  __CW_D T __##name##_sync(unsigned mask, T value, Operand operand, int width = 32) {              \
    return __cw_shuffle(mask, value, __cw_lane_##name(operand, width));                            \
  }                                                                                                \
  __CW_D T __##name(T value, Operand operand, int width = 32) {                                    \
    return __##name##_sync(__activemask(), value, operand, width);                                 \
  }
#define __CW_SHUFFLES(T)                                                                           \
  __CW_SHUFFLE(shfl, T, int) __CW_SHUFFLE(shfl_up, T, unsigned)                                    \
  __CW_SHUFFLE(shfl_down, T, unsigned) __CW_SHUFFLE(shfl_xor, T, int)
__CW_SHUFFLES(int) __CW_SHUFFLES(unsigned) __CW_SHUFFLES(long) __CW_SHUFFLES(unsigned long)
__CW_SHUFFLES(long long) __CW_SHUFFLES(unsigned long long) __CW_SHUFFLES(float)
__CW_SHUFFLES(double)
    /* clang-format on */

    template <class T>
    __CW_D unsigned __match_any_sync(unsigned mask, T value) {
  const auto bits = __cw_bits<__cw_unsigned<sizeof(T)>>(value);
  unsigned peers = 0;
  if (__cw_has_ptx()) {
    asm volatile("match.any.sync.b64 %0, %1, %2;"
                 : "=r"(peers)
                 : "l"((unsigned long long)bits), "r"(mask));
    return peers;
  }
  for (unsigned lane = 0; lane < 32; ++lane)
    peers |= unsigned(__cw_shuffle(mask, bits, lane) == bits) << lane;
  return peers & __cw_ballot(mask, true);
}

template <class T>
__CW_D unsigned __match_all_sync(unsigned mask, T value, int* same) {
  *same = __match_any_sync(mask, value) == __cw_ballot(mask, true);
  return *same ? mask : 0;
}

template <class T, class Combine>
__CW_D T __cw_reduce(unsigned mask, T value, Combine combine) {
  const unsigned members = __cw_ballot(mask, true);
  if (members == ~0u) {
#pragma unroll
    for (unsigned step = 16; step != 0; step /= 2)
      value = combine(value, __cw_shuffle(mask, value, __cw_lane() ^ step));
    return value;
  }
  T total = __cw_shuffle(mask, value, __ffs(members) - 1);
  for (unsigned rest = members & (members - 1); rest != 0; rest &= rest - 1)
    total = combine(total, __cw_shuffle(mask, value, __ffs(rest) - 1));
  return total;
}

#define __CW_REDUCE(name, T, type, result)                                                         \
  __CW_D T __reduce_##name##_sync(unsigned mask, T value) {                                        \
    if (!__cw_has_ptx())                                                                           \
      return __cw_reduce(mask, value, [](T a, T b) { return result; });                            \
    asm volatile("redux.sync." #name "." #type " %0, %0, %1;" : "+r"(value) : "r"(mask));          \
    return value;                                                                                  \
  }
__CW_REDUCE(add, int, s32, int(unsigned(a) + b))
__CW_REDUCE(min, int, s32, min(a, b))
__CW_REDUCE(max, int, s32, max(a, b))
__CW_REDUCE(add, unsigned, u32, a + b)
__CW_REDUCE(min, unsigned, u32, min(a, b))
__CW_REDUCE(max, unsigned, u32, max(a, b))
__CW_REDUCE(and, unsigned, b32, (a & b))
__CW_REDUCE(or, unsigned, b32, (a | b))
__CW_REDUCE(xor, unsigned, b32, (a ^ b))

/* It may sleep for anything from no time to twice that asked for. */
__CW_D void __nanosleep(unsigned nanoseconds) {
  if (__cw_has_ptx())
    asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
}
