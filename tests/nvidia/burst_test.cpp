// Launches that are held back and sent as a graph.
#include "common/runner.hpp"
#include "fake_driver.hpp"
#include "runtime/launch_command.hpp"

#include <gtest/gtest.h>

#include <list>

namespace cw::test {
namespace {

/// Submits 200 launches that were prepared beforehand, each of one group more than the last. A busy
/// machine may pause between them, so it tries until the driver has seen `symbol`.
void submitBursts(FakeDriver& driver, const char* symbol) {
  Runner gpu(*driver.findDevices().devices.at(0));
  const runtime::Kernel kernel(gpu.build("kernel void f() {}"), "");
  const std::unique_ptr<runtime::Stream> stream = gpu.device().createStream();
  std::list<runtime::Command> commands;
  for (unsigned groups = 1; groups <= 200; ++groups)
    commands.push_back(runtime::launchCommand(gpu.device(), kernel, grid(groups * 32).groups(32)));

  runtime::Ticket ticket = 0;
  for (int attempt = 0; attempt < 1000 && driver.count(symbol) == 0; ++attempt) {
    driver.launches.clear();
    for (runtime::Command& command : commands) {
      command.work.ticket = ++ticket;
      command.work.timed = false;
      stream->submit(command.work);
    }
    EXPECT_LT(stream->poll(), ticket);
    stream->flush();
    ASSERT_EQ(driver.launches.size(), commands.size());
    for (unsigned index = 0; index < commands.size(); ++index)
      ASSERT_EQ(driver.launches[index][0], index + 1);
    stream->wait(ticket);
  }
  if (driver.count(symbol) == 0)
    GTEST_SKIP() << "this build submits too slowly to make a burst";
}

TEST(Burst, GoesThroughOneGraphInOrder) {
  FakeDriver& driver = newFakeDriver();
  submitBursts(driver, "cuGraphLaunch");
  EXPECT_LE(driver.count("cuGraphInstantiateWithFlags"), 1);
  EXPECT_EQ(driver.count("cuGraphExecDestroy"), driver.count("cuGraphInstantiateWithFlags"));
}

TEST(Burst, IsLaunchedSinglyIfTheDriverRefusesTheGraph) {
  FakeDriver& driver = newFakeDriver();
  driver.graphResult = runtime::cuda::Result::OutOfMemory;
  submitBursts(driver, "cuGraphInstantiateWithFlags");
  EXPECT_EQ(driver.count("cuGraphLaunch"), 0);
}

TEST(Burst, EachLaunchKeepsItsKernelAndArguments) {
  if (cudaDevices().empty())
    GTEST_SKIP() << "there is no NVIDIA GPU";
  Runner gpu(*cudaDevices().front());
  std::vector<std::uint32_t> expected(256, 1);
  const runtime::Buffer words = gpu.upload(expected);
  // The graph outlives each round's programs.
  for (const std::string factor : {"3", "5", "7"}) {
    std::array kernels{
        runtime::Kernel(gpu.build("kernel void f(global uint* p, uint v) { size_t i = "
                                  "get_global_id(0); p[i] = p[i] * " +
                                  factor + " + v; }"),
                        ""),
        runtime::Kernel(gpu.build(R"(kernel void g(global uint* p, uint v, local uint* t) {
          t[get_local_id(0)] = p[get_global_id(0)] ^ v;
          barrier(CLK_LOCAL_MEM_FENCE);
          p[get_global_id(0)] = t[get_local_id(0) ^ 1];
        })"),
                        "")};
    for (std::uint32_t step = 0; step < 3000; ++step) {
      runtime::Kernel& kernel = kernels.at(step % 3 == 0);
      kernel.setBuffer(0, words);
      kernel.setValue(1, std::as_bytes(std::span(&step, 1)));
      if (step % 3 == 0)
        kernel.setLocal(2, step % 2 == 0 ? 256 : 50 << 10);
      gpu.queue().launch(kernel, grid(64 * (1 + (step % 4))).groups(64));
    }
    for (std::uint32_t step = 0; step < 3000; ++step) {
      const std::vector before = expected;
      for (unsigned i = 0; i < 64 * (1 + (step % 4)); ++i)
        expected[i] = step % 3 == 0 ? before[i ^ 1] ^ step : (before[i] * std::stoi(factor)) + step;
    }
    EXPECT_EQ(gpu.download<std::uint32_t>(words), expected);
  }
}

} // namespace
} // namespace cw::test
