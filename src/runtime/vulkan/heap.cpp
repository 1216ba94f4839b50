#include "runtime/vulkan/heap.hpp"

#include "runtime/stream.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace cw::runtime::vulkan {
namespace {

constexpr std::uint64_t kBlockBytes = std::uint64_t{32} << 20;
constexpr std::uint64_t kImportGranule = std::uint64_t{64} << 10;

constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kLikeHostMemory = kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

std::uint64_t aligned(std::uint64_t value) {
  return (value + kBufferAlignment - 1) & ~(kBufferAlignment - 1);
}

} // namespace

std::uint32_t Heap::chooseType(std::uint32_t allowed) const {
  std::vector<VkMemoryPropertyFlags> wishes{kLikeHostMemory, kMappable};
  if (use_ == Use::Buffers && context_.adapter.properties.unifiedMemory)
    wishes = {kLikeHostMemory | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, kLikeHostMemory,
              VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  else if (use_ == Use::Buffers)
    wishes = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  const VkPhysicalDeviceMemoryProperties& memory = context_.adapter.memory;
  for (const VkMemoryPropertyFlags wish : wishes)
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type)
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wish) == wish)
        return type;
  throw Error(ErrorKind::DeviceFault, "the Vulkan driver has no type of memory for buffers");
}

Heap::Block Heap::createBlock(std::uint64_t bytes, std::unique_ptr<HostPages> pages) const {
  constexpr auto kFromHost = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  const DeviceFunctions& vk = context_.vk;
  Block block{.pages = std::move(pages), .size = bytes};
  const VkExternalMemoryBufferCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr, kFromHost};
  block.buffer = CW_VULKAN_CREATE(
      context_, Buffer,
      {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
       .pNext = block.pages ? &external : nullptr,
       .size = bytes,
       .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(context_.device, block.buffer.get(), &needs);
  VkImportMemoryHostPointerInfoEXT imported{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
                                            nullptr, kFromHost};
  if (block.pages) {
    imported.pHostPointer = block.pages->start();
    VkMemoryHostPointerPropertiesEXT fits{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    check(vk.vkGetMemoryHostPointerPropertiesEXT(context_.device, kFromHost, imported.pHostPointer,
                                                 &fits),
          "vkGetMemoryHostPointerPropertiesEXT");
    needs.memoryTypeBits &= fits.memoryTypeBits;
  }
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .pNext = block.pages ? &imported : nullptr,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const std::uint32_t type = chooseType(needs.memoryTypeBits);
  block.memory =
      context_.create("vkAllocateMemory", vk.vkAllocateMemory, vk.vkFreeMemory,
                      {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
  check(vk.vkBindBufferMemory(context_.device, block.buffer.get(), block.memory.get(), 0),
        "vkBindBufferMemory");
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = block.buffer.get()};
  block.address = vk.vkGetBufferDeviceAddress(context_.device, &info);

  const VkMemoryPropertyFlags properties = context_.adapter.memory.memoryTypes[type].propertyFlags;
  if (block.pages) {
    block.host = block.pages->alsoAt(block.address);
  } else if (use_ == Use::Staging || (context_.adapter.properties.unifiedMemory &&
                                      (properties & kLikeHostMemory) == kLikeHostMemory)) {
    void* host = nullptr;
    check(vk.vkMapMemory(context_.device, block.memory.get(), 0, VK_WHOLE_SIZE, 0, &host),
          "vkMapMemory");
    block.host = static_cast<std::byte*>(host);
  }
  const std::uint64_t start = aligned(block.address) - block.address;
  block.gaps[start] = bytes - start;
  return block;
}

/// Vulkan cannot be asked which of the host's memory a driver will import.
Heap::Block Heap::createSharedBlock(std::uint64_t bytes) const {
  bytes = (bytes + kImportGranule - 1) & ~(kImportGranule - 1);
  Block block;
  if (!context_.vk.vkGetMemoryHostPointerPropertiesEXT ||
      attempt([&] { block = createBlock(bytes, std::make_unique<HostPages>(bytes)); }))
    block = createBlock(bytes, nullptr);
  block.isShared = true;
  return block;
}

std::unique_ptr<Slice> Heap::carve(Block& block, std::uint64_t bytes) {
  const auto gap =
      std::ranges::find_if(block.gaps, [&](const auto& each) { return each.second >= bytes; });
  if (gap == block.gaps.end())
    return nullptr;
  const auto [offset, size] = *gap;
  if (size > bytes)
    block.gaps[offset + bytes] = size - bytes;
  block.gaps.erase(gap);
  ++block.slices;
  return std::make_unique<Slice>(*this, block, offset, bytes);
}

std::unique_ptr<Slice> Heap::allocate(std::uint64_t bytes, bool isShared) {
  bytes = aligned(bytes);
  const std::scoped_lock lock(mutex_);
  for (Block& block : blocks_)
    if (std::unique_ptr<Slice> slice = block.isShared == isShared ? carve(block, bytes) : nullptr)
      return slice;
  const std::uint64_t size = std::max(kBlockBytes, bytes + kBufferAlignment);
  return carve(
      blocks_.emplace_back(isShared ? createSharedBlock(size) : createBlock(size, nullptr)), bytes);
}

bool Heap::holds(const std::byte* pointer) {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(blocks_, [&](const Block& block) {
    return block.host && block.host <= pointer && pointer < block.host + block.size;
  });
}

void Heap::release(Block& block, std::uint64_t offset, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto gap = block.gaps.emplace(offset, bytes).first;
  if (gap != block.gaps.begin() && std::prev(gap)->first + std::prev(gap)->second == offset)
    --gap;
  for (auto next = std::next(gap);
       next != block.gaps.end() && gap->first + gap->second == next->first;
       next = block.gaps.erase(next))
    gap->second += next->second;

  // One empty block of the usual size is kept for the next allocation.
  const auto isSpare = [&](const Block& each) {
    return each.slices == 0 && each.isShared == block.isShared;
  };
  if (--block.slices == 0 &&
      (block.size > kBlockBytes || std::ranges::count_if(blocks_, isSpare) > 1))
    blocks_.remove_if([&](const Block& each) { return &each == &block; });
}

} // namespace cw::runtime::vulkan
