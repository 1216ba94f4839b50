#pragma once

#include "runtime/buffer.hpp"

#include <map>
#include <mutex>

namespace cw::opencl {

/// A context's shared virtual memory: host memory, for the devices that work in it.
class SharedMemory {
public:
  void* allocate(std::size_t size, std::size_t alignment);
  /// Commands that use it keep it alive.
  void free(const void* pointer);

  /// The view from `pointer` to the end of its allocation, or null if it is not in one.
  [[nodiscard]] runtime::Buffer find(const void* pointer) const;

private:
  mutable std::mutex mutex_;
  std::map<const void*, runtime::Buffer> allocations_;
};

} // namespace cw::opencl
