#pragma once

#include "runtime/kernel.hpp"
#include "runtime/launch_shape.hpp"
#include "runtime/timeline.hpp"

namespace cw::runtime {

/// Checks a launch, takes a snapshot of its arguments and chooses its variant. Throws as
/// Queue::launch does.
Command launchCommand(Device& device, const Kernel& kernel, const LaunchShape& shape);

} // namespace cw::runtime
