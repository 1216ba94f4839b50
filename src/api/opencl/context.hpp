#pragma once

#include "api/opencl/callbacks.hpp"
#include "api/opencl/device.hpp"
#include "api/opencl/properties.hpp"
#include "api/opencl/shared_memory.hpp"

namespace cw::opencl {

/// A function of the application's, and the pointer that it is given back.
template <typename... Parameters>
struct Notification {
  static constexpr std::size_t kArity = 2;

  void(CL_CALLBACK* function)(Parameters..., void*);
  void* data;

  /// For calls in which the function may be left out.
  void validate() const { require(function || !data, CL_INVALID_VALUE); }

  void operator()(Parameters... values) const {
    if (function)
      function(values..., data);
  }
};

class Context final : public ObjectOf<Context, cl_context, CL_INVALID_CONTEXT> {
public:
  using OnError = Notification<const char*, const void*, std::size_t>;

  Context(Devices devices, Properties<cl_context_properties> properties, OnError onError)
      : devices_(std::move(devices)), properties_(std::move(properties)), onError_(onError) {
    for (Device* device : devices_)
      held_.emplace_back(*device);
  }

  [[nodiscard]] const Devices& devices() const { return devices_; }
  [[nodiscard]] const Properties<cl_context_properties>& properties() const { return properties_; }
  [[nodiscard]] DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }
  [[nodiscard]] SharedMemory& sharedMemory() { return sharedMemory_; }

  /// Tells the application why a command failed on its device, or else tells the user.
  void report(const std::exception& error) const;

  /// Gives `object` back. Throws CL_INVALID_CONTEXT unless it belongs to this context.
  template <typename T>
  T& member(T& object) const {
    require(&object.context() == this, CL_INVALID_CONTEXT);
    return object; // NOLINT(*-const-ref-from-parameter): objects are never temporaries
  }

private:
  Devices devices_;
  std::vector<Ref<Device>> held_;
  Properties<cl_context_properties> properties_;
  OnError onError_;
  DestructorCallbacks destructorCallbacks_;
  SharedMemory sharedMemory_;
};

} // namespace cw::opencl
