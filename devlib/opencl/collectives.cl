// The work-group functions. Each sub-group scans its own values, and leaves its total in a slot of
// work-group memory. The second barrier frees the slots for the next call.
#include "lanes.h"

/// The front end defines it, with a slot for each sub-group of the largest group.
local ulong* collectiveSlots() __asm__("__collective_slots");

#define SLOT(T, index) (*(local T*)(collectiveSlots() + (index)))

#define COLLECTIVE(name, T) \
  HELPER T totalOfFirst_##name(uint count, T scanned) { \
    if (lane() == laneCount() - 1) \
      SLOT(T, linearId() / LANES) = scanned; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    T total = IDENTITY_##name(T); \
    _Pragma("nounroll") for (uint i = 0; i * LANES < groupSize(); ++i) { \
      const T other = SLOT(T, i); \
      total = i < count ? COMBINE_##name(total, other) : total; \
    } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    return total; \
  } \
  BUILTIN T work_group_reduce_##name(T x) { return totalOfFirst_##name(~0U, scan_##name(x)); } \
  BUILTIN T work_group_scan_inclusive_##name(T x) { \
    x = scan_##name(x); \
    const T before = totalOfFirst_##name(linearId() / LANES, x); \
    return COMBINE_##name(before, x); \
  } \
  BUILTIN T work_group_scan_exclusive_##name(T x) { \
    x = scan_##name(x); \
    const T previous = fromLane(ALL_LANES, x, lane() - 1); \
    const T before = totalOfFirst_##name(linearId() / LANES, x); \
    return lane() == 0 ? before : COMBINE_##name(before, previous); \
  }

#define COLLECTIVES(T, S, U) \
  FOR_COMMON_COMBINATIONS(COLLECTIVE, T) \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
    if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z) \
      SLOT(T, 0) = value; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    value = SLOT(T, 0); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    return value; \
  } \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
COLLECTIVES(int, , ) COLLECTIVES(uint, , ) COLLECTIVES(long, , ) COLLECTIVES(ulong, , )
FOR_FLOATS(COLLECTIVES)

BUILTIN int work_group_any(int vote) { return totalOfFirst_max(~0U, (int)(ballot(ALL_LANES, vote) != 0)); }
BUILTIN int work_group_all(int vote) { return !work_group_any(!vote); }
