// Indices whose stride the vectoriser proves, guesses or must not believe.
#include "backend/cpu/compiler.hpp"
#include "kernel_files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::test {
namespace {

using Addressing = DeviceTest;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Addressing);

struct Index {
  const char* source;
  int (*host)(int i, int n);
};

// The same text is OpenCL C and C++.
#define CW_INDEX(expression)                                                                       \
  Index {                                                                                          \
    #expression, [](int i, [[maybe_unused]] int n) { return static_cast<int>(expression); }        \
  }

// NOLINTBEGIN(*-casting, *-c-style-cast, *-missing-parentheses, *-misplaced-widening-cast)
constexpr std::array kIndices{
    CW_INDEX(n - 1 - i),
    CW_INDEX(3 * i + 1),
    CW_INDEX(4 * (n - i)),
    CW_INDEX(i < 5 ? 0 : i - 5),
    CW_INDEX((i + 7) % n),
    CW_INDEX((i + 70) & 127),
    CW_INDEX(i ^ n),
    CW_INDEX(i / n),
    CW_INDEX(i >> 6),
    CW_INDEX(2 * i - (i & (n / 6 - 1))),
    CW_INDEX((unsigned char)(i + n)),
    CW_INDEX((signed char)(i + 100) + 128),
    CW_INDEX((long)(unsigned)(i - 9) % 1000),
};
// NOLINTEND(*-casting, *-c-style-cast, *-missing-parentheses, *-misplaced-widening-cast)

TEST_P(Addressing, LoadsFollowEveryKindOfIndex) {
  constexpr int kItems = 199;
  std::string body;
  Words expected;
  const Words input = randomWords(1024);
  for (const Index& index : kIndices) {
    body += fmt::format("out[{} + i] = in[{}];\n", expected.size(), index.source);
    for (int i = 0; i < kItems; ++i)
      expected.push_back(input[index.host(i, kItems)]);
  }
  Words out(expected.size());
  run(build("kernel void f(global const uint* in, global uint* out, int n) {\n"
            "int i = get_global_id(0);\n" +
            body + "}"),
      grid(kItems), input, out, kItems);
  EXPECT_EQ(out, expected);
}

TEST_P(Addressing, AnUnsignedIndexMayWrapInAnIdleLane) {
  const Words input = randomWords(100);
  Words out(100);
  run(build(R"(kernel void f(global const uint* in, global uint* out, uint back) {
                 uint i = get_global_id(0);
                 if (i >= back) out[i - back] = in[i];
               })"),
      grid(100), input, out, 3);
  EXPECT_EQ(out, tabulate(100, [&](std::uint32_t i) { return i < 97 ? input[i + 3] : 0; }));
}

TEST_P(Addressing, StoresToSomeFieldsLeaveTheOthers) {
  const Words input = randomWords(500);
  Words data = input;
  run(build(R"(typedef struct { uint a, b, c, d, e; } Record;
               kernel void f(global Record* records) {
                 global Record* r = records + get_global_id(0);
                 if (r->a % 3 == 0) return;
                 r->b += r->d;
                 r->e = r->b ^ r->a;
               })"),
      grid(100), data);
  Words expected = input;
  for (std::size_t a = 0; a < input.size(); a += 5) {
    if (input[a] % 3 != 0) {
      expected[a + 1] += input[a + 3];
      expected[a + 4] = expected[a + 1] ^ input[a];
    }
  }
  EXPECT_EQ(data, expected);
}

TEST_P(Addressing, OneBufferMayBeTwoArguments) {
  const Words input = randomWords(256);
  const runtime::Buffer buffer = upload(input);
  run(build(R"(kernel void f(global uint2* a, global uint2* b) {
                 size_t i = get_global_id(0);
                 global uint* p = (global uint*)(a + i);
                 global uint* q = (global uint*)(b + i);
                 p[0] = 1;
                 uint y = q[1];
                 p[1] = 2;
                 q[1] = q[0] + y;
               })"),
      grid(128), buffer, buffer);
  EXPECT_EQ(download<std::uint32_t>(buffer),
            tabulate(256, [&](std::uint32_t i) { return i % 2 == 0 ? 1 : input[i] + 1; }));
}

