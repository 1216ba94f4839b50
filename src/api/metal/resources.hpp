#pragma once

#include "api/metal/device.hpp"
#include "check/observer.hpp"

#include <set>

namespace cw::metal {

/// The memory of a buffer or a texture, which views share.
struct Storage {
  Storage(Device& device, MTL::ResourceOptions options, runtime::Buffer memory);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  Device& device;
  MTL::ResourceOptions options;
  runtime::Buffer memory;
  std::byte* host = nullptr; ///< What contents() gives.
  /// `host` is other memory, which command buffers copy from and to. `mirror` owns it, if we do.
  bool isMirrored = false;
  runtime::Buffer mirror;

  /// For the checker: by queue, the encoders that have written it, and all that have used it.
  std::map<const void*, std::pair<check::Clock, check::Clock>> history;
};

using StoragePtr = std::shared_ptr<Storage>;

/// Zeroed, unless there are `contents`. Only if it is `forHost` may it have a host pointer.
StoragePtr allocate(Device& device, std::uint64_t size, MTL::ResourceOptions options, bool forHost,
                    const void* contents = nullptr);

struct Buffer final : MTL::Buffer {
  explicit Buffer(StoragePtr storage) {
    device_ = &storage->device;
    storage_ = std::move(storage);
  }

  /// Throws if it does not lie inside.
  [[nodiscard]] runtime::Buffer part(std::uint64_t offset, std::uint64_t size) const {
    return storage_->memory.slice(offset, size);
  }
};
CW_OWN(Buffer, Buffer)

struct Texture final : MTL::Texture {
  Texture(StoragePtr storage, MTL::TextureType type, MTL::PixelFormat format,
          MTL::TextureUsage usage, std::vector<runtime::ImageLevel> levels);

  /// The first texel of a region. Throws if that leaves the texture.
  [[nodiscard]] runtime::Place placeOf(const MTL::Region& region, std::uint64_t level,
                                       std::uint64_t slice) const;
  [[nodiscard]] runtime::Extent extentOf(const MTL::Size& size) const {
    return {size.width * image.format().texelBytes(), size.height, size.depth};
  }

  MTL::TextureType type;
  MTL::PixelFormat format;
  MTL::TextureUsage uses;
  runtime::Image image;
};
CW_OWN(Texture, Texture)

/// Fills each level but the first from the one before. Returns when it is done.
void generateMipmaps(const Texture& texture, runtime::Queue& queue);

/// The resources that a heap or a residency set lets kernels reach through argument buffers.
class Members {
public:
  void add(const MTL::Resource& resource);
  void remove(const MTL::Resource* resource); ///< All of them, for null.
  [[nodiscard]] std::vector<StoragePtr> live() const;

private:
  mutable std::mutex mutex_;
  std::set<std::weak_ptr<Storage>, std::owner_less<>> all_;
};

struct Heap final : MTL::Heap {
  Heap(MTL::Device* device, const MTL::HeapDescriptor& descriptor);

  std::uint64_t bytes;
  MTL::ResourceOptions options;
  Members members;
};
CW_OWN(Heap, Heap)

struct ResidencySet final : MTL::ResidencySet {
  explicit ResidencySet(MTL::Device* device) { device_ = device; }

  Members members;
};
CW_OWN(ResidencySet, ResidencySet)

} // namespace cw::metal
