// What only a real GPU can show, beyond the tests that run on every device.
#include "common/device_test.hpp"
#include "fake_driver.hpp"

#include <numeric>

namespace cw::test {
namespace {

class Gpu : public testing::Test {
protected:
  void SetUp() override {
    if (cudaDevices().empty())
      GTEST_SKIP() << "there is no NVIDIA GPU";
    gpu.emplace(*cudaDevices().front());
  }

  std::optional<Runner> gpu;
};

TEST_F(Gpu, IdsHoldInEveryPartOfACutGrid) {
  constexpr std::uint64_t kWidth = 5;
  constexpr std::uint64_t kHeight = 140'001;
  std::vector<std::uint32_t> ids(kWidth * kHeight);
  const runtime::Program program = gpu->buildIr(R"(
    define void @f(ptr addrspace(1) %ids) "cw-kernel" {
      %x = call i64 @cw.global_id(i32 0)
      %y = call i64 @cw.global_id(i32 1)
      %row = mul i64 %y, 5
      %shifted = add i64 %row, %x
      %i = sub i64 %shifted, 509
      %place = getelementptr i32, ptr addrspace(1) %ids, i64 %i
      %id = trunc i64 %i to i32
      store i32 %id, ptr addrspace(1) %place
      ret void
    }
    declare i64 @cw.global_id(i32))");
  gpu->run(program, grid(kWidth, kHeight).groups(4, 2).from(9, 100), ids);
  std::vector<std::uint32_t> expected(ids.size());
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_TRUE(ids == expected);
}

TEST_F(Gpu, WorkGroupMemoryMayPass48KiB) {
  const runtime::Program program = gpu->build(R"(
    kernel void f(global int* out, local int* dynamic) {
      local int fixed[13000];
      local char odd[3];
      int i = get_local_id(0);
      fixed[12999 - i] = i, dynamic[i] = 1000 * i, odd[i % 3] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = fixed[12936 + i] + dynamic[63 - i] + odd[i % 3];
    })");
  std::vector<int> out(64);
  gpu->run(program, grid(64).groups(64), out,
           Local{gpu->device().properties().localBytes - 52'100});
  for (int i = 0; i < 64; ++i)
    EXPECT_EQ(out[i], (1001 * (63 - i)) + 1);
}

TEST_F(Gpu, ARecursiveFunctionKnowsItsGrid) {
  const runtime::Program program = gpu->buildIr(R"(
    define internal i64 @tree(i32 %depth) {
      %leaf = icmp eq i32 %depth, 0
      br i1 %leaf, label %stop, label %split
    stop:
      %size = call i64 @cw.global_size(i32 0)
      ret i64 %size
    split:
      %less = sub i32 %depth, 1
      %half = lshr i32 %less, 8
      %a = call i64 @tree(i32 %less)
      %b = call i64 @tree(i32 %half)
      %sum = add i64 %a, %b
      ret i64 %sum
    }
    define void @f(ptr addrspace(1) %out, i32 %depth) "cw-kernel" {
      %sum = call i64 @tree(i32 %depth)
      store i64 %sum, ptr addrspace(1) %out
      ret void
    }
    declare i64 @cw.global_size(i32))");
  std::vector<std::uint64_t> out(1);
  gpu->run(program, grid(3), out, 60);
  EXPECT_EQ(out[0], 61U * 3);
}

TEST_F(Gpu, ATrapFailsOnlyItsOwnLaunch) {
  const runtime::Program program = gpu->build(R"(kernel void picky(global int* p, int bad) {
                                                   if (get_global_id(0) == bad) __builtin_trap();
                                                   barrier(CLK_GLOBAL_MEM_FENCE);
                                                   *p = bad;
                                                 })");
  std::vector out{0};
  EXPECT_EQ(errorOf(ErrorKind::DeviceFault, [&] { gpu->run(program, grid(256), out, 77); }),
            "kernel 'picky' trapped");
  gpu->run(program, grid(256), out, 999);
  EXPECT_EQ(out[0], 999);
}

TEST_F(Gpu, QueuedLaunchesPrintInOrder) {
  runtime::Kernel kernel(gpu->build(R"(kernel void f(int n) {
                                         printf("%d%% %s %.1f %ld %c|", n, n % 2 ? "odd" : "even",
                                                n / 2.0f, -(1L << 40), 'a' + n % 26);
                                       })"),
                         "");
  std::string expected;
  testing::internal::CaptureStdout();
  for (int n = 0; n < 200; ++n) {
    kernel.setValue(0, std::as_bytes(std::span(&n, 1)));
    gpu->queue().launch(kernel, grid(1));
    expected += std::to_string(n) + (n % 2 ? "% odd " : "% even ") + std::to_string(n / 2) +
                (n % 2 ? ".5" : ".0") + " -1099511627776 " + static_cast<char>('a' + (n % 26)) +
                '|';
  }
  gpu->queue().finish();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), expected);
}

TEST_F(Gpu, PrintfFailsWhenTheLogIsFull) {
  std::vector counts{0, 0};
  testing::internal::CaptureStdout();
  gpu->run(gpu->build("kernel void f(global int* n) { atomic_inc(n - printf(\"%.1s\", \"" +
                      std::string(1000, 'x') + "\")); }"),
           grid(9000), counts);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), std::string(counts[0], 'x'));
  EXPECT_GT(counts[0], 8000);
  EXPECT_GT(counts[1], 0);
  EXPECT_EQ(counts[0] + counts[1], 9000);
}

TEST_F(Gpu, KernelsAndTheHostShareMemory) {
  const runtime::Program program = gpu->build("kernel void f(ulong p) { *(global int*)p += 2; }");
  for (const auto sharing : {runtime::Sharing::Pinned, runtime::Sharing::Managed}) {
    const auto memory = gpu->device().allocateShared(4, sharing);
    int& value = *new (memory->hostPointer()) int(40);
    gpu->run(program, grid(1), memory->address());
    EXPECT_EQ(value, 42);
  }
}

} // namespace
} // namespace cw::test
