// 16-bit arithmetic, which a compiler may pack in pairs, and one has been seen to get wrong.
#include "kernel_files.hpp"

#include <algorithm>

namespace cw::test {
namespace {

using Shorts = DeviceTest;
CW_ON_EVERY_DEVICE(Shorts);

constexpr unsigned kItems = 64;

TEST_P(Shorts, ExtremesMayBoundALoop) {
  std::vector<std::int16_t> in;
  std::vector<int> expected;
  for (const std::uint32_t word : randomWords(kItems)) {
    const int x = in.emplace_back(static_cast<int>(word % 31) - 15);
    int hash = 1;
    for (int i = 7; i != std::max(x & 15, 7); ++i)
      hash = (hash * 3) ^ i;
    expected.insert(expected.end(),
                    {hash, std::min(x, -3), std::max(x, -3), std::min(x & 0xffff, 9)});
  }
  std::vector<int> out(expected.size());
  // Where the bound is wrong, the second exit still ends the loop.
  run(build(R"(kernel void f(global const short* in, global int4* out, int most) {
                 short x = in[get_global_id(0)];
                 int hash = 1;
                 for (int i = 7; i != max((ushort)(x & 15), (ushort)7) && hash < most; ++i)
                   hash = hash * 3 ^ i;
                 out[get_global_id(0)] =
                     (int4)(hash, min(x, (short)-3), max(x, (short)-3), min((ushort)x, (ushort)9));
               })"),
      grid(kItems), std::as_const(in), out, 1 << 28);
  EXPECT_EQ(out, expected);
}

TEST_P(Shorts, OneHalfOfAPairKeepsItsConstant) {
  const std::vector<std::uint32_t> in = randomWords(std::size_t{2} * kItems);
  std::vector<std::uint32_t> expected, out(kItems);
  for (std::size_t i = 0; i < in.size(); i += 2) {
    const std::uint32_t sum = (in[i] + in[i + 1] + 1) & 0xffff;
    expected.push_back((sum >> (in[i] & 15)) | ((sum >> ((in[i] >> 16) & 15)) << 16));
  }
  run(build(R"(kernel void f(global const ushort2* in, global ushort2* out) {
                 size_t i = get_global_id(0);
                 out[i] = (in[2 * i] + in[2 * i + 1] + (ushort)1).xx >> in[2 * i];
               })"),
      grid(kItems), in, out);
  EXPECT_EQ(out, expected);
}

} // namespace
} // namespace cw::test
