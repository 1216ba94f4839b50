// Platforms, devices, contexts, queues, handles, and the features that are absent.
#include "fixture.hpp"

#include <CL/cl_ext.h>

#include <algorithm>
#include <sstream>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Devices);
ON_EVERY_DEVICE(Contexts);
ON_EVERY_DEVICE(Handles);
ON_EVERY_DEVICE(AbsentFeatures);

TEST(Platform, IsOpenCl3) {
  cl_platform_id platform = openClPlatform();
  EXPECT_TRUE(textOf(clGetPlatformInfo, platform, CL_PLATFORM_VERSION).starts_with("OpenCL 3.0 "));
  EXPECT_EQ(textOf(clGetPlatformInfo, platform, CL_PLATFORM_PROFILE), "FULL_PROFILE");
  EXPECT_EQ(valueOf<cl_version>(clGetPlatformInfo, platform, CL_PLATFORM_NUMERIC_VERSION),
            CL_MAKE_VERSION(3, 0, 0));
  EXPECT_EQ(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchCallEXT"), nullptr);
  EXPECT_OK(clUnloadPlatformCompiler(platform));
}

TEST(Platform, AQueryLeavesTooSmallABufferAlone) {
  std::string name = "....";
  EXPECT_EQ(clGetPlatformInfo(openClPlatform(), CL_PLATFORM_NAME, 4, name.data(), nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(name, "....");
  EXPECT_EQ(queryError(clGetPlatformInfo, openClPlatform(), CL_DEVICE_NAME), CL_INVALID_VALUE);
}

TEST(Platform, SelectsDevicesByType) {
  cl_platform_id platform = openClPlatform();
  cl_device_id device = nullptr;
  cl_uint count = 0;
  ASSERT_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, &count));
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(device, openClDevices().front());
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, &device, &count),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0U);
  EXPECT_EQ(clGetDeviceIDs(platform, 0, 1, &device, nullptr), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(platform, 1 << 9, 1, &device, nullptr), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &device, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_P(Devices, AreNamedByKind) {
  const std::string name = textOf(clGetDeviceInfo, device, CL_DEVICE_NAME);
  EXPECT_TRUE(name.starts_with("cpu") || name.starts_with("vulkan") || name.starts_with("cuda"));
  EXPECT_EQ(valueOf<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE),
            name.starts_with("cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
}

TEST_P(Devices, AnswerEveryCoreQuery) {
  // The core's names are consecutive, but for these ranges of gaps and extensions.
  const auto isCore = [](cl_device_info name) {
    return name != 0x105F && (name < 0x106A || name > 0x106E);
  };
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
       ++name)
    EXPECT_EQ(queryError(clGetDeviceInfo, device, name),
              isCore(name) ? CL_SUCCESS : CL_INVALID_VALUE)
        << std::hex << name;
}

TEST_P(Devices, MeetTheFullProfilesMinima) {
  const auto bytes = [&](cl_device_info name) {
    return valueOf<cl_ulong>(clGetDeviceInfo, device, name);
  };
  EXPECT_GE(bytes(CL_DEVICE_LOCAL_MEM_SIZE), 32U << 10);
  EXPECT_GE(bytes(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), 64U << 10);
  EXPECT_GE(bytes(CL_DEVICE_MAX_PARAMETER_SIZE), 1024U);
  EXPECT_GE(bytes(CL_DEVICE_PRINTF_BUFFER_SIZE), 1U << 20);
  EXPECT_GE(bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            std::min<cl_ulong>(1U << 30, bytes(CL_DEVICE_GLOBAL_MEM_SIZE) / 4));
  EXPECT_GE(valueOf<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN), 1024U);
}

