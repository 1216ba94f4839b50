#include "kernel_files.hpp"

#include <algorithm>

namespace cw::test {
namespace {

using WholeProgram = DeviceTest;
CW_ON_EVERY_DEVICE(WholeProgram);

TEST_P(WholeProgram, VariablesStartInitialisedAndLastBetweenKernels) {
  const runtime::Program program = buildKernelFile(*this, "whole_program.ll");
  Words out(4, 99);
  run(program, "report", grid(1), out);
  EXPECT_EQ(out, (Words{7, 20, 0, 2}));

  run(program, "count_work_items", grid(100));
  const ir::Variable& scale =
      *std::ranges::find(program.code()->variables.variables, "scale", &ir::Variable::name);
  const std::uint32_t five = 5;
  queue().copy(&five, program.variables(device()).slice(scale.offset, scale.size), {sizeof five});
  run(program, "report", grid(1), out);
  EXPECT_EQ(out, (Words{107, 20, 0, 5}));

  const auto stored = std::make_shared<ir::Program>(ir::deserialise(serialise(*program.code())));
  run(runtime::Program(stored, device()), "report", grid(1), out);
  EXPECT_EQ(out, (Words{7, 20, 0, 2}));
}

TEST_P(WholeProgram, AFunctionPointerMeansTheSameInEveryKernel) {
  const runtime::Program program = buildKernelFile(*this, "whole_program.ll");
  Words out(40);
  run(program, "apply", grid(40), out);
  EXPECT_EQ(out, tabulate(40, [](std::uint32_t i) { return 2 * i; }));
  run(program, "choose_plus_count", grid(1));
  run(program, "apply", grid(40), out);
  EXPECT_EQ(out, tabulate(40, [](std::uint32_t i) { return i % 2 == 1 ? 2 * i : i + 7; }));
}

} // namespace
} // namespace cw::test
