#pragma once

#include "Halide.h"
#include "common/errors.hpp"

#include <gtest/gtest.h>

namespace cw::test {

/// Tests of GPU schedules, on the device that CROSSWARP_DEVICE selects.
class OnGpu : public testing::Test {
protected:
  void SetUp() override {
    if (!Halide::host_supports_target_device(target_))
      GTEST_SKIP() << "the selected device is absent";
  }

  Halide::Target target_ = Halide::get_host_target().with_feature(Halide::Target::CUDA);
};

/// The message of the error that `action` throws.
template <class Error = Halide::CompileError>
std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

template <class T>
testing::AssertionResult holds(const Halide::Buffer<T>& buffer,
                               const std::function<double(int, int)>& expected) {
  testing::AssertionResult result = testing::AssertionSuccess();
  buffer.for_each_element([&](const int* at) {
    const int y = buffer.dimensions() > 1 ? at[1] : 0;
    if (result && buffer(at) != expected(at[0], y))
      result = testing::AssertionFailure() << "(" << at[0] << ", " << y << ") is " << +buffer(at)
                                           << ", not " << expected(at[0], y);
  });
  return result;
}

inline Halide::Buffer<uint8_t> noise(int width, int height) {
  Halide::Buffer<uint8_t> image(width, height);
  image.fill([](int x, int y) { return ((x * 7919U) + (y * 104729U) + (x * y * 31U)) >> 3; });
  return image;
}

} // namespace cw::test
