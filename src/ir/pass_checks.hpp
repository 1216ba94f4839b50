#pragma once

namespace cw::ir {

/// From now on, this process verifies the IR after every pass. Tests call this first.
void verifyEveryPass();
bool verifiesEveryPass();

} // namespace cw::ir
