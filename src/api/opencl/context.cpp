#include "api/opencl/context.hpp"

#include "api/opencl/entry.hpp"
#include "api/opencl/platform.hpp"

namespace cw::opencl {
namespace {

Properties<cl_context_properties> parseProperties(const cl_context_properties* list) {
  Properties<cl_context_properties> properties(
      list, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}, CL_INVALID_PROPERTY);
  if (const auto platform = properties.find(CL_CONTEXT_PLATFORM))
    require(reinterpret_cast<cl_platform_id>(*platform) == Platform::instance().handle(),
            CL_INVALID_PLATFORM);
  const auto userSync = properties.find(CL_CONTEXT_INTEROP_USER_SYNC).value_or(CL_FALSE);
  require(userSync == CL_FALSE || userSync == CL_TRUE, CL_INVALID_PROPERTY);
  return properties;
}

cl_context createContext(const cl_context_properties* list, Array<cl_device_id> handles,
                         Context::OnError onError) {
  auto properties = parseProperties(list);
  onError.validate();
  Devices devices;
  for (cl_device_id handle : handles.nonEmptyItems())
    if (Device* device = &Device::from(handle); std::ranges::count(devices, device) == 0)
      devices.push_back(device);
  return make<Context>(std::move(devices), std::move(properties), onError)->share();
}

cl_context createContextFromType(const cl_context_properties* list, cl_device_type type,
                                 Context::OnError onError) {
  auto properties = parseProperties(list);
  onError.validate();
  Devices devices = Platform::devicesOfType(type);
  require(!devices.empty(), CL_DEVICE_NOT_FOUND);
  return make<Context>(std::move(devices), std::move(properties), onError)->share();
}

Answer getContextInfo(Context& context, cl_context_info name) {
  // clang-format off
  switch (name) {
  case CL_CONTEXT_REFERENCE_COUNT: return context.referenceCount();
  case CL_CONTEXT_NUM_DEVICES:     return static_cast<cl_uint>(context.devices().size());
  case CL_CONTEXT_DEVICES:         return Answer::array(handlesOf(context.devices()));
  case CL_CONTEXT_PROPERTIES:      return Answer::array(context.properties().list());
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

void setDestructorCallback(Context& context, Notification<cl_context> notify) {
  require(notify.function, CL_INVALID_VALUE);
  context.destructorCallbacks().add([notify, handle = context.handle()] { notify(handle); });
}

} // namespace

void Context::report(const std::exception& error) const {
  if (onError_.function)
    onError_(error.what(), nullptr, 0);
  else
    explain(error);
}

void addContextCalls(cl_icd_dispatch& table) {
  table.clCreateContext = entry<createContext>;
  table.clCreateContextFromType = entry<createContextFromType>;
  table.clRetainContext = entry<retain<Context>>;
  table.clReleaseContext = entry<release<Context>>;
  table.clGetContextInfo = entry<getContextInfo>;
  table.clSetContextDestructorCallback = entry<setDestructorCallback>;
}

} // namespace cw::opencl
