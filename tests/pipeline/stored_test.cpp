// A library that was compiled by the first release must run with every later one.
//
// stored/version-1.o computes what project/generator.cpp does. It came, with its runtime, from
//   scale.generator -f storedV1 -n version-1 -e object -o . target=x86-64-linux-cuda
//   autoscheduler=Crosswarp
#include "pipeline/helpers.hpp"

extern "C" int storedV1(halide_buffer_t* input, int8_t offset, halide_buffer_t* output);

namespace cw::test {
namespace {

TEST_F(OnGpu, RunsALibraryOfVersion1) {
#ifndef __x86_64__
  GTEST_SKIP() << "the object holds x86-64 code";
#else
  const Halide::Buffer<uint8_t> input = noise(40, 30);
  const Halide::Buffer<int> output(40, 30);
  ASSERT_EQ(storedV1(input.raw_buffer(), -5, output.raw_buffer()), 0);
  EXPECT_TRUE(output.device_dirty());
  EXPECT_TRUE(holds(output, [&](int x, int y) { return (input(x, y) * 2) - 5 + (x % 2 * 1000); }));
#endif
}

} // namespace
} // namespace cw::test
