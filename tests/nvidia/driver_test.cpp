// What the cuda device asks of the driver, and what it makes of the driver's failures.
#include "common/errors.hpp"
#include "common/runner.hpp"
#include "fake_driver.hpp"
#include "runtime/cuda/neighbours.hpp"

namespace cw::test {
namespace {

using runtime::Buffer;
using runtime::cuda::Result;
using Launch = std::array<unsigned, 7>;

constexpr std::uint64_t kMebibyte = 1 << 20;

std::string whyNone(FakeDriver& driver) {
  const runtime::FoundDevices& found = driver.findDevices();
  EXPECT_TRUE(found.devices.empty());
  return found.whyNone;
}

TEST(Discovery, SaysWhyThereIsNoDevice) {
  FakeDriver& driver = newFakeDriver();
  driver.capabilities = {61};
  EXPECT_EQ(whyNone(driver), "the A is sm_61, and sm_70 or later is needed");
  driver.initResult = Result{100};
  EXPECT_EQ(whyNone(driver), "cannot start NVIDIA's driver: the driver's words (CUDA error 100)");
  driver.version = 11080;
  EXPECT_TRUE(contains(whyNone(driver), "too old: it supports CUDA 11.8, and CUDA 12.0"));
  driver.missingSymbol = "cuLinkComplete";
  EXPECT_TRUE(contains(whyNone(driver), "too old: it has no cuLinkComplete"));
}

TEST(Discovery, EachGpuGetsItsOwnCodeAndNoContextUntilItIsUsed) {
  FakeDriver& driver = newFakeDriver();
  driver.capabilities = {75, 52, 120};
  const auto& devices = driver.findDevices().devices;
  ASSERT_EQ(devices.size(), 2U);
  EXPECT_EQ(devices[1]->properties().name(), "cuda:1 (C)");
  EXPECT_EQ(runtime::cuda::ordinalOf(*devices[1]), 2);
  Runner first(*devices[0]);
  Runner second(*devices[1]);
  const runtime::Program program = first.build("kernel void f() {}");
  EXPECT_EQ(driver.count("cuDevicePrimaryCtxRetain"), 0);

  first.run(program, grid(1));
  EXPECT_TRUE(contains(driver.code, ".target sm_75"));
  EXPECT_EQ(driver.count("cuDevicePrimaryCtxRetain"), 1);
  second.run(second.build("kernel void f() {}"), grid(1));
  EXPECT_TRUE(contains(driver.code, ".target sm_90"));

  const std::vector contents{1, 2, 3};
  EXPECT_EQ(second.download<int>(first.upload(contents)), contents);
}

class Fake : public testing::Test {
protected:
  Buffer allocate(std::uint64_t bytes) { return Buffer(bytes, {.device = &gpu.device()}); }

