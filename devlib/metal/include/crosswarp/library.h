// Comes before every Metal source, and before its macros.
//
// `__cw_for(name) { ... }` is parsed only if the program, or a later group that is kept, has that
// name. Nothing here has a line of its own: a fault in it is reported at the user's call.
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
// clang-format off
#include "types.h"
#include "traits.h"
#include "integers.h"
#include "maths.h"
#include "matrix.h"
#include "atomics.h"
#include "simdgroup.h"
#include "textures.h"
// clang-format on
#pragma clang attribute pop

#define __HAVE_BFLOAT__ 1
#define __HAVE_SIMDGROUP_MATRIX__ 1
#define __HAVE_ATOMIC_FLOAT__ 1
#define __HAVE_FMA__ 1
#define NULL nullptr
#define assert(...) ((void)0)
#define is_function_constant_defined(name) __cw_is_defined(&(name))
