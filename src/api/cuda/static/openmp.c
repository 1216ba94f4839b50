/* The host code of a .cu file is compiled by Clang and linked by GCC. This gives the calls that
   Clang makes for OpenMP's common constructs in terms of GCC's runtime. Others fail to link. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
void GOMP_barrier(void);
_Bool GOMP_single_start(void);
void GOMP_critical_name_start(void** name);
void GOMP_critical_name_end(void** name);
_Bool GOMP_loop_dynamic_start(long first, long end, long step, long chunk, long* from, long* to);
_Bool GOMP_loop_dynamic_next(long* from, long* to);
void GOMP_loop_end_nowait(void);
int omp_get_thread_num(void);
int omp_get_num_threads(void);

/* clang-format off */
enum { kMostCaptures = 64, kStaticChunked = 33 };
#define EIGHT(i) a[i], a[i + 1], a[i + 2], a[i + 3], a[i + 4], a[i + 5], a[i + 6], a[i + 7]

struct Region { void* body; void* captures[kMostCaptures]; };
static _Thread_local unsigned nextThreads;

/* A function ignores the arguments that it does not declare. */
static void runRegion(void* data) {
  typedef void* P;
#define EIGHT_TYPES P, P, P, P, P, P, P, P
  typedef void Body(int*, int*, EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES,
                    EIGHT_TYPES, EIGHT_TYPES, EIGHT_TYPES);
  struct Region* region = data;
  void** a = region->captures;
  int thread = omp_get_thread_num();
  ((Body*)region->body)(&thread, &thread, EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32),
                        EIGHT(40), EIGHT(48), EIGHT(56));
}

void __kmpc_fork_call(void* site, int count, void* body, ...) {
  if (count > kMostCaptures) {
    fputs("crosswarp: an OpenMP region in a .cu file may use at most 64 outer variables\n", stderr);
    abort();
  }
  struct Region region = {body};
  va_list captures;
  va_start(captures, body);
  for (int i = 0; i < count; ++i) region.captures[i] = va_arg(captures, void*);
  va_end(captures);
  const unsigned threads = nextThreads;
  nextThreads = 0;
  GOMP_parallel(runRegion, &region, threads, 0);
}

int __kmpc_global_thread_num(void* site) { return omp_get_thread_num(); }
void __kmpc_push_num_threads(void* site, int thread, int count) { nextThreads = count; }
void __kmpc_barrier(void* site, int thread) { GOMP_barrier(); }
void __kmpc_flush(void* site) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
int __kmpc_master(void* site, int thread) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(void* site, int thread) {}
int __kmpc_single(void* site, int thread) { return GOMP_single_start(); }
void __kmpc_end_single(void* site, int thread) {}
void __kmpc_critical(void* site, int thread, void** name) { GOMP_critical_name_start(name); }
void __kmpc_end_critical(void* site, int thread, void** name) { GOMP_critical_name_end(name); }
void __kmpc_for_static_fini(void* site, int thread) {}
void __kmpc_dispatch_deinit(void* site, int thread) {}

/* 1 has each thread combine its own part, under the lock. */
#define REDUCE(suffix, after)                                                                      \
  int __kmpc_reduce##suffix(void* site, int thread, int count, size_t size, void* data,            \
                            void* combine, void** name) {                                          \
    GOMP_critical_name_start(name);                                                                \
    return 1;                                                                                      \
  }                                                                                                \
  void __kmpc_end_reduce##suffix(void* site, int thread, void** name) {                            \
    GOMP_critical_name_end(name);                                                                  \
    after;                                                                                         \
  }
REDUCE(, GOMP_barrier())
REDUCE(_nowait, )

/* Clang numbers a loop's iterations from 0, and its bounds are inclusive. */
static _Thread_local struct { long from, to, end; _Bool isFirst, hasMore; } loop;

#define LOOPS(suffix, T)                                                                           \
  void __kmpc_for_static_init_##suffix(void* site, int thread, int schedule, int* isLast,          \
                                       T* lower, T* upper, T* stride, T step, T chunk) {           \
    const T threads = omp_get_num_threads(), me = omp_get_thread_num(), last = *upper;             \
    if ((schedule & 0xffff) != kStaticChunked) chunk = last / threads + 1;                         \
    *lower = me * chunk;                                                                           \
    *upper = *lower + chunk - 1;                                                                   \
    *stride = threads * chunk;                                                                     \
    *isLast = last / chunk % threads == me;                                                        \
  }                                                                                                \
  void __kmpc_dispatch_init_##suffix(void* site, int thread, int schedule, T lower, T upper,       \
                                     T step, T chunk) {                                            \
    loop.end = (long)upper + 1;                                                                    \
    loop.isFirst = 1;                                                                              \
    loop.hasMore = GOMP_loop_dynamic_start(lower, loop.end, 1, chunk, &loop.from, &loop.to);       \
  }                                                                                                \
  int __kmpc_dispatch_next_##suffix(void* site, int thread, int* isLast, T* lower, T* upper,       \
                                    T* stride) {                                                   \
    if (!loop.isFirst) loop.hasMore = GOMP_loop_dynamic_next(&loop.from, &loop.to);                \
    loop.isFirst = 0;                                                                              \
    if (!loop.hasMore) { GOMP_loop_end_nowait(); return 0; }                                       \
    *lower = loop.from; *upper = loop.to - 1; *stride = 1; *isLast = loop.to == loop.end;          \
    return 1;                                                                                      \
  }
LOOPS(4, int32_t) LOOPS(4u, uint32_t) LOOPS(8, int64_t) LOOPS(8u, uint64_t)
/* clang-format on */
