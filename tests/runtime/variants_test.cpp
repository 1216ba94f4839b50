#include "common/device_test.hpp"
#include "fake_device.hpp"
#include "runtime/variants.hpp"

#include <fmt/format.h>

#include <random>
#include <thread>

namespace cw::test {
namespace {

using runtime::Buffer;
using runtime::VariantSet;

constexpr const char* kShift = R"(
  kernel void shift(global int* to, global const int* from, int amount) {
    size_t i = get_global_id(0);
    to[i] = from[i] + amount + get_local_size(0);
  })";

class Variants : public testing::Test {
protected:
  void launch(const Grid& shape, int amount = 1) { runner.run(program, shape, to, from, amount); }

  FakeDevice& device = newFakeDevice();
  Runner runner{device};
  runtime::Program program = runner.build(kShift);
  Buffer to{4096};
  Buffer from{4096};
};

TEST_F(Variants, TheFirstLaunchCompilesForTheFactsAtHandButNoScalar) {
  EXPECT_EQ(device.compilations, 0);
  launch(grid(128).groups(32));
  EXPECT_EQ(device.compilations, 1);
  EXPECT_EQ(device.lastLaunched, (ir::LaunchFacts{.groupSize = ir::GroupSize{32, 1, 1},
                                                  .rowMultiple = 64,
                                                  .smallGrid = true,
                                                  .smallBuffers = true,
                                                  .disjointBuffers = true,
                                                  .bufferAlignment = 64}));
}

TEST_F(Variants, ASliceOfAHugeAllocationIsNotSmall) {
  from = Buffer(ir::kSmallBufferBytes).slice(0, 4096);
  launch(grid(64));
  EXPECT_TRUE(device.lastLaunched.smallBuffers);
  from = Buffer(ir::kSmallBufferBytes + 1).slice(0, 4096);
  launch(grid(64));
  EXPECT_FALSE(device.lastLaunched.smallBuffers);
}

TEST_F(Variants, AnotherProgramObjectFindsThemInTheDiskCache) {
  launch(grid(64));
  program = runner.build(kShift);
  launch(grid(64));
  EXPECT_EQ(device.compilations, 1);
}

TEST_F(Variants, AScalarThatRepeatsIsFoldedUntilItChanges) {
  while (device.lastLaunched.scalars.empty()) {
    launch(grid(64), 7);
    std::this_thread::yield();
  }
  EXPECT_EQ(device.lastLaunched.scalars.at(2), 7U);
  launch(grid(64), 8);
  EXPECT_TRUE(device.lastLaunched.scalars.empty());
}

TEST_F(Variants, ExitWaitsForADriverThatHasOnlyJustLoadedItsCompiler) {
  if (std::getenv("CW_EMULATED")) // NOLINT(concurrency-mt-unsafe)
    GTEST_SKIP() << "under an emulator a program cannot start itself again";
  static std::atomic<bool> isCompiling = false;
  const auto exitDuringACompilation = [&] {
    launch(grid(64));
    device.onCompile = [] {
      std::ignore = std::atexit([] { std::_Exit(isCompiling ? 1 : 0); });
      isCompiling = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      isCompiling = false;
    };
    while (!isCompiling && device.lastLaunched.scalars.empty())
      launch(grid(64));
    std::exit(2); // NOLINT(concurrency-mt-unsafe)
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitDuringACompilation(), testing::ExitedWithCode(0), "");
}

TEST_F(Variants, AreFewAndUsedOnlyWhenTheirFactsHold) {
  std::mt19937 random(1); // NOLINT(*-random-generator-seed)
  const Buffer whole(4096);
  for (int round = 0; round < 600; ++round) {
    const std::uint32_t group = 1 + (random() % 16);
    const std::uint64_t items = group * (1 + (random() % 8));
    const std::uint64_t offset = random() % 2;
    const std::uint64_t start = 4 * (random() % 256);
    const std::uint64_t amount = random() % 3;
    to = whole.slice(0, 512);
    from = whole.slice(start, 512);
    for (int repeat = 0; repeat < 3; ++repeat) {
      launch(grid(items).groups(group).from(offset), static_cast<int>(amount));
      const ir::LaunchFacts& facts = device.lastLaunched;
      ASSERT_TRUE(!facts.groupSize || (*facts.groupSize)[0] == group);
      ASSERT_TRUE(!facts.gridSize || (*facts.gridSize)[0] == items);
      ASSERT_TRUE(!facts.smallGrid || offset == 0);
      ASSERT_TRUE(!facts.disjointBuffers || start >= 512);
      ASSERT_TRUE(facts.scalars.empty() || facts.scalars.at(2) == amount);
      ASSERT_EQ(items % facts.rowMultiple, 0U);
      ASSERT_EQ(start % facts.bufferAlignment, 0U);
    }
  }
  EXPECT_LE(program.variants(program.code()->kernels[0], device)->list().size(),
            VariantSet::kMaxWaits + VariantSet::kMaxUpgrades);
}

using Specialising = DeviceTest;
CW_ON_EVERY_DEVICE(Specialising);

TEST_P(Specialising, ALaunchThatBreaksEarlierFactsIsStillRight) {
  const runtime::Program program = build(R"(
    kernel void twice(global int* a, global int* b) {
      size_t i = get_global_id(0);
      a[i] += get_local_size(0);
      b[i] *= 2;
      a[i] += 1;
    })");
  const Buffer a = upload(std::vector(64, 0));
  run(program, grid(64).groups(32), a, upload(std::vector(64, 0)));
  run(program, grid(64).groups(32), a, a);
  run(program, grid(63).groups(7).from(1), a, a);
  std::vector expected(64, (((((33 + 32) * 2) + 1) + 7) * 2) + 1);
  expected[0] = ((33 + 32) * 2) + 1;
  EXPECT_EQ(download<int>(a), expected);
}

TEST_P(Specialising, GroupsOfOneAreMergedAtOnceAfterASmallLaunch) {
  const runtime::Program program =
      build("kernel void count(global int* p) { p[get_group_id(0)] += 1; }");
  std::vector data(128, 0);
  run(program, grid(2).groups(1), data);
  run(program, grid(128).groups(1), data);
  const std::string remarks = program.variants(program.code()->kernels[0], device())->explain();
  EXPECT_FALSE(contains(remarks, "as a group has one work-item")) << remarks;
  run(program, grid(2).groups(1), data);
  std::vector expected(128, 1);
  expected[0] = expected[1] = 3;
  EXPECT_EQ(data, expected);
}

TEST_P(Specialising, HundredsOfBuffersKeepTheirOrder) {
  constexpr int kBuffers = 200;
  std::string parameters;
  std::string body;
  std::vector<std::vector<int>> buffers(kBuffers, std::vector(8, 1));
  for (int i = 1; i < kBuffers; ++i) {
    parameters += fmt::format(", global int* p{}", i);
    body += fmt::format(
        i % 2 != 0 ? fmt::runtime("p0[i] += p{0}[i];") : fmt::runtime("p{0}[i] += p0[i];"), i);
  }
  const runtime::Program program = build(fmt::format(
      "kernel void f(global int* p0{}) {{ size_t i = get_global_id(0); {} }}", parameters, body));
  runWith(program, "f", grid(8), std::vector<Argument>(buffers.begin(), buffers.end()));
  EXPECT_EQ(buffers[0], std::vector(8, 1 + (kBuffers / 2)));
  for (int i = 1; i < kBuffers; ++i)
    EXPECT_EQ(buffers[i], std::vector(8, i % 2 != 0 ? 1 : 2 + (i / 2))) << i;
}

} // namespace
} // namespace cw::test
