#include "api/opencl/platform.hpp"

#include "api/opencl/entry.hpp"
#include "runtime/discovery.hpp"
#include "support/error.hpp"

namespace cw::opencl {
namespace {

constexpr std::array kExtensions{cl_name_version{CL_MAKE_VERSION(1, 0, 0), "cl_khr_icd"}};

/// Wrong settings leave the platform without devices, which applications are ready for.
Devices discoverDevices() {
  Devices devices;
  try {
    for (runtime::Device* device : runtime::visibleDevices())
      devices.push_back(new Device(*device));
  } catch (const Error& error) {
    explain(error);
  }
  return devices;
}

template <typename Handle>
void deliverHandles(const std::vector<Handle>& handles, cl_uint capacity, Handle* list,
                    cl_uint* count) {
  require(list ? capacity != 0 : count != nullptr, CL_INVALID_VALUE);
  if (list)
    std::copy_n(handles.begin(), std::min<std::size_t>(capacity, handles.size()), list);
  if (count)
    *count = handles.size();
}

void getPlatformIds(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  deliverHandles({Platform::instance().handle()}, capacity, platforms, count);
}

void getDeviceIds(Platform& /*platform*/, cl_device_type type, cl_uint capacity,
                  cl_device_id* devices, cl_uint* count) {
  const Devices found = Platform::devicesOfType(type);
  deliverHandles(handlesOf(found), capacity, devices, count);
  require(!found.empty(), CL_DEVICE_NOT_FOUND);
}

Answer getPlatformInfo(Platform& /*platform*/, cl_platform_info name) {
  // clang-format off
  switch (name) {
  case CL_PLATFORM_NAME:
  case CL_PLATFORM_VENDOR:                  return "Crosswarp";
  case CL_PLATFORM_PROFILE:                 return kProfile;
  case CL_PLATFORM_VERSION:                 return kVersionText;
  case CL_PLATFORM_NUMERIC_VERSION:         return kVersion;
  case CL_PLATFORM_EXTENSIONS:              return joinNames(kExtensions, ' ');
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return Answer::array(kExtensions);
  case CL_PLATFORM_HOST_TIMER_RESOLUTION:   return cl_ulong{1};
  case CL_PLATFORM_ICD_SUFFIX_KHR:          return "CW";
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

void* CL_API_CALL extensionFunction(const char* name) {
  const std::string_view wanted = name ? name : "";
  if (wanted == "clGetKernelSubGroupInfoKHR")
    return reinterpret_cast<void*>(dispatchTable().clGetKernelSubGroupInfoKHR);
  if (wanted == "clCreateCommandQueueWithPropertiesKHR")
    return reinterpret_cast<void*>(dispatchTable().clCreateCommandQueueWithProperties);
  if (wanted == "clCreateProgramWithILKHR")
    return reinterpret_cast<void*>(dispatchTable().clCreateProgramWithIL);
  return wanted == "clIcdGetPlatformIDsKHR"
             ? reinterpret_cast<void*>(dispatchTable().clGetPlatformIDs)
             : nullptr;
}

void* CL_API_CALL extensionFunctionForPlatform(cl_platform_id platform, const char* name) {
  return platform == Platform::instance().handle() ? extensionFunction(name) : nullptr;
}

// Unloading is a hint, and the compiler keeps nothing between builds.
void unloadCompiler() {}
void unloadPlatformCompiler(Platform& /*platform*/) {}

} // namespace

Platform& Platform::instance() {
  static Platform& platform = *new Platform;
  return platform;
}

Devices Platform::devicesOfType(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                    CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                    CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0),
          CL_INVALID_DEVICE_TYPE);
  static const Devices& all = *new Devices(discoverDevices());
  Devices matching;
  for (Device* device : all)
    if ((type & device->type()) || ((type & CL_DEVICE_TYPE_DEFAULT) && device == all.front()))
      matching.push_back(device);
  return matching;
}

void addPlatformCalls(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<getPlatformIds>;
  table.clGetPlatformInfo = entry<getPlatformInfo>;
  table.clGetDeviceIDs = entry<getDeviceIds>;
  table.clGetExtensionFunctionAddress = extensionFunction;
  table.clGetExtensionFunctionAddressForPlatform = extensionFunctionForPlatform;
  table.clUnloadCompiler = entry<unloadCompiler>;
  table.clUnloadPlatformCompiler = entry<unloadPlatformCompiler>;
}

} // namespace cw::opencl
