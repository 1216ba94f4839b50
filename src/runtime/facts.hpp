// Finding and comparing the facts about a launch that a variant may rely on.
#pragma once

#include "ir/launch.hpp"
#include "runtime/stream.hpp"

#include <span>
#include <string>

namespace cw::runtime {

/// All that holds for a launch, but for its grid size and scalars. `buffers` are its non-null
/// buffer arguments, and `largestAllocation` is the size of the largest that one of them lies in.
ir::LaunchFacts factsOf(const ir::KernelInfo& kernel, const ir::Grid& grid,
                        std::span<const MemoryAccess> buffers, std::uint64_t largestAllocation);

/// Whether `weaker` holds for every launch for which `stronger` does.
bool implies(const ir::LaunchFacts& stronger, const ir::LaunchFacts& weaker);

/// For the trace and the disk cache: "generic", or "group 64x1x1, small grid, argument 2 = 100".
std::string describe(const ir::LaunchFacts& facts);

} // namespace cw::runtime
