// The optional features of OpenCL 3.0, but for images.
#include "fixture.hpp"

#include <algorithm>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Features);

constexpr const char* kVersion3 = "-cl-std=CL3.0";

TEST_P(Features, ABallotCountsTheBitsOfTheLargestSubgroup) {
  cl_kernel kernel = makeKernel(R"(kernel void k(global int* data) {
    data[get_global_id(0)] = sub_group_ballot_find_msb(~(uint4)0) + sub_group_ballot_bit_count(~(uint4)0);
  })",
                                kVersion3);
  cl_mem data = makeBuffer(Ints(40));
  setArguments(kernel, data);
  ASSERT_OK(launch(kernel, 40, 40));
  EXPECT_EQ(read(data), Ints(40, 31 + 32));
}

TEST_P(Features, GroupsAndSubgroupsScanInRaggedGroups) {
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int* data) {
      global int* row = data + 5 * get_global_id(0);
      const int x = get_global_id(0);
      row[0] = work_group_scan_exclusive_add(x);
      row[1] = work_group_reduce_max((float)x);
      row[2] = sub_group_reduce_add((long)x);
      row[3] = work_group_broadcast(x, 3) + work_group_any(x == 80);
      row[4] = x % 3 == 0 ? sub_group_non_uniform_scan_inclusive_add(x) : -1;
    })",
                                kVersion3);
  constexpr int kItems = 110;
  constexpr int kGroup = 70;
  cl_mem data = makeBuffer(Ints(std::size_t{5} * kItems));
  setArguments(kernel, data);
  ASSERT_OK(launch(kernel, kItems, kGroup));

  const auto sum = [](int first, int end, int multiple) {
    int total = 0;
    for (int x = first; x < end; ++x)
      total += x % multiple == 0 ? x : 0;
    return total;
  };
  Ints expected;
  for (int x = 0; x < kItems; ++x) {
    const int first = x - x % kGroup;
    const int end = std::min(first + kGroup, kItems);
    const int firstLane = x - x % kGroup % 32;
    expected.insert(expected.end(),
                    {sum(first, x, 1), end - 1, sum(firstLane, std::min(firstLane + 32, end), 1),
                     first + 3 + (first != 0), x % 3 == 0 ? sum(firstLane, x + 1, 3) : -1});
  }
  EXPECT_EQ(read(data), expected);
}

TEST_P(Features, RaggedGroupsNeedVersion2) {
  cl_mem data = makeBuffer(Ints(5));
  for (const char* options : {"", "-cl-std=CL3.0 -cl-uniform-work-group-size"}) {
    cl_kernel kernel = makeKernel(kAddSource, options);
    setArguments(kernel, data, 1);
    EXPECT_EQ(launch(kernel, 5, 2), CL_INVALID_WORK_GROUP_SIZE);
  }
}

TEST_P(Features, VariablesFloatAtomicsAndDotProducts) {
  cl_kernel kernel = makeKernel(R"(
    global atomic_float total = 1;
    kernel void k(global int* out) {
      out[0] = atomic_fetch_add(&total, 2.0f);
      out[1] = dot_4x8packed_us_int(0xff02, 0xfe03);
      out[2] = bitfield_extract_signed(0xe0, 4, 4);
    })",
                                kVersion3);
  cl_mem out = makeBuffer(Ints(3));
  setArguments(kernel, out);
  ASSERT_OK(launch(kernel, 1));
  ASSERT_OK(launch(kernel, 1));
  EXPECT_EQ(read(out), (Ints{3, 6 - 510, -2}));
}

TEST_P(Features, HalfRoundsAsTheStandardSays) {
  cl_kernel kernel = makeKernel(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global int* data) {
      const half one = data[0];
      const half4 results = (half4)(clamp(exp(one), one, 3.0h), nextafter(one, 0.0h), convert_half_rtp(2048 + data[0]),
                                    length((half2)(300, 400) * one));
      vstore4(convert_int4(as_ushort4(results)), 0, data);
    })");
  cl_mem data = makeBuffer({1, 0, 0, 0});
  setArguments(kernel, data);
  ASSERT_OK(launch(kernel, 1));
  EXPECT_EQ(read(data), (Ints{0x4170, 0x3bff, 0x6801, 0x5fd0}));
}

TEST_P(Features, TheCpuFlushesSubnormalsOnlyOnRequest) {
  if (valueOf<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "a GPU does as its hardware does";
  for (const bool flushes : {true, false}) {
    cl_kernel kernel = makeKernel("kernel void k(global float* x) { *x *= 2; }",
                                  flushes ? "-cl-denorms-are-zero" : "");
    cl_mem data = makeBuffer({64});
    setArguments(kernel, data);
    ASSERT_OK(launch(kernel, 1));
    EXPECT_EQ(read(data), Ints{flushes ? 0 : 128});
  }
}

TEST_P(Features, CxxForOpenClHasTemplatesAndMethods) {
  cl_kernel kernel = makeKernel(R"(
    template <int N> struct Scale { int offset; int apply(int x) const { return N * x + offset; } };
    kernel void k(global int* data) { auto& x = data[get_global_id(0)]; x = Scale<3>{1}.apply(x); })",
                                "-cl-std=CLC++2021");
  cl_mem data = makeBuffer(iota(3));
  setArguments(kernel, data);
  ASSERT_OK(launch(kernel, 3));
  EXPECT_EQ(read(data), (Ints{1, 4, 7}));
}

TEST_P(Features, ASubDeviceLivesAsLongAsItsContext) {
  const std::vector<cl_device_partition_property> counts{CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part = nullptr;
  const cl_int code = clCreateSubDevices(device, counts.data(), 1, &part, nullptr);
  if (valueOf<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) == 0) {
    EXPECT_EQ(code, CL_INVALID_VALUE);
    return;
  }
  context = makeContext({part});
  ASSERT_OK(clReleaseDevice(part));
  EXPECT_EQ(valueOf<cl_device_id>(clGetDeviceInfo, part, CL_DEVICE_PARENT_DEVICE), device);
  EXPECT_EQ(listOf<cl_device_partition_property>(clGetDeviceInfo, part, CL_DEVICE_PARTITION_TYPE),
            counts);
  device = part;
  queue = makeQueue();
  // On one thread the groups run in order.
  cl_kernel kernel = makeKernel(
      "kernel void k(global int* data) { data[get_global_id(0) + 1] = atomic_inc(data); }");
  constexpr int kItems = 100'000;
  cl_mem data = makeBuffer(Ints(kItems + 1));
  setArguments(kernel, data);
  ASSERT_OK(launch(kernel, kItems, 1));
  Ints expected = iota(kItems + 1, -1);
  expected[0] = kItems;
  EXPECT_EQ(read(data), expected);
}

} // namespace
} // namespace cw::test
