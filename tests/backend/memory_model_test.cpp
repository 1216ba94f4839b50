#include "kernel_files.hpp"

#include <algorithm>

namespace cw::test {
namespace {

using MemoryModel = DeviceTest;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(MemoryModel);

TEST_P(MemoryModel, AGenericPointerReachesEverySpace) {
  Words data = tabulate(150, [](std::uint32_t i) { return i; });
  run(buildKernelFile(*this, "memory.ll"), "generic_pointers", grid(150).groups(50), data);
  EXPECT_EQ(data, tabulate(150, [](std::uint32_t i) { return i + 62000 + (100 * ((i % 3) + 1)); }));
}

TEST_P(MemoryModel, AtomicsOfEachScopeHandOutEveryTicketOnce) {
  constexpr std::uint32_t kGroup = 50;
  constexpr std::uint32_t kItems = 200 * kGroup;
  Words inGroup(kItems);
  Words onDevice(kItems);
  Words totals(2);
  run(buildKernelFile(*this, "memory.ll"), "tickets", grid(kItems).groups(kGroup), inGroup,
      onDevice, totals);
  for (auto group = inGroup.begin(); group != inGroup.end(); group += kGroup)
    std::sort(group, group + kGroup);
  std::ranges::sort(onDevice);
  EXPECT_EQ(inGroup, tabulate(kItems, [](std::uint32_t i) { return i % kGroup; }));
  EXPECT_EQ(onDevice, tabulate(kItems, [](std::uint32_t i) { return i; }));
  EXPECT_EQ(totals, (Words{kItems, kItems * (kItems - 1) / 2}));
}

TEST_P(MemoryModel, ReleaseAndAcquirePublishAcrossGroups) {
  std::vector<std::uint64_t> parts(500);
  std::vector<std::uint64_t> state(2);
  run(buildKernelFile(*this, "memory.ll"), "last_group_sums", grid(4000).groups(8), parts, state);
  EXPECT_EQ(state[1], 500U * 499 / 2);
}

TEST_P(MemoryModel, ABarrierOrdersAnExchangeThroughRestrictPointers) {
  const Words input = randomWords(256);
  Words out(256);
  run(build(R"(kernel void f(global const uint* restrict in, global uint* restrict slots,
                             global uint* restrict out) {
                 size_t i = get_global_id(0);
                 slots[i] = 0;
                 barrier(CLK_GLOBAL_MEM_FENCE);
                 slots[i ^ 37] = in[i];
                 barrier(CLK_GLOBAL_MEM_FENCE);
                 out[i] = slots[i];
               })"),
      grid(256).groups(64), input, Words(256), out);
  EXPECT_EQ(out, tabulate(256, [&](std::uint32_t i) { return input[i ^ 37]; }));
}

TEST_P(MemoryModel, CompareAndSwapRetriesUntilEveryUpdateIsIn) {
  std::vector<float> total(1);
  run(build(R"(kernel void f(volatile global uint* total) {
                 uint seen = *total, expected;
                 do {
                   expected = seen;
                   seen = atomic_cmpxchg(total, expected, as_uint(as_float(expected) + 0.5f));
                 } while (seen != expected);
               })"),
      grid(1000), total);
  EXPECT_EQ(total[0], 500.0F);
}

} // namespace
} // namespace cw::test
