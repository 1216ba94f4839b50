// What the SPIR-V back end has to emulate. The reference executor gives the expected results.
#include "watched_driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace cw::test {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr const char* kDeclarations = R"(
    declare i64 @cw.global_id(i32)
    declare i64 @cw.global_size(i32)
    declare i64 @cw.group_id(i32)
    declare i64 @cw.group_count(i32)
    declare i32 @cw.local_id(i32)
    declare i32 @cw.local_size(i32)
    declare i32 @cw.enqueued_local_size(i32)
    declare void @cw.barrier(i32, i32, i32)
    declare i32 @cw.subgroup.active_mask()
    declare i32 @cw.subgroup.ballot(i32, i1)
    declare i32 @cw.subgroup.shuffle(i32, i32, i32))";

class Kernels : public VulkanTest {
protected:
  /// `source` is OpenCL C or kernel IR. Its kernel takes one buffer, of random words.
  void expectAsReference(const std::string& source, const Grid& shape, std::size_t words,
                         const auto&... more) {
    Words expected(words);
    std::ranges::generate(expected, std::mt19937(1));
    Words actual = expected;
    Runner reference(referenceDevice());
    for (const auto& [device, data] :
         {std::pair(&reference, &expected), std::pair(&runner(), &actual)})
      device->run(source.find("cw-kernel") == std::string::npos
                      ? device->build(source, "-cl-std=CL3.0")
                      : device->buildIr(source + kDeclarations),
                  shape, *data, more...);
    EXPECT_EQ(actual, expected) << source;
  }
};
CW_IN_EACH_DISGUISE(Kernels);

TEST_P(Kernels, GridsBeyondTheDriversLimitAndRaggedGroups) {
  std::string hash = "%h0 = call i64 @cw.global_size(i32 0)\n";
  int count = 0;
  for (const char* query :
       {"i64 @cw.global_id", "i64 @cw.group_id", "i64 @cw.group_count", "i32 @cw.local_id",
        "i32 @cw.local_size", "i32 @cw.enqueued_local_size"})
    for (int dimension = 0; dimension < 3; ++dimension, ++count)
      hash += fmt::format("%q{0} = call {2}(i32 {3})\n %w{0} = {4} %q{0} to i64\n"
                          "%m{0} = mul i64 %h{0}, 31\n %h{1} = add i64 %m{0}, %w{0}\n",
                          count, count + 1, query, dimension,
                          query[1] == '3' ? "zext i32" : "bitcast i64");
  for (const char* wait : {"", "call void @cw.barrier(i32 2, i32 2, i32 1)"})
    expectAsReference(fmt::format(R"(define void @f(ptr addrspace(1) %p) "cw-kernel" {{
        {} {}
        %y = and i64 %q1, 15
        %own = getelementptr [9 x [31 x i64]], ptr addrspace(1) %p, i64 %q2, i64 %y, i64 %q0
        store i64 %h18, ptr addrspace(1) %own
        ret void }})",
                                  hash, wait),
                      grid(31, 9, 4).groups(4, 2, 1).from(0, 1ULL << 33),
                      std::size_t{2} * 31 * 9 * 4);
}

TEST_P(Kernels, ArgumentsBeyondThePushConstants) {
  std::array<std::uint16_t, 301> big{};
  std::ranges::generate(big, std::mt19937(2));
  expectAsReference(R"(typedef struct { ushort v[301]; } Big;
      kernel void f(global uint* p, char c, Big big, float2 x) {
        size_t i = get_global_id(0);
        big.v[i] += c;
        p[i] = big.v[p[i] % 301] + big.v[i] + (int)x.y;
      })",
                    grid(40), 40, char{-3}, big, std::array{1.0F, 70.0F});
}

