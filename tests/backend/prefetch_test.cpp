// Loops whose accesses leap, which the CPU prefetches for.
#include "backend/cpu/compiler.hpp"
#include "common/device_test.hpp"

#include <fmt/format.h>

#include <numeric>

namespace cw::test {
namespace {

using Words = std::vector<std::uint32_t>;

/// Counts the low bytes of the words that `loop` visits, and adds one to each word.
std::string counter(std::string_view loop) {
  return fmt::format(R"(kernel void f(global uint* words, global uint* counts, int n) {{
    int id = get_global_id(0), size = get_global_size(0);
    for ({}) atomic_inc(counts + (words[i]++ & 255));
  }})",
                     loop);
}

bool prefetchesStrides(std::string_view loop) {
  const runtime::Program program = Runner(referenceDevice()).build(counter(loop));
  const ir::LaunchFacts facts{.smallGrid = true, .smallBuffers = true};
  const std::string code = cpu::compileToAssembly(*program.code(), program.code()->kernels[0],
                                                  facts, cpu::findTarget(""));
  return code.find("prefetcht1") != std::string::npos || code.find("pldl2") != std::string::npos;
}

TEST(Prefetches, AreOnlyForStridesThatTheProcessorCannotFollow) {
  EXPECT_TRUE(prefetchesStrides("int i = id; i < n; i += size"));
  EXPECT_TRUE(prefetchesStrides("int i = n + id; i >= 0; i -= 4096"));
  EXPECT_FALSE(prefetchesStrides("int i = id; i < n; i += 64"));
}

using Leaps = DeviceTest;
CW_ON_EVERY_DEVICE_AND_INSTRUCTION_SET(Leaps);

TEST_P(Leaps, VisitEachWordOnce) {
  constexpr int kItems = 1000, kWords = (20 * kItems) + 37;
  for (const char* loop :
       {"int i = id; i < n; i += size", "long i = n - size + id; i >= 0; i -= size"}) {
    Words words(kWords), counts(256), expected(kWords), expectedCounts(256);
    std::iota(words.begin(), words.end(), 0);
    std::iota(expected.begin(), expected.end(), 1);
    for (const std::uint32_t word : words)
      ++expectedCounts[word % 256];
    run(build(counter(loop)), grid(kItems), words, counts, kWords);
    EXPECT_EQ(words, expected) << loop;
    EXPECT_EQ(counts, expectedCounts) << loop;
  }
}

} // namespace
} // namespace cw::test
