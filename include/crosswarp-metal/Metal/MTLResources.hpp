#pragma once

#include "MTLTypes.hpp"

#include <cfloat>

namespace cw::metal {
struct Storage;
} // namespace cw::metal

// NOLINTBEGIN(readability-identifier-naming): metal-cpp's own.
namespace MTL {

class Texture;

/// What the descriptors of textures and heaps share.
class StorageDescriptor : public NS::Object {
  MTL_PROPERTY(StorageMode, storageMode, setStorageMode, StorageModeShared)
  MTL_PROPERTY(CPUCacheMode, cpuCacheMode, setCpuCacheMode, CPUCacheModeDefaultCache)
  MTL_PROPERTY(HazardTrackingMode, hazardTrackingMode, setHazardTrackingMode,
               HazardTrackingModeDefault)
  ResourceOptions resourceOptions() const {
    return cpuCacheMode_ | storageMode_ << 4 | hazardTrackingMode_ << 8;
  }
  void setResourceOptions(ResourceOptions options) {
    cpuCacheMode_ = static_cast<CPUCacheMode>(options & 15);
    storageMode_ = static_cast<StorageMode>(options >> 4 & 15);
    hazardTrackingMode_ = static_cast<HazardTrackingMode>(options >> 8 & 3);
  }
};

class TextureDescriptor : public NS::Allocated<TextureDescriptor, StorageDescriptor> {
  MTL_PROPERTY(TextureType, textureType, setTextureType, TextureType2D)
  MTL_PROPERTY(PixelFormat, pixelFormat, setPixelFormat, PixelFormatRGBA8Unorm)
  MTL_PROPERTY(NS::UInteger, width, setWidth, 1)
  MTL_PROPERTY(NS::UInteger, height, setHeight, 1)
  MTL_PROPERTY(NS::UInteger, depth, setDepth, 1)
  MTL_PROPERTY(NS::UInteger, mipmapLevelCount, setMipmapLevelCount, 1)
  MTL_PROPERTY(NS::UInteger, sampleCount, setSampleCount, 1)
  MTL_PROPERTY(NS::UInteger, arrayLength, setArrayLength, 1)
  MTL_PROPERTY(TextureUsage, usage, setUsage, TextureUsageShaderRead)
  MTL_PROPERTY(bool, allowGPUOptimizedContents, setAllowGPUOptimizedContents, true)
  static TextureDescriptor* texture2DDescriptor(PixelFormat format, NS::UInteger width,
                                                NS::UInteger height, bool isMipmapped);
  static TextureDescriptor* textureCubeDescriptor(PixelFormat format, NS::UInteger size,
                                                  bool isMipmapped);
  static TextureDescriptor* textureBufferDescriptor(PixelFormat format, NS::UInteger width,
                                                    ResourceOptions options, TextureUsage usage);
};

class Resource : public NS::Referencing<Resource, DeviceObject> {
public:
  ResourceOptions resourceOptions() const;
  StorageMode storageMode() const { return static_cast<StorageMode>(resourceOptions() >> 4 & 15); }
  CPUCacheMode cpuCacheMode() const { return static_cast<CPUCacheMode>(resourceOptions() & 15); }
  HazardTrackingMode hazardTrackingMode() const {
    return resourceOptions() & ResourceHazardTrackingModeUntracked ? HazardTrackingModeUntracked
                                                                   : HazardTrackingModeTracked;
  }
  NS::UInteger allocatedSize() const;
  /// Nothing is ever purged.
  PurgeableState setPurgeableState(PurgeableState /*state*/) { return PurgeableStateNonVolatile; }

  /// Not part of metal-cpp.
  const std::shared_ptr<cw::metal::Storage>& storage() const { return storage_; }

protected:
  std::shared_ptr<cw::metal::Storage> storage_;
};

using Allocation = Resource;

class Buffer : public NS::Referencing<Buffer, Resource> {
public:
  void* contents();
  NS::UInteger length() const { return allocatedSize(); }
  GPUAddress gpuAddress() const;
  /// A managed buffer is a shared one here.
  void didModifyRange(NS::Range /*range*/) {}
  Texture* newTexture(const TextureDescriptor* descriptor, NS::UInteger offset,
                      NS::UInteger bytesPerRow);
};

class Texture : public NS::Referencing<Texture, Resource> {
public:
  TextureType textureType() const;
  PixelFormat pixelFormat() const;
  TextureUsage usage() const;
  NS::UInteger width() const;
  NS::UInteger height() const;
  NS::UInteger depth() const;
  NS::UInteger arrayLength() const;
  NS::UInteger mipmapLevelCount() const;
  NS::UInteger sampleCount() const { return 1; }
  ResourceID gpuResourceID() const;
  Texture* newTextureView(PixelFormat format);
  Texture* newTextureView(PixelFormat format, TextureType type, NS::Range levels, NS::Range slices);

