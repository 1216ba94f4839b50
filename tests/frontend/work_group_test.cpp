// Built-ins and language features that involve other work-items.
#include "common/device_test.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

namespace cw::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using WorkGroup = DeviceTest;
CW_ON_EVERY_DEVICE(WorkGroup);

TEST_P(WorkGroup, QueriesTakeAnyDimension) {
  std::vector<std::uint64_t> out(4 * 7 + 3);
  run(build(R"(kernel void f(global ulong* out, uint dimensions) {
    if (get_global_id(0) != 15 || get_global_id(1) != 28 || get_global_id(2) != 31)
      return;
    for (uint d = 0; d < dimensions; ++d) {
      *out++ = get_global_id(d); *out++ = get_global_size(d); *out++ = get_global_offset(d);
      *out++ = get_local_id(d);  *out++ = get_local_size(d);
      *out++ = get_group_id(d);  *out++ = get_num_groups(d);
    }
    *out++ = get_work_dim(); *out++ = get_global_linear_id(); *out++ = get_local_linear_id();
  })",
            "-cl-std=CL3.0"),
      grid(8, 9, 2).groups(4, 3, 1).from(10, 20, 30), out, 4U);
  EXPECT_EQ(out, (std::vector<std::uint64_t>{15, 8,   10, 1, 4, 1, 2, // x
                                             28, 9,   20, 2, 3, 2, 3, // y
                                             31, 2,   30, 0, 1, 1, 2, // z
                                             0,  1,   0,  0, 1, 0, 1, // beyond
                                             3,  141, 9}));
}

TEST_P(WorkGroup, LinearIdsHoldInRaggedGroups) {
  std::vector<int> out(7 * 5 * 3, -1), expected(out.size());
  std::iota(expected.begin(), expected.end(), 0);
  run(build(R"(kernel void f(global int* out) {
    size_t x = get_global_id(0) - 10, y = get_global_id(1) - 20, z = get_global_id(2) - 30;
    out[(z * 5 + y) * 7 + x] = get_global_linear_id();
  })",
            "-cl-std=CL3.0"),
      grid(7, 5, 3).groups(4, 3, 2).from(10, 20, 30), out);
  EXPECT_EQ(out, expected);
}

template <class T>
void checkAtomics(Runner& runner, const char* prefix, const char* type) {
  constexpr int kItems = 64;
  const auto top = static_cast<T>(T{1} << (8 * sizeof(T) - 1));
  for (const char* memory : {"out", "shared"}) {
    std::vector<T> out{0, 0, 0, 0, 5, 5, T(~T{0}), 0, 0, 0, 0, 0};
    runner.run(runner.build(fmt::format(R"(
      kernel void f(global {1}* out, {1} top) {{
        local {1} shared[12];
        {1} i = get_local_id(0);
        if (i < 12) shared[i] = out[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        {0}add({2}, i);
        {0}sub({2} + 1, i);
        {0}inc({2} + 2);
        {0}dec({2} + 3);
        {0}min({2} + 4, top + i);
        {0}max({2} + 5, top + i);
        {0}and({2} + 6, ~i);
        {0}or({2} + 7, i);
        {0}xor({2} + 8, i + 1);
        {0}add({2} + 10, {0}xchg({2} + 9, ({1})7));
        for ({1} seen = 0, old; (old = {0}cmpxchg({2} + 11, seen, seen + 3)) != seen;)
          seen = old;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (i < 12) out[i] = {2}[i];
      }})",
                                        prefix, type, memory)),
               grid(kItems).groups(kItems), out, top);
    EXPECT_EQ(out, (std::vector<T>{2016, T(-2016), 64, T(-64), std::min<T>(5, top),
                                   std::max<T>(5, top + 63), T(~63), 63, 64, 7, 7 * 63, 192}))
        << type << " in " << memory;
  }
}

TEST_P(WorkGroup, AtomicsOfEachType) {
  checkAtomics<std::int32_t>(*this, "atomic_", "int");
  checkAtomics<std::uint32_t>(*this, "atom_", "uint");
  checkAtomics<std::int64_t>(*this, "atom_", "long");
  checkAtomics<std::uint64_t>(*this, "atom_", "ulong");
}

TEST_P(WorkGroup, AtomicsOfOpenClThree) {
  std::vector<int> counts(4);
  std::vector<float> sum(1);
  run(build(R"(kernel void f(global atomic_int* counts, global atomic_float* sum,
                             uint order) {
    atomic_fetch_add(counts, 2);
    atomic_fetch_min_explicit(counts + 1, -(int)get_global_id(0), (memory_order)order,
                              memory_scope_device);
    if (!atomic_flag_test_and_set((global atomic_flag*)(counts + 2)))
      atomic_fetch_add(counts + 3, 1);
    float seen = atomic_load_explicit(sum, memory_order_acquire);
    while (!atomic_compare_exchange_weak(sum, &seen, seen + 0.5f)) {}
  })",
            "-cl-std=CL3.0"),
      grid(256), counts, sum, 0U);
  EXPECT_THAT(counts, ElementsAre(512, -255, 1, 1));
  EXPECT_EQ(sum[0], 128);
}

