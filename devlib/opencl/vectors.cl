// vloadN, vstoreN, shuffle and shuffle2.
#include "overloads.h"

// An access through a vector of three would touch a fourth component.
#define LOAD(space, N, T) \
  BUILTIN T##N vload##N(size_t offset, const space T* p) { \
    p += offset * N; \
    if (N != 3) \
      return *(const space Unaligned_##T##N*)p; \
    T##N result = 0; \
    FOR_EACH(i, N) result[i] = p[i]; \
    return result; \
  }

#define STORE(space, N, T) \
  BUILTIN void vstore##N(T##N data, size_t offset, space T* p) { \
    p += offset * N; \
    if (N != 3) \
      *(space Unaligned_##T##N*)p = data; \
    else \
      FOR_EACH(i, N) p[i] = data[i]; \
  }

#define ACCESSES_OF_WIDTH(N, T) \
  typedef T##N Unaligned_##T##N __attribute__((aligned(sizeof(T)))); \
  FOR_SPACES(LOAD, N, T) FOR_WRITABLE_SPACES(STORE, N, T)
#define ACCESSES(T, S, U) FOR_WIDTHS(ACCESSES_OF_WIDTH, T)
FOR_SCALARS(ACCESSES)

// From M components to N.
#define SHUFFLE(N, M, T, U) \
  BUILTIN T##N shuffle(T##M x, U##N mask) { \
    T##N result = 0; \
    FOR_EACH(i, N) result[i] = x[mask[i] % M]; \
    return result; \
  } \
  BUILTIN T##N shuffle2(T##M x, T##M y, U##N mask) { \
    T##N result = 0; \
    FOR_EACH(i, N) result[i] = mask[i] & M ? y[mask[i] % M] : x[mask[i] % M]; \
    return result; \
  }
#define SHUFFLES_FROM(...) \
  SHUFFLE(2, __VA_ARGS__) SHUFFLE(4, __VA_ARGS__) SHUFFLE(8, __VA_ARGS__) SHUFFLE(16, __VA_ARGS__)
#define SHUFFLES(T, S, U) \
  SHUFFLES_FROM(2, T, U) SHUFFLES_FROM(4, T, U) SHUFFLES_FROM(8, T, U) SHUFFLES_FROM(16, T, U)
FOR_SCALARS(SHUFFLES)
