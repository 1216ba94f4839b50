// A case is a kernel that leaves in `failed` the line of a check that does not hold. `one` is 1,
// which the compiler does not know.
#pragma once

#include <metal_stdlib>

using namespace metal;

#define CASE(name, ...)                                                                            \
  kernel void name(device int* failed, device const int* ones, device float* memory,               \
                   uint id [[thread_index_in_threadgroup]], ##__VA_ARGS__)
#define one (ones[1])
#define CHECK(...)                                                                                 \
  if (!all(__VA_ARGS__))                                                                           \
  *failed = __LINE__
#define NEAR(a, ...) CHECK(fabs((a) - (__VA_ARGS__)) < 1e-3)
