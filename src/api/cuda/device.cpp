// What a device says of itself, and its settings.
#include "api/cuda/context.hpp"
#include "check/report.hpp"

#include <algorithm>

namespace cw::cudart {

cudaDeviceProp describe(const runtime::Device& device) {
  constexpr std::uint64_t kSharedWithoutOptIn = 48 << 10;
  constexpr std::uint64_t kMostShared = 227 << 10;
  const runtime::DeviceProperties& from = device.properties();
  const bool isCpu = from.kind == runtime::DeviceKind::Cpu;
  const bool isCuda = from.kind == runtime::DeviceKind::Cuda;
  // The checker knows only the runtime's memory, so programs are told to use no other.
  const bool reachesHost = isCpu && !check::enabled();
  const int threads = std::min(from.maxGroupSize, 1024U);
  const auto threadsIn = [&](int dimension) {
    return std::min<int>(threads, from.maxGroupShape[dimension]);
  };
  const std::size_t shared = std::min(from.localBytes, kMostShared);
  cudaDeviceProp described{
      .totalGlobalMem = from.memoryBytes,
      .totalConstMem = 64 << 10,
      .memPitch = INT_MAX,
      .textureAlignment = runtime::kBufferAlignment,
      .texturePitchAlignment = 32,
      .surfaceAlignment = runtime::kBufferAlignment,
      .sharedMemPerBlock = std::min(shared, kSharedWithoutOptIn),
      .sharedMemPerBlockOptin = shared,
      .sharedMemPerMultiprocessor = shared,
      .major = 8, // What __CUDA_ARCH__ is.
      .warpSize = ir::kSubgroupSize,
      // A software driver may run its groups one after another.
      .multiProcessorCount = from.isSoftware ? 1 : static_cast<int>(from.computeUnits),
      .clockRate = static_cast<int>(from.clockMegahertz ? from.clockMegahertz : 1000) * 1000,
      .l2CacheSize = static_cast<int>(std::min<std::uint64_t>(from.cacheBytes, INT_MAX)),
      .regsPerBlock = 65536,
      .regsPerMultiprocessor = 65536,
      .singleToDoublePrecisionPerfRatio = 2,
      .maxThreadsPerBlock = threads,
      .maxThreadsDim = {threadsIn(0), threadsIn(1), std::min(threadsIn(2), 64)},
      .maxGridSize = {INT_MAX, 65535, 65535},
      .maxThreadsPerMultiProcessor = isCuda ? 2048 : threads,
      .maxBlocksPerMultiProcessor = isCuda ? 32 : 1,
      .maxTexture1D = 1 << 17,
      .maxTexture1DLinear = 1 << 28,
      .maxTexture2D = {1 << 17, 1 << 16},
      .maxTexture2DLinear = {1 << 17, 65000, 1 << 21},
      .maxTexture3D = {1 << 14, 1 << 14, 1 << 14},
      .maxTextureCubemap = 1 << 15,
      .maxTexture1DLayered = {1 << 15, 2048},
      .maxTexture2DLayered = {1 << 15, 1 << 15, 2048},
      .maxSurface1D = 1 << 15,
      .maxSurface2D = {1 << 17, 1 << 16},
      .maxSurface3D = {1 << 14, 1 << 14, 1 << 14},
      .asyncEngineCount = 2,
      .deviceOverlap = 1,
      .integrated = from.unifiedMemory,
      .canMapHostMemory = 1,
      .concurrentKernels = 1,
      .ECCEnabled = from.errorCorrection,
      .unifiedAddressing = 1,
      .streamPrioritiesSupported = 0,
      .managedMemory = 1,
      .hostNativeAtomicSupported = isCpu,
      .pageableMemoryAccess = reachesHost,
      .concurrentManagedAccess = isCpu || isCuda,
      .canUseHostPointerForRegisteredMem = isCpu,
      .cooperativeLaunch = 1,
      .pageableMemoryAccessUsesHostPageTables = reachesHost,
      .directManagedMemAccessFromHost = isCpu,
      .hostRegisterSupported = 1,
      .memoryPoolsSupported = 1};
  // Access policies are hints, so any will do.
  described.persistingL2CacheMaxSize = described.accessPolicyMaxWindowSize = described.l2CacheSize;
  from.name().copy(described.name, sizeof described.name - 1);
  from.id.copy(described.uuid.bytes, sizeof described.uuid.bytes);
  return described;
}

} // namespace cw::cudart

using namespace cw::cudart;

cudaError_t cudaRuntimeGetVersion(int* version) {
  return guarded([&] { at(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return cudaRuntimeGetVersion(version);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return guarded([&] {
    require(wanted != nullptr);
    at(device) = contextOf(0).ordinal;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return guarded([&] { at(properties) = contextOf(device).properties; });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return guarded([&] {
    const cudaDeviceProp& properties = contextOf(device).properties;
    switch (attribute) {
#define __CW_ATTRIBUTE(name, number, member) /* NOLINT(*-identifier-naming) */                     \
  case name:                                                                                       \
    at(value) = static_cast<int>(properties.member);                                               \
    break;
#include <crosswarp/attributes.def>
    default:
      throw Failure{cudaErrorInvalidValue};
    }
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return guarded([&] {
    require(flags < 2 * cudaDeviceLmemResizeToMax);
    current().flags = flags;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return guarded([&] { at(flags) = current().flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return guarded([&] {
    require(limit < current().limits.size(), cudaErrorUnsupportedLimit);
    require(limit != cudaLimitMallocHeapSize || !current().heap);
    current().limits[limit] = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return guarded([&] {
    require(limit < current().limits.size(), cudaErrorUnsupportedLimit);
    at(value) = current().limits[limit];
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return guarded([&] {
    contextOf(device);
    contextOf(peer);
    at(can) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return guarded([&] {
    throw Failure{&contextOf(peer) == &current() ? cudaErrorInvalidDevice
                                                 : cudaErrorPeerAccessUnsupported};
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return guarded([&] {
    contextOf(peer);
    throw Failure{cudaErrorPeerAccessNotEnabled};
  });
}

// The rest are hints, on which no result may depend.

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return guarded([&] { current().cachePreference = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return guarded([&] { at(preference) = current().cachePreference; });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return guarded(current);
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return guarded(current);
}

cudaError_t cudaProfilerStart() {
  return guarded(current);
}

cudaError_t cudaProfilerStop() {
  return guarded(current);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return guarded([&] {
    give(least, 0);
    give(greatest, 0);
  });
}
