// Allocations, carved from a few large blocks: a driver's own are slow, and may number only 4,096.
#pragma once

#include "runtime/vulkan/context.hpp"
#include "runtime/vulkan/host_pages.hpp"

#include <list>
#include <map>

namespace cw::runtime::vulkan {

class Slice;

class Heap {
public:
  enum class Use : std::uint8_t {
    Buffers, ///< On the device. With unified memory the host sees it too.
    Staging, ///< On the host.
  };

  Heap(const Context& context, Use use) : context_(context), use_(use) {}

  /// Throws ErrorKind::OutOfMemory. For memory that `isShared`, the host's address is the device's
  /// too, where the driver allows that.
  [[nodiscard]] std::unique_ptr<Slice> allocate(std::uint64_t bytes, bool isShared = false);

  /// Whether the host sees one of the blocks at `pointer`.
  [[nodiscard]] bool holds(const std::byte* pointer);

private:
  friend class Slice;

  /// One allocation of the driver's, with a buffer over all of it.
  struct Block {
    std::unique_ptr<HostPages> pages; ///< What `memory` was imported from, if it was.
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> buffer;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
    std::byte* host = nullptr;
    std::map<std::uint64_t, std::uint64_t> gaps; ///< Their sizes, by offset. No two touch.
    std::size_t slices = 0;
    bool isShared = false;
  };

  [[nodiscard]] Block createBlock(std::uint64_t bytes, std::unique_ptr<HostPages> pages) const;
  [[nodiscard]] Block createSharedBlock(std::uint64_t bytes) const;
  [[nodiscard]] std::uint32_t chooseType(std::uint32_t allowed) const;
  std::unique_ptr<Slice> carve(Block& block, std::uint64_t bytes);
  void release(Block& block, std::uint64_t offset, std::uint64_t bytes);

  const Context& context_;
  Use use_;
  std::mutex mutex_;
  std::list<Block> blocks_;
};

class Slice final : public Memory {
public:
  Slice(Heap& heap, Heap::Block& block, std::uint64_t offset, std::uint64_t bytes)
      : heap_(heap), block_(block), offset_(offset), bytes_(bytes) {}
  ~Slice() override { heap_.release(block_, offset_, bytes_); }

  [[nodiscard]] std::uint64_t address() const override { return block_.address + offset_; }
  [[nodiscard]] std::byte* hostPointer() const override {
    return block_.host ? block_.host + offset_ : nullptr;
  }
  [[nodiscard]] VkBuffer buffer() const { return block_.buffer.get(); }
  [[nodiscard]] std::uint64_t offset() const { return offset_; } ///< Into buffer().

private:
  Heap& heap_;
  Heap::Block& block_;
  std::uint64_t offset_;
  std::uint64_t bytes_;
};

} // namespace cw::runtime::vulkan
