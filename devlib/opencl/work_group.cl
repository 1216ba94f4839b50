// Linear ids, get_fence and copies by a whole group. Each work-item copies its share at once, so
// waiting for a copy is a barrier.
#include "overloads.h"

BUILTIN size_t get_local_linear_id() {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

HELPER size_t idFromOrigin(uint dimension) {
  return get_global_id(dimension) - get_global_offset(dimension);
}

BUILTIN size_t get_global_linear_id() {
  return (idFromOrigin(2) * get_global_size(1) + idFromOrigin(1)) * get_global_size(0) + idFromOrigin(0);
}

// A fence on both spaces serves any pointer.
#define GET_FENCE(qualifier) \
  BUILTIN cl_mem_fence_flags get_fence(qualifier generic void* p) { \
    return CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE; \
  }
GET_FENCE()
GET_FENCE(const)

#define FOR_SHARE(i, count) \
  const size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2); \
  for (size_t i = get_local_linear_id(); i < count; i += items)

#define COPY(T, Whole, to, from, toIndex, fromIndex) \
  BUILTIN event_t async_work_group_strided_copy(to T* destination, const from T* source, size_t count, size_t stride, event_t event) { \
    FOR_SHARE(i, count) ((to Whole*)destination)[toIndex] = ((const from Whole*)source)[fromIndex]; \
    return event; \
  } \
  BUILTIN event_t async_work_group_copy(to T* destination, const from T* source, size_t count, event_t event) { \
    FOR_SHARE(i, count) ((to Whole*)destination)[i] = ((const from Whole*)source)[i]; \
    return event; \
  }

// A vector of three is copied as one of four. A prefetch is only a hint.
#define COPIES_OF(T, Whole) \
  COPY(T, Whole, local, global, i, i * stride) \
  COPY(T, Whole, global, local, i * stride, i) \
  BUILTIN void prefetch(const global T* p, size_t count) {}
#define COPIES(T, S, U) \
  COPIES_OF(T, T) COPIES_OF(T##2, T##2) COPIES_OF(T##3, T##4) COPIES_OF(T##4, T##4) COPIES_OF(T##8, T##8) COPIES_OF(T##16, T##16)
FOR_SCALARS(COPIES)

#define WAIT(space) \
  BUILTIN void wait_group_events(int count, space event_t* events) { \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
  }
WAIT(private)
WAIT(generic)
