#include "runtime/vulkan/api.hpp"

#include "support/error.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace cw::runtime::vulkan {

Instance::Instance(PFN_vkGetInstanceProcAddr loader) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Crosswarp",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(loader(nullptr, "vkCreateInstance"));
  if (create(&info, nullptr, &handle) != VK_SUCCESS)
    throw Error(ErrorKind::Unsupported, "Vulkan's loader found no driver");
#define CW_LOAD(name) name = reinterpret_cast<PFN_##name>(loader(handle, #name));
  CW_VULKAN_INSTANCE_FUNCTIONS(CW_LOAD)
#undef CW_LOAD
}

DeviceFunctions::DeviceFunctions(const Instance& instance, VkDevice device) {
#define CW_LOAD(name)                                                                              \
  name = reinterpret_cast<PFN_##name>(instance.vkGetDeviceProcAddr(device, #name));
  CW_VULKAN_DEVICE_FUNCTIONS(CW_LOAD)
#undef CW_LOAD
}

PFN_vkGetInstanceProcAddr systemLoader() {
  void* library = ::dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  void* function = library ? ::dlsym(library, "vkGetInstanceProcAddr") : nullptr;
  if (!function)
    throw Error(ErrorKind::Unsupported, "libvulkan.so.1 was not found");
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(function);
}

void check(VkResult result, const char* call) {
  if (result >= VK_SUCCESS)
    return;
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
      result == VK_ERROR_TOO_MANY_OBJECTS)
    throw Error(ErrorKind::OutOfMemory,
                fmt::format("the Vulkan driver is out of memory, in {}", call));
  if (result == VK_ERROR_DEVICE_LOST)
    throw Error(ErrorKind::DeviceFault,
                fmt::format("the Vulkan device was lost, in {}: a kernel may have used a wild "
                            "pointer or run for too long",
                            call));
  throw Error(ErrorKind::DeviceFault,
              fmt::format("{} failed with VkResult {}", call, static_cast<int>(result)));
}

} // namespace cw::runtime::vulkan
