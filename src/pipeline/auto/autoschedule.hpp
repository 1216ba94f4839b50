// The autoscheduler: a greedy search with a small cost model, in three steps. inlining.cpp chooses
// the functions that get storage, grouping.cpp puts them in the tiles of their consumers, and
// apply.cpp shapes each one's loops.
#pragma once

#include "pipeline/function.hpp"

namespace cw::pipeline {

struct Machine {
  bool isGpu = false;
  int vectorBytes = 16;
};

/// Replaces the schedules of the outputs and of all that they call. Returns the same as C++.
std::string autoschedule(const std::vector<FunctionPtr>& outputs, const Machine& machine);

} // namespace cw::pipeline