TEST_P(Kernels, BytesOfWorkGroupAndPrivateMemory) {
  expectAsReference(R"(constant char* constant names[] = {"one", "three"};
      kernel void f(global uint* p, local ushort* shorts) {
        local union { uchar bytes[64]; ulong longs[8]; uint4 quads[4]; } u;
        uint i = get_local_id(0), x = p[i];
        uchar own[13] = {0};
        own[x % 13] = x >> 8;
        u.bytes[i] = own[(x >> 4) % 13] + names[x & 1][i % 3];
        shorts[i] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        p[i] = (u.longs[i % 8] >> 20) + u.quads[x % 4].z + ((local uchar*)shorts)[127 - i];
      })",
                    grid(64).groups(64), 64, Local{128});
}

TEST_P(Kernels, IntegerOperationsThatADriverGotWrong) {
  expectAsReference(R"(kernel void f(global ulong* p, ulong m, uint n) {
        size_t i = get_global_id(0);
        ulong x = p[i] >> i, y = (p[i] * 69069 >> 2 * i % 64) | 1;
        p[i] = x / y + 3 * (x % y) + 5 * ((long)-x / (long)y) + 7 * ((long)-x % (long)y) +
               11 * (i % (m + 1)) + 13 * (112 % ((ulong)n + 1)) + as_uint((float)(char)x) +
               sub_sat(0x1000100010001UL, m % n) + add_sat(x, y << 1) +
               convert_uint_sat((long)((global int*)p)[2 * i]);
      })",
                    grid(64), 128, std::uint64_t{54}, 20U);
}

TEST_P(Kernels, WideDivisionsByConstants) {
  expectAsReference(R"(
      #define BY(d) h = h * 31 + x / (ulong)(d) + 3 * (x % (ulong)(d)) + \
                        5 * ((long)x / (long)(d)) + 7 * ((long)x % (long)(d));
      kernel void f(global ulong* p) {
        size_t i = get_global_id(0);
        ulong x = i < 4 ? i - 2 : i < 8 ? LONG_MAX + i - 5 : (long)p[i] >> i, h = 0;
        BY(3) BY(7) BY(14) BY(-7) BY(251) BY(1024) BY(-1024) BY(0x100000001) BY(LONG_MAX)
        BY(LONG_MIN) BY(LONG_MIN + 1)
        p[i] = h;
      })",
                    grid(64), 128);
}

TEST_P(Kernels, PrivateIndicesWithTwoValuesAndBitsOfNarrowNumbers) {
  expectAsReference(R"(kernel void f(global uint* p, uint n) {
        size_t i = get_global_id(0);
        uint a[3][10] = {0}, sum = 0;
        a[0][8] = p[i];
        a[n & 1][4] = a[i & 1][8] + 1;
        for (int j = 0; j < 30; j++)
          sum = sum * 31 + a[j / 10][j % 10];
        if (p[i] & 1)
          sum += popcount((short)(p[i] >> 3)) + 32 * popcount((char)p[i]) + clz((uchar)p[i]);
        p[i] = sum + p[64 + (n & 1) * 24] + p[64 + (get_global_size(0) & 1) * 7];
      })",
                    grid(64), 128, 66U);
}

TEST_P(Kernels, ALoadThatNoWorkItemReachesTouchesNothing) {
  expectAsReference(R"(kernel void f(global uint* p, ulong far) {
        p[get_global_id(0)] += far < 128 ? p[far] : 1;
      })",
                    grid(64).groups(1), 128, std::uint64_t{1} << 44);
}

TEST_P(Kernels, ALoopsResultOutlastsTheWorkItemsThatGoOn) {
  expectAsReference(R"(kernel void f(global uint* p, int n) {
        uint sum = 0;
        for (global uint *q = p + 64, *end = q + (get_global_id(0) + 1) % 4; q < end; q++)
          sum = sum * 31 + *q;
        p[get_global_id(0)] = sum * 31 + any((long3)0x10000 >= (long3)n);
      })",
                    grid(64), 128, 46);
}

TEST_P(Kernels, AnOddPowerKeepsItsSign) {
  expectAsReference(R"(kernel void f(global uint* p, float x, float y) {
        const float zero = get_global_id(0) / 64;
        p[get_global_id(0)] = rint(pow(x + zero, y + zero) * -1e6f);
      })",
                    grid(64), 64, -11.0F, -3.0F);
}

