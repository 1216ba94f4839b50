// An open Vulkan device. It is never destroyed.
#pragma once

#include "runtime/vulkan/adapter.hpp"

#include <functional>
#include <mutex>
#include <type_traits>

namespace cw::runtime::vulkan {

/// Owns one of a device's objects.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

class Context {
public:
  explicit Context(const Adapter& adapter)
      : adapter(adapter), device(createDevice(adapter)), vk(*adapter.instance, device) {
    vk.vkGetDeviceQueue(device, adapter.queueFamily, 0, &queue_);
  }

  template <class Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <class Handle>
  Owned<Handle> own(Handle handle, Destroy<Handle> destroy) const {
    return {handle, [device = device, destroy](Handle old) { destroy(device, old, nullptr); }};
  }

  /// Calls a vkCreate function, whose name is `call`.
  template <class Info, class Handle>
  Owned<Handle> create(const char* call,
                       VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                        Handle*),
                       Destroy<Handle> destroy, const std::type_identity_t<Info>& info) const {
    Handle handle = VK_NULL_HANDLE;
    check(make(device, &info, nullptr, &handle), call);
    return own(handle, destroy);
  }

  /// All streams share one queue.
  void submit(const VkSubmitInfo& info) {
    const std::scoped_lock lock(queueMutex_);
    check(vk.vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
  }

  const Adapter& adapter;
  VkDevice device;
  const DeviceFunctions vk;

private:
  std::mutex queueMutex_;
  VkQueue queue_ = VK_NULL_HANDLE;
};

/// CW_VULKAN_CREATE(context, Buffer, {..}) calls vkCreateBuffer, and gives an Owned<VkBuffer>.
#define CW_VULKAN_CREATE(context, Kind, ...)                                                       \
  (context).create("vkCreate" #Kind, (context).vk.vkCreate##Kind, (context).vk.vkDestroy##Kind,    \
                   __VA_ARGS__)

} // namespace cw::runtime::vulkan