TEST_P(Devices, ListWhatTheCompilerDefines) {
  std::string source;
  const auto need = [&](const std::string& macro) {
    source += "#ifndef " + macro + "\n#error " + macro + "\n#endif\n";
  };
  bool inLanguage = true;
  std::istringstream words(textOf(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  for (const auto& extension :
       listOf<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION)) {
    std::string word;
    words >> word;
    EXPECT_EQ(word, extension.name);
    inLanguage &= word != "cl_khr_image2d_from_buffer"; // The first that only the host sees.
    if (inLanguage)
      need(word);
  }
  for (const auto& feature :
       listOf<cl_name_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_FEATURES))
    need(feature.name);
  source += "#if !__IMAGE_SUPPORT__ || defined(__opencl_c_pipes) || __OPENCL_VERSION__ != 300\n"
            "#error the compiler and the device disagree\n#endif\n";
  EXPECT_NO_THROW(build(source.c_str(), "-cl-std=CL3.0"));
}

TEST_P(Contexts, KeepTheirPropertiesAndIgnoreRepeatedDevices) {
  const std::vector<cl_context_properties> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(openClPlatform()), 0};
  const std::vector twice{device, device};
  cl_context made = create(clCreateContext, properties.data(), 2, twice.data(), nullptr, nullptr);
  EXPECT_EQ(listOf<cl_context_properties>(clGetContextInfo, made, CL_CONTEXT_PROPERTIES),
            properties);
  EXPECT_EQ(valueOf<cl_device_id>(clGetContextInfo, made, CL_CONTEXT_DEVICES), device);
  EXPECT_TRUE(listOf<char>(clGetContextInfo, context, CL_CONTEXT_PROPERTIES).empty());
}

