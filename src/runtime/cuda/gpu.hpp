#pragma once

#include "runtime/cuda/context.hpp"
#include "runtime/cuda/pool.hpp"

#include <atomic>

namespace cw::runtime::cuda {

/// What the kernels and streams of one GPU share. It is made at the first need, and then stays.
struct Gpu {
  static constexpr std::uint64_t kIdleSharedBytes = std::uint64_t{256} << 20;

  Gpu(const Driver& driver, int device, const DeviceProperties& properties)
      : properties(properties), context(driver, device),
        memory(context, Sharing::None, properties.memoryBytes / 4),
        pinned(context, Sharing::Pinned, kIdleSharedBytes),
        managed(context, Sharing::Managed, kIdleSharedBytes) {}

  const DeviceProperties& properties;
  Context context;
  Pool memory;
  Pool pinned;
  Pool managed;
  std::atomic<bool> hasBuiltGraph = false;
};

} // namespace cw::runtime::cuda
