// Kernels, their arguments and their launches.
#include "fixture.hpp"

#include <array>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Kernels);
ON_EVERY_DEVICE(Launches);

using Sizes = std::array<std::size_t, 3>;

constexpr const char* kEveryArgument = R"(
  typedef struct { char a; long b; } Pair;
  kernel void k(global int* restrict out, constant int* table, volatile local int* shared,
                uchar small, float3 vector, Pair pair) {
    *shared = table ? table[0] : -1;
    out[0] = *shared; out[1] = small; out[2] = vector.z; out[3] = pair.a; out[4] = pair.b;
  })";

constexpr const char* kReverse = R"(
  kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(global int* data, local int* b) {
    local int a[8];
    size_t i = get_local_id(0);
    a[i] = b[i] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = (a[7 - i] + b[7 - i]) / 2;
  })";

TEST_P(Kernels, TakeEveryKindOfArgument) {
  cl_kernel kernel = makeKernel(kEveryArgument);
  const struct {
    cl_char a = -4;
    cl_long b = 5;
  } pair;
  const cl_uchar small = 200;
  const cl_float3 vector{{1, 2, 3}};
  cl_mem out = makeBuffer(Ints(5));
  setArguments(kernel, out, makeBuffer({9}));
  ASSERT_OK(clSetKernelArg(kernel, 2, 4, nullptr));
  ASSERT_OK(clSetKernelArg(kernel, 3, sizeof small, &small));
  ASSERT_OK(clSetKernelArg(kernel, 4, sizeof vector, &vector));
  EXPECT_EQ(launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
  ASSERT_OK(clSetKernelArg(kernel, 5, sizeof pair, &pair));
  ASSERT_OK(launch(kernel, 1));
  EXPECT_EQ(read(out), (Ints{9, 200, 3, -4, 5}));

  ASSERT_OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), nullptr));
  ASSERT_OK(launch(kernel, 1));
  EXPECT_EQ(read(out).front(), -1);
}

TEST_P(Kernels, RefuseWrongArguments) {
  cl_kernel kernel = makeKernel(kEveryArgument);
  const cl_long wild = 0x1234;
  EXPECT_EQ(clSetKernelArg(kernel, 6, 4, &wild), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 4, &wild), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 8, &wild), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 4, &wild), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 0, nullptr), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 3, 4, &wild), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 3, 1, nullptr), CL_INVALID_ARG_VALUE);
}

TEST_P(Kernels, DescribeTheirArguments) {
  cl_kernel kernel = makeKernel(kEveryArgument, "-cl-kernel-arg-info");
  const auto expect = [&](cl_uint index, const char* name, const char* type, cl_uint space,
                          cl_bitfield qualifiers) {
    EXPECT_EQ(textOf(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME), name);
    EXPECT_EQ(textOf(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME), type);
    EXPECT_EQ(valueOf<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
              space);
    EXPECT_EQ(valueOf<cl_bitfield>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER),
              qualifiers);
  };
  EXPECT_EQ(valueOf<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 6U);
  expect(0, "out", "int*", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_RESTRICT);
  expect(1, "table", "int*", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST);
  expect(2, "shared", "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE);
  expect(3, "small", "uchar", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE);
  expect(5, "pair", "Pair", CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE);
  EXPECT_EQ(queryError(clGetKernelArgInfo, kernel, 6, CL_KERNEL_ARG_NAME), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(queryError(clGetKernelArgInfo, makeKernel(kAddSource), 0, CL_KERNEL_ARG_NAME),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}

TEST_P(Kernels, DescribeTheirGroups) {
  cl_kernel kernel = makeKernel(kReverse);
  const auto localBytes = [&] {
    return valueOf<cl_ulong>(clGetKernelWorkGroupInfo, kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE);
  };
  EXPECT_EQ(textOf(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(8,1,1)");
  EXPECT_EQ(
      valueOf<Sizes>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
      (Sizes{8, 1, 1}));
  EXPECT_GE(localBytes(), 32U);
  ASSERT_OK(clSetKernelArg(kernel, 1, 1000, nullptr));
  EXPECT_GE(localBytes(), 1032U);
  EXPECT_EQ(queryError(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_GLOBAL_WORK_SIZE),
            CL_INVALID_VALUE);
}

TEST_P(Kernels, AreClonedWithTheirArguments) {
  cl_kernel kernel = makeKernel(kAddSource);
  cl_mem buffer = makeBuffer({0});
  setArguments(kernel, buffer, 1);
  cl_kernel clone = create(clCloneKernel, kernel);
  setArguments(kernel, buffer, 10);
  ASSERT_OK(launch(clone, 1));
  ASSERT_OK(launch(kernel, 1));
  EXPECT_EQ(read(buffer), Ints{11});
}

TEST_P(Kernels, DoNotKeepTheirBuffersAlive) {
  bool destroyed = false;
  const auto note = [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; };
  cl_kernel kernel = makeKernel(kAddSource);
  cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, nullptr);
  ASSERT_OK(clSetMemObjectDestructorCallback(buffer, note, &destroyed));
  setArguments(kernel, buffer, 1);
  ASSERT_OK(clReleaseMemObject(buffer));
  EXPECT_TRUE(destroyed);
  EXPECT_EQ(launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
}

TEST_P(Launches, UseTheArgumentsOfTheirOwnTime) {
  cl_kernel kernel = makeKernel(kAddSource);
  cl_mem buffer = makeBuffer({0});
  cl_event gate = create(clCreateUserEvent, context);
  ASSERT_OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr));
  for (const cl_int amount : {1, 20, 300}) {
    setArguments(kernel, buffer, amount);
    ASSERT_OK(launch(kernel, 1));
  }
  ASSERT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(buffer), Ints{321});
}

TEST_P(Launches, CoverThreeDimensionsFromAnOffset) {
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int* out) {
      int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[((z - 3) * 3 + y - 2) * 4 + x - 1] = get_work_dim() * 1000 + z * 100 + y * 10 + x;
    })");
  cl_mem out = makeBuffer(Ints(24));
  setArguments(kernel, out);
  ASSERT_OK(clEnqueueNDRangeKernel(queue, kernel, 3, Sizes{1, 2, 3}.data(), Sizes{4, 3, 2}.data(),
                                   Sizes{2, 3, 1}.data(), 0, nullptr, nullptr));
  Ints expected;
  for (int i = 0; i < 24; ++i)
    expected.push_back(3321 + i / 12 * 100 + i / 4 % 3 * 10 + i % 4);
  EXPECT_EQ(read(out), expected);
}

