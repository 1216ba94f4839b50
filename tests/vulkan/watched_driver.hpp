// The machine's first Vulkan device, seen through hooks that count calls, inject failures and
// change what the driver says of itself. Any message of the validation layer fails the test.
#pragma once

#include "common/errors.hpp"
#include "common/runner.hpp"
#include "runtime/vulkan/api.hpp"

#include <gtest/gtest.h>

#include <atomic>

namespace cw::test {

enum class Disguise : std::uint8_t {
  None,
  /// A discrete card with 3 groups a dispatch, 128 bytes of push constants and no optional feature.
  Humble,
};

struct DriverState {
  std::atomic<int> barriers = 0; ///< Other than those that only show results to the host.
  std::atomic<int> hostBarriers = 0;
  std::atomic<int> dispatches = 0;
  std::atomic<int> copies = 0;
  std::atomic<int> submissions = 0;
  std::atomic<int> allocations = 0;        ///< Those alive.
  std::atomic<bool> hidesProgress = false; ///< No submission seems to end.

  // What these calls return in place of their work.
  std::atomic<VkResult> allocateResult = VK_SUCCESS;
  std::atomic<VkResult> submitResult = VK_SUCCESS;
  std::atomic<VkResult> progressResult = VK_SUCCESS;
};

class VulkanTest : public testing::TestWithParam<Disguise> {
protected:
  void SetUp() override;
  void TearDown() override;

  static DriverState& driver();
  Runner& runner() { return *runner_; }

private:
  std::unique_ptr<Runner> runner_;
};

std::string disguiseLabel(const testing::TestParamInfo<Disguise>& info);

} // namespace cw::test

#define CW_IN_EACH_DISGUISE(Suite)                                                                 \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Disguise::None, Disguise::Humble),             \
                           disguiseLabel)
