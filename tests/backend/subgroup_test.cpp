#include "kernel_files.hpp"

#include <numeric>

namespace cw::test {
namespace {

class Subgroups : public DeviceTest {
protected:
  /// Checks `kernel` against the lanes of each sub-group for which `joins(own, other)` holds.
  void expectMasks(const char* kernel, bool (*joins)(std::uint32_t, std::uint32_t)) {
    for (const auto& [width, height] : {std::pair(96U, 1U), {45, 1}, {7, 10}, {32, 2}, {1, 1}}) {
      const Words input = randomWords(std::size_t{width} * height);
      Words data = input;
      run(program, kernel, grid(width, height).groups(width, height), data);
      EXPECT_EQ(data, tabulate(input.size(),
                               [&](std::uint32_t item) {
                                 std::uint32_t mask = 0;
                                 for (std::uint32_t other = 0; other < input.size(); ++other)
                                   if (other / 32 == item / 32 && joins(input[item], input[other]))
                                     mask |= 1U << (other % 32);
                                 return mask;
                               }))
          << width << " x " << height;
    }
  }

  runtime::Program program = buildKernelFile(*this, "subgroups.ll");
};
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Subgroups);

TEST_P(Subgroups, BallotCountsTheLanesThatExist) {
  expectMasks("ballot_of_odd", [](std::uint32_t, std::uint32_t other) { return other % 2 == 1; });
}

TEST_P(Subgroups, LanesPartAtABranchAndJoinAfterIt) {
  expectMasks("masks_around_branch",
              [](std::uint32_t own, std::uint32_t other) { return own % 2 != other % 2; });
}

TEST_P(Subgroups, LanesLeaveALoopOneByOne) {
  expectMasks("mask_in_last_iteration",
              [](std::uint32_t own, std::uint32_t other) { return other % 4 >= own % 4; });
}

TEST_P(Subgroups, ShuffleReadsAnyLane) {
  const Words input = randomWords(64);
  const Words sources = randomWords(64, 2);
  Words data = input;
  run(program, "shuffle", grid(8, 8).groups(8, 8), data, sources);
  EXPECT_EQ(data,
            tabulate(64, [&](std::uint32_t i) { return input[(i & 32) + (sources[i] % 32)]; }));
  data = input;
  run(program, "broadcast", grid(64).groups(64), data, 37);
  EXPECT_EQ(data, tabulate(64, [&](std::uint32_t i) { return input[(i & 32) + 5]; }));
}

TEST_P(Subgroups, ShufflesInALoopReduce) {
  const Words input = randomWords(96);
  Words data = input;
  run(program, "butterfly_sum", grid(96).groups(96), data);
  EXPECT_EQ(data, tabulate(96, [&](std::uint32_t i) {
              const auto lanes = std::span(input).subspan(i & ~31U, 32);
              return std::accumulate(lanes.begin(), lanes.end(), 0U);
            }));
}

TEST_P(Subgroups, TheirBarrierOrdersWorkGroupMemory) {
  const Words input = randomWords(128);
  Words data = input;
  run(program, "swap_neighbours", grid(128).groups(128), data);
  EXPECT_EQ(data, tabulate(128, [&](std::uint32_t i) { return input[i ^ 1]; }));
}

} // namespace
} // namespace cw::test
