// What is timed. A workload named NAME runs the kernel NAME of kernels/NAME.cl.
#pragma once

#include "job.hpp"

namespace cw::bench {

struct Workload {
  const char* name;
  const char* kind;
  void (*prepare)(Job& job);
};

using Workloads = std::vector<Workload>;

Workloads streamingWorkloads();
Workloads cooperativeWorkloads();
Workloads gridWorkloads();
Workloads mathsWorkloads();
Workloads irregularWorkloads();
Workloads vectorWorkloads();
Workloads applicationWorkloads();

/// For sums of a few floats, which a device may contract or reorder.
inline constexpr Tolerance kRounding{.error = 1e-5};
/// For long sums, and for formulas that cancel.
inline constexpr Tolerance kLongSum{.error = 1e-3};

} // namespace cw::bench
