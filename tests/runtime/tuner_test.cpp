#include "common/runner.hpp"
#include "fake_device.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace cw::test {
namespace {

using Kind = ir::Coarsening::Kind;

class Tuner : public testing::Test {
protected:
  void SetUp() override {
    device.timeOf = [this](const ir::LaunchFacts& facts) {
      return facts.coarsening.kind == fastest ? 500'000'000 : 1'000'000'000;
    };
  }

  /// Launches until one variant that knows the grid has run for a while after `wanted` has.
  void launchUntil(const std::function<bool()>& wanted) {
    const runtime::Program program =
        runner.build("kernel void tuned(global int* p) { p[get_global_id(0)] = get_group_id(0); }");
    bool seen = false;
    for (int steady = 0; steady < 40;) {
      const ir::LaunchFacts before = device.lastLaunched;
      runner.run(program, grid(1024).groups(64), buffer);
      seen |= wanted();
      steady = seen && device.lastLaunched == before ? steady + 1 : 0;
      std::this_thread::yield();
    }
  }

  void launchUntilCoarsened() {
    launchUntil([&] { return static_cast<bool>(device.lastLaunched.coarsening); });
  }

  FakeDevice& device = newFakeDevice(runtime::DeviceKind::Cuda);
  Runner runner{device};
  runtime::Buffer buffer{4096};
  Kind fastest = Kind::Neighbours;
};

TEST_F(Tuner, TheFastestRivalWinsAndIsRemembered) {
  launchUntilCoarsened();
  EXPECT_EQ(device.lastLaunched.coarsening.kind, Kind::Neighbours);
  EXPECT_EQ(device.lastGrid.size[0], 256U);

  const int compilations = device.compilations;
  fastest = Kind::Groups;
  launchUntilCoarsened();
  EXPECT_EQ(device.lastLaunched.coarsening.kind, Kind::Neighbours);
  EXPECT_EQ(device.compilations, compilations);
}

TEST_F(Tuner, ThePlainVariantStaysIfNoRivalIsFaster) {
  fastest = Kind::Packed;
  launchUntilCoarsened();
  EXPECT_FALSE(device.lastLaunched.coarsening);
  EXPECT_EQ(device.lastGrid.size[0], 1024U);
}

TEST_F(Tuner, TheFirstVariantReturnsIfConstantsMadeItSlower) {
  device.timeOf = [](const ir::LaunchFacts& facts) {
    return facts.gridSize ? 1'000'000'000 : 500'000'000;
  };
  launchUntilCoarsened();
  EXPECT_FALSE(device.lastLaunched.gridSize);
}

} // namespace
} // namespace cw::test