TEST_P(Addressing, APrivateArrayMayBeSeenAtSeveralWidths) {
  const Words input = randomWords(70);
  Words data = input;
  run(build(R"(kernel void f(global uint* data) {
                 uint x = data[get_global_id(0)];
                 union { uint words[8]; uchar bytes[32]; } u = {{0}};
                 u.bytes[x % 32] = 0xab;
                 barrier(CLK_LOCAL_MEM_FENCE);
                 data[get_global_id(0)] = u.words[x % 32 / 4] + u.words[(x % 32 / 4 + 1) % 8];
               })"),
      grid(70).groups(35), data);
  EXPECT_EQ(data, tabulate(70, [&](std::uint32_t i) { return 0xabU << (input[i] % 4 * 8); }));
}

template <class T>
void checkRows(Runner& runner, const char* type) {
  constexpr int kRows = 45;
  const runtime::Program program = runner.build(R"(
    kernel void f(global const T* in, global T* out, int width) {
      int row = get_global_id(0);
      if (row == 20)
        return;
      T sum = row;
      for (int j = 0; j < width; ++j)
        out[row * width + j] = sum = sum * 3 + in[(row + 1) * width - 1 - j];
    })",
                                                fmt::format("-DT={}", type));
  for (const int width : {3, 37}) {
    const Words words = randomWords(kRows * width);
    const std::vector<T> in(words.begin(), words.end());
    std::vector<T> out(in.size()), expected(in.size());
    for (int row = 0; row < kRows; ++row) {
      T sum = row;
      for (int j = 0; j < width && row != 20; ++j)
        expected[(row * width) + j] = sum = (sum * 3) + in[((row + 1) * width) - 1 - j];
    }
    runner.run(program, grid(kRows), in, out, width);
    EXPECT_EQ(out, expected) << type;
  }
}

TEST_P(Addressing, EachWorkItemWalksItsOwnRow) {
  checkRows<std::uint8_t>(*this, "uchar");
  checkRows<std::uint16_t>(*this, "ushort");
  checkRows<std::uint32_t>(*this, "uint");
  checkRows<std::uint64_t>(*this, "ulong");
}

TEST_P(Addressing, TheFirstDimensionMayCountRows) {
  constexpr unsigned kRows = 12;
  constexpr unsigned kColumns = 40;
  for (const bool seesGroups : {false, true}) {
    const Words input = randomWords(std::size_t{kRows} * kColumns);
    Words out(input.size()), expected(input.size());
    for (unsigned row = 0; row < kRows; ++row)
      for (unsigned column = 0; column < kColumns; ++column)
        expected[(row * kColumns) + column] =
            input[(row * kColumns) + column] + (row * kRows) +
            (seesGroups ? (row / 4 * 1000) + (column % 8 * 100) + (kColumns / 8) : 0);
    run(build(R"(kernel void f(global const uint* in, global uint* out, int n) {
                   int row = get_global_id(0) - 3, column = get_global_id(1) - get_global_offset(1);
                   out[row * n + column] = in[row * n + column] + row * get_global_size(0)
                 #if GROUPS
                       + get_group_id(0) * 1000 + get_local_id(1) * 100 + get_num_groups(1)
                 #endif
                       ;
                 })",
              fmt::format("-DGROUPS={:d}", seesGroups)),
        grid(kRows, kColumns).groups(4, 8).from(3, 5), input, out, kColumns);
    EXPECT_EQ(out, expected);
  }
}

TEST_P(Addressing, RecordsAreGatheredAndScatteredWhole) {
  constexpr unsigned kItems = 101;
  const Words input = randomWords(4 * kItems);
  Words out(input.size()), expected(input.size());
  for (unsigned i = 0; i < kItems; ++i)
    for (unsigned field = 0; field < 4 && i != 70; ++field)
      expected[(i * 7 % kItems * 4) + field] = (input[(i * i % kItems * 4) + 3 - field] ^ i) * 5;
  run(build(R"(kernel void f(global const uint4* in, global uint4* out) {
                 uint i = get_global_id(0);
                 if (i != 70)
                   out[i * 7 % 101] = (in[i * i % 101].wzyx ^ i) * 5;
               })"),
      grid(kItems), input, out);
  EXPECT_EQ(out, expected);
}

