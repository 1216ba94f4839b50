#pragma once

#include "runtime/queue.hpp"

#include <map>
#include <mutex>

namespace cw::opencl {

/// A context's shared virtual memory. An allocation has one address for the host, the CPU and the
/// GPU that it was made for. Any other GPU works in a copy, at another address.
class SharedMemory {
public:
  /// `gpu` may be null.
  void* allocate(std::size_t size, std::size_t alignment, runtime::Device* gpu);
  /// Commands that use it keep it alive.
  void free(const void* pointer);

  /// The view from `pointer` to the end of its allocation, or null if it is not in one.
  [[nodiscard]] runtime::Buffer find(const void* pointer) const;

  void addMapping(runtime::Mapping mapping);
  /// Forgets the latest mapping at `pointer`, if there is one.
  [[nodiscard]] std::optional<runtime::Mapping> takeMapping(const void* pointer);

private:
  mutable std::mutex mutex_;
  std::map<const void*, runtime::Buffer> allocations_;
  std::multimap<const void*, runtime::Mapping> mappings_;
};

} // namespace cw::opencl
