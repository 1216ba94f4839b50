#pragma once

#include "check/observer.hpp"
#include "check/sites.hpp"
#include "ir/launch.hpp"

#include <functional>

namespace cw::check {

/// Calls `run` for each group, which runs `code` one work-item at a time, and reports what that did
/// wrong. `abandon` ends the launch from inside a work-item.
void checkLaunch(const CheckedCode& code, const ir::Grid& grid, Command& command, void (*abandon)(),
                 const std::function<void(std::uint64_t)>& run);

} // namespace cw::check
