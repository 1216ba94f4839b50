#pragma once

#include "check/report.hpp"

namespace cw::check {

/// The host's call that returns to `returnAddress`: its line if the program was built with -g, and
/// otherwise its offset in its file, which is added to `what`.
Step callSite(const void* returnAddress, const std::string& what);

} // namespace cw::check
