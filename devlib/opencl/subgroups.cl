// The sub-group functions, with Khronos's extensions. The front end splits calls on vectors.
#include "lanes.h"

void waitForLanes(uint members) __asm__("cw.subgroup.barrier");

BUILTIN uint get_sub_group_size() { return laneCount(); }
BUILTIN uint get_sub_group_id() { return linearId() / LANES; }
BUILTIN uint get_sub_group_local_id() { return lane(); }
BUILTIN uint get_num_sub_groups() { return (groupSize() + LANES - 1) / LANES; }

HELPER uint enqueuedSize() {
  return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}
BUILTIN uint get_max_sub_group_size() { return min(enqueuedSize(), (uint)LANES); }
BUILTIN uint get_enqueued_num_sub_groups() { return (enqueuedSize() + LANES - 1) / LANES; }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { waitForLanes(ALL_LANES); }
BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (scope != memory_scope_sub_group)
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
  waitForLanes(ALL_LANES);
}

BUILTIN int sub_group_any(int vote) { return ballot(ALL_LANES, vote) != 0; }
BUILTIN int sub_group_all(int vote) { return ballot(ALL_LANES, !vote) == 0; }
BUILTIN int sub_group_non_uniform_any(int vote) { return ballot(activeLanes(), vote) != 0; }
BUILTIN int sub_group_non_uniform_all(int vote) { return ballot(activeLanes(), !vote) == 0; }
BUILTIN int sub_group_elect() { return __builtin_ctz(activeLanes()) == lane(); }

HELPER uint lanesBelow() { return (1U << lane()) - 1; }
HELPER uint lanesUpTo() { return (2U << lane()) - 1; }
HELPER uint lanesPresent() { return ALL_LANES >> (LANES - laneCount()); }
HELPER uint lanesAtMost() { return ALL_LANES >> (LANES - get_max_sub_group_size()); }
HELPER uint cluster(uint size) { return ALL_LANES >> (LANES - size) << (lane() & -size); }
HELPER uint4 asMask(uint bits) { return (uint4)(bits, 0, 0, 0); }

BUILTIN uint4 get_sub_group_eq_mask() { return asMask(1U << lane()); }
BUILTIN uint4 get_sub_group_lt_mask() { return asMask(lanesBelow()); }
BUILTIN uint4 get_sub_group_le_mask() { return asMask(lanesUpTo()); }
BUILTIN uint4 get_sub_group_gt_mask() { return asMask(lanesPresent() & ~lanesUpTo()); }
BUILTIN uint4 get_sub_group_ge_mask() { return asMask(lanesPresent() & ~lanesBelow()); }

BUILTIN uint4 sub_group_ballot(int vote) { return asMask(ballot(activeLanes(), vote)); }
BUILTIN int sub_group_inverse_ballot(uint4 mask) { return mask.x >> lane() & 1; }
BUILTIN int sub_group_ballot_bit_extract(uint4 mask, uint index) { return mask[index / 32 % 4] >> index & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 mask) { return popcount(mask.x & lanesAtMost()); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 mask) { return popcount(mask.x & lanesUpTo()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 mask) { return popcount(mask.x & lanesBelow()); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 mask) { return ctz(mask.x & lanesAtMost()); }
BUILTIN uint sub_group_ballot_find_msb(uint4 mask) { return 31 - clz(mask.x & lanesAtMost()); }

#define UNIFORM(name, T) \
  BUILTIN T sub_group_scan_inclusive_##name(T x) { return scan_##name(x); } \
  BUILTIN T sub_group_scan_exclusive_##name(T x) { return exclusiveScan_##name(x); } \
  BUILTIN T sub_group_reduce_##name(T x) { return fromLane(ALL_LANES, scan_##name(x), laneCount() - 1); }

// Any lanes may be missing, so each active one is asked in turn.
#define FOLD(name, T) \
  static __attribute__((overloadable, noinline)) T fold_##name(T x, uint wanted) { \
    const uint members = activeLanes(); \
    T total = IDENTITY_##name(T); \
    for (uint rest = members; rest != 0; rest &= rest - 1) { \
      const T other = fromLane(members, x, __builtin_ctz(rest)); \
      total = wanted & rest & -rest ? COMBINE_##name(total, other) : total; \
    } \
    return total; \
  }
#define FOLDS(name, T, fold, value) \
  BUILTIN T sub_group_non_uniform_reduce_##name(T x) { return fold(value, ALL_LANES); } \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##name(T x) { return fold(value, lanesUpTo()); } \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##name(T x) { return fold(value, lanesBelow()); } \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint size) { return fold(value, cluster(size)); }
#define NON_UNIFORM(name, T) FOLD(name, T) FOLDS(name, T, fold_##name, x)

#define EXCHANGES(T, S, U) \
  BUILTIN T sub_group_broadcast(T x, uint source) { return fromLane(ALL_LANES, x, source); } \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint source) { return fromLane(activeLanes(), x, source); } \
  BUILTIN T sub_group_shuffle(T x, uint source) { return fromLane(activeLanes(), x, source); } \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return fromLane(activeLanes(), x, lane() ^ mask); } \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return fromLane(activeLanes(), x, lane() - delta); } \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return fromLane(activeLanes(), x, lane() + delta); } \
  BUILTIN T sub_group_rotate(T x, int delta) { \
    const int size = get_max_sub_group_size(); \
    return fromLane(activeLanes(), x, (lane() + delta % size + size) % size); \
  } \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) { \
    return fromLane(activeLanes(), x, (lane() & -size) | ((lane() + delta) & (size - 1))); \
  } \
  BUILTIN T sub_group_broadcast_first(T x) { \
    const uint members = activeLanes(); \
    return fromLane(members, x, __builtin_ctz(members)); \
  } \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { \
    const uint members = activeLanes(); \
    return ballot(members, x != fromLane(members, x, __builtin_ctz(members))) == 0; \
  } \
  FOR_COMMON_COMBINATIONS(UNIFORM, T) FOR_COMMON_COMBINATIONS(NON_UNIFORM, T) NON_UNIFORM(mul, T)
FOR_SCALARS(EXCHANGES)

#define BITWISE(T, S, U) NON_UNIFORM(and, T) NON_UNIFORM(or, T) NON_UNIFORM(xor, T)
FOR_INTEGERS(BITWISE)

#define LOGICAL(name) \
  HELPER int logical_##name(int x, uint wanted) { return fold_##name(x, wanted) & 1; } \
  FOLDS(logical_##name, int, logical_##name, (int)(x != 0))
LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)
