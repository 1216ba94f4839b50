// vload_half, vstore_half and their vector forms.
#include "rounding.h"

// An aligned vector of three takes the room of four.
#define ALIGNED_STRIDE(N) ((N) == 3 ? 4 : (N))

#define LOAD_VECTOR(name, stride, N, space) \
  BUILTIN float##N name(size_t offset, const space half* p) { \
    float##N result = 0; \
    FOR_EACH(i, N) result[i] = p[offset * stride + i]; \
    return result; \
  }
#define LOAD_VECTORS(N, space) \
  LOAD_VECTOR(vload_half##N, N, N, space) LOAD_VECTOR(vloada_half##N, ALIGNED_STRIDE(N), N, space)
#define LOADS(space, ...) \
  BUILTIN float vload_half(size_t offset, const space half* p) { return p[offset]; } \
  FOR_WIDTHS(LOAD_VECTORS, space)
FOR_SPACES(LOADS, )

// The scalar form is called, not copied, which keeps the library small.
#define STORE_VECTOR(name, stride, N, space, F, suffix) \
  BUILTIN void name(F##N data, size_t offset, space half* p) { \
    FOR_EACH(i, N) vstore_half##suffix(data[i], offset * stride + i, p); \
  }
#define STORE_VECTORS(N, space, F, suffix) \
  STORE_VECTOR(vstore_half##N##suffix, N, N, space, F, suffix) \
  STORE_VECTOR(vstorea_half##N##suffix, ALIGNED_STRIDE(N), N, space, F, suffix)
#define STORES_TO(space, F, suffix, mode) \
  BUILTIN __attribute__((noinline)) void vstore_half##suffix(F data, size_t offset, space half* p) { \
    p[offset] = toHalf(data, mode); \
  } \
  FOR_WIDTHS(STORE_VECTORS, space, F, suffix)
#define STORES(suffix, mode, F) FOR_WRITABLE_SPACES(STORES_TO, F, suffix, mode)
FOR_ROUNDINGS(STORES, kNearest, float)
FOR_ROUNDINGS(STORES, kNearest, double)
