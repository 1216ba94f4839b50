// Comparisons, classification and selection.
#include "overloads.h"

#define COMPARISONS(F, S, U) \
  BUILTIN int isequal(F x, F y) { return x == y; } \
  BUILTIN int isnotequal(F x, F y) { return x != y; } \
  BUILTIN int isgreater(F x, F y) { return x > y; } \
  BUILTIN int isgreaterequal(F x, F y) { return x >= y; } \
  BUILTIN int isless(F x, F y) { return x < y; } \
  BUILTIN int islessequal(F x, F y) { return x <= y; } \
  BUILTIN int islessgreater(F x, F y) { return x < y || x > y; } \
  BUILTIN int isordered(F x, F y) { return x == x && y == y; } \
  BUILTIN int isunordered(F x, F y) { return x != x || y != y; } \
  BUILTIN int isfinite(F x) { return __builtin_isfinite(x); } \
  BUILTIN int isinf(F x) { return __builtin_isinf(x); } \
  BUILTIN int isnan(F x) { return x != x; } \
  BUILTIN int isnormal(F x) { return __builtin_isnormal(x); } \
  BUILTIN int signbit(F x) { return as_##S(x) < 0; }
FOR_FLOATS(COMPARISONS)

#define REDUCTIONS_OF_WIDTH(N, T) \
  BUILTIN int any(T##N x) { \
    T bits = 0; \
    FOR_EACH(i, N) bits |= x[i]; \
    return bits < 0; \
  } \
  BUILTIN int all(T##N x) { \
    T bits = -1; \
    FOR_EACH(i, N) bits &= x[i]; \
    return bits < 0; \
  }
#define REDUCTIONS(T, S, U) \
  BUILTIN int any(T x) { return x < 0; } \
  BUILTIN int all(T x) { return x < 0; } \
  FOR_WIDTHS(REDUCTIONS_OF_WIDTH, T)
FOR_SIGNED(REDUCTIONS)

// The front end makes select on vectors into __select_component.
#define SELECT(T, Condition, S) \
  BUILTIN T select(T a, T b, Condition c) { return c ? b : a; } \
  BUILTIN T __select_component(T a, T b, Condition c) { return (S)c < 0 ? b : a; }
#define SELECTIONS(T, S, U) \
  SELECT(T, S, S) SELECT(T, U, S) \
  BUILTIN T bitselect(T a, T b, T c) { \
    return as_##T((U)((as_##U(a) & ~as_##U(c)) | (as_##U(b) & as_##U(c)))); \
  }
FOR_SCALARS(SELECTIONS)
