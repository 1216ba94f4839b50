#pragma once

#include "MTLCommands.hpp"

// NOLINTBEGIN(readability-identifier-naming): metal-cpp's own.
namespace MTL {

class ComputePipelineReflection;
using AutoreleasedComputePipelineReflection = ComputePipelineReflection*;

/// A call that fails gives null. If it has no error to set, it says why on standard error.
class Device : public NS::Referencing<Device> {
public:
  NS::String* name() const;
  std::uint64_t registryID() const;
  bool supportsFamily(GPUFamily family) const;
  bool hasUnifiedMemory() const;
  bool lowPower() const { return false; }
  bool headless() const { return true; }
  bool removable() const { return false; }
  bool isLowPower() const { return lowPower(); }
  bool isHeadless() const { return headless(); }
  bool isRemovable() const { return removable(); }
  bool supportsRaytracing() const { return false; }
  bool supports32BitFloatFiltering() const { return true; }
  ArgumentBuffersTier argumentBuffersSupport() const { return ArgumentBuffersTier2; }
  ReadWriteTextureTier readWriteTextureSupport() const { return ReadWriteTextureTier2; }
  Size maxThreadsPerThreadgroup() const;
  NS::UInteger maxThreadgroupMemoryLength() const;
  NS::UInteger maxBufferLength() const;
  std::uint64_t recommendedMaxWorkingSetSize() const;
  NS::UInteger currentAllocatedSize() const;
  NS::UInteger minimumLinearTextureAlignmentForPixelFormat(PixelFormat /*format*/) const {
    return 16;
  }
  NS::UInteger minimumTextureBufferAlignmentForPixelFormat(PixelFormat /*format*/) const {
    return 16;
  }
  SizeAndAlign heapBufferSizeAndAlign(NS::UInteger length, ResourceOptions /*options*/) const {
    return {length, 256};
  }
  SizeAndAlign heapTextureSizeAndAlign(const TextureDescriptor* descriptor) const;

  CommandQueue* newCommandQueue(NS::UInteger mostCommandBuffers = 64);
  Buffer* newBuffer(NS::UInteger length, ResourceOptions options);
  Buffer* newBuffer(const void* bytes, NS::UInteger length, ResourceOptions options);
  /// Works in the caller's memory.
  Buffer* newBuffer(const void* memory, NS::UInteger length, ResourceOptions options,
                    const std::function<void(void*, NS::UInteger)>& deallocator);
  Texture* newTexture(const TextureDescriptor* descriptor);
  SamplerState* newSamplerState(const SamplerDescriptor* descriptor);
  Heap* newHeap(const HeapDescriptor* descriptor);
  ResidencySet* newResidencySet(const ResidencySetDescriptor* descriptor, NS::Error** error);
  Fence* newFence();
  Event* newEvent() { return newSharedEvent(); }
  SharedEvent* newSharedEvent();

  /// `default.metallib`, beside the program or else in the working folder.
  Library* newDefaultLibrary();
  Library* newLibrary(const NS::String* path, NS::Error** error);
  Library* newLibrary(const NS::URL* url, NS::Error** error);
  Library* newLibrary(const NS::String* source, const CompileOptions* options, NS::Error** error);
  ComputePipelineState* newComputePipelineState(const Function* function, NS::Error** error);
  /// There is no reflection.
  ComputePipelineState* newComputePipelineState(const ComputePipelineDescriptor* descriptor,
                                                PipelineOption options, std::nullptr_t reflection,
                                                NS::Error** error);
  ComputePipelineState* newComputePipelineState(const Function* function,
                                                PipelineOption /*options*/,
                                                std::nullptr_t /*reflection*/, NS::Error** error) {
    return newComputePipelineState(function, error);
  }

  // These call their handlers before they return.
  void newLibrary(const NS::String* source, const CompileOptions* options,
                  const std::function<void(Library*, NS::Error*)>& handler) {
    NS::Error* error = nullptr;
    const auto library = NS::TransferPtr(newLibrary(source, options, &error));
    handler(library.get(), error);
  }
  void
  newComputePipelineState(const Function* function,
                          const std::function<void(ComputePipelineState*, NS::Error*)>& handler) {
    NS::Error* error = nullptr;
    const auto pipeline = NS::TransferPtr(newComputePipelineState(function, &error));
    handler(pipeline.get(), error);
  }
};

/// The best device that CROSSWARP_DEVICE allows.
Device* CreateSystemDefaultDevice();
/// Every device of that one's kind.
NS::Array* CopyAllDevices();

} // namespace MTL
// NOLINTEND(readability-identifier-naming)
