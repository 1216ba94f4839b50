// The settings that all of a process's JIT pipelines share.
#include "api/halide/bridge.hpp"
#include "pipeline/codegen/memo_cache.hpp"

#include <crosswarp-halide/halide/internal.h>

namespace Halide::Internal {
namespace {

int threadsOr(int asked) {
  const char* setting = std::getenv("HL_NUM_THREADS");
  const long count = asked > 0 || !setting ? asked : std::strtol(setting, nullptr, 10);
  return count > 0 && count < INT32_MAX ? static_cast<int>(count) : INT32_MAX;
}

struct Shared {
  std::mutex mutex;
  JitSettings settings{{}, threadsOr(0)};
};

Shared& shared() {
  static Shared only;
  return only;
}

} // namespace

JitSettings jitSettings() {
  const std::scoped_lock lock(shared().mutex);
  return shared().settings;
}

JITHandlers JITSharedRuntime::set_default_handlers(const JITHandlers& handlers) {
  const std::scoped_lock lock(shared().mutex);
  return std::exchange(shared().settings.handlers, handlers);
}

int JITSharedRuntime::set_num_threads(int threads) {
  const int old = get_num_threads();
  const std::scoped_lock lock(shared().mutex);
  shared().settings.threads = threadsOr(threads);
  return old;
}

int JITSharedRuntime::get_num_threads() {
  return std::min(jitSettings().threads, static_cast<int>(core::poolThreads()));
}

void JITSharedRuntime::memoization_cache_set_size(int64_t bytes) {
  core::memoCache().setSize(bytes);
}

void JITSharedRuntime::memoization_cache_evict(uint64_t evictionKey) {
  core::memoCache().evict(evictionKey);
}

void JITSharedRuntime::release_all() {
  core::memoCache().clear();
}

} // namespace Halide::Internal
