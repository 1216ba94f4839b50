// Stores of some of a floating-point number's bits, which a compiler has been seen to convert.
#include "kernel_files.hpp"

#include <bit>

namespace cw::test {
namespace {

using PartialStores = DeviceTest;
CW_ON_EVERY_DEVICE(PartialStores);

TEST_P(PartialStores, KeepTheLowBitsOfAFloat) {
  constexpr float kValue = 3.1415927F;
  std::vector<std::uint8_t> bytes(4);
  std::vector<std::uint16_t> shorts(1);
  run(build(R"(kernel void f(global uchar* bytes, global ushort* shorts, float x) {
                 bytes[0] = as_uint(x * 2);
                 ((global uchar2*)bytes)[1] = (uchar2)((uchar)as_uint(x * 4), (uchar)as_uint(x * 8));
                 shorts[0] = as_uint(x * 16);
               })"),
      grid(1), bytes, shorts, kValue);
  const auto bits = std::bit_cast<std::uint32_t>(kValue);
  const auto low = static_cast<std::uint8_t>(bits);
  EXPECT_EQ(bytes, (std::vector<std::uint8_t>{low, 0, low, low}));
  EXPECT_EQ(shorts[0], bits & 0xffff);
}

TEST_P(PartialStores, KeepTheLowWordOfADouble) {
  if (!device().properties().hasDouble)
    GTEST_SKIP() << "the device has no doubles";
  constexpr double kValue = 1.1;
  std::vector<std::uint32_t> word(1);
  run(build("kernel void f(global uint* word, double x) { *word = as_ulong(x * x); }"), grid(1),
      word, kValue);
  EXPECT_EQ(word[0], std::bit_cast<std::uint64_t>(kValue * kValue) & 0xffffffff);
}

} // namespace
} // namespace cw::test