TEST_P(Contexts, RefuseWrongArguments) {
  const auto platform = reinterpret_cast<cl_context_properties>(openClPlatform());
  const auto withProperties = [&](std::vector<cl_context_properties> list) {
    return createError(clCreateContext, list.data(), 1, &device, nullptr, nullptr);
  };
  EXPECT_EQ(withProperties({0x7777, 1, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(withProperties({CL_CONTEXT_INTEROP_USER_SYNC, 7, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(withProperties({CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform, 0}),
            CL_INVALID_PROPERTY);
  EXPECT_EQ(createError(clCreateContext, nullptr, 1, &device, nullptr, &device), CL_INVALID_VALUE);
  EXPECT_EQ(createError(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CUSTOM, nullptr, nullptr),
            CL_DEVICE_NOT_FOUND);
}

TEST_P(Contexts, LiveWhileTheirObjectsDoAndCallDestructorsInReverse) {
  static std::string calls;
  calls.clear();
  const auto record = [](cl_context, void* name) { calls += static_cast<const char*>(name); };
  std::string a = "a";
  std::string b = "b";
  cl_context made = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  ASSERT_OK(clSetContextDestructorCallback(made, record, a.data()));
  ASSERT_OK(clSetContextDestructorCallback(made, record, b.data()));
  cl_mem buffer = clCreateBuffer(made, 0, 4, nullptr, nullptr);
  ASSERT_OK(clReleaseContext(made));
  EXPECT_EQ(valueOf<cl_context>(clGetMemObjectInfo, buffer, CL_MEM_CONTEXT), made);
  EXPECT_EQ(calls, "");
  ASSERT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(calls, "ba");
}

TEST_P(Contexts, DoNotMixTheirObjects) {
  cl_context other = makeContext({device});
  cl_mem buffer = create(clCreateBuffer, other, 0, 4, nullptr);
  cl_event event = create(clCreateUserEvent, other);
  cl_int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, &event, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clSetKernelArg(makeKernel(kAddSource), 0, sizeof(cl_mem), &buffer), CL_INVALID_CONTEXT);
}

TEST_P(Contexts, ShareBuffersAndKernelsBetweenAllDevices) {
  const std::vector<cl_device_id> devices = openClDevices();
  context = makeContext(devices);
  queue = makeQueue();
  cl_kernel kernel = makeKernel(kAddSource);
  cl_mem buffer = makeBuffer(iota(100));
  setArguments(kernel, buffer, 5);
  const std::size_t items = 100;
  cl_event last = nullptr;
  ASSERT_OK(clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 0, nullptr, &last));
  for (cl_device_id each : devices) {
    cl_command_queue eachQueue = create(clCreateCommandQueue, context, each, 0);
    own(last);
    ASSERT_OK(
        clEnqueueNDRangeKernel(eachQueue, kernel, 1, nullptr, &items, nullptr, 1, &last, &last));
    ASSERT_OK(clFlush(eachQueue));
  }
  ASSERT_OK(clEnqueueBarrierWithWaitList(queue, 1, &last, nullptr));
  own(last);
  EXPECT_EQ(read(buffer), iota(100, 5 * devices.size()));
}

TEST_P(Contexts, MakeQueuesWithSupportedPropertiesOnly) {
  const std::vector<cl_queue_properties> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_command_queue made = create(clCreateCommandQueueWithProperties, context, device, list.data());
  EXPECT_EQ(listOf<cl_queue_properties>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES_ARRAY),
            list);
  EXPECT_EQ(valueOf<cl_bitfield>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES),
            CL_QUEUE_PROFILING_ENABLE);
  const auto withProperties = [&](std::vector<cl_queue_properties> wrong) {
    return createError(clCreateCommandQueueWithProperties, context, device, wrong.data());
  };
  constexpr cl_bitfield kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  EXPECT_EQ(
      valueOf<cl_bitfield>(clGetCommandQueueInfo, makeQueue(kOutOfOrder), CL_QUEUE_PROPERTIES),
      kOutOfOrder);
  EXPECT_EQ(withProperties({CL_QUEUE_PROPERTIES, kOutOfOrder | CL_QUEUE_ON_DEVICE, 0}),
            CL_INVALID_QUEUE_PROPERTIES);
  EXPECT_EQ(withProperties({CL_QUEUE_PROPERTIES, 1 << 20, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(withProperties({CL_QUEUE_SIZE, 16, 0}), CL_INVALID_VALUE);
}

TEST_P(Handles, CountTheApplicationsReferences) {
  cl_mem buffer = makeBuffer({1});
  ASSERT_OK(clRetainMemObject(buffer));
  EXPECT_EQ(valueOf<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 2U);
  ASSERT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(valueOf<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1U);
  EXPECT_OK(clReleaseDevice(device));
  EXPECT_EQ(valueOf<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_REFERENCE_COUNT), 1U);
}

TEST_P(Handles, AreRefusedWhenReleasedOrOfAnotherType) {
  cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, nullptr);
  ASSERT_OK(clReleaseMemObject(buffer));
  EXPECT_EQ(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainKernel(reinterpret_cast<cl_kernel>(queue)), CL_INVALID_KERNEL);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
}

TEST_P(Handles, AreNotLimitedInNumber) {
  std::vector<cl_event> events(5000);
  for (cl_event& event : events) {
    event = create(clCreateUserEvent, context);
    ASSERT_OK(clSetUserEventStatus(event, CL_COMPLETE));
  }
  EXPECT_OK(clWaitForEvents(events.size(), events.data()));
}

TEST_P(AbsentFeatures, GiveTheSpecificationsErrors) {
  EXPECT_EQ(createError(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(createError(clCreateProgramWithIL, context, "spir", 4), CL_INVALID_VALUE);
  EXPECT_EQ(createError(clCreateProgramWithBuiltInKernels, context, 1, &device, "fft"),
            CL_INVALID_VALUE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
  EXPECT_EQ(queryError(clGetCommandQueueInfo, queue, CL_QUEUE_SIZE), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(queryError(clGetPipeInfo, makeBuffer({1}), CL_PIPE_PACKET_SIZE), CL_INVALID_MEM_OBJECT);
}

} // namespace
} // namespace cw::test
