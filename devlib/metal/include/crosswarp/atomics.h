// Barriers, fences, atomics and logging.
// clang-format off
namespace __cw {
extern "C" void barrier_(int execution, int scope, int spaces) __asm__("cw.barrier");
extern "C" void fence_(int order, int scope, int spaces) __asm__("cw.fence");
extern "C" uint active() __asm__("cw.subgroup.active_mask");
extern "C" void meet(uint members) __asm__("cw.subgroup.barrier");
extern "C" int print(const char* format, const void* values) __asm__("cw.printf");

/// The operands of those operations must be constants, before any inlining.
#define __CW_BY_SPACES(flags, call, a, b)                                                          \
  switch (int(flags) & 7) {                                                                        \
  case 0: return call(a, b, 0); case 1: return call(a, b, 2); case 2: return call(a, b, 1);        \
  case 3: return call(a, b, 3); case 4: return call(a, b, 4); case 5: return call(a, b, 6);        \
  case 6: return call(a, b, 5); default: return call(a, b, 7);                                     \
  }
} // namespace __cw

namespace metal {

enum class mem_flags {
  mem_none, mem_device, mem_threadgroup, mem_texture = 4, mem_threadgroup_imageblock = 8,
  mem_object_data = 16
};
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
constexpr mem_flags operator&(mem_flags a, mem_flags b) { return mem_flags(int(a) & int(b)); }

enum memory_order { memory_order_relaxed = __ATOMIC_RELAXED, memory_order_seq_cst =
    __ATOMIC_SEQ_CST };
/// 3 is the system, which has no name.
enum thread_scope {
  thread_scope_thread, thread_scope_threadgroup, thread_scope_device, thread_scope_simdgroup = 4
};
enum memory_coherence { memory_coherence_threadgroup, memory_coherence_device };

inline void threadgroup_barrier(mem_flags flags) { __CW_BY_SPACES(flags, __cw::barrier_, 2, 2) }
inline void simdgroup_barrier(mem_flags) { __cw::meet(__cw::active()); }

__cw_for(atomic_thread_fence) {
inline void atomic_thread_fence(mem_flags flags, memory_order order,
                                thread_scope scope = thread_scope_device) {
  if (order == memory_order_relaxed || scope == thread_scope_thread) return;
  if (scope == thread_scope_device) __CW_BY_SPACES(flags, __cw::fence_, 4, 3)
  if (scope == 3) __CW_BY_SPACES(flags, __cw::fence_, 4, 4)
  __CW_BY_SPACES(flags, __cw::fence_, 4, 2)
}
}

template <class T, class = void> struct atomic {
  T __value;
  atomic() = default;
  atomic(const atomic&) = delete;
  void operator=(const atomic&) = delete;
};
template <class T> using _atomic = atomic<T>;
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<bool> atomic_bool;
typedef atomic<ulong> atomic_ulong;
typedef atomic<float> atomic_float;

#define __CW_ATOMIC_IN(space, Result, f, condition, parameters, ...)                               \
  template <class T, __cw::when<condition> = true>                                                 \
  Result f(volatile space atomic<T>* object, __CW_LIST parameters) {                               \
    T* const place = (T*)&object->__value;                                                         \
    __VA_ARGS__;                                                                                   \
  }
#define __CW_LIST(...) __VA_ARGS__
#define __CW_ATOMIC(Result, f, ...) __cw_for(f) {                                                  \
  __CW_ATOMIC_IN(device, Result, f, __VA_ARGS__)                                                   \
      __CW_ATOMIC_IN(threadgroup, Result, f, __VA_ARGS__) }
#define __CW_UPDATE(operation, condition)                                                          \
  __CW_ATOMIC(T, atomic_fetch_##operation##_explicit, sizeof(T) == 4 && condition,                 \
              (__cw::just<T> operand, memory_order order),                                         \
              return __atomic_fetch_##operation(place, operand, order))

__CW_UPDATE(add, true) __CW_UPDATE(sub, true) __CW_UPDATE(min, __is_integral(T))
__CW_UPDATE(max, __is_integral(T)) __CW_UPDATE(and, __is_integral(T))
__CW_UPDATE(or, __is_integral(T)) __CW_UPDATE(xor, __is_integral(T))
__CW_ATOMIC(void, atomic_min_explicit, sizeof(T) == 8, (__cw::just<T> operand, memory_order order),
            __atomic_fetch_min(place, operand, order))
__CW_ATOMIC(void, atomic_max_explicit, sizeof(T) == 8, (__cw::just<T> operand, memory_order order),
            __atomic_fetch_max(place, operand, order))
__CW_ATOMIC(void, atomic_store_explicit, true, (__cw::just<T> value, memory_order order),
            __atomic_store(place, &value, order))
__CW_ATOMIC(T, atomic_exchange_explicit, true, (__cw::just<T> value, memory_order order),
            T old; __atomic_exchange(place, &value, &old, order); return old)
__CW_ATOMIC(bool, atomic_compare_exchange_weak_explicit, true,
            (__cw::just<T>* expected, __cw::just<T> value, memory_order success,
                memory_order failure),
            return __atomic_compare_exchange(place, expected, &value, false, success, failure))
#define __CW_ATOMIC_LOAD(space)                                                                    \
  __CW_ATOMIC_IN(space, T, atomic_load_explicit, true, (memory_order order),                       \
                 T value; __atomic_load(place, &value, order); return value)
__cw_for(atomic_load_explicit) { __CW_ATOMIC_LOAD(const device)
    __CW_ATOMIC_LOAD(const threadgroup) }

__cw_for(os_log) {
/// Prints a line on standard output.
struct os_log {
  constexpr os_log(constant char* /*subsystem*/, constant char* /*category*/) {}

  template <class T> static void __put(char* values, uint& at, T value) {
    typedef conditional_t<__is_floating_point(T), double,
                          conditional_t<(sizeof(T) < 4), int, T>> Passed;
    static_assert(__is_scalar(T), "Crosswarp logs scalars only");
    at = (at + sizeof(Passed) - 1) & -sizeof(Passed);
    *(Passed*)(values + at) = value;
    at += sizeof(Passed);
  }
  template <class... T> void log(constant char* format, T... values) const {
    alignas(8) char all[8 * sizeof...(T) + 8];
    uint at = 0;
    (__put(all, at, values), ...);
    __cw::print(format, all);
    __cw::print("\n", all);
  }
#define __CW_LOG(f) template <class... T> void f(constant char* format, T... values) const {       \
    log(format, values...); }
  __CW_LOG(log_debug) __CW_LOG(log_info) __CW_LOG(log_error) __CW_LOG(log_fault)
};
}
__cw_for(os_log_default) { constexpr constant os_log os_log_default(nullptr, nullptr); }

} // namespace metal
