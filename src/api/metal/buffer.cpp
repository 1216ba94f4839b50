// Buffers, heaps and residency sets.
//
// A shared buffer is the device's own memory on the CPU and on an integrated GPU, and managed
// memory on CUDA. A discrete Vulkan GPU has no such thing, so there the host gets a mirror.
#include "api/metal/resources.hpp"

#include <cstring>

namespace cw::metal {

Storage::Storage(Device& device, MTL::ResourceOptions options, runtime::Buffer memory)
    : device(device), options(options), memory(std::move(memory)) {
  device.allocatedBytes += this->memory.size();
}

Storage::~Storage() {
  device.allocatedBytes -= memory.size();
}

StoragePtr allocate(Device& device, std::uint64_t size, MTL::ResourceOptions options, bool forHost,
                    const void* contents) {
  runtime::Device& target = device.device;
  forHost &= (options & MTL::ResourceStorageModePrivate) == 0;
  const bool isMirrored = forHost && target.properties().kind == runtime::DeviceKind::Vulkan &&
                          !target.properties().unifiedMemory;
  const auto sharing = forHost && !isMirrored ? runtime::Sharing::Managed : runtime::Sharing::None;
  auto storage = std::make_shared<Storage>(
      device, options, runtime::Buffer(size, {.device = &target, .sharing = sharing}));
  if (!forHost) {
    (contents ? device.transfers.copy(contents, storage->memory, {size})
              : device.transfers.fill(storage->memory, Bytes(1)))
        ->wait();
    return storage;
  }
  storage->isMirrored = isMirrored;
  if (isMirrored)
    storage->mirror =
        runtime::Buffer(size, {.device = &target, .sharing = runtime::Sharing::Pinned});
  storage->host = (isMirrored ? storage->mirror : storage->memory).hostPointer(target);
  if (contents)
    std::memcpy(storage->host, contents, size);
  else
    std::memset(storage->host, 0, size);
  return storage;
}

void Members::add(const MTL::Resource& resource) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(all_, std::mem_fn(&std::weak_ptr<Storage>::expired));
  all_.insert(resource.storage());
}

void Members::remove(const MTL::Resource* resource) {
  const std::scoped_lock lock(mutex_);
  if (resource)
    all_.erase(resource->storage());
  else
    all_.clear();
}

std::vector<StoragePtr> Members::live() const {
  const std::scoped_lock lock(mutex_);
  std::vector<StoragePtr> found;
  for (const std::weak_ptr<Storage>& member : all_)
    if (StoragePtr storage = member.lock())
      found.push_back(std::move(storage));
  return found;
}

Heap::Heap(MTL::Device* device, const MTL::HeapDescriptor& descriptor)
    : bytes(descriptor.size()), options(descriptor.resourceOptions()) {
  device_ = device;
  if (descriptor.hazardTrackingMode() == MTL::HazardTrackingModeDefault)
    options |= MTL::ResourceHazardTrackingModeUntracked;
}

namespace {

/// Null if the heap is full, which is no mistake.
template <class Resource>
Resource* adopt(Heap& heap, Resource* resource) {
  if (!resource || resource->allocatedSize() > heap.maxAvailableSize(1)) {
    resource->release();
    return nullptr;
  }
  resource->storage()->options = heap.options;
  heap.members.add(*resource);
  return resource;
}

} // namespace
} // namespace cw::metal

namespace MTL {
using cw::metal::adopt;
using cw::metal::guarded;
using cw::metal::own;

Buffer* Device::newBuffer(NS::UInteger length, ResourceOptions options) {
  return newBuffer(nullptr, length, options);
}

Buffer* Device::newBuffer(const void* bytes, NS::UInteger length, ResourceOptions options) {
  return guarded(nullptr, [&]() -> Buffer* {
    return new cw::metal::Buffer(allocate(own(this), length, options, /*forHost=*/true, bytes));
  });
}

Buffer* Device::newBuffer(const void* memory, NS::UInteger length, ResourceOptions options,
                          const std::function<void(void*, NS::UInteger)>& deallocator) {
  return guarded(nullptr, [&]() -> Buffer* {
    cw::runtime::Device& target = own(this).device;
    void* host = const_cast<void*>(memory);
    if (!host)
      cw::metal::misuse("the memory of a buffer is null");
    const cw::runtime::Buffer buffer(
        length, {.device = &target, .hostMemory = target.usesHostMemory() ? host : nullptr});
    if (deallocator)
      buffer.onRelease([=] { deallocator(host, length); });
    auto storage = std::make_shared<cw::metal::Storage>(own(this), options, buffer);
    storage->host = static_cast<std::byte*>(host);
    storage->isMirrored = !target.usesHostMemory();
    return new cw::metal::Buffer(std::move(storage));
  });
}

ResourceOptions Resource::resourceOptions() const {
  return storage_->options;
}

NS::UInteger Resource::allocatedSize() const {
  return this ? storage_->memory.size() : 0;
}

void* Buffer::contents() {
  return this ? storage_->host : nullptr;
}

GPUAddress Buffer::gpuAddress() const {
  return this ? storage_->memory.address(storage_->device.device) : 0;
}

Heap* Device::newHeap(const HeapDescriptor* descriptor) {
  return new cw::metal::Heap(this, *descriptor);
}

NS::UInteger Heap::size() const {
  return own(this).bytes;
}

NS::UInteger Heap::usedSize() const {
  NS::UInteger used = 0;
  for (const cw::metal::StoragePtr& storage : own(this).members.live())
    used += storage->memory.size();
  return used;
}

Buffer* Heap::newBuffer(NS::UInteger length, ResourceOptions /*options*/) {
  return adopt(own(this), device()->newBuffer(length, own(this).options));
}

Texture* Heap::newTexture(const TextureDescriptor* descriptor) {
  return adopt(own(this), device()->newTexture(descriptor));
}

ResidencySet* Device::newResidencySet(const ResidencySetDescriptor* /*descriptor*/,
                                      NS::Error** error) {
  return guarded(error, [&]() -> ResidencySet* { return new cw::metal::ResidencySet(this); });
}

void ResidencySet::addAllocation(const Allocation* allocation) {
  if (allocation)
    own(this).members.add(*allocation);
}

void ResidencySet::removeAllocation(const Allocation* allocation) {
  if (allocation)
    own(this).members.remove(allocation);
}

void ResidencySet::removeAllAllocations() {
  own(this).members.remove(nullptr);
}

NS::UInteger ResidencySet::allocationCount() const {
  return own(this).members.live().size();
}

} // namespace MTL
