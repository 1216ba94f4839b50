#include "support/bytes.hpp"
#include "support/device_printf.hpp"

#include <gtest/gtest.h>

#include <climits>
#include <cmath>
#include <cstring>

namespace cw::test {
namespace {

/// A string's address is its length, and it holds that many x's.
std::optional<std::string> print(std::string_view format, auto... values) {
  Bytes packed;
  [[maybe_unused]] const auto pack = [&](auto value) {
    const std::size_t at = (packed.size() + sizeof value - 1) / sizeof value * sizeof value;
    packed.resize(at + sizeof value);
    std::memcpy(&packed[at], &value, sizeof value);
  };
  (pack(values), ...);
  return formatDevicePrintf(format, packed.data(),
                            [](std::uint64_t address) { return std::string(address, 'x'); });
}

TEST(DevicePrintf, PlainText) {
  EXPECT_EQ(print(""), "");
  EXPECT_EQ(print("100%% é\n"), "100% é\n");
}

TEST(DevicePrintf, Integers) {
  EXPECT_EQ(print("%d %u %#x %o %c", -1, -1, 255, 8, int{'A'}), "-1 4294967295 0xff 10 A");
  EXPECT_EQ(print("%hhd %hu", 255, 65537), "-1 1");
  EXPECT_EQ(print("%ld %llX %zu", LONG_MIN, -1L, 1L << 40),
            "-9223372036854775808 FFFFFFFFFFFFFFFF 1099511627776");
}

TEST(DevicePrintf, Reals) {
  EXPECT_EQ(print("%f %.2e %g %a %lf", 1.5, 1234.0, 1e-5, 0.75, -HUGE_VAL),
            "1.500000 1.23e+03 1e-05 0x1.8p-1 -inf");
}

TEST(DevicePrintf, ArgumentsAreAtTheirNaturalAlignment) {
  EXPECT_EQ(print("%d %g %d %d %d %ld", 1, 2.0, 3, 4, 5, 6L), "1 2 3 4 5 6");
}

TEST(DevicePrintf, WidthsAndPrecisions) {
  EXPECT_EQ(print("[%5d][%-5d][%+05d]", 1, 2, 3), "[    1][2    ][+0003]");
  EXPECT_EQ(print("[%*d][%*d]", 3, 1, -3, 2), "[  1][2  ]");
  EXPECT_EQ(print("[%*.*f][%.*f]", 5, 1, 0.5, -1, 0.5), "[  0.5][0.500000]");
}

TEST(DevicePrintf, StringsAndPointers) {
  EXPECT_EQ(print("[%s][%5.2s][%s] %p", 3L, 4L, 0L, 0x1000L), "[xxx][   xx][] 0x1000");
  EXPECT_EQ(print("%s", 100'000L), std::string(100'000, 'x'));
}

TEST(DevicePrintf, AnInvalidFormatGivesNothing) {
  for (const char* format : {"%", "a%5", "%y", "%n", "%llld", "%1$d", "%1.2.3d", "%5-d"})
    EXPECT_EQ(print(format, 0L), std::nullopt) << format;
}

} // namespace
} // namespace cw::test