  FakeDriver& driver = newFakeDriver();
  Runner gpu{*driver.findDevices().devices.at(0)};
};

TEST_F(Fake, AWarmStartRunsNoCompiler) {
  for (int start = 0; start < 2; ++start)
    gpu.run(gpu.build("kernel void warm() {}"), grid(64));
  EXPECT_EQ(driver.count("cuLinkComplete"), 1);
  EXPECT_EQ(driver.count("cuModuleLoadData"), 2);
}

TEST_F(Fake, RegistersAreLimitedOnlyIfTheGroupWouldNotFit) {
  driver.mostThreads = 512;
  gpu.run(gpu.build("kernel void fits() {}"), grid(1024).groups(512));
  EXPECT_FALSE(contains(driver.code, "ntid"));
  gpu.run(gpu.build("kernel void crowded() {}"), grid(1024).groups(1024));
  EXPECT_TRUE(contains(driver.code, ".reqntid 1024"));
}

TEST_F(Fake, ALaunchAndAWaitNeedNoEvent) {
  const runtime::Kernel kernel(gpu.build("kernel void f() {}"), "");
  for (int launch = 0; launch < 1000; ++launch)
    gpu.queue().launch(kernel, grid(64))->wait();
  EXPECT_EQ(driver.count("cuLaunchKernel"), 1000);
  EXPECT_LT(driver.count("cuEventRecord"), 100); // A few launches are timed.
}

TEST_F(Fake, AnotherLibrarysMemoryIsUsedInPlaceAfterItsWork) {
  using runtime::cuda::Streams;
  std::vector theirs{0, 0, 0};
  const auto address = reinterpret_cast<std::uintptr_t>(theirs.data());
  const Buffer borrowed(12, {.device = &gpu.device(), .deviceMemory = address});
  EXPECT_EQ(borrowed.address(gpu.device()), address);
  for (const Streams streams : {Streams::Default, Streams::All}) {
    driver.neighboursWork.emplace_back([&] { ++theirs[1]; });
    runtime::cuda::awaitNeighbours(gpu.device(), streams);
    EXPECT_EQ(gpu.download<int>(borrowed), (std::vector{0, streams == Streams::All ? 2 : 1, 0}));
  }
  gpu.queue().fill(borrowed, Bytes(1, std::byte{255}))->wait();
  EXPECT_EQ(theirs, (std::vector{-1, -1, -1}));
  EXPECT_EQ(driver.count("cuMemAlloc_v2"), 0);
}

TEST_F(Fake, RaggedAndTallGridsAreCut) {
  gpu.run(gpu.buildIr(R"(define void @f() "cw-kernel" { ret void })"),
          grid(70, 70'000).groups(32, 1));
  EXPECT_EQ(driver.launches, (std::vector<Launch>{{2, 65535, 1, 32, 1, 1, 0},
                                                  {1, 65535, 1, 6, 1, 1, 0},
                                                  {2, 4465, 1, 32, 1, 1, 0},
                                                  {1, 4465, 1, 6, 1, 1, 0}}));
}

TEST_F(Fake, AVariantKnowsItsLaunch) {
  gpu.run(gpu.build(R"(kernel void f(global const float* in, global float* out) {
                         int i = get_global_id(0);
                         for (int k = 0; k < 4; ++k)
                           out[4 * i + k] = in[4 * i + k] * get_local_size(0);
                       })"),
          grid(128).groups(64), allocate(2048), allocate(2048));
  for (const char* part : {"0f42800000", "ld.global.nc.v4", "st.global.v4", "mul.wide"})
    EXPECT_TRUE(contains(driver.code, part));
}

TEST_F(Fake, FreedMemoryIsReusedAndGivenBackWhenRoomIsShort) {
  for (int repeat = 0; repeat < 10; ++repeat)
    allocate(60 * kMebibyte);
  EXPECT_EQ(driver.count("cuMemAlloc_v2"), 1);
  EXPECT_EQ(driver.count("cuMemFree_v2"), 0);

  const Buffer most = allocate(220 * kMebibyte);
  EXPECT_EQ(driver.count("cuMemFree_v2"), 1);
  EXPECT_TRUE(contains(errorOf(ErrorKind::OutOfMemory, [&] { allocate(60 * kMebibyte); }),
                       "cannot allocate 62914560 bytes on the GPU"));
  errorOf(ErrorKind::OutOfMemory,
          [&] { (void)gpu.device().allocateShared(60 * kMebibyte, runtime::Sharing::Managed); });
  EXPECT_EQ(gpu.download<int>(gpu.upload(std::vector{7})), std::vector{7});
}

TEST_F(Fake, ACopyReturnsBeforeItIsDoneAndPinsLittle) {
  const Buffer buffer = allocate(100 * kMebibyte);
  std::vector<char> host(buffer.size());
  gpu.queue().fill(buffer, asBytes("x"));
  const runtime::EventPtr small = gpu.queue().copy(buffer, host.data(), {kMebibyte});
  EXPECT_EQ(host[0], 0);
  small->wait();
  EXPECT_EQ(host[0], 'x');

  gpu.queue().copy(buffer, host.data(), {host.size()})->wait();
  EXPECT_EQ(host.back(), 'x');
  EXPECT_LE(driver.pinnedBytes, 66 * kMebibyte);
}

TEST_F(Fake, AFaultNamesTheKernelAndFailsAllThatFollows) {
  driver.kernelResult = Result::IllegalAddress;
  const std::string message = errorOf(
      ErrorKind::DeviceFault, [&] { gpu.run(gpu.build("kernel void wild() {}"), grid(1)); });
  EXPECT_TRUE(contains(message, "on cuda:0, by the end of kernel 'wild', a kernel faulted: the "
                                "driver's words (CUDA error 700)"));
  EXPECT_EQ(errorOf(ErrorKind::DeviceFault, [&] { gpu.queue().marker()->wait(); }), message);

  runtime::Queue other(gpu.device());
  EXPECT_TRUE(contains(errorOf(ErrorKind::DeviceFault, [&] { other.marker()->wait(); }),
                       "until the process restarts"));
}

} // namespace
} // namespace cw::test
