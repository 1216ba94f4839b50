// For sharing memory with the other users of CUDA in the process, such as PyTorch. They work in the
// same context, the GPU's primary one. Each function takes a device of DeviceKind::Cuda.
#pragma once

#include "runtime/device.hpp"

namespace cw::runtime::cuda {

/// The handle of the legacy default stream, in the driver's API and in DLPack.
inline constexpr std::uintptr_t kDefaultStream = 1;

/// Its number in CUDA's APIs, which also count the GPUs that are too old for us.
int ordinalOf(const Device& device);

enum class Streams : std::uint8_t { Default, All };

/// Returns when the work that is now on those streams has ended. Queues are not ordered with them.
void awaitNeighbours(Device& device, Streams streams);

} // namespace cw::runtime::cuda
