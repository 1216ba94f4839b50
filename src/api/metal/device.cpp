#include "api/metal/device.hpp"

#include "runtime/discovery.hpp"

#include <algorithm>

namespace cw::metal {
namespace {

/// Each keeps one reference for ever.
const std::vector<const NS::Object*>& devices() {
  static const auto* const all = [] {
    auto found = std::make_unique<std::vector<const NS::Object*>>();
    const std::vector<runtime::Device*>& visible = runtime::visibleDevices();
    for (runtime::Device* each : visible)
      if (each->properties().kind == visible.front()->properties().kind) {
        auto* device = new Device(*each);
        device->fullName = stringOf("Crosswarp " + each->properties().name());
        // Programs release a device more often than they get it, and a Mac forgives that.
        for (int spare = 0; spare < 1024; ++spare)
          device->retain();
        found->push_back(device);
      }
    return found.release();
  }();
  return *all;
}

MTL::LibraryError codeOf(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  switch (error ? error->kind() : ErrorKind::Internal) {
  case ErrorKind::InvalidSource:
  case ErrorKind::InvalidArgument:
    return MTL::LibraryErrorCompileFailure;
  case ErrorKind::InvalidBinary:
  case ErrorKind::Unsupported:
    return MTL::LibraryErrorUnsupported;
  case ErrorKind::Io:
    return MTL::LibraryErrorFileNotFound;
  default:
    return MTL::LibraryErrorInternal;
  }
}

} // namespace

NS::SharedPtr<NS::String> stringOf(const std::string& text) {
  return NS::TransferPtr(NS::String::alloc()->init(text.c_str(), NS::UTF8StringEncoding));
}

void reportFailure(const std::exception& failure, NS::Error** error) {
  if (error)
    *error =
        (new NS::Error("MTLLibraryErrorDomain", codeOf(failure), failure.what()))->autorelease();
  else
    std::fprintf(stderr, "crosswarp: Metal: %s\n", failure.what()); // NOLINT(cert-err33-c)
}

} // namespace cw::metal

namespace MTL {
using cw::metal::guarded;
using cw::metal::own;

Device* CreateSystemDefaultDevice() {
  return guarded(nullptr, [] {
    return static_cast<Device*>(const_cast<NS::Object*>(cw::metal::devices().front()))->retain();
  });
}

NS::Array* CopyAllDevices() {
  return guarded(nullptr, [] {
    const std::vector<const NS::Object*>& all = cw::metal::devices();
    return NS::Array::alloc()->init(all.data(), all.size());
  });
}

NS::String* Device::name() const {
  return own(this).fullName.get();
}

std::uint64_t Device::registryID() const {
  return std::hash<std::string>()(own(this).device.properties().id);
}

/// Those of an M1, which has SIMD-group matrices, and of the M2 and M3, which add 64-bit atomics.
bool Device::supportsFamily(GPUFamily family) const {
  return (family >= GPUFamilyApple1 && family <= GPUFamilyApple7) ||
         (family >= GPUFamilyCommon1 && family <= GPUFamilyCommon3) || family == GPUFamilyMac1 ||
         family == GPUFamilyMac2 || family == GPUFamilyMetal3 ||
         ((family == GPUFamilyApple8 || family == GPUFamilyApple9) &&
          own(this).device.properties().hasInt64Atomics);
}

bool Device::hasUnifiedMemory() const {
  return own(this).device.properties().unifiedMemory;
}

Size Device::maxThreadsPerThreadgroup() const {
  const auto along = [&](unsigned dimension) {
    return std::min<std::uint64_t>(own(this).device.properties().maxGroupShape[dimension],
                                   cw::metal::kThreadgroupThreads);
  };
  return {along(0), along(1), along(2)};
}

NS::UInteger Device::maxThreadgroupMemoryLength() const {
  return std::min(own(this).device.properties().localBytes, cw::metal::kThreadgroupBytes);
}

NS::UInteger Device::maxBufferLength() const {
  return own(this).device.properties().maxAllocationBytes;
}

std::uint64_t Device::recommendedMaxWorkingSetSize() const {
  return own(this).device.properties().memoryBytes;
}

NS::UInteger Device::currentAllocatedSize() const {
  return own(this).allocatedBytes;
}

} // namespace MTL
