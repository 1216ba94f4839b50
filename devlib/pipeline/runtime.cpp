// The runtime of ahead-of-time pipelines. It needs only the C library, and loads the core only for
// a GPU stage. Every symbol is weak, so that one copy serves all of a program's pipelines.
#include "pipeline/codegen/abi.hpp"
#include "pipeline/codegen/memo_cache.hpp"
#include "support/relax.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#ifdef __x86_64__
using _Bool = bool; // NOLINT: the header is C.
#include <sys/platform/x86.h>
#endif

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#define CW_WEAK extern "C" __attribute__((weak))

CW_WEAK const char crosswarp_core_v1[];
extern "C" void crosswarp_report_v1(void* context, int code, const char* format, ...);

namespace {

using namespace cw::pipeline;

/// Bridges the gap between two parallel loops, as waking a thread takes longer.
constexpr long kSpinNanoseconds = 50'000;
constexpr int kMostThreads = 256;

struct Job {
  void* context;
  halide_task_t task;
  uint8_t* closure;
  int first;
  int count;
  Job* older;
  int taken = 0;
  int helpers = 0;
  int failure = 0;
};

struct State {
  halide_print_t print = halide_default_print;
  halide_error_handler_t error = halide_default_error;
  halide_do_par_for_t parallelFor = halide_default_do_par_for;
  halide_do_task_t task = halide_default_do_task;
  halide_trace_t trace = nullptr;
  halide_malloc_t allocate = halide_default_malloc;
  halide_free_t release = halide_default_free;

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
  Job* jobs = nullptr; ///< Newest first.
  unsigned changes = 0;
  int threads = 0; ///< 0 until it is known.
  int workers = 0;
  bool isEnding = false;
  pthread_t handles[kMostThreads] = {};
} state;

MemoCache memoCache;

template <class T>
T replace(T& setting, T value) {
  return __atomic_exchange_n(&setting, value, __ATOMIC_ACQ_REL);
}

long now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

// The next three are called with the mutex held.
void announce() {
  __atomic_add_fetch(&state.changes, 1, __ATOMIC_RELEASE);
  pthread_cond_broadcast(&state.changed);
}

void awaitChange() {
  const unsigned seen = state.changes;
  pthread_mutex_unlock(&state.mutex);
  for (const long start = now(); __atomic_load_n(&state.changes, __ATOMIC_ACQUIRE) == seen &&
                                 now() - start < kSpinNanoseconds;)
    cw::relax();
  pthread_mutex_lock(&state.mutex);
  while (state.changes == seen)
    pthread_cond_wait(&state.changed, &state.mutex);
}

/// Takes a part of what is left each time, so that neighbours mostly run on one thread.
void takePart(Job& job) {
  while (job.taken < job.count && job.failure == 0) {
    const int begin = job.taken;
    const int end = job.taken += ((job.count - begin - 1) / (4 * state.threads)) + 1;
    pthread_mutex_unlock(&state.mutex);
    int code = 0;
    for (int index = begin; index < end && code == 0; ++index)
      code = halide_do_task(job.context, job.task, job.first + index, job.closure);
    pthread_mutex_lock(&state.mutex);
    job.failure = code != 0 ? code : job.failure;
  }
}

void* work(void* number) {
  pthread_mutex_lock(&state.mutex);
  while (!state.isEnding) {
    Job* job = reinterpret_cast<intptr_t>(number) < state.threads ? state.jobs : nullptr;
    while (job && (job->taken == job->count || job->failure != 0))
      job = job->older;
    if (!job) {
      awaitChange();
      continue;
    }
    ++job->helpers;
    takePart(*job);
    if (--job->helpers == 0)
      announce();
  }
  pthread_mutex_unlock(&state.mutex);
  return nullptr;
}

int defaultThreads() {
  const char* setting = getenv("HL_NUM_THREADS");
  const long asked = setting ? strtol(setting, nullptr, 10) : 0;
  cpu_set_t allowed;
  const long count = asked > 0                                             ? asked
                     : sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                           : 1;
  return count > kMostThreads ? kMostThreads : static_cast<int>(count);
}

/// `known` keeps the answer. `path`, if there is one, is where the core was for the compiler.
void* findInCore(void* context, void*& known, const char* symbol, const char* path) {
  if (void* found = __atomic_load_n(&known, __ATOMIC_ACQUIRE))
    return found;
  // The library path comes first, so that a program can be moved to another machine.
  void* core = dlopen("libcrosswarp.so.0", RTLD_NOW);
  core = core || !path ? core : dlopen(path, RTLD_NOW);
  void* found = core ? dlsym(core, symbol) : nullptr;
  if (!found)
    crosswarp_report_v1(context, halide_error_code_device_run_failed,
                        "a GPU stage needs Crosswarp: %s", dlerror());
  replace(known, found);
  return found;
}

/// A bit for each of kInstructionSets.
int instructionSets() {
#ifdef __x86_64__
#define CW_HAS CPU_FEATURE_ACTIVE
  const bool avx2 = CW_HAS(AVX2) && CW_HAS(F16C) && CW_HAS(BMI1) && CW_HAS(BMI2) && CW_HAS(LZCNT);
  const bool avx512 = CW_HAS(AVX512F) && CW_HAS(AVX512BW) && CW_HAS(AVX512DQ) && CW_HAS(AVX512VL) &&
                      CW_HAS(AVX512CD);
  return CW_HAS(SSE4_1) | (CW_HAS(AVX) << 1) | (CW_HAS(FMA) << 2) | (avx2 << 3) | (avx512 << 4) |
         (CW_HAS(AVX512_VBMI) << 5);
#else
  return 0;
#endif
}

} // namespace

