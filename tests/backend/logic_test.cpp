// Trees of bitwise operations, which a back end may turn into truth tables.
#include "kernel_files.hpp"

#include <fmt/format.h>

namespace cw::test {
namespace {

using Logic = DeviceTest;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Logic);

constexpr unsigned kItems = 128;
constexpr unsigned kInputs = 4;

struct Tree {
  std::string text;
  Words values;
};

Tree randomTree(std::mt19937& random, const Words& in, unsigned inputs, int depth) {
  if (depth == 0) {
    const unsigned input = random() % inputs;
    return {fmt::format("v{}", input),
            tabulate(kItems, [&](std::uint32_t i) { return in[(input * kItems) + i]; })};
  }
  const Tree left = randomTree(random, in, inputs, depth - 1);
  const Tree right = randomTree(random, in, inputs, random() % 2 == 0 ? depth - 1 : 0);
  const unsigned kind = random() % 4;
  return {
      fmt::format("({} {} {})", left.text, std::array{"&", "|", "^", "& ~"}.at(kind), right.text),
      tabulate(kItems, [&](std::uint32_t i) {
        const std::uint32_t a = left.values[i], b = right.values[i];
        return std::array{a & b, a | b, a ^ b, a & ~b}.at(kind);
      })};
}

TEST_P(Logic, RandomTreesMatchTheHost) {
  std::mt19937 random(1);
  const Words in = randomWords(std::size_t{kInputs} * kItems);
  std::string source = "kernel void f(global const uint* in, global uint* out) {"
                       "uint i = get_global_id(0), v0, v1, v2, v3;";
  Words expected;
  for (unsigned tree = 0; tree < 60; ++tree) {
    const Tree made = randomTree(random, in, 3 + (tree % 2), 3);
    // Loading again keeps the trees from sharing operations.
    for (unsigned input = 0; input < kInputs; ++input)
      source += fmt::format("v{} = in[{} + i];", input, input * kItems);
    source +=
        fmt::format("out[{} + i] = {}; barrier(CLK_GLOBAL_MEM_FENCE);", tree * kItems, made.text);
    expected.insert(expected.end(), made.values.begin(), made.values.end());
  }
  Words out(expected.size());
  run(build(source + "}"), grid(kItems).groups(kItems), in, out);
  EXPECT_EQ(out, expected);
}

} // namespace
} // namespace cw::test
