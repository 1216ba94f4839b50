/* What device code has of the C library: printf, assert, clocks, memcpy and the heap. */
#pragma once

#include "heap.h"
#include "synchronisation.h"

extern "C" __device__ int printf(const char* format, ...);

/* clang-format off */
__CW_D void* memcpy(void* to, const void* from, size_t n) { return __builtin_memcpy(to, from, n); }
__CW_D void* memset(void* to, int value, size_t n) { return __builtin_memset(to, value, n); }
__CW_D long long clock64() { return __builtin_readcyclecounter(); }
__CW_D long clock() { return clock64(); }
__CW_D __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__CW_D void __brkpt() { __builtin_trap(); }
/* clang-format on */

extern "C" __device__ __attribute__((noreturn)) void __cw_assertion_failed();

__CW_D __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file,
                                                    unsigned line, const char* function) {
  printf("%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,
         function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z,
         condition);
  __cw_assertion_failed();
}

/* The runtime sets it in a program that uses it. */
extern __device__ __cw_heap_state* __cw_heap;

__CW_D void* malloc(size_t bytes) {
  __cw_heap_state* heap = __cw_heap;
  if (!heap || bytes > heap->limit)
    return nullptr;
  __cw_heap_unit* units = reinterpret_cast<__cw_heap_unit*>(heap);
  const unsigned size = (bytes + 15) / 16 + 1, order = 32 - __clz(size - 1);
  unsigned long long head = atomicAdd(&heap->freed[order], 0ull);
  for (unsigned long long seen; unsigned(head) != 0; head = seen) {
    const unsigned next = atomicAdd(&units[unsigned(head)].next, 0u);
    if ((seen = atomicCAS(&heap->freed[order], head, __cw_join(next, (head >> 32) + 1))) == head)
      break;
  }
  unsigned first = unsigned(head);
  for (unsigned end = atomicAdd(&heap->used, 0u); first == 0;) {
    if (heap->capacity - end < 1ull << order)
      return nullptr;
    const unsigned seen = atomicCAS(&heap->used, end, end + (1u << order));
    first = seen == end ? end : 0;
    end = seen;
  }
  __threadfence();
  units[first].order = order;
  return &units[first + 1];
}

__CW_D void free(void* pointer) {
  if (!pointer)
    return;
  __cw_heap_unit* unit = static_cast<__cw_heap_unit*>(pointer) - 1;
  const unsigned index = unit - reinterpret_cast<__cw_heap_unit*>(__cw_heap);
  unsigned long long* list = &__cw_heap->freed[unit->order];
  for (unsigned long long head = atomicAdd(list, 0ull), seen;; head = seen) {
    atomicExch(&unit->next, unsigned(head));
    __threadfence();
    if ((seen = atomicCAS(list, head, __cw_join(index, (head >> 32) + 1))) == head)
      return;
  }
}
