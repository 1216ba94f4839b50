// What only the CPU device promises, and what could hang or crash a GPU.
#include "backend/cpu/compiler.hpp"
#include "backend/cpu/executable.hpp"
#include "frontend/frontend.hpp"
#include "kernel_files.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>

namespace cw::test {
namespace {

class Cpu : public testing::TestWithParam<std::string> {
protected:
  cpu::Executable compile(const std::string& source, const ir::LaunchFacts& facts = {}) const {
    const auto program = frontend::compile({.text = source}).program;
    return cpu::Executable(
        cpu::compile(*program, program->kernels[0], facts, cpu::findTarget(GetParam())));
  }

  /// Runs one group of a kernel whose only argument is a buffer.
  static void run(const cpu::Executable& executable, std::uint32_t items, void* buffer) {
    executable.runGroups({.grid = {.size = {items, 1, 1}, .group = {items, 1, 1}},
                          .arguments = std::as_bytes(std::span(&buffer, 1)).data()},
                         0, 1);
  }

  static bool isVector() { return GetParam() != "reference"; }
};

std::vector<std::string> targetsOfHost() {
  std::vector<std::string> names{"reference"};
  for (const char* name : {"avx512", "avx2", "sse4", "neon"}) {
    try {
      names.push_back(cpu::findTarget(name).name);
    } catch (const Error&) {
      continue;
    }
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Cpu, testing::ValuesIn(targetsOfHost()),
                         [](const auto& info) { return info.param; });

TEST_P(Cpu, CallsReachTheHostInAFragmentedAddressSpace) {
  const auto program = frontend::compile({.text = R"(kernel void f(global int* p) {
    p[0] = printf("") + 1;
  })"})
                           .program;
  const auto compiled =
      cpu::compile(*program, program->kernels[0], {}, cpu::findTarget(GetParam()));

  // This leaves a hole of one page, 4 GiB above any larger one.
  const std::size_t page = sysconf(_SC_PAGESIZE);
  std::vector<std::span<std::byte>> taken;
  const auto take = [&](std::size_t bytes) {
    void* start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return taken.emplace_back(static_cast<std::byte*>(start), bytes);
  };
  const std::span wall = take(std::size_t{4} << 30);
  if (take(wall.size()).data() > wall.data()) {
    for (const std::span region : taken)
      munmap(region.data(), region.size());
    GTEST_SKIP() << "addresses are given out upwards, as under QEMU, so no hole would ever fill";
  }
  for (std::size_t bytes = wall.size(); bytes > page;)
    if (take(bytes).data() < wall.data())
      bytes /= 2;
  munmap(wall.last(2 * page).data(), page);

  int result = 0;
  run(cpu::Executable(compiled), 1, &result);
  EXPECT_EQ(result, 1);
  taken.front() = wall.first(wall.size() - (2 * page));
  for (const std::span region : taken)
    munmap(region.data(), region.size());
}

TEST_P(Cpu, ASpinLockWithinAGroupIsDeclinedAndStillWorks) {
  const cpu::Executable executable = compile(R"(kernel void f(volatile global int* p) {
    while (atomic_cmpxchg(p, 0, 1) != 0) {}
    p[1] += 1;
    atomic_xchg(p, 0);
  })");
  EXPECT_EQ(executable.lanes(), 0U);
  EXPECT_EQ(executable.declined().empty(), !isVector());
  Words data(2);
  run(executable, 70, data.data());
  EXPECT_EQ(data, (Words{0, 70}));
}

TEST_P(Cpu, AWorkItemMayWaitForALaterOne) {
  Words data(2);
  run(compile(R"(kernel void f(volatile global int* p) {
    if (get_local_id(0) == 0) { while (p[0] == 0) {} p[1] = p[0]; }
    if (get_local_id(0) == 99) p[0] = 7;
  })"),
      100, data.data());
  EXPECT_EQ(data[1], 7U);
}

TEST_P(Cpu, AWorkQueueIsVectorised) {
  const cpu::Executable executable = compile(R"(kernel void f(global int* p) {
    for (int job = atomic_inc(p); job < 100; job = atomic_inc(p)) p[job + 1] += job;
  })");
  EXPECT_EQ(executable.declined(), "");
  Words data(101);
  run(executable, 20, data.data());
  EXPECT_EQ(data, tabulate(101, [](std::uint32_t i) { return i == 0 ? 120 : i - 1; }));
}

