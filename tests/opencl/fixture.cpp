#include "fixture.hpp"

#include "common/paths.hpp"

#include <algorithm>
#include <cstdlib>

namespace cw::test {

void check(cl_int code) {
  if (code != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(code));
}

Ints iota(std::size_t count, cl_int first) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

cl_platform_id openClPlatform() {
  // The loader reads this at its first call.
  ::setenv("OCL_ICD_VENDORS", treePath("lib/libcrosswarp_opencl.so").c_str(), /*replace=*/1);
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  if (clGetPlatformIDs(1, &platform, &count) != CL_SUCCESS || count != 1 ||
      textOf(clGetPlatformInfo, platform, CL_PLATFORM_NAME) != "Crosswarp")
    throw std::runtime_error("the loader does not offer Crosswarp as its only platform");
  return platform;
}

std::vector<cl_device_id> openClDevices() {
  cl_uint count = 0;
  check(clGetDeviceIDs(openClPlatform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  std::vector<cl_device_id> devices(count);
  check(clGetDeviceIDs(openClPlatform(), CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  return devices;
}

std::string openClDeviceName(const testing::TestParamInfo<cl_device_id>& info) {
  const std::string name = textOf(clGetDeviceInfo, info.param, CL_DEVICE_NAME);
  std::string id = name.substr(0, name.find(' '));
  std::ranges::replace(id, ':', '_');
  return id;
}

void OpenClTest::SetUp() {
  context = makeContext({device});
  queue = makeQueue();
}

void OpenClTest::TearDown() {
  EXPECT_OK(clFinish(queue));
  // Oldest first, so that every test also checks that objects keep alive what they need.
  for (const auto& release : releases_)
    EXPECT_OK(release());
}

cl_context OpenClTest::makeContext(const std::vector<cl_device_id>& devices) {
  return create(clCreateContext, nullptr, devices.size(), devices.data(), nullptr, nullptr);
}

cl_command_queue OpenClTest::makeQueue(cl_command_queue_properties properties) {
  return create(clCreateCommandQueue, context, device, properties);
}

cl_mem OpenClTest::makeBuffer(Ints values, cl_mem_flags flags) {
  return create(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR,
                values.size() * sizeof(cl_int), values.data());
}

cl_mem OpenClTest::makeSubBuffer(cl_mem parent, std::size_t origin, std::size_t size,
                                 cl_mem_flags flags) {
  const cl_buffer_region region{origin, size};
  return create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

cl_program OpenClTest::makeProgram(const char* source) {
  return create(clCreateProgramWithSource, context, 1, &source, nullptr);
}

cl_program OpenClTest::build(const char* source, const char* options) {
  cl_program program = makeProgram(source);
  if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(buildLog(program));
  return program;
}

cl_kernel OpenClTest::makeKernel(const char* source, const char* options) {
  return create(clCreateKernel, build(source, options), "k");
}

cl_int OpenClTest::launch(cl_kernel kernel, std::size_t items, std::size_t group) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, group != 0 ? &group : nullptr, 0,
                                nullptr, nullptr);
}

Ints OpenClTest::read(cl_mem buffer) {
  const auto size = valueOf<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  Ints values(size / sizeof(cl_int));
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr));
  return values;
}

std::string OpenClTest::buildLog(cl_program program) {
  return textOf(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

} // namespace cw::test
