#pragma once

#include "runtime/stream.hpp"

#include <memory>

namespace cw::runtime {

/// The CPU's stream under the checker. submit() takes check::runningCommand() to describe its work.
std::unique_ptr<Stream> makeCheckedStream();

} // namespace cw::runtime
