// What one physical device can do, and how to open it.
#pragma once

#include "backend/spirv/target.hpp"
#include "runtime/device.hpp"
#include "runtime/vulkan/api.hpp"

namespace cw::runtime::vulkan {

struct Adapter {
  std::shared_ptr<const Instance> instance;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceProperties properties; ///< Without its id.
  spirv::Target target;
  std::string key; ///< Differs between drivers whose pipeline caches or targets differ.

  std::uint32_t queueFamily = 0;
  std::uint32_t timestampBits = 0;
  double nanosecondsPerTick = 1;
  std::array<std::uint32_t, 3> maxGroupCount{};
  VkPhysicalDeviceMemoryProperties memory{};
};

/// Throws ErrorKind::Unsupported, naming what it lacks, for a device that cannot run kernels.
Adapter describeAdapter(std::shared_ptr<const Instance> instance, VkPhysicalDevice handle);

/// With one queue, and the features that the adapter's target promises.
VkDevice createDevice(const Adapter& adapter);

} // namespace cw::runtime::vulkan