CW_WEAK halide_print_t halide_set_custom_print(halide_print_t print) {
  return replace(state.print, print);
}

CW_WEAK halide_error_handler_t halide_set_error_handler(halide_error_handler_t handler) {
  return replace(state.error, handler);
}

CW_WEAK halide_malloc_t halide_set_custom_malloc(halide_malloc_t allocate) {
  return replace(state.allocate, allocate);
}

CW_WEAK halide_free_t halide_set_custom_free(halide_free_t release) {
  return replace(state.release, release);
}

CW_WEAK halide_do_par_for_t halide_set_custom_do_par_for(halide_do_par_for_t parallelFor) {
  return replace(state.parallelFor, parallelFor);
}

CW_WEAK halide_do_task_t halide_set_custom_do_task(halide_do_task_t task) {
  return replace(state.task, task);
}

CW_WEAK int halide_set_num_threads(int threads) {
  pthread_mutex_lock(&state.mutex);
  const int old =
      replace(state.threads, threads > 0 && threads <= kMostThreads ? threads : defaultThreads());
  pthread_mutex_unlock(&state.mutex);
  return old;
}

CW_WEAK int halide_get_num_threads() {
  const int threads = __atomic_load_n(&state.threads, __ATOMIC_RELAXED);
  return threads > 0 ? threads : defaultThreads();
}

CW_WEAK halide_trace_t halide_set_custom_trace(halide_trace_t trace) {
  return replace(state.trace, trace);
}

CW_WEAK void halide_default_print(void* /*context*/, const char* text) {
  fputs(text, stdout);
}

CW_WEAK void halide_default_error(void* /*context*/, const char* message) {
  fprintf(stderr, "Error: %s\n", message);
}

CW_WEAK void halide_print(void* context, const char* text) {
  (state.print ? state.print : halide_default_print)(context, text);
}

CW_WEAK void halide_error(void* context, const char* message) {
  (state.error ? state.error : halide_default_error)(context, message);
}

CW_WEAK void* halide_default_malloc(void* /*context*/, size_t bytes) {
  return allocateAligned(bytes);
}

CW_WEAK void halide_default_free(void* /*context*/, void* memory) {
  freeAligned(memory);
}

CW_WEAK void* halide_malloc(void* context, size_t bytes) {
  return state.allocate(context, bytes);
}

CW_WEAK void halide_free(void* context, void* memory) {
  state.release(context, memory);
}

CW_WEAK int halide_default_do_task(void* context, halide_task_t task, int index, uint8_t* closure) {
  return task(context, index, closure);
}

CW_WEAK int halide_do_task(void* context, halide_task_t task, int index, uint8_t* closure) {
  return state.task(context, task, index, closure);
}

CW_WEAK int halide_do_par_for(void* context, halide_task_t task, int min, int size,
                              uint8_t* closure) {
  return state.parallelFor(context, task, min, size, closure);
}

CW_WEAK int halide_default_do_par_for(void* context, halide_task_t task, int min, int size,
                                      uint8_t* closure) {
  pthread_mutex_lock(&state.mutex);
  if (state.threads == 0)
    state.threads = defaultThreads();
  // If a thread cannot start, the others do its share.
  while (state.workers + 1 < state.threads &&
         pthread_create(&state.handles[state.workers], nullptr, work,
                        reinterpret_cast<void*>(intptr_t{state.workers + 1})) == 0)
    ++state.workers;

  Job job{context, task, closure, min, size > 0 ? size : 0, state.jobs};
  state.jobs = &job;
  if (size > 1)
    announce();
  takePart(job);
  while (job.helpers > 0)
    awaitChange();
  Job** link = &state.jobs;
  while (*link != &job)
    link = &(*link)->older;
  *link = job.older;
  pthread_mutex_unlock(&state.mutex);
  return job.failure;
}

CW_WEAK void halide_shutdown_thread_pool() {
  pthread_mutex_lock(&state.mutex);
  state.isEnding = true;
  announce();
  pthread_mutex_unlock(&state.mutex);
  while (state.workers > 0)
    pthread_join(state.handles[--state.workers], nullptr);
  state.isEnding = false;
}

