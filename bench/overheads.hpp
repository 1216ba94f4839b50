// What a platform costs besides running kernels. Times are in seconds, and results are checked.
#pragma once

#include "opencl.hpp"

#include <functional>

namespace cw::bench {

double secondsOf(const std::function<void()>& action);

/// The median time of `launchAndWait`, once it has settled.
double medianLatency(const std::function<void()>& launchAndWait);

/// From a small kernel's source to its result on the host.
double firstResult(const Session& session);

/// The same for a kernel of some 8,000 operations.
double firstLargeResult(const Session& session);

/// One launch of one small group, and the wait for it.
double launchLatency(const Session& session);

/// 10,000 such launches, each reading what the last wrote, and one wait.
double dependentLaunches(const Session& session);

/// launchLatency through NVIDIA's driver API, with no OpenCL.
double cudaDriverLatency();

/// The process's resident MiB, after a tenth of the work and after all of it.
struct Growth {
  double early;
  double last;
};

/// Over a million launches.
Growth growthOverLaunches(const Session& session);

/// Over ten thousand cycles that build a program, launch it once and release everything.
Growth growthOverBuilds(const Session& session);

} // namespace cw::bench
