#include "watched_driver.hpp"

#include "runtime/drivers.hpp"

#include <algorithm>
#include <map>

namespace cw::test {
namespace {

using runtime::vulkan::systemLoader;

struct Hooks {
  DriverState state;
  Disguise disguise = Disguise::None;
  std::map<std::string, PFN_vkVoidFunction, std::less<>> real;
};

Hooks& hooks() {
  static Hooks instance;
  return instance;
}

#define CW_REAL(name) reinterpret_cast<PFN_##name>(hooks().real.at(#name))

VkBool32 onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                   VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

VkResult createInstance(const VkInstanceCreateInfo* given, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1,
                                         &synchronisation};
  const VkInstanceCreateInfo info{
      given->sType,      &features,        0, given->pApplicationInfo, 1, &layer,
      extensions.size(), extensions.data()};
  const VkResult result = CW_REAL(vkCreateInstance)(&info, allocator, instance);
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    std::puts("Vulkan's validation layer is not installed, so these tests run without it.");
    return CW_REAL(vkCreateInstance)(given, allocator, instance);
  }
  if (result != VK_SUCCESS)
    return result;
  const VkDebugUtilsMessengerCreateInfoEXT messages{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = onMessage};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  return reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(systemLoader()(
      *instance, "vkCreateDebugUtilsMessengerEXT"))(*instance, &messages, nullptr, &messenger);
}

void disguise(VkPhysicalDeviceProperties& properties) {
  if (hooks().disguise == Disguise::None)
    return;
  properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  properties.limits.maxPushConstantsSize = 128;
  std::ranges::fill(properties.limits.maxComputeWorkGroupCount, 3);
  ++properties.pipelineCacheUUID[0];
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  CW_REAL(vkGetPhysicalDeviceProperties)(device, properties);
  disguise(*properties);
}

void getProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  CW_REAL(vkGetPhysicalDeviceProperties2)(device, properties);
  disguise(properties->properties);
}

void getFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  CW_REAL(vkGetPhysicalDeviceFeatures2)(device, features);
  if (hooks().disguise == Disguise::None)
    return;
  features->features.shaderFloat64 = VK_FALSE;
  for (auto* link = static_cast<VkBaseOutStructure*>(features->pNext); link; link = link->pNext) {
    if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
      auto* v12 = reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(link);
      v12->shaderBufferInt64Atomics = v12->shaderSharedInt64Atomics = VK_FALSE;
    }
  }
}

VkResult listExtensions(VkPhysicalDevice device, const char* layer, std::uint32_t* count,
                        VkExtensionProperties* list) {
  if (hooks().disguise == Disguise::None)
    return CW_REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, list);
  *count = 0;
  return VK_SUCCESS;
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags before, VkPipelineStageFlags after,
             auto... rest) {
  ++(after == VK_PIPELINE_STAGE_HOST_BIT ? hooks().state.hostBarriers : hooks().state.barriers);
  CW_REAL(vkCmdPipelineBarrier)(commands, before, after, rest...);
}

void dispatch(auto... arguments) {
  ++hooks().state.dispatches;
  CW_REAL(vkCmdDispatch)(arguments...);
}

void copy(auto... arguments) {
  ++hooks().state.copies;
  CW_REAL(vkCmdCopyBuffer)(arguments...);
}

VkResult allocate(auto... arguments) {
  if (const VkResult injected = hooks().state.allocateResult)
    return injected;
  ++hooks().state.allocations;
  return CW_REAL(vkAllocateMemory)(arguments...);
}

void release(auto... arguments) {
  --hooks().state.allocations;
  CW_REAL(vkFreeMemory)(arguments...);
}

VkResult submit(auto... arguments) {
  if (const VkResult injected = hooks().state.submitResult)
    return injected;
  ++hooks().state.submissions;
  return CW_REAL(vkQueueSubmit)(arguments...);
}

VkResult progress(VkDevice device, VkSemaphore semaphore, std::uint64_t* count) {
  if (const VkResult injected = hooks().state.progressResult)
    return injected;
  const VkResult result = CW_REAL(vkGetSemaphoreCounterValue)(device, semaphore, count);
  if (hooks().state.hidesProgress)
    *count = 0;
  return result;
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name);

PFN_vkVoidFunction hooked(const char* name, PFN_vkVoidFunction real) {
#define CW_HOOK(name, hook)                                                                        \
  {                                                                                                \
    #name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(hook))                     \
  }
  static const std::map<std::string_view, PFN_vkVoidFunction> kHooks{
      CW_HOOK(vkCreateInstance, createInstance),
      CW_HOOK(vkGetDeviceProcAddr, deviceFunction),
      CW_HOOK(vkGetPhysicalDeviceProperties, getProperties),
      CW_HOOK(vkGetPhysicalDeviceProperties2, getProperties2),
      CW_HOOK(vkGetPhysicalDeviceFeatures2, getFeatures),
      CW_HOOK(vkEnumerateDeviceExtensionProperties, listExtensions),
      CW_HOOK(vkCmdPipelineBarrier, barrier),
      CW_HOOK(vkCmdDispatch, dispatch),
      CW_HOOK(vkCmdCopyBuffer, copy),
      CW_HOOK(vkAllocateMemory, allocate),
      CW_HOOK(vkFreeMemory, release),
      CW_HOOK(vkQueueSubmit, submit),
      CW_HOOK(vkGetSemaphoreCounterValue, progress),
  };
#undef CW_HOOK
  const auto hook = kHooks.find(name);
  if (hook == kHooks.end())
    return real;
  hooks().real.try_emplace(name, real);
  return hook->second;
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name) {
  return hooked(name, CW_REAL(vkGetDeviceProcAddr)(device, name));
}

PFN_vkVoidFunction instanceFunction(VkInstance instance, const char* name) {
  return hooked(name, systemLoader()(instance, name));
}

} // namespace

void VulkanTest::SetUp() {
  if (static const runtime::FoundDevices kPlain = runtime::findVulkanDevices();
      kPlain.devices.empty())
    GTEST_SKIP() << "there is no Vulkan device: " << kPlain.whyNone;
  // Devices live until the process ends.
  static auto& found = *new std::map<Disguise, runtime::FoundDevices>;
  hooks().disguise = GetParam();
  if (!found.contains(GetParam()))
    found[GetParam()] = runtime::vulkan::findDevices(instanceFunction);
  runner_ = std::make_unique<Runner>(*found[GetParam()].devices.at(0));
}

void VulkanTest::TearDown() {
  driver().allocateResult = driver().submitResult = driver().progressResult = VK_SUCCESS;
}

DriverState& VulkanTest::driver() {
  return hooks().state;
}

std::string disguiseLabel(const testing::TestParamInfo<Disguise>& info) {
  return info.param == Disguise::None ? "as_it_is" : "humble";
}

} // namespace cw::test