TEST_P(Kernels, AtomicsThatNeedALoop) {
  expectAsReference(R"(@bytes = internal addrspace(3) global [8 x i8] undef, align 8
      define void @f(ptr addrspace(1) %p) "cw-kernel" {
        %i = call i32 @cw.local_id(i32 0)
        %k = and i32 %i, 7
        %own = getelementptr i8, ptr addrspace(3) @bytes, i32 %k
        store atomic i8 250, ptr addrspace(3) %own monotonic, align 1
        call void @cw.barrier(i32 2, i32 2, i32 1)
        %a = atomicrmw add ptr addrspace(3) %own, i8 3 monotonic
        %half = getelementptr i16, ptr addrspace(1) %p, i32 %k
        %short = trunc i32 %i to i16
        %b = atomicrmw sub ptr addrspace(1) %half, i16 %short seq_cst
        %x = uitofp i32 %i to float
        %sum = getelementptr i32, ptr addrspace(1) %p, i32 4
        store atomic i32 0, ptr addrspace(1) %sum monotonic, align 4
        %count = getelementptr i32, ptr addrspace(1) %p, i32 5
        %c = atomicrmw uinc_wrap ptr addrspace(1) %count, i32 9 monotonic
        call void @cw.barrier(i32 2, i32 2, i32 3)
        %d = atomicrmw fadd ptr addrspace(1) %sum, float %x monotonic
        %word = load i32, ptr addrspace(3) @bytes
        %out = getelementptr i32, ptr addrspace(1) %p, i32 6
        store atomic i32 %word, ptr addrspace(1) %out release, align 4
        ret void
      })",
                    grid(40).groups(40), 7);
}

TEST_P(Kernels, WorkItemsReturnWhileOthersLoopOverBarriers) {
  expectAsReference(R"(kernel void f(global uint* p) {
        local uint slots[64];
        uint i = get_local_id(0);
        slots[i] = p[i];
        for (uint n = 32; n != 0; n /= 2) {
          if (i >= n) return;
          barrier(CLK_LOCAL_MEM_FENCE);
          p[i] = slots[i] += slots[i + n];
        }
      })",
                    grid(64).groups(64), 64);
}

TEST_P(Kernels, RandomGotosAndSwitches) {
  std::mt19937 random(static_cast<unsigned>(GetParam()));
  for (int program = 0; program < 3; ++program) {
    const unsigned labels = 4 + (random() % 12);
    const auto jump = [&] { return fmt::format("goto l{};", random() % (labels + 1)); };
    std::string source =
        "kernel void f(global uint* p) { uint i = get_global_id(0), x = p[i], y = 0, fuel = 40;\n";
    for (unsigned label = 0; label < labels; ++label) {
      source += fmt::format("l{}: x = x * 69069 + y + {}; if (--fuel == 0) goto l{}; ", label,
                            label, labels);
      if (random() % 3 == 0)
        source += fmt::format("switch (x >> 29) {{ case 0: case 5: {} case 1: y ^= x; case 2: ++y; "
                              "break; case 3: {} }}\n",
                              jump(), jump());
      else
        source += fmt::format("if (x >> 30 == 1) {{ y += fuel; {} }}\n", jump());
    }
    expectAsReference(source + fmt::format("l{}: p[i] = x + y; }}", labels), grid(48), 48);
  }
}

/// Random nests of branches and loops, as kernel IR, that mix the results of sub-group operations
/// into the variable %x.
class SubgroupProgram {
public:
  explicit SubgroupProgram(unsigned seed) : random_(seed) {}

  std::string text() {
    return fmt::format(R"(define void @f(ptr addrspace(1) %p) "cw-kernel" {{
        %x = alloca i32
        %i = call i32 @cw.local_id(i32 0)
        %own = getelementptr i32, ptr addrspace(1) %p, i32 %i
        %first = load i32, ptr addrspace(1) %own
        store i32 %first, ptr %x
        {} call void @cw.barrier(i32 2, i32 2, i32 1)
        {} %last = load i32, ptr %x
        store i32 %last, ptr addrspace(1) %own
        ret void }})",
                       statements(2), statements(2));
  }

