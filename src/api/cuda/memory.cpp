#include "api/cuda/memory.hpp"

#include "api/cuda/stream.hpp"

#include <cstring>

namespace cw::cudart {
namespace {

using runtime::Sharing;

constexpr std::uint64_t kLargeBytes = 2 << 20;

std::uintptr_t addressOf(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

/// The block that begins at `pointer`, once the device has finished with it.
void releaseAfterWork(void* pointer, bool isHost) {
  Context& context = current();
  if (!pointer)
    return;
  const auto [block, offset] = locate(pointer);
  require(block && offset == 0 && block->owner == Block::Owner::Program && block->isLive &&
          (block->type == cudaMemoryTypeHost) == isHost);
  context.synchronise();
  release(pointer);
}

void requireManaged(const void* pointer, std::size_t bytes) {
  const auto [block, offset] = locate(pointer);
  require(current().properties.pageableMemoryAccess ||
          (block && block->type == cudaMemoryTypeManaged && bytes <= block->size - offset));
}

} // namespace

std::map<std::uintptr_t, Block>& blocks() {
  static auto& all = *new std::map<std::uintptr_t, Block>;
  return all;
}

runtime::Buffer Location::viewFor(const Context& context) const {
  if (!block || !block->buffer || block->context != &context)
    return {};
  return block->buffer.slice(offset, block->size - offset);
}

Location locate(const void* pointer) {
  auto entry = blocks().upper_bound(addressOf(pointer));
  if (entry == blocks().begin())
    return {};
  const std::uint64_t offset = addressOf(pointer) - (--entry)->first;
  return offset < entry->second.size ? Location{&entry->second, offset} : Location{};
}

void* allocate(Context& context, std::uint64_t bytes, cudaMemoryType type) {
  if (bytes == 0)
    return nullptr;
  const Sharing sharing = type == cudaMemoryTypeDevice ? Sharing::None
                          : type == cudaMemoryTypeHost ? Sharing::Pinned
                                                       : Sharing::Managed;
  const runtime::Buffer buffer(bytes, {.device = &context.device, .sharing = sharing});
  void* pointer = sharing == Sharing::None ? reinterpret_cast<void*>(buffer.address(context.device))
                                           : buffer.hostPointer(context.device);
  // Fresh memory from NVIDIA's driver is zero, and programs rely on it. Large blocks are new pages.
  if (bytes < kLargeBytes && (sharing != Sharing::None || context.device.usesHostMemory()))
    std::memset(pointer, 0, bytes);
  blocks().insert_or_assign(addressOf(pointer), Block{&context, type, bytes, buffer});
  return pointer;
}

void release(const void* pointer) {
  Block* block = locate(pointer).block;
  if (!block)
    return;
  if (block->pool && block->isLive)
    block->pool->used -= block->size;
  block->isLive = false;
  if (!block->isInGraph)
    blocks().erase(addressOf(pointer));
}

void forgetMemory(const Context& context) {
  std::erase_if(blocks(), [&](const auto& entry) { return entry.second.context == &context; });
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return guarded([&] {
    at(pointer) = nullptr;
    *pointer = allocate(current(), bytes, cudaMemoryTypeDevice);
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return guarded([&] {
    constexpr std::size_t kStep = cw::runtime::kBufferAlignment;
    std::size_t bytes = 0;
    at(pitch) = (width + kStep - 1) / kStep * kStep;
    require(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes),
            cudaErrorMemoryAllocation);
    at(pointer) = allocate(current(), bytes, cudaMemoryTypeDevice);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  std::size_t rows = 0;
  if (const cudaError_t error = guarded([&] {
        at(pointer) = {.xsize = extent.width, .ysize = extent.height};
        require(!__builtin_mul_overflow(extent.height, extent.depth, &rows),
                cudaErrorMemoryAllocation);
      }))
    return error;
  return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    require(pointer && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost));
    *pointer = allocate(current(), bytes, cudaMemoryTypeManaged);
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    require(pointer && flags < 2 * cudaHostAllocWriteCombined);
    *pointer = allocate(current(), bytes, cudaMemoryTypeHost);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaFree(void* pointer) {
  return guarded([&] { releaseAfterWork(pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return guarded([&] { releaseAfterWork(pointer, true); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return guarded([&] {
    require(pointer && bytes != 0);
    const auto next = blocks().lower_bound(addressOf(pointer));
    require(!locate(pointer).block &&
                (next == blocks().end() || next->first - addressOf(pointer) >= bytes),
            cudaErrorHostMemoryAlreadyRegistered);
    Block block{&current(), cudaMemoryTypeHost, bytes, {}, Block::Owner::Registration};
    if (current().device.usesHostMemory())
      block.buffer = cw::runtime::Buffer(bytes, {.hostMemory = pointer});
    blocks().emplace(addressOf(pointer), block);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return guarded([&] {
    const auto [block, offset] = locate(pointer);
    require(block && offset == 0 && block->owner == Block::Owner::Registration,
            cudaErrorHostMemoryNotRegistered);
    current().synchronise();
    release(pointer);
  });
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned flags) {
  return guarded([&] {
    const Location location = locate(host);
    require(flags == 0 && location.block && location.block->type != cudaMemoryTypeDevice);
    if (!location.viewFor(current()))
      throw Failure{cudaErrorNotSupported,
                    "only the cpu device can map memory from cudaHostRegister: use cudaHostAlloc"};
    at(device) = host;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return guarded([&] {
    void* same = const_cast<void*>(pointer);
    const Block* block = locate(pointer).block;
    at(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    if (block)
      *attributes = {block->type, block->context->ordinal, block->buffer ? same : nullptr,
                     block->type == cudaMemoryTypeDevice ? nullptr : same};
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return guarded([&] {
    const Context& context = current();
    at(available) = at(total) = context.properties.totalGlobalMem;
    for (const auto& [address, block] : blocks())
      if (block.context == &context && block.type != cudaMemoryTypeHost)
        *available -= std::min(*available, block.size);
  });
}

// Managed memory is always within reach of both sides, so these are hints.

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation /*location*/,
                                 unsigned /*flags*/, cudaStream_t stream) {
  return guarded([&] {
    streamOf(stream);
    requireManaged(pointer, bytes);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
  return guarded([&] { requireManaged(pointer, bytes); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned /*flags*/) {
  return cudaMemPrefetchAsync(pointer, bytes, {}, 0, stream);
}