TEST_P(Cpu, ACountedLoopWithAtomicsIsVectorisedWhereverItsBoundIsKept) {
  const cpu::Executable executable = compile(R"(kernel void f(global int* p) {
    for (int i = 0; i < p[0]; ++i) {
      volatile int one = 1;
      one *= one;
      if (atomic_or(&p[1], one) < 0) p[2] = 1;
    }
  })");
  EXPECT_EQ(executable.declined(), "");
  Words data{3, 4, 0};
  run(executable, 20, data.data());
  EXPECT_EQ(data, (Words{3, 5, 0}));
}

TEST_P(Cpu, GroupsOfOneShareAVector) {
  const ir::Grid grid{.dimensions = 2, .size = {128, 3, 1}, .offset = {5, 1, 0}};
  const cpu::Executable executable = compile(R"(kernel void f(global uint* p) {
    uint group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    p[group] = get_global_id(0) * get_local_size(0) + get_local_id(0) + 1000 * get_global_id(1);
  })",
                                             {.groupSize = grid.group, .rowMultiple = 64});
  EXPECT_EQ(executable.lanes() > 1, isVector());
  Words data(384);
  void* buffer = data.data();
  const ir::Grid merged = executable.gridFor(grid, 4);
  executable.runGroups({merged, std::as_bytes(std::span(&buffer, 1)).data()}, 0,
                       merged.groupCount(0) * merged.groupCount(1));
  EXPECT_EQ(data,
            tabulate(384, [](std::uint32_t i) { return (i % 128) + 1005 + (i / 128 * 1000); }));
}

TEST_P(Cpu, ALongChainIsOverlappedThoughIdleValuesMustSpill) {
  const cpu::Executable executable = compile(R"(kernel void f(global uint* p) {
    uint x = p[get_local_id(0)];
    for (uint round = 0; round < p[64]; ++round) {
      uint kept[32];
      #pragma unroll
      for (int i = 0; i < 32; ++i) kept[i] = x = (x ^ x >> 7) * 9 + 1, x ^= x << 5, x += x >> 3;
      #pragma unroll
      for (int i = 0; i < 32; ++i) x = (x ^ x >> 9) * 5 + kept[i], x ^= x << 3, x += x >> 11;
    }
    p[get_local_id(0)] = x;
  })",
                                             {.groupSize = ir::GroupSize{64, 1, 1}});
  if (isVector())
    EXPECT_GE(executable.lanes(), 2 * cpu::findTarget(GetParam()).vectorBits / 32);
  Words data = tabulate(65, [](std::uint32_t i) { return 65 - i; });
  Words expected = data;
  for (std::uint32_t& x : std::span(expected).first(64)) {
    Words kept(32);
    for (std::uint32_t& value : kept) {
      value = x = ((x ^ (x >> 7)) * 9) + 1;
      x ^= x << 5;
      x += x >> 3;
    }
    for (const std::uint32_t value : kept) {
      x = ((x ^ (x >> 9)) * 5) + value;
      x ^= x << 3;
      x += x >> 11;
    }
  }
  run(executable, 64, data.data());
  EXPECT_EQ(data, expected);
}