private:
  std::string statements(int depth) {
    const int n = ++names_;
    std::string text = fmt::format(R"(%v{0} = load i32, ptr %x
        %odd{0} = trunc i32 %v{0} to i1
        %mask{0} = call i32 @cw.subgroup.active_mask()
        %votes{0} = call i32 @cw.subgroup.ballot(i32 %mask{0}, i1 %odd{0})
        %leader{0} = call i32 @llvm.cttz.i32(i32 %mask{0}, i1 true)
        %other{0} = call i32 @cw.subgroup.shuffle(i32 %mask{0}, i32 %v{0}, i32 %leader{0})
        %a{0} = mul i32 %v{0}, 69069
        %b{0} = add i32 %a{0}, %votes{0}
        %c{0} = xor i32 %b{0}, %other{0}
        store i32 %c{0}, ptr %x
        %high{0} = lshr i32 %c{0}, 30
        %less{0} = icmp slt i32 %c{0}, 0
        )",
                                   n);
    if (depth == 0)
      return text;
    const std::string inner = statements(depth - 1);
    if (random_() % 2 == 0)
      return text +
             fmt::format(
                 "br i1 %less{0}, label %then{0}, label %else{0}\nthen{0}: {1} br label %end{0}\n"
                 "else{0}: {2} br label %end{0}\nend{0}: ",
                 n, inner, statements(0));
    return text +
           fmt::format(R"(br label %before{0}
        before{0}: br label %loop{0}
        loop{0}: %k{0} = phi i32 [0, %before{0}], [%next{0}, %latch{0}]
        {1} br label %latch{0}
        latch{0}: %next{0} = add i32 %k{0}, 1
        %again{0} = icmp ult i32 %k{0}, %high{0}
        br i1 %again{0}, label %loop{0}, label %end{0}
        end{0}: )",
                       n, inner) +
           statements(0);
  }

  std::mt19937 random_;
  int names_ = 0;
};

TEST_P(Kernels, SubgroupsOf32PartAndJoinAsOnTheReference) {
  for (unsigned seed = 0; seed < 2; ++seed)
    expectAsReference(SubgroupProgram((2 * seed) + static_cast<unsigned>(GetParam())).text(),
                      grid(75).groups(75), 75);
}

TEST_P(Kernels, ALongLoopIsRightOrAnError) {
  const auto program = runner().build("kernel void f(global uint* p) { uint x = 1; for (uint i = "
                                      "0; i < p[1]; ++i) x = x * 3 + (x >> 7); p[0] = x; }");
  std::uint32_t expected = 1;
  Words data{0, 100'000};
  for (std::uint32_t step = 0; step < data[1]; ++step)
    expected = (expected * 3) + (expected >> 7);
  try {
    runner().run(program, grid(1), data);
    EXPECT_EQ(data[0], expected);
  } catch (const Error& error) {
    EXPECT_TRUE(contains(error.what(), "lavapipe stops a work-item's loops after 65,535"));
  }
}

TEST_P(Kernels, WhatTheDriverLacksIsRefusedAtBuildWithItsLine) {
  const auto refusal = [&](const char* source) {
    return errorOf(ErrorKind::Unsupported, [&] { (void)runner().build(source); });
  };
  EXPECT_TRUE(contains(refusal("int g(int n) {\n return n < 2 ? n : g(n - 1) + g(n - 2); }\n "
                               "kernel void f(global int* p) { *p = g(*p); }"),
                       ":2: recursion is not supported"));
  if (GetParam() != Disguise::Humble)
    return;
  EXPECT_TRUE(contains(refusal("kernel void f(global float* p) {\n\n *p = (double)*p * 0.1; }"),
                       ":3: without the driver's shaderFloat64"));
  EXPECT_TRUE(contains(refusal("kernel void f(global long* p) {\n atom_add(p, 1); }"),
                       ":2: without the driver's shaderBufferInt64Atomics"));
}

} // namespace
} // namespace cw::test
