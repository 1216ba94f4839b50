// What the library's files share: the lists of types, widths and spaces to overload on.
//
// A built-in whose components are independent is defined only on scalars, and the front end splits
// calls on vectors. Defining a name hides Clang's declarations of it from the rest of the file.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))

// M(type, the signed integer of its size, the unsigned one)
#define FOR_SIGNED(M)                                                                              \
  M(char, char, uchar) M(short, short, ushort) M(int, int, uint) M(long, long, ulong)
#define FOR_UNSIGNED(M)                                                                            \
  M(uchar, char, uchar) M(ushort, short, ushort) M(uint, int, uint) M(ulong, long, ulong)
#define FOR_INTEGERS(M) FOR_SIGNED(M) FOR_UNSIGNED(M)
#define FOR_WIDE_FLOATS(M) M(float, int, uint) M(double, long, ulong)
#define FOR_FLOATS(M) M(half, short, ushort) FOR_WIDE_FLOATS(M)
#define FOR_SCALARS(M) FOR_INTEGERS(M) FOR_FLOATS(M)

// M(width, ...)
#define FOR_WIDTHS(M, ...)                                                                         \
  M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)

// M(space, ...)
#define FOR_WRITABLE_SPACES(M, ...)                                                                \
  M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(private, __VA_ARGS__) M(generic, __VA_ARGS__)
#define FOR_SPACES(M, ...) FOR_WRITABLE_SPACES(M, __VA_ARGS__) M(constant, __VA_ARGS__)

#define BITS(T) (8 * (int)sizeof(T))
#define FOR_EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

#define IS_SIGNED(T) ((T)(-1) < 0)
#define HIGHEST(T) ((T)(ULONG_MAX >> (64 - BITS(T) + IS_SIGNED(T))))
#define LOWEST(T) ((T)~HIGHEST(T))
