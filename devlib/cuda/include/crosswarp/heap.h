/* The heap of device code, which the runtime sets up. It is an array of 16-byte units that begins
   with its state. A block is a power of two of them, and the first says how many. */
#pragma once

struct __cw_heap_unit {
  unsigned order, next, unused[2];
};

struct alignas(16) __cw_heap_state {
  unsigned long long limit; /* On one allocation, in bytes. */
  unsigned capacity, used;  /* In units. */
  /* For each order, the first free block and, above it, a count of changes. */
  unsigned long long freed[34];
};
