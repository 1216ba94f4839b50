// Compilers fold a negation into the instruction that uses it, and one has been seen to lose it.
#include "kernel_files.hpp"

#include <algorithm>

namespace cw::test {
namespace {

using Negations = DeviceTest;
CW_ON_EVERY_DEVICE(Negations);

TEST_P(Negations, SurviveNestedMinimaAndMaxima) {
  constexpr unsigned kItems = 64;
  constexpr int kShared = 9;
  std::vector<int> in, expected;
  for (const std::uint32_t word : randomWords(std::size_t{3} * kItems))
    in.push_back(static_cast<int>(word % 41) - 20);
  for (std::size_t i = 0; i < in.size(); i += 3)
    expected.insert(expected.end(), {std::max({-in[i], -in[i + 1], -in[i + 2]}),
                                     std::min({-in[i], -kShared, in[i + 2]}),
                                     std::max({in[i], -in[i + 1], -kShared})});
  std::vector<int> out(in.size());
  run(build(R"(kernel void f(global const int* in, global int* out, int shared) {
                 int3 v = vload3(get_global_id(0), in);
                 vstore3((int3)(max(max(-v.x, -v.y), -v.z), min(min(-v.x, -shared), v.z),
                                max(max(v.x, -v.y), -shared)), get_global_id(0), out);
               })"),
      grid(kItems), std::as_const(in), out, kShared);
  EXPECT_EQ(out, expected);
}

} // namespace
} // namespace cw::test
