/* The atomic functions, at the scope of a block, the device and the system. */
#pragma once

enum { __CW_THREAD = 0, __CW_BLOCK = 2, __CW_DEVICE = 3, __CW_SYSTEM = 4 };

/* Gives its scope to the atomic instructions of the function that calls it. */
__device__ void __cw_scope(int scope) __asm__("cw.cuda.scope");

/* clang-format off */
#define __CW_ATOMIC(name, suffix, scope, T, result)                                                \
  __CW_D T atomic##name##suffix(T* address, T value) { __cw_scope(scope); return result; }
#define __CW_FETCH(name, suffix, scope, T, operation)                                              \
  __CW_ATOMIC(name, suffix, scope, T, __atomic_##operation(address, value, __ATOMIC_RELAXED))
#define __CW_CAS(suffix, scope, T)                                                                 \
  __CW_D T atomicCAS##suffix(T* address, T old, T value) {                                         \
    __cw_scope(scope);                                                                             \
    __atomic_compare_exchange_n(address, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);  \
    return old;                                                                                    \
  }
#define __CW_INTEGER_ATOMICS(suffix, scope, T)                                                     \
  __CW_FETCH(Add, suffix, scope, T, fetch_add) __CW_FETCH(Sub, suffix, scope, T, fetch_sub)        \
  __CW_FETCH(Min, suffix, scope, T, fetch_min) __CW_FETCH(Max, suffix, scope, T, fetch_max)        \
  __CW_FETCH(And, suffix, scope, T, fetch_and) __CW_FETCH(Or, suffix, scope, T, fetch_or)          \
  __CW_FETCH(Xor, suffix, scope, T, fetch_xor) __CW_FETCH(Exch, suffix, scope, T, exchange_n)      \
  __CW_CAS(suffix, scope, T)
#define __CW_ATOMICS(suffix, scope)                                                                \
  __CW_INTEGER_ATOMICS(suffix, scope, int)                                                         \
  __CW_INTEGER_ATOMICS(suffix, scope, unsigned)                                                    \
  __CW_FETCH(Min, suffix, scope, long long, fetch_min)                                             \
  __CW_FETCH(Max, suffix, scope, long long, fetch_max)                                             \
  __CW_FETCH(And, suffix, scope, long long, fetch_and)                                             \
  __CW_FETCH(Or, suffix, scope, long long, fetch_or)                                               \
  __CW_FETCH(Xor, suffix, scope, long long, fetch_xor)                                             \
  __CW_INTEGER_ATOMICS(suffix, scope, unsigned long long)                                          \
  __CW_CAS(suffix, scope, unsigned short)                                                          \
  __CW_FETCH(Add, suffix, scope, float, fetch_add)                                                 \
  __CW_FETCH(Add, suffix, scope, double, fetch_add)                                                \
  __CW_ATOMIC(Exch, suffix, scope, float,                                                          \
              __cw_bits<float>(atomicExch##suffix((int*)address, __cw_bits<int>(value))))          \
  __CW_ATOMIC(Inc, suffix, scope, unsigned, __scoped_atomic_fetch_uinc(address, value, 0, 0))      \
  __CW_ATOMIC(Dec, suffix, scope, unsigned, __scoped_atomic_fetch_udec(address, value, 0, 0))

__CW_ATOMICS(, __CW_DEVICE)
__CW_ATOMICS(_block, __CW_BLOCK)
__CW_ATOMICS(_system, __CW_SYSTEM)
/* clang-format on */
