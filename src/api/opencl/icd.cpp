// What the ICD loader sees: the dispatch table, and the three functions with which it finds it.
#include "api/opencl/entry.hpp"

namespace cw::opencl {

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch kTable = [] {
    cl_icd_dispatch table{};
    for (const auto add :
         {addPlatformCalls, addDeviceCalls, addSubDeviceCalls, addContextCalls, addQueueCalls,
          addEventCalls, addBufferCalls, addTransferCalls, addImageCalls, addImageTransferCalls,
          addSamplerCalls, addSharedMemoryCalls, addProgramCalls, addBuildCalls, addKernelCalls,
          addKernelQueries, addLaunchCalls, addAbsentCalls})
      add(table);
    return table;
  }();
  return kTable;
}

} // namespace cw::opencl

using cw::opencl::dispatchTable;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Khronos's headers declare them
cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                          cl_uint* count) {
  return dispatchTable().clGetPlatformIDs(capacity, platforms, count);
}

cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform, cl_platform_info name,
                                     size_t capacity, void* value, size_t* size) {
  return dispatchTable().clGetPlatformInfo(platform, name, capacity, value, size);
}

void* CL_API_CALL clGetExtensionFunctionAddress(const char* name) {
  return dispatchTable().clGetExtensionFunctionAddress(name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
