// A mistake in encoding is printed, and its command buffer ends with CommandBufferStatusError.
#pragma once

#include "MTLLibrary.hpp"

// NOLINTBEGIN(readability-identifier-naming): metal-cpp's own.
namespace MTL {

class CommandBuffer;
class CommandQueue;

class Fence : public NS::Referencing<Fence, DeviceObject> {};

class Event : public NS::Referencing<Event, DeviceObject> {};

class SharedEventListener : public NS::Allocated<SharedEventListener> {};

class SharedEvent : public NS::Referencing<SharedEvent, Event> {
public:
  std::uint64_t signaledValue() const;
  void setSignaledValue(std::uint64_t value);
  bool waitUntilSignaledValue(std::uint64_t value, std::uint64_t milliseconds);
  /// `function` runs on the thread that signals.
  void notifyListener(const SharedEventListener* listener, std::uint64_t value,
                      const std::function<void(SharedEvent*, std::uint64_t)>& function);
};

class CommandEncoder : public NS::Referencing<CommandEncoder, DeviceObject> {
public:
  void endEncoding();
  void updateFence(const Fence* fence);
  void waitForFence(const Fence* fence);
  // These are for Apple's debugger.
  void pushDebugGroup(const NS::String* /*name*/) {}
  void popDebugGroup() {}
  void insertDebugSignpost(const NS::String* /*name*/) {}
};

class ComputeCommandEncoder : public NS::Referencing<ComputeCommandEncoder, CommandEncoder> {
public:
  DispatchType dispatchType() const;
  void setComputePipelineState(const ComputePipelineState* pipeline);
  void setBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger index);
  void setBufferOffset(NS::UInteger offset, NS::UInteger index);
  void setBytes(const void* bytes, NS::UInteger length, NS::UInteger index);
  void setTexture(const Texture* texture, NS::UInteger index);
  void setSamplerState(const SamplerState* sampler, NS::UInteger index);
  void setThreadgroupMemoryLength(NS::UInteger length, NS::UInteger index);
  void setBuffers(const Buffer* const buffers[], const NS::UInteger offsets[], NS::Range indices) {
    for (NS::UInteger at = 0; at < indices.length; ++at)
      setBuffer(buffers[at], offsets[at], indices.location + at);
  }
  void setTextures(const Texture* const textures[], NS::Range indices) {
    for (NS::UInteger at = 0; at < indices.length; ++at)
      setTexture(textures[at], indices.location + at);
  }
  void setSamplerStates(const SamplerState* const samplers[], NS::Range indices) {
    for (NS::UInteger at = 0; at < indices.length; ++at)
      setSamplerState(samplers[at], indices.location + at);
  }

  void useResource(const Resource* resource, ResourceUsage usage);
  void useResources(const Resource* const resources[], NS::UInteger count, ResourceUsage usage) {
    for (NS::UInteger at = 0; at < count; ++at)
      useResource(resources[at], usage);
  }
  void useHeap(const Heap* heap);

  void dispatchThreads(Size threads, Size group);
  void dispatchThreadgroups(Size groups, Size group);
  void dispatchThreadgroups(const Buffer* groups, NS::UInteger offset, Size group);
  void memoryBarrier(BarrierScope scope);
  void memoryBarrier(const Resource* const /*resources*/[], NS::UInteger /*count*/) {
    memoryBarrier(BarrierScopeBuffers | BarrierScopeTextures);
  }
};

class BlitCommandEncoder : public NS::Referencing<BlitCommandEncoder, CommandEncoder> {
public:
  using N = NS::UInteger;
  void fillBuffer(const Buffer* buffer, NS::Range range, std::uint8_t value);
  void copyFromBuffer(const Buffer* from, N fromOffset, const Buffer* to, N toOffset, N size);
  void copyFromBuffer(const Buffer* from, N offset, N bytesPerRow, N bytesPerImage, Size size,
                      const Texture* to, N slice, N level, Origin origin);
  void copyFromTexture(const Texture* from, N slice, N level, Origin origin, Size size,
                       const Buffer* to, N offset, N bytesPerRow, N bytesPerImage);
  void copyFromTexture(const Texture* from, N fromSlice, N fromLevel, Origin fromOrigin, Size size,
                       const Texture* to, N toSlice, N toLevel, Origin toOrigin);
  void copyFromTexture(const Texture* from, const Texture* to);
  void generateMipmaps(const Texture* texture);
  // A managed resource is a shared one here, and textures have one layout.
  void synchronizeResource(const Resource* /*resource*/) {}
  void synchronizeTexture(const Texture* /*texture*/, N /*slice*/, N /*level*/) {}
  void optimizeContentsForGPUAccess(const Texture* /*texture*/) {}
  void optimizeContentsForCPUAccess(const Texture* /*texture*/) {}
};

class ComputePassDescriptor : public NS::Allocated<ComputePassDescriptor> {
  MTL_PROPERTY(DispatchType, dispatchType, setDispatchType, DispatchTypeSerial)
  static ComputePassDescriptor* computePassDescriptor() { return alloc()->autorelease(); }
};

using HandlerFunction = std::function<void(CommandBuffer*)>;

class CommandBuffer : public NS::Referencing<CommandBuffer, DeviceObject> {
public:
  CommandQueue* commandQueue() const;
  ComputeCommandEncoder* computeCommandEncoder(DispatchType type = DispatchTypeSerial);
  ComputeCommandEncoder* computeCommandEncoder(const ComputePassDescriptor* descriptor) {
    return computeCommandEncoder(descriptor->dispatchType());
  }
  BlitCommandEncoder* blitCommandEncoder();
  void encodeSignalEvent(const Event* event, std::uint64_t value);
  void encodeWait(const Event* event, std::uint64_t value);
  void useResidencySet(const ResidencySet* set);
  void addScheduledHandler(const HandlerFunction& handler);
  void addCompletedHandler(const HandlerFunction& handler);
  void pushDebugGroup(const NS::String* /*name*/) {}
  void popDebugGroup() {}

  void enqueue();
  void commit();
  void waitUntilScheduled();
  void waitUntilCompleted();
  CommandBufferStatus status() const;
  NS::Error* error() const;
  CFTimeInterval GPUStartTime() const;
  CFTimeInterval GPUEndTime() const;
  CFTimeInterval kernelStartTime() const { return GPUStartTime(); }
  CFTimeInterval kernelEndTime() const { return GPUEndTime(); }
};

class CommandQueue : public NS::Referencing<CommandQueue, DeviceObject> {
public:
  CommandBuffer* commandBuffer();
  /// It retains them all the same.
  CommandBuffer* commandBufferWithUnretainedReferences() { return commandBuffer(); }
  void addResidencySet(const ResidencySet* set);
  void removeResidencySet(const ResidencySet* set);
};

} // namespace MTL
// NOLINTEND(readability-identifier-naming)