  void replaceRegion(Region region, NS::UInteger level, NS::UInteger slice, const void* bytes,
                     NS::UInteger bytesPerRow, NS::UInteger bytesPerImage);
  void replaceRegion(Region region, NS::UInteger level, const void* bytes,
                     NS::UInteger bytesPerRow) {
    replaceRegion(region, level, 0, bytes, bytesPerRow, 0);
  }
  void getBytes(void* bytes, NS::UInteger bytesPerRow, NS::UInteger bytesPerImage, Region region,
                NS::UInteger level, NS::UInteger slice);
  void getBytes(void* bytes, NS::UInteger bytesPerRow, Region region, NS::UInteger level) {
    getBytes(bytes, bytesPerRow, 0, region, level, 0);
  }
};

class SamplerDescriptor : public NS::Allocated<SamplerDescriptor, Labelled> {
  MTL_PROPERTY(SamplerMinMagFilter, minFilter, setMinFilter, SamplerMinMagFilterNearest)
  MTL_PROPERTY(SamplerMinMagFilter, magFilter, setMagFilter, SamplerMinMagFilterNearest)
  MTL_PROPERTY(SamplerMipFilter, mipFilter, setMipFilter, SamplerMipFilterNotMipmapped)
  MTL_PROPERTY(SamplerAddressMode, sAddressMode, setSAddressMode, SamplerAddressModeClampToEdge)
  MTL_PROPERTY(SamplerAddressMode, tAddressMode, setTAddressMode, SamplerAddressModeClampToEdge)
  MTL_PROPERTY(SamplerAddressMode, rAddressMode, setRAddressMode, SamplerAddressModeClampToEdge)
  MTL_PROPERTY(SamplerBorderColor, borderColor, setBorderColor, SamplerBorderColorTransparentBlack)
  MTL_PROPERTY(CompareFunction, compareFunction, setCompareFunction, CompareFunctionNever)
  MTL_PROPERTY(bool, normalizedCoordinates, setNormalizedCoordinates, true)
  MTL_PROPERTY(bool, supportArgumentBuffers, setSupportArgumentBuffers, false)
  MTL_PROPERTY(float, lodMinClamp, setLodMinClamp, 0)
  MTL_PROPERTY(float, lodMaxClamp, setLodMaxClamp, FLT_MAX)
  MTL_PROPERTY(NS::UInteger, maxAnisotropy, setMaxAnisotropy, 1)
};

class SamplerState : public NS::Referencing<SamplerState, DeviceObject> {
public:
  SamplerState(Device* device, ResourceID id) : id_(id) { device_ = device; }
  ResourceID gpuResourceID() const { return id_; }

private:
  ResourceID id_;
};

class HeapDescriptor : public NS::Allocated<HeapDescriptor, StorageDescriptor> {
  MTL_PROPERTY(NS::UInteger, size, setSize, 0)
  HeapDescriptor() { setStorageMode(StorageModePrivate); }
};

/// A budget: its resources never alias. As on a Mac, they are untracked by default.
class Heap : public NS::Referencing<Heap, DeviceObject> {
public:
  NS::UInteger size() const;
  NS::UInteger usedSize() const;
  NS::UInteger currentAllocatedSize() const { return size(); }
  NS::UInteger maxAvailableSize(NS::UInteger /*alignment*/) const { return size() - usedSize(); }
  Buffer* newBuffer(NS::UInteger length, ResourceOptions options);
  Texture* newTexture(const TextureDescriptor* descriptor);
};

class ResidencySetDescriptor : public NS::Allocated<ResidencySetDescriptor, Labelled> {
  MTL_PROPERTY(NS::UInteger, initialCapacity, setInitialCapacity, 0)
};

class ResidencySet : public NS::Referencing<ResidencySet, DeviceObject> {
public:
  void addAllocation(const Allocation* allocation);
  void removeAllocation(const Allocation* allocation);
  void removeAllAllocations();
  NS::UInteger allocationCount() const;
  // A change holds at once, and memory is always resident.
  void commit() {}
  void requestResidency() {}
  void endResidency() {}
};

} // namespace MTL
// NOLINTEND(readability-identifier-naming)
