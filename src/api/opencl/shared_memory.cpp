#include "api/opencl/shared_memory.hpp"

#include "api/opencl/failure.hpp"

#include <cstdlib>

namespace cw::opencl {

void* SharedMemory::allocate(std::size_t size, std::size_t alignment, runtime::Device* gpu) {
  alignment = std::max(alignment, runtime::kBufferAlignment);
  void* pointer = nullptr;
  runtime::Buffer buffer;
  if (gpu) {
    std::size_t room = size + alignment - runtime::kBufferAlignment;
    buffer = runtime::Buffer(room, {.device = gpu, .sharing = runtime::Sharing::Managed});
    pointer = buffer.hostPointer(*gpu);
    require(reinterpret_cast<std::uintptr_t>(pointer) == buffer.address(*gpu) &&
                std::align(alignment, size, pointer, room),
            CL_OUT_OF_RESOURCES);
    buffer = buffer.slice(buffer.size() - room, size);
  } else {
    pointer = std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
    require(pointer, CL_OUT_OF_HOST_MEMORY);
    buffer = runtime::Buffer(size, {.hostMemory = pointer});
    buffer.onRelease([pointer] { std::free(pointer); });
  }
  const std::scoped_lock lock(mutex_);
  allocations_.emplace(pointer, buffer);
  return pointer;
}

void SharedMemory::free(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto freed = allocations_.extract(pointer);
  if (freed)
    mappings_.erase(
        mappings_.lower_bound(pointer),
        mappings_.lower_bound(static_cast<const std::byte*>(pointer) + freed.mapped().size()));
}

runtime::Buffer SharedMemory::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto next = allocations_.upper_bound(pointer);
  if (next == allocations_.begin())
    return {};
  const auto& [start, buffer] = *std::prev(next);
  const std::uint64_t offset =
      reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start);
  return offset < buffer.size() ? buffer.slice(offset, buffer.size() - offset) : runtime::Buffer();
}

void SharedMemory::addMapping(runtime::Mapping mapping) {
  const std::scoped_lock lock(mutex_);
  const void* pointer = mapping.pointer;
  mappings_.emplace(pointer, std::move(mapping));
}

std::optional<runtime::Mapping> SharedMemory::takeMapping(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = mappings_.equal_range(pointer);
  if (first == end)
    return std::nullopt;
  return std::move(mappings_.extract(std::prev(end)).mapped());
}

} // namespace cw::opencl