TEST_P(Cpu, MajoritiesOfASlidingWindowAreRightInEverySpelling) {
  const cpu::Executable executable = compile(R"(kernel void f(global uint* p) {
    size_t i = get_local_id(0);
    uint a = p[i], b = p[i + 16], c = p[i + 32];
    uint d = 3 * ((a & b) | (c & (a ^ b)));
    uint e = 3 * ((b & c) ^ (b & d) ^ (c & d));
    uint f = 3 * ((c & d) | (e & (c | d)));
    uint g = 3 * bitselect(d, e, d ^ f);
    p[i] = g + ((e & f) | (g & (e ^ g)));
  })");
  Words data = tabulate(48, [](std::uint32_t i) { return i * 0x9e3779b9; });
  Words expected = data;
  for (unsigned i = 0; i < 16; ++i) {
    auto [x, y, z] = std::array{data[i], data[i + 16], data[i + 32]};
    for (unsigned step = 0; step < 4; ++step)
      x = std::exchange(y, std::exchange(z, 3 * ((x & y) | (x & z) | (y & z))));
    expected[i] = z + ((x & y) | (z & (x ^ z)));
  }
  run(executable, 16, data.data());
  EXPECT_EQ(data, expected);
}

TEST_P(Cpu, AWorkItemOnItsOwnKeepsItsVectors) {
  const auto program = frontend::compile({.text = R"(kernel void f(global uint16* p) {
    p[get_group_id(0)] = rotate(bitselect(p[0], p[1], p[2]), (uint16)7);
  })"})
                           .program;
  const ir::LaunchFacts facts{.groupSize = ir::GroupSize{1, 1, 1}};
  const cpu::Target target = cpu::findTarget(GetParam());
  if (GetParam() == "avx512")
    EXPECT_TRUE(contains(cpu::compileToAssembly(*program, program->kernels[0], facts, target),
                         "vprold\t$7, %zmm"));
  Words data = tabulate(48, [](std::uint32_t i) { return i * 0x9e3779b9; });
  Words expected = data;
  for (unsigned i = 0; i < 16; ++i)
    expected[i] = std::rotl((data[i] & ~data[i + 32]) | (data[i + 16] & data[i + 32]), 7);
  run(cpu::Executable(cpu::compile(*program, program->kernels[0], facts, target)), 1, data.data());
  EXPECT_EQ(data, expected);
}

TEST_P(Cpu, ATestOfOneBitOfAVectorIsVectorised) {
  const cpu::Executable executable = compile(R"(kernel void f(global uint* p) {
    uint i = get_global_id(0);
    p[i + 64] = ((vload4(0, p + 50 - i).z & 1) != 0) * i;
  })");
  EXPECT_EQ(executable.lanes() > 0, isVector());
  Words data = tabulate(80, [](std::uint32_t i) { return i * i / 3; });
  Words expected = data;
  for (unsigned i = 0; i < 16; ++i)
    expected[i + 64] = data[52 - i] % 2 * i;
  run(executable, 16, data.data());
  EXPECT_EQ(data, expected);
}

TEST_P(Cpu, ATaskKeepsItsVectors) {
  const cpu::Executable executable =
      compile("kernel void f(global uint* p) { vstore8(vload8(0, p).s76543210 + 1, 1, p); }");
  EXPECT_EQ(executable.lanes(), isVector() ? 1U : 0U);
  Words data = tabulate(16, [](std::uint32_t i) { return i; });
  run(executable, 1, data.data());
  EXPECT_EQ(data, tabulate(16, [](std::uint32_t i) { return i < 8 ? i : 16 - i; }));
}

TEST_P(Cpu, RecordsThatAreTreatedAlikeNeedNoShuffles) {
  const auto program = frontend::compile({.text = R"(kernel void f(global uint4* p) {
    uint4 sum = 1;
    for (int k = 0; k < p[0].y; ++k) sum = sum * 3 + p[32 * k + get_local_id(0) + 1];
    p[get_local_id(0) + 100] = sum + (uint4)(1, 2, 3, 4);
  })"})
                           .program;
  const ir::LaunchFacts facts{
      .groupSize = ir::GroupSize{32, 1, 1}, .smallGrid = true, .smallBuffers = true};
  const cpu::Target target = cpu::findTarget(GetParam());
  if (GetParam() == "avx512")
    EXPECT_FALSE(
        contains(cpu::compileToAssembly(*program, program->kernels[0], facts, target), "vperm"));
  Words data = tabulate(528, [](std::uint32_t i) { return 2 * i; });
  Words expected = data;
  for (unsigned i = 0; i < 128; ++i)
    expected[i + 400] = ((3 + data[i + 4]) * 3) + data[i + 132] + (i % 4) + 1;
  run(cpu::Executable(cpu::compile(*program, program->kernels[0], facts, target)), 32, data.data());
  EXPECT_EQ(data, expected);
}