TEST_P(WorkGroup, AsynchronousCopiesAreSharedAmongAnyShapeOfGroup) {
  std::vector<int> in(4 * 100);
  std::iota(in.begin(), in.end(), 0);
  std::vector<int> out(4 * 150, -1);
  run(build(R"(kernel void f(global const int3* in, global int3* out) {
    local int3 tile[50];
    size_t group = get_group_id(0);
    event_t copied = async_work_group_copy(tile, in + 50 * group, 20, 0);
    copied = async_work_group_strided_copy(tile + 20, in + 50 * group + 20, 15, 2, copied);
    prefetch(in, 4);
    wait_group_events(1, &copied);
    copied = async_work_group_strided_copy(out + 75 * group, tile, 35, 2, 0);
    wait_group_events(1, &copied);
  })"),
      grid(6, 2, 2).groups(3, 2, 2), in, out);
  std::vector<int> expected(out.size(), -1);
  for (int group = 0; group < 2; ++group)
    for (int index = 0; index < 35; ++index)
      std::copy_n(&in[4 * (50 * group + (index < 20 ? index : 2 * index - 20))], 4,
                  &expected[4 * (75 * group + 2 * index)]);
  EXPECT_EQ(out, expected);
}

TEST_P(WorkGroup, WorkItemsMayAssignToDifferentComponentsOfOneVector) {
  std::vector<int> out(8);
  run(build(R"(kernel void f(global int4* out) {
    int i = get_global_id(0);
    out[0][i] = i + 1;
    if (i == 0) out[1].wx = (int2)(8, 5);
    if (i == 1) out[1].y += 6;
    if (i == 2) out[1].hi.x = 7;
  })"),
      grid(4).groups(4), out);
  EXPECT_THAT(out, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_P(WorkGroup, GenericPointersKnowTheirSpace) {
  std::vector<int> out(6);
  run(build(R"(
    int classify(int* p) {
      return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL);
    }
    int indirectly(int* p) { return classify(p + 1); }
    kernel void f(global int* out) {
      local int shared[2];
      int own[2], i = get_global_id(0);
      int* p = i % 3 == 0 ? (int*)out : i % 3 == 1 ? (int*)shared : own;
      *to_global((int*)out + i) = i < 3 ? classify(p) : indirectly(p);
    })",
            "-cl-std=CL3.0"),
      grid(6), out);
  EXPECT_THAT(out, ElementsAre(1, 2, 4, 1, 2, 4));
}

TEST_P(WorkGroup, StoredGenericPointersKnowTheirSpace) {
  std::vector<int> out(48);
  run(build(R"(
    global int counter;
    kernel void f(global int* out) {
      local int shared[2];
      int own[2], i = get_global_id(0);
      int* volatile all[4] = {out, shared + 1, own + 1, &counter};
      barrier(CLK_LOCAL_MEM_FENCE);
      int* p = (int*)(ulong)all[i % 4];
      out[i] = (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p);
    })",
            "-cl-std=CL3.0"),
      grid(48).groups(24), out);
  for (std::size_t i = 0; i < out.size(); ++i)
    EXPECT_EQ(out[i], (std::array{1, 2, 4, 1}[i % 4])) << i;
}

TEST_P(WorkGroup, AKernelMayCallAnother) {
  std::vector<int> out(8);
  run(build(R"(
    kernel void inner(global int* out, int value) { out[get_global_id(0)] += value; }
    kernel void outer(global int* out) { inner(out, 2); inner(out, 3); })"),
      "outer", grid(8), out);
  EXPECT_THAT(out, Each(5));
}

TEST_P(WorkGroup, PrintfFormatsScalarsAndVectors) {
  const runtime::Program program = build(R"(kernel void f(global int* result) {
    *result = printf("%d %5.2f %#lx %c %s 100%%\n", -3, 2.5f, 1UL << 40, 'q', "text");
    printf("%v4hhd|%02v2hhx|%v3hu|%.1v2hlf|%v2ld|%v2lg\n", (char4)(1, -2, 3, -4), (uchar2)(10, 255),
           (ushort3)(1, 2, 65535), (float2)(0.5f, 8), (long2)(-1, 1L << 33), (double2)(1e100, 2));
  })");
  std::vector<int> result{-1};
  testing::internal::CaptureStdout();
  run(program, grid(1), result);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-3  2.50 0x10000000000 q text 100%\n"
            "1,-2,3,-4|0a,ff|1,2,65535|0.5,8.0|-1,8589934592|1e+100,2\n");
  EXPECT_EQ(result[0], 0);
}

} // namespace
} // namespace cw::test
