// Directed rounding, from the result of rounding to nearest: no device need have a rounding mode.
#pragma once

#include "overloads.h"

typedef enum { kNearest, kTowardsZero, kUp, kDown } Rounding;

// M(the suffix of a built-in's name, its mode, ...). `fallback` is the mode of no suffix.
#define FOR_ROUNDINGS(M, fallback, ...)                                                            \
  M(, fallback, __VA_ARGS__)                                                                       \
  M(_rte, kNearest, __VA_ARGS__)                                                                   \
  M(_rtz, kTowardsZero, __VA_ARGS__) M(_rtp, kUp, __VA_ARGS__) M(_rtn, kDown, __VA_ARGS__)

/// What to add to the bits of the nearest value, which lies `above` or `below` the exact one.
HELPER int correction(Rounding mode, bool isNegative, bool above, bool below) {
  const int upwards = isNegative ? -1 : 1;
  if (mode == kUp || (mode == kTowardsZero && isNegative))
    return below ? upwards : 0;
  return mode != kNearest && above ? -upwards : 0;
}

HELPER float narrow(double x, Rounding mode) {
  const float nearest = (float)x;
  return as_float(as_int(nearest) + correction(mode, x<0, nearest> x, nearest < x));
}

HELPER half toHalf(float x, Rounding mode) {
  const half nearest = (half)x;
  const float back = nearest;
  return as_half((short)(as_short(nearest) + correction(mode, x<0, back> x, back < x)));
}

/// By way of a float whose last bit says whether any was lost, so that rounding twice is harmless.
HELPER half toHalf(double x, Rounding mode) {
  const float truncated = narrow(x, kTowardsZero);
  return toHalf(as_float(as_int(truncated) | (truncated != x)), mode);
}
