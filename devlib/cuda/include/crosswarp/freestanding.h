/* What stands in for the system's headers on a machine that has none. */
#pragma once

/* clang-format off */
#define __CW_UNARY_FLOAT(name) __CW_D float name(float x) { return name##f(x); }
#define __CW_BINARY_FLOAT(name) __CW_D float name(float x, float y) { return name##f(x, y); }
__CW_C_MATHS(__CW_UNARY_FLOAT, __CW_BINARY_FLOAT)
__CW_D float fma(float x, float y, float z) { return fmaf(x, y, z); }
__CW_D float abs(float x) { return fabsf(x); }
__CW_D double abs(double x) { return fabs(x); }
template <class T> __CW_D bool isnan(T x) { return __builtin_isnan(x); }
template <class T> __CW_D bool isinf(T x) { return __builtin_isinf(x); }
template <class T> __CW_D bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> __CW_D bool signbit(T x) { return __builtin_signbit(x); }
/* clang-format on */

/* So that a file's host code parses. */
extern "C" {
int printf(const char* format, ...);
void* malloc(size_t bytes) noexcept;
void free(void* pointer) noexcept;
void* memcpy(void* to, const void* from, size_t bytes) noexcept;
void* memset(void* to, int value, size_t bytes) noexcept;
void exit(int status) noexcept;
}

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define assert(holds) ((holds) ? void() : __assert_fail(#holds, __FILE__, __LINE__, __func__))
