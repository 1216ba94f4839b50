// Runs a group with one coroutine for each work-item.
#pragma once

#include "backend/cpu/abi.hpp"

namespace cw::cpu::reference {

/// Returns false if a work-item trapped. `stackBytes` is for each work-item.
[[nodiscard]] bool runGroup(Entry entry, const Context& group, std::size_t stackBytes);

// What compiled code calls.

const Context* currentContext();
void barrier();

/// Follows each read of memory that another work-item may be about to change.
void poll();

/// Waits until no other work-item of the sub-group can reach `position` in this iteration of the
/// loops around it, and then does `meeting` with those that have. Positions grow along every path
/// but a loop's back edge, and a loop ends with a meeting of its own.
std::uint32_t meet(std::uint32_t meeting, std::uint32_t position, std::uint32_t value,
                   std::uint32_t sourceLane);

} // namespace cw::cpu::reference