TEST_P(Cpu, NoFirstLaunchWaitsForAHugeKernelToBeVectorised) {
  std::string source = "uint f0(uint x) { return x + 1; }";
  for (int level = 1; level <= 24; ++level)
    source += fmt::format("uint f{0}(uint x) {{ return x & 1 ? f{1}(x / 2) : f{1}(x / 4) + 1; }}",
                          level, level - 1);
  const cpu::Executable executable =
      compile(source + "kernel void f(global uint* p) { *p = f24(*p); }");
  EXPECT_EQ(contains(executable.declined(), "its size"), isVector());
  Words data{0};
  run(executable, 1, data.data());
  EXPECT_EQ(data[0], 25U);
}

TEST_P(Cpu, VolatileWorkGroupMemoryIsInLockstep) {
  if (!isVector())
    GTEST_SKIP() << "the reference executor keeps no lockstep, so that it exposes such races";
  Words data(1);
  run(compile(R"(kernel void f(global int* p) {
    local int sums[64];
    int i = get_local_id(0);
    sums[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile local int* v = sums;
    if (i < 32) for (int s = 32; s > 0; s /= 2) v[i] += v[i + s];
    if (i == 0) *p = v[0];
  })"),
      64, data.data());
  EXPECT_EQ(data[0], 64U * 63 / 2);
}

TEST_P(Cpu, ATrapFailsTheLaunchAndNotTheProcess) {
  const cpu::Executable executable =
      compile("kernel void f(global int* p) { if (get_local_id(0) == *p) __builtin_trap(); }");
  Words data{19};
  EXPECT_TRUE(contains(errorOf(ErrorKind::DeviceFault, [&] { run(executable, 20, data.data()); }),
                       "trapped"));
  EXPECT_NO_THROW(run(executable, 19, data.data()));
}

TEST_P(Cpu, NoLaneTouchesMemoryPastTheLastElement) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* memory = static_cast<std::uint8_t*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);
  // Whole vectors, and a part of one. The last record has only its first field.
  for (const std::uint32_t items : {64, 37}) {
    for (const std::size_t stride : {1, 3, 4}) {
      std::uint8_t* start = memory + page - ((items - 1) * stride) - 1;
      memory[page - 1] = 5;
      run(compile(
              "kernel void f(global uchar* p) { p[get_global_id(0) * " + std::to_string(stride) +
                  "] += 2; }",
              {.groupSize = ir::GroupSize{items, 1, 1}, .smallGrid = true, .smallBuffers = true}),
          items, start);
      EXPECT_EQ(memory[page - 1], 7);
    }
  }
  munmap(memory, 2 * page);
}

TEST_P(Cpu, IdleLanesReadNothingOutsideTheActiveLanesPages) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* memory = static_cast<std::uint8_t*>(
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_READ | PROT_WRITE), 0);
  for (const std::size_t size : {1, 4}) {
    // Only work-items 21 to 42 are active.
    const cpu::Executable executable =
        compile(fmt::format("kernel void f(global {}* p) {{ uint i = get_global_id(0);"
                            "  if (i - 21 < 22) p[i] += 2; }}",
                            size == 1 ? "uchar" : "uint"),
                {.groupSize = ir::GroupSize{64, 1, 1}, .smallGrid = true, .smallBuffers = true});
    for (const std::size_t first : {std::size_t{0}, 100 * size, page - (22 * size)}) {
      std::vector<std::uint8_t> expected(page, 1);
      std::ranges::copy(expected, memory + page);
      for (std::size_t item = 0; item < 22; ++item)
        expected[first + (item * size)] = 3;
      run(executable, 64, memory + page + first - (21 * size));
      EXPECT_TRUE(std::ranges::equal(expected, std::span(memory + page, page)));
    }
  }
  munmap(memory, 3 * page);
}

} // namespace
} // namespace cw::test
