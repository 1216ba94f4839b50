// A division or a root is corrected only as far as its language asks.
#include "backend/spirv/compiler.hpp"
#include "common/runner.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

namespace cw::test {
namespace {

/// Only the corrections have them.
int multiplyAddsIn(std::string_view statement, std::string_view options = {}) {
  const runtime::Program program =
      Runner(referenceDevice())
          .build(fmt::format("kernel void f(global float4* p) {{ float4 v = *p; {}; *p = v; }}",
                             statement),
                 options);
  const ir::Program& built = *program.code();
  const std::vector<std::uint32_t> code =
      spirv::compile(built, built.kernels.front(), {},
                     {.fusesMultiplyAdd = true, .hasFastMaths = true})
          .code;
  constexpr std::size_t kHeaderWords = 5;
  int count = 0;
  for (std::size_t at = kHeaderWords; at < code.size(); at += code[at] >> spv::WordCountShift)
    count += (code[at] & spv::OpCodeMask) == spv::OpExtInst && code[at + 4] == GLSLstd450Fma;
  return count;
}

TEST(Divisions, KeepTheirAccuracyWhenABranchBecomesAChoice) {
  for (const char* statement :
       {"if (v.x > 0) v.y = sqrt(v.x)", "if (v.x > 0) v.y /= v.x", "if (v.x > 0) v /= v.wzyx"}) {
    EXPECT_EQ(multiplyAddsIn(statement), 0) << statement;
    EXPECT_GT(multiplyAddsIn(statement, "-cl-fp32-correctly-rounded-divide-sqrt"), 0) << statement;
  }
}

} // namespace
} // namespace cw::test