TEST_P(Addressing, AMaskedLoadStaysBeforeAStoreToItsAddress) {
  constexpr unsigned kItems = 64;
  const Words turns = tabulate(kItems, [](std::uint32_t i) { return i; });
  Words out(kItems);
  run(build(R"(kernel void f(global const uint* turns, global uint* out, uint slot) {
                 size_t i = get_global_id(0);
                 uint counts[27] = {0}, seen = 9;
                 barrier(CLK_LOCAL_MEM_FENCE);
                 for (size_t turn = 0; turn < turns[i] % 5; ++turn) {
                   seen = counts[1];
                   counts[slot] ^= 1;
                 }
                 out[i] = seen;
               })"),
      grid(kItems).groups(kItems), turns, out, 1U);
  EXPECT_EQ(out, tabulate(kItems, [](std::uint32_t i) { return i % 5 ? (i % 5 - 1) % 2 : 9; }));
}

template <class T>
void expectRecordsMixed(Runner& runner, const char* type, unsigned fields, unsigned read) {
  SCOPED_TRACE(fmt::format("{} of {} fields of {}", read, fields, type));
  constexpr unsigned kItems = 192;
  const Words random = randomWords(kItems * fields);
  // What follows the last field that is read does not exist.
  const std::vector<T> input(random.begin(), random.end() - (fields - read));
  std::vector<T> expected(random.size());
  for (unsigned i = 0; i < kItems; ++i)
    for (unsigned k = 0; k < fields; ++k) {
      const T* record = &input[std::size_t{i} * fields];
      expected[(i * fields) + k] =
          k % 2 ? record[k % read] ^ record[0] : record[(k + 3) % read] + i;
    }
  std::string source =
      fmt::format("kernel void f(global const {0}* in, global {0}* out) {{ int i = "
                  "get_global_id(0); in += i * {1}; out += i * {1};",
                  type, fields);
  for (unsigned k = 0; k < read; ++k)
    source += fmt::format("{0} v{1} = in[{1}];", type, k);
  for (unsigned k = 0; k < fields; ++k)
    source += k % 2 ? fmt::format("out[{}] = v{} ^ v0;", k, k % read)
                    : fmt::format("out[{}] = v{} + i;", k, (k + 3) % read);
  std::vector<T> out(expected.size());
  runner.run(runner.build(source + "}"), grid(kItems).groups(64), input, out);
  EXPECT_EQ(out, expected);
}

TEST_P(Addressing, RecordsOfEveryLengthAreTakenApartAndPutTogether) {
  for (const unsigned fields : {4, 5, 7, 8, 11, 16})
    expectRecordsMixed<std::uint32_t>(*this, "uint", fields, fields);
  for (const unsigned read : {3, 4, 6})
    expectRecordsMixed<std::uint32_t>(*this, "uint", 8, read);
  for (const unsigned fields : {2, 3, 9})
    expectRecordsMixed<std::uint64_t>(*this, "ulong", fields, fields);
  expectRecordsMixed<std::uint16_t>(*this, "ushort", 12, 10);
  expectRecordsMixed<std::uint8_t>(*this, "uchar", 16, 16);
}

TEST(ScalarCode, IsNoLongerForKnowingThatBuffersAreSmall) {
  const runtime::Program program = Runner(referenceDevice()).build(R"(
    kernel void f(global const int* next, global int* out) {
      int sum = 0;
      for (int i = next[get_global_id(0)]; i > 0; i = next[i]) sum += next[next[i + 1]];
      out[get_global_id(0)] = sum;
    })");
  const auto code = [&](bool smallBuffers) {
    return cpu::compileToAssembly(*program.code(), program.code()->kernels[0],
                                  {.smallGrid = true, .smallBuffers = smallBuffers},
                                  cpu::findTarget(""));
  };
  EXPECT_EQ(code(true), code(false));
}

} // namespace
} // namespace cw::test
