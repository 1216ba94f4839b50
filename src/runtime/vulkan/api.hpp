// Vulkan's functions, from a loader that is opened at run time.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <vector>

#define CW_VULKAN_INSTANCE_FUNCTIONS(X)                                                            \
  X(vkCreateDevice)                                                                                \
  X(vkEnumerateDeviceExtensionProperties)                                                          \
  X(vkEnumeratePhysicalDevices)                                                                    \
  X(vkGetDeviceProcAddr)                                                                           \
  X(vkGetPhysicalDeviceFeatures2)                                                                  \
  X(vkGetPhysicalDeviceMemoryProperties)                                                           \
  X(vkGetPhysicalDeviceProperties)                                                                 \
  X(vkGetPhysicalDeviceProperties2)                                                                \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define CW_VULKAN_DEVICE_FUNCTIONS(X)                                                              \
  X(vkAllocateCommandBuffers)                                                                      \
  X(vkAllocateMemory)                                                                              \
  X(vkBeginCommandBuffer)                                                                          \
  X(vkBindBufferMemory)                                                                            \
  X(vkCmdBindPipeline)                                                                             \
  X(vkCmdCopyBuffer)                                                                               \
  X(vkCmdDispatch)                                                                                 \
  X(vkCmdFillBuffer)                                                                               \
  X(vkCmdPipelineBarrier)                                                                          \
  X(vkCmdPushConstants)                                                                            \
  X(vkCmdResetQueryPool)                                                                           \
  X(vkCmdWriteTimestamp)                                                                           \
  X(vkCreateBuffer)                                                                                \
  X(vkCreateCommandPool)                                                                           \
  X(vkCreateComputePipelines)                                                                      \
  X(vkCreatePipelineCache)                                                                         \
  X(vkCreatePipelineLayout)                                                                        \
  X(vkCreateQueryPool)                                                                             \
  X(vkCreateSemaphore)                                                                             \
  X(vkCreateShaderModule)                                                                          \
  X(vkDestroyBuffer)                                                                               \
  X(vkDestroyCommandPool)                                                                          \
  X(vkDestroyPipeline)                                                                             \
  X(vkDestroyPipelineCache)                                                                        \
  X(vkDestroyPipelineLayout)                                                                       \
  X(vkDestroyQueryPool)                                                                            \
  X(vkDestroySemaphore)                                                                            \
  X(vkDestroyShaderModule)                                                                         \
  X(vkEndCommandBuffer)                                                                            \
  X(vkFreeMemory)                                                                                  \
  X(vkGetBufferDeviceAddress)                                                                      \
  X(vkGetBufferMemoryRequirements)                                                                 \
  X(vkGetDeviceQueue)                                                                              \
  X(vkGetMemoryHostPointerPropertiesEXT) /* Null without its extension. */                         \
  X(vkGetPipelineCacheData)                                                                        \
  X(vkGetQueryPoolResults)                                                                         \
  X(vkGetSemaphoreCounterValue)                                                                    \
  X(vkMapMemory)                                                                                   \
  X(vkQueueSubmit)                                                                                 \
  X(vkResetCommandPool)                                                                            \
  X(vkWaitSemaphores)

namespace cw::runtime {
struct FoundDevices;
}

namespace cw::runtime::vulkan {

#define CW_VULKAN_MEMBER(name) PFN_##name name = nullptr;

/// It is never destroyed.
struct Instance {
  /// Throws ErrorKind::Unsupported if there is no driver.
  explicit Instance(PFN_vkGetInstanceProcAddr loader);

  VkInstance handle = VK_NULL_HANDLE;
  CW_VULKAN_INSTANCE_FUNCTIONS(CW_VULKAN_MEMBER)
};

struct DeviceFunctions {
  DeviceFunctions(const Instance& instance, VkDevice device);

  CW_VULKAN_DEVICE_FUNCTIONS(CW_VULKAN_MEMBER)
};

#undef CW_VULKAN_MEMBER

/// The system's loader. Throws ErrorKind::Unsupported if there is none.
PFN_vkGetInstanceProcAddr systemLoader();

/// The devices of a new instance. Tests put their own functions between it and the loader.
FoundDevices findDevices(PFN_vkGetInstanceProcAddr loader);

/// Throws the error that `result`, of the function named `call`, stands for.
void check(VkResult result, const char* call);

/// The list that `query(&count, items)` gives.
template <class Item, class Query>
std::vector<Item> enumerate(const Query& query) {
  std::uint32_t count = 0;
  query(&count, nullptr);
  std::vector<Item> items(count);
  query(&count, items.data());
  items.resize(count);
  return items;
}

} // namespace cw::runtime::vulkan