CW_WEAK void halide_memoization_cache_set_size(int64_t bytes) {
  memoCache.setSize(bytes);
}

CW_WEAK void halide_memoization_cache_evict(void* /*context*/, uint64_t evictionKey) {
  memoCache.evict(evictionKey);
}

CW_WEAK void halide_memoization_cache_cleanup() {
  memoCache.clear();
}

CW_WEAK int halide_copy_to_host(void* context, halide_buffer_t* buffer) {
  return buffer->device_dirty() ? buffer->device_interface->copy_to_host(context, buffer) : 0;
}

CW_WEAK int halide_copy_to_device(void* context, halide_buffer_t* buffer,
                                  const halide_device_interface_t* device) {
  device = device ? device : buffer->device_interface;
  return device ? device->copy_to_device(context, buffer) : halide_error_code_no_device_interface;
}

CW_WEAK int halide_device_malloc(void* context, halide_buffer_t* buffer,
                                 const halide_device_interface_t* device) {
  return halide_copy_to_device(context, buffer, device);
}

CW_WEAK void halide_device_release(void* context, const halide_device_interface_t* device) {
  if (device)
    device->device_sync(context, nullptr);
}

CW_WEAK int halide_device_sync(void* context, halide_buffer_t* buffer) {
  return buffer->device ? buffer->device_interface->device_sync(context, buffer) : 0;
}

CW_WEAK int halide_device_free(void* context, halide_buffer_t* buffer) {
  return buffer->device ? buffer->device_interface->device_free(context, buffer) : 0;
}

CW_WEAK void crosswarp_report_v1(void* context, int code, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (char* text = nullptr; vasprintf(&text, format, arguments) >= 0) {
    (code == 0 ? halide_print : halide_error)(context, text);
    free(text);
  }
  va_end(arguments);
}

CW_WEAK int32_t halide_trace(void* context, const halide_trace_event_t* event) {
  if (state.trace)
    return state.trace(context, event);
  printTrace(crosswarp_report_v1, context, *event);
  return 0;
}

CW_WEAK int crosswarp_check_v1(void* context, const halide_buffer_t* buffer, int type,
                               int dimensions, const char* name, int mayBeQuery) {
  return checkBuffer(crosswarp_report_v1, context, buffer, type, dimensions, name, mayBeQuery);
}

CW_WEAK int crosswarp_to_host_v1(void* context, halide_buffer_t* buffer, int willWrite) {
  return bringToHost(crosswarp_report_v1, context, buffer, willWrite);
}

CW_WEAK void crosswarp_release_v1(void* context, halide_buffer_t* buffer) {
  releaseBuffer(context, buffer);
}

CW_WEAK int crosswarp_has_v1(int sets) {
  return (sets & ~instructionSets()) == 0;
}

CW_WEAK int crosswarp_dump_v1(void* context, const char* file, const halide_buffer_t* buffer) {
  return dumpBuffer(crosswarp_report_v1, context, file, *buffer);
}

CW_WEAK uint64_t crosswarp_digest_v1(void* /*context*/, const halide_buffer_t* buffer) {
  return digestOf(*buffer);
}

CW_WEAK int crosswarp_recall_v1(void* /*context*/, const halide_buffer_t* key, int element,
                                const halide_buffer_t* values) {
  return memoCache.recall({*key, element, *values});
}

CW_WEAK int crosswarp_remember_v1(void* /*context*/, const halide_buffer_t* key, int element,
                                  const halide_buffer_t* values, int isEvictable,
                                  uint64_t evictionKey) {
  memoCache.remember({*key, element, *values}, isEvictable != 0, evictionKey);
  return 0;
}

CW_WEAK int crosswarp_launch_v1(void* context, const LaunchV1* launch) {
  static void* entry = nullptr;
  const auto found = reinterpret_cast<decltype(&launchV1)>(
      findInCore(context, entry, kLaunchSymbol, launch->core));
  return found ? found(crosswarp_report_v1, context, launch) : halide_error_code_device_run_failed;
}

CW_WEAK const halide_device_interface_t* halide_cuda_device_interface() {
  static void* entry = nullptr;
  const auto found = reinterpret_cast<decltype(&deviceInterfaceV1)>(
      findInCore(nullptr, entry, kDeviceSymbol, crosswarp_core_v1));
  return found ? found() : nullptr;
}

#define CW_SAME_DEVICE(name)                                                                       \
  CW_WEAK const halide_device_interface_t* name() {                                                \
    return halide_cuda_device_interface();                                                         \
  }
CW_SAME_DEVICE(halide_metal_device_interface)
CW_SAME_DEVICE(halide_opencl_device_interface)
CW_SAME_DEVICE(halide_vulkan_device_interface)
