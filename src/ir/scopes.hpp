// The constant operands of barriers and fences.
#pragma once

#include <cstdint>

namespace cw::ir {

/// Who takes part in a barrier, or sees a fence or an atomic. On LLVM's atomics these are the
/// sync scopes "singlethread", "subgroup", "workgroup", "device" and the default one.
enum class Scope : std::uint8_t { WorkItem, Subgroup, Group, Device, System };

enum class MemoryOrder : std::uint8_t { Relaxed, Acquire, Release, AcquireRelease, Sequential };

/// The bits of the `spaces` operand of barriers and fences.
inline constexpr unsigned kLocalSpaceBit = 1;
inline constexpr unsigned kGlobalSpaceBit = 2;
inline constexpr unsigned kImageSpaceBit = 4;

} // namespace cw::ir