TEST_P(Launches, ChooseAGroupSizeForAPrimeGrid) {
  cl_kernel kernel = makeKernel(kAddSource);
  cl_mem buffer = makeBuffer(iota(4100));
  setArguments(kernel, buffer, 1);
  ASSERT_OK(launch(kernel, 4099));
  Ints expected = iota(4100, 1);
  expected.back() = 4099;
  EXPECT_EQ(read(buffer), expected);
}

TEST_P(Launches, HonourARequiredGroupSizeAndTheLocalMemoryLimit) {
  cl_kernel kernel = makeKernel(kReverse);
  cl_mem buffer = makeBuffer(iota(8));
  setArguments(kernel, buffer);
  ASSERT_OK(clSetKernelArg(kernel, 1, 32, nullptr));
  EXPECT_EQ(launch(kernel, 8, 4), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(kernel, 12), CL_INVALID_WORK_GROUP_SIZE);
  ASSERT_OK(launch(kernel, 8));
  EXPECT_EQ(read(buffer), (Ints{7, 6, 5, 4, 3, 2, 1, 0}));
  for (const std::size_t bytes :
       {valueOf<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE), SIZE_MAX}) {
    ASSERT_OK(clSetKernelArg(kernel, 1, bytes, nullptr));
    EXPECT_EQ(launch(kernel, 8), CL_OUT_OF_RESOURCES);
  }
}

TEST_P(Launches, RunTheLargestGroupThatTheKernelReports) {
  cl_kernel kernel = makeKernel(kAddSource);
  const auto largest =
      valueOf<std::size_t>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE);
  cl_mem buffer = makeBuffer(iota(largest));
  setArguments(kernel, buffer, 2);
  ASSERT_OK(launch(kernel, largest, largest));
  EXPECT_EQ(read(buffer), iota(largest, 2));
}

TEST_P(Launches, OfNothingStillGiveAnEvent) {
  cl_kernel kernel = makeKernel(kAddSource);
  cl_mem buffer = makeBuffer({1});
  setArguments(kernel, buffer, 1);
  cl_event event = nullptr;
  ASSERT_OK(launch(kernel, 0));
  ASSERT_OK(
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, nullptr, nullptr, 0, nullptr, &event));
  EXPECT_EQ(valueOf<cl_command_type>(clGetEventInfo, own(event), CL_EVENT_COMMAND_TYPE),
            CL_COMMAND_NDRANGE_KERNEL);
  EXPECT_EQ(read(buffer), Ints{1});
}

TEST_P(Launches, RefuseWrongShapes) {
  cl_kernel kernel = makeKernel("kernel void k() {}");
  const auto limits = valueOf<Sizes>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto error = [&](cl_uint dimensions, Sizes offset, Sizes size, Sizes group) {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, offset.data(), size.data(),
                                  group.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(error(0, {}, {1}, {1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(error(4, {}, {1}, {1}), CL_INVALID_WORK_DIMENSION);
  EXPECT_EQ(error(1, {SIZE_MAX}, {2}, {1}), CL_INVALID_GLOBAL_OFFSET);
  EXPECT_EQ(error(1, {}, {10}, {3}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(error(1, {}, {10}, {0}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(error(2, {}, limits, limits), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(error(1, {}, {limits[0] * 2}, {limits[0] * 2}), CL_INVALID_WORK_ITEM_SIZE);
}

TEST_P(Launches, PrintByTheTimeTheQueueFinishes) {
  cl_kernel kernel = makeKernel(R"(kernel void k() { printf("%d %v2hlf\n", 7, (float2)(1, 2)); })");
  testing::internal::CaptureStdout();
  EXPECT_OK(launch(kernel, 1));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "7 1.000000,2.000000\n");
}

} // namespace
} // namespace cw::test
