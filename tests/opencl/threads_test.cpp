#include "fixture.hpp"

#include <thread>

namespace cw::test {
namespace {

ON_EVERY_DEVICE(Threads);

/// Each builds a program of its own and one that all build, and uses its own queue and a shared
/// one.
TEST_P(Threads, SixteenBuildAndLaunchInOneContext) {
  constexpr std::size_t kItems = 4096;
  constexpr int kThreads = 16;
  constexpr int kRounds = 8;
  cl_mem total = makeBuffer({0});
  const auto kernelOf = [&](const std::string& source) {
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    EXPECT_OK(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "k", nullptr);
    EXPECT_OK(clReleaseProgram(program));
    return kernel;
  };
  const auto work = [&](int number) {
    cl_kernel add = kernelOf(
        "kernel void k(global int* p) { p[get_global_id(0)] += " + std::to_string(number) + "; }");
    cl_kernel count = kernelOf("kernel void k(global int* total) { atomic_inc(total); }");
    cl_command_queue mine = clCreateCommandQueue(context, device, 0, nullptr);
    setArguments(count, total);
    for (int round = 0; round < kRounds; ++round) {
      Ints values = iota(kItems, round);
      const std::size_t bytes = kItems * sizeof(cl_int);
      cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), nullptr);
      setArguments(add, data);
      cl_event added = nullptr;
      ASSERT_OK(
          clEnqueueNDRangeKernel(mine, add, 1, nullptr, &kItems, nullptr, 0, nullptr, &added));
      ASSERT_OK(clFlush(mine));
      ASSERT_OK(clEnqueueTask(queue, count, 0, nullptr, nullptr));
      ASSERT_OK(
          clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, values.data(), 1, &added, nullptr));
      EXPECT_EQ(values, iota(kItems, round + number));
      EXPECT_OK(clReleaseEvent(added));
      EXPECT_OK(clReleaseMemObject(data));
    }
    EXPECT_OK(clReleaseKernel(add));
    EXPECT_OK(clReleaseKernel(count));
    EXPECT_OK(clReleaseCommandQueue(mine));
  };
  std::vector<std::jthread> threads(kThreads);
  for (int number = 0; number < kThreads; ++number)
    threads[number] = std::jthread(work, number);
  threads.clear();
  EXPECT_EQ(read(total), Ints{kThreads * kRounds});
}

} // namespace
} // namespace cw::test
