// Runs a test on every device present:
//
//   using Arithmetic = cw::test::DeviceTest;
//   CW_ON_EVERY_DEVICE(Arithmetic);
//
//   TEST_P(Arithmetic, Doubles) {
//     std::vector<int> data{1, 2, 3};
//     run(build("kernel void f(global int* p, int k) { p[get_global_id(0)] *= k; }"), grid(3),
//     data, 2); EXPECT_EQ(data, (std::vector{2, 4, 6}));
//   }
#pragma once

#include "common/errors.hpp"
#include "common/runner.hpp"

#include <gtest/gtest.h>

namespace cw::test {

class DeviceTest : public testing::TestWithParam<runtime::Device*>, public Runner {
public:
  DeviceTest() : Runner(*GetParam()) {}
};

/// "cpu_avx2", "cpu_reference", "vulkan_0": the last part of a test's name, for --gtest_filter.
std::string deviceLabel(const testing::TestParamInfo<runtime::Device*>& info);

} // namespace cw::test

#define CW_ON_DEVICES(Suite, devices)                                                              \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(devices), cw::test::deviceLabel)
#define CW_ON_EVERY_DEVICE(Suite) CW_ON_DEVICES(Suite, cw::test::devices())
#define CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Suite)                                              \
  CW_ON_DEVICES(Suite, cw::test::devicesAndInstructionSets())
