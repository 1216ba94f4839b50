#include "runtime/vulkan/adapter.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

namespace cw::runtime::vulkan {
namespace {

// VK_KHR_shader_maximal_reconvergence is newer than the headers.
constexpr const char* kReconvergenceExtension = "VK_KHR_shader_maximal_reconvergence";
struct ReconvergenceFeatures {
  VkStructureType sType = static_cast<VkStructureType>(1000434000);
  void* pNext = nullptr;
  VkBool32 shaderMaximalReconvergence = VK_FALSE;
};

/// The first lavapipe known to fuse Fma and to run loops of any length.
constexpr std::uint32_t kRecentLavapipe = VK_MAKE_API_VERSION(0, 26, 2, 0);

constexpr std::pair<std::uint32_t, const char*> kVendors[] = {
    {0x1002, "AMD"},      {0x1010, "Imagination"}, {0x106b, "Apple"},
    {0x10de, "NVIDIA"},   {0x13b5, "Arm"},         {0x14e4, "Broadcom"},
    {0x5143, "Qualcomm"}, {0x8086, "Intel"},       {VK_VENDOR_ID_MESA, "Mesa"},
};

template <class Head, class Link>
void chain(Head& head, Link& link) {
  link.pNext = std::exchange(head.pNext, &link);
}

/// The features that a device has, of the core and of the extensions that we use.
struct Features {
  Features(const Instance& instance, VkPhysicalDevice device)
      : offered(enumerate<VkExtensionProperties>([&](auto... list) {
          instance.vkEnumerateDeviceExtensionProperties(device, nullptr, list...);
        })) {
    chain(core, v11);
    chain(core, v12);
    use(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME, layout);
    use(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, floatAtomics);
    use(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, sizeControl);
    use(VK_KHR_SHADER_CLOCK_EXTENSION_NAME, clock);
    if (offers(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
      extensions.push_back(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    instance.vkGetPhysicalDeviceFeatures2(device, &core);
  }
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  [[nodiscard]] bool offers(std::string_view name) const {
    return std::ranges::any_of(offered,
                               [&](const auto& each) { return each.extensionName == name; });
  }

  template <class Link>
  void use(const char* extension, Link& link) {
    if (!offers(extension))
      return;
    extensions.push_back(extension);
    chain(core, link);
  }

  std::vector<VkExtensionProperties> offered;
  std::vector<const char*> extensions;
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR layout{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floatAtomics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceSubgroupSizeControlFeaturesEXT sizeControl{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT};
  VkPhysicalDeviceShaderClockFeaturesKHR clock{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CLOCK_FEATURES_KHR};
};

struct Limits {
  Limits(const Instance& instance, VkPhysicalDevice device, const Features& features) {
    chain(core, v11);
    chain(core, v12);
    if (features.sizeControl.subgroupSizeControl)
      chain(core, sizeControl);
    if (features.offers(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME))
      chain(core, nvidia);
    if (features.offers(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
      chain(core, amd);
    instance.vkGetPhysicalDeviceProperties2(device, &core);
  }

  VkPhysicalDeviceProperties2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it in
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizeControl{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
};

void require(bool present, const char* name, const char* feature) {
  if (!present)
    throw Error(ErrorKind::Unsupported, fmt::format("{} lacks {}", name, feature));
}

void requireFeatures(const Features& features, const char* name) {
#define CW_REQUIRE(group, feature) require(features.group.feature, name, #feature)
  CW_REQUIRE(core.features, shaderInt16);
  CW_REQUIRE(core.features, shaderInt64);
  CW_REQUIRE(v11, storageBuffer16BitAccess);
  CW_REQUIRE(v12, bufferDeviceAddress);
  CW_REQUIRE(v12, shaderInt8);
  CW_REQUIRE(v12, storageBuffer8BitAccess);
  CW_REQUIRE(v12, timelineSemaphore);
  CW_REQUIRE(v12, vulkanMemoryModel);
#undef CW_REQUIRE
}

bool hasSubgroupsOf32(const Limits& limits) {
  constexpr VkSubgroupFeatureFlags kNeeded =
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const auto& sizes = limits.sizeControl;
  return (limits.v11.subgroupSupportedOperations & kNeeded) == kNeeded &&
         (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
         sizes.minSubgroupSize <= ir::kSubgroupSize && ir::kSubgroupSize <= sizes.maxSubgroupSize &&
         sizes.maxComputeWorkgroupSubgroups >=
             limits.core.properties.limits.maxComputeWorkGroupInvocations / ir::kSubgroupSize;
}

bool computesHalves(const Features& features, const VkPhysicalDeviceVulkan12Properties& floats) {
  return features.v12.shaderFloat16 && floats.shaderDenormPreserveFloat16 &&
         floats.shaderRoundingModeRTEFloat16 && floats.shaderSignedZeroInfNanPreserveFloat16 &&
         floats.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL &&
         floats.roundingModeIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
}

spirv::Target targetOf(const Features& features, const Limits& limits) {
  const VkPhysicalDeviceProperties& core = limits.core.properties;
  const auto& floats = limits.v12;
  // Vulkan has no query for these. A driver is trusted only with what it has been seen to do.
  const bool isNvidia = floats.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  const bool isLavapipe = floats.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  const bool isOldLavapipe = isLavapipe && core.driverVersion < kRecentLavapipe;
  const bool setsSubnormalsApart =
      floats.denormBehaviorIndependence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
  return {
      .pushConstantBytes = core.limits.maxPushConstantsSize,
      .maxGroupSize = core.limits.maxComputeWorkGroupInvocations,
      .shaderFloat64 = features.core.features.shaderFloat64 != 0,
      .shaderBufferInt64Atomics = features.v12.shaderBufferInt64Atomics != 0,
      .shaderSharedInt64Atomics = features.v12.shaderSharedInt64Atomics != 0,
      .shaderSubgroupClock = features.clock.shaderSubgroupClock != 0,
      .explicitLocalLayout = features.layout.workgroupMemoryExplicitLayout8BitAccess &&
                             features.layout.workgroupMemoryExplicitLayout16BitAccess,
      .subgroupsOf32 = hasSubgroupsOf32(limits),
      .maximalReconvergence = hasSubgroupsOf32(limits) && features.offers(kReconvergenceExtension),
      .globalFloatAtomicAdd = features.floatAtomics.shaderBufferFloat32AtomicAdd != 0,
      .localFloatAtomicAdd = features.floatAtomics.shaderSharedFloat32AtomicAdd != 0,
      .computesHalves = !isLavapipe && computesHalves(features, floats),
      .fusesMultiplyAdd = isNvidia || (isLavapipe && !isOldLavapipe),
      .roundsFloatDivision = isLavapipe,
      .roundsDoubleDivision = isLavapipe || isNvidia,
      .hasFastMaths = isNvidia,
      .barriersIgnoreFinishedItems = isNvidia,
      .preservesSpecialValues = floats.shaderSignedZeroInfNanPreserveFloat32 &&
                                floats.shaderSignedZeroInfNanPreserveFloat64,
      // NVIDIA's driver does so anyway, and being asked makes every division a slow one.
      .roundsToNearest =
          !isNvidia && floats.shaderRoundingModeRTEFloat32 && floats.shaderRoundingModeRTEFloat64,
      .preservesFloatSubnormals = floats.shaderDenormPreserveFloat32 &&
                                  (setsSubnormalsApart || floats.shaderDenormPreserveFloat64),
      .preservesDoubleSubnormals = floats.shaderDenormPreserveFloat64 &&
                                   (setsSubnormalsApart || floats.shaderDenormPreserveFloat32),
      .limitsLoops = isOldLavapipe,
      .foldsZeros = isLavapipe,
      .mistakesLowBits = isNvidia,
      .mistakesSignMasks = isOldLavapipe,
      .mistakesWideBounds = isOldLavapipe,
      .losesLoopResults = isOldLavapipe,
      .loadsWhenIdle = isLavapipe && !isOldLavapipe,
      .unrollsTooMuch = isNvidia,
      .misroundsDoubles = isLavapipe,
  };
}

DeviceProperties propertiesOf(const Adapter& adapter, const Limits& limits) {
  const VkPhysicalDeviceProperties& core = limits.core.properties;
  const auto* vendor =
      std::ranges::find(kVendors, core.vendorID, [](const auto& entry) { return entry.first; });
  const bool isSoftware = core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  std::uint64_t memoryBytes = 0;
  for (const VkMemoryHeap& heap :
       std::span(adapter.memory.memoryHeaps, adapter.memory.memoryHeapCount))
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      memoryBytes = std::max(memoryBytes, heap.size);
  const auto& shape = core.limits.maxComputeWorkGroupSize;
  const spirv::Target& target = adapter.target;
  return {
      .kind = DeviceKind::Vulkan,
      .model = core.deviceName,
      .vendor = vendor == std::end(kVendors) ? limits.v12.driverName : vendor->second,
      .vendorId = core.vendorID,
      .driver = fmt::format("{} {}", limits.v12.driverName, limits.v12.driverInfo),
      .isSoftware = isSoftware,
      .unifiedMemory = isSoftware || core.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
      .computeUnits = std::max({1U, limits.nvidia.shaderSMCount, limits.amd.activeComputeUnitCount,
                                isSoftware ? std::thread::hardware_concurrency() : 0}),
      .timerNanoseconds = static_cast<std::uint32_t>(std::ceil(core.limits.timestampPeriod)),
      .memoryBytes = memoryBytes,
      .maxAllocationBytes =
          std::min(memoryBytes, limits.v11.maxMemoryAllocationSize) - kBufferAlignment,
      .localBytes = core.limits.maxComputeSharedMemorySize,
      .maxGroupSize = target.maxGroupSize,
      .maxGroupShape = {shape[0], shape[1], shape[2]},
      .groupMultiple = limits.v11.subgroupSize,
      .hasDouble = target.shaderFloat64,
      .hasInt64Atomics = target.shaderBufferInt64Atomics && target.shaderSharedInt64Atomics,
      .hasFloatDenormals = target.preservesFloatSubnormals,
      .hasFusedMultiplyAdd = target.fusesMultiplyAdd,
  };
}

} // namespace

Adapter describeAdapter(std::shared_ptr<const Instance> instance, VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties core{};
  instance->vkGetPhysicalDeviceProperties(handle, &core);
  require(core.apiVersion >= VK_API_VERSION_1_2, core.deviceName, "Vulkan 1.2");
  const Features features(*instance, handle);
  requireFeatures(features, core.deviceName);
  const Limits limits(*instance, handle, features);

  const auto families = enumerate<VkQueueFamilyProperties>(
      [&](auto... list) { instance->vkGetPhysicalDeviceQueueFamilyProperties(handle, list...); });
  // A queue that cannot draw starts a kernel sooner, and does not wait behind the desktop.
  const auto rank = [](const VkQueueFamilyProperties& each) {
    if ((each.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0 || each.timestampValidBits == 0)
      return 0;
    return (each.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0 ? 1 : 2;
  };
  const auto family = std::ranges::max_element(families, {}, rank);
  require(family != families.end() && rank(*family) > 0, core.deviceName,
          "a compute queue with timestamps");

  const auto& counts = core.limits.maxComputeWorkGroupCount;
  Adapter adapter{.instance = std::move(instance),
                  .handle = handle,
                  .target = targetOf(features, limits),
                  .queueFamily = static_cast<std::uint32_t>(family - families.begin()),
                  .timestampBits = family->timestampValidBits,
                  .nanosecondsPerTick = core.limits.timestampPeriod,
                  .maxGroupCount = {counts[0], counts[1], counts[2]}};
  adapter.instance->vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
  adapter.properties = propertiesOf(adapter, limits);
  adapter.properties.sharesAddresses = features.offers(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
  adapter.key =
      fmt::format("vulkan {} {} {} {:02x}", adapter.properties.model, adapter.properties.driver,
                  core.driverVersion, fmt::join(core.pipelineCacheUUID, ""));
  return adapter;
}

VkDevice createDevice(const Adapter& adapter) {
  Features features(*adapter.instance, adapter.handle);
  ReconvergenceFeatures reconvergence{.shaderMaximalReconvergence = VK_TRUE};
  if (adapter.target.maximalReconvergence)
    features.use(kReconvergenceExtension, reconvergence);
  // Every other feature is harmless when it is not used.
  features.core.features.robustBufferAccess = VK_FALSE;
  features.v11.protectedMemory = VK_FALSE;
  features.v12.bufferDeviceAddressCaptureReplay = VK_FALSE;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = adapter.queueFamily,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features.core,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount =
                                    static_cast<std::uint32_t>(features.extensions.size()),
                                .ppEnabledExtensionNames = features.extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  check(adapter.instance->vkCreateDevice(adapter.handle, &info, nullptr, &device),
        "vkCreateDevice");
  return device;
}

} // namespace cw::runtime::vulkan
