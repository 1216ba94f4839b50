// A thread runs one group at a time, so it keeps one piece of memory for them all.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cw::cpu {

/// At least `bytes` of this thread's work-group memory. It may move what an earlier call gave.
std::byte* reserveLocalMemory(std::size_t bytes);

bool isInLocalMemory(std::uint64_t address);

} // namespace cw::cpu
