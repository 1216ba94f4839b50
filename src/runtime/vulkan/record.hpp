// The Vulkan commands of each kind of work.
#pragma once

#include "runtime/vulkan/batch.hpp"

namespace cw::runtime::vulkan {

/// A fault that the kernel reports goes to `error` when the batch retires.
void recordLaunch(Batch& batch, const LaunchWork& launch, std::optional<Error>& error);

void recordFill(Batch& batch, const FillWork& fill);

std::uint64_t bytesOf(const CopyWork& copy);

/// Records the bytes from `begin` to `end` of a copy, counted as if its rows were packed. The
/// host's memory is read now, or written when the batch retires.
void recordCopy(Batch& batch, const CopyWork& copy, std::uint64_t begin, std::uint64_t end);

/// Does a copy whose sides the host can both reach.
void copyOnHost(const CopyWork& copy);

} // namespace cw::runtime::vulkan
