// What sub-group and work-group functions share: exchanges between lanes, and the ways to combine.
#pragma once

#include "overloads.h"

#define LANES 32
#define ALL_LANES (~0U)

uint activeLanes() __asm__("cw.subgroup.active_mask");
uint ballot(uint members, bool vote) __asm__("cw.subgroup.ballot");
uint shuffleWord(uint members, uint value, uint lane) __asm__("cw.subgroup.shuffle");

HELPER uint groupSize() {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

HELPER uint linearId() {
  return ((uint)get_local_id(2) * (uint)get_local_size(1) + (uint)get_local_id(1)) *
             (uint)get_local_size(0) +
         (uint)get_local_id(0);
}

HELPER uint lane() {
  return linearId() % LANES;
}

HELPER uint laneCount() {
  return __builtin_elementwise_min(groupSize() - (linearId() - lane()), (uint)LANES);
}

#define FROM_LANE(T, S, U)                                                                         \
  HELPER T fromLane(uint members, T value, uint source) {                                          \
    const ulong bits = as_##U(value);                                                              \
    const ulong low = shuffleWord(members, bits, source);                                          \
    return as_##T(                                                                                 \
        (U)(BITS(T) <= 32 ? low : low | (ulong)shuffleWord(members, bits >> 32, source) << 32));   \
  }
FOR_SCALARS(FROM_LANE)

// COMBINE_name(a, b), and IDENTITY_name(T). 1 / 2 is 0 only in an integer type.
#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_min(a, b) ((b) < (a) || (a) != (a) ? (b) : (a))
#define COMBINE_max(a, b) ((b) > (a) || (a) != (a) ? (b) : (a))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
#define IS_FLOAT(T) ((T)1 / (T)2 != 0)
#define IDENTITY_add(T) 0
#define IDENTITY_mul(T) 1
#define IDENTITY_min(T) (IS_FLOAT(T) ? (T)INFINITY : HIGHEST(T))
#define IDENTITY_max(T) (IS_FLOAT(T) ? (T)(-INFINITY) : (T)(-HIGHEST(T) - 1))
#define IDENTITY_and(T) (-1)
#define IDENTITY_or(T) 0
#define IDENTITY_xor(T) 0

// M(name, ...)
#define FOR_COMMON_COMBINATIONS(M, ...) M(add, __VA_ARGS__) M(min, __VA_ARGS__) M(max, __VA_ARGS__)

// For all the lanes of a sub-group.
#define SCAN(name, T)                                                                              \
  HELPER T scan_##name(T x) {                                                                      \
    FOR_EACH(i, 5) {                                                                               \
      const T other = fromLane(ALL_LANES, x, lane() - (1 << i));                                   \
      x = lane() >= 1U << i ? COMBINE_##name(other, x) : x;                                        \
    }                                                                                              \
    return x;                                                                                      \
  }                                                                                                \
  HELPER T exclusiveScan_##name(T x) {                                                             \
    const T before = fromLane(ALL_LANES, scan_##name(x), lane() - 1);                              \
    return lane() == 0 ? IDENTITY_##name(T) : before;                                              \
  }
#define SCANS(T, S, U) FOR_COMMON_COMBINATIONS(SCAN, T)
FOR_SCALARS(SCANS)
