// Publishes a queue's commands to the checker. Used only when it is enabled.
#pragma once

#include "check/observer.hpp"
#include "runtime/timeline.hpp"

namespace cw::runtime {

class Kernel;

/// Describes a launch. Other commands need no description before they are enqueued.
std::shared_ptr<check::Command> observeLaunch(const Kernel& kernel, const Command& command);

/// Submits `command`, and tells the checker what it uses.
void submitObserved(const Device& device, Stream& stream, Command& command);

} // namespace cw::runtime
