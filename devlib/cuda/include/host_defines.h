/* CUDA's declaration specifiers. They mean nothing to an ordinary compiler. */
#pragma once

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, annotate("cw.managed")))
#define __grid_constant__ __attribute__((grid_constant))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#endif
#define __maxnreg__(count)
#define __inline_hint__
#define __device_builtin__
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define CUDARTAPI
#define CUDART_CB

/* What the headers' own functions are declared with. Without lines of their own, they are reported
   at the user's call. */
#ifdef __CUDA__
#define __CW_D __device__ inline __attribute__((nodebug))
#define __CW_HD __host__ __device__ inline __attribute__((nodebug))
#elif defined(__cplusplus)
#define __CW_HD inline
#else
#define __CW_HD static __inline__
#endif

#ifdef __cplusplus
#define __CW_DEFAULT(value) = value
#else
#define __CW_DEFAULT(value)
#endif
