// Memory in the host's RAM, which the CPU works in and through which GPUs exchange contents.
#pragma once

#include "runtime/device.hpp"

namespace cw::runtime {

/// Large allocations lie in huge pages. Throws ErrorKind::OutOfMemory.
std::unique_ptr<Memory> allocateHostMemory(std::uint64_t bytes);

/// Memory that stays the caller's.
std::unique_ptr<Memory> borrowHostMemory(void* memory);

} // namespace cw::runtime
