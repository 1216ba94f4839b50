#include "runtime/cpu/checked_kernel.hpp"

#include "backend/cpu/fiber.hpp"
#include "check/launch.hpp"

namespace cw::runtime {

std::unique_ptr<CpuKernel> makeCheckedKernel(const ir::Program& program,
                                             const ir::KernelInfo& kernel, cpu::Target target) {
  const auto code = std::make_shared<check::CheckedCode>(check::instrument(program, kernel));
  target.reference = true;
  target.literal = false;
  auto loaded = std::make_unique<CpuKernel>(cpu::compile(code->program, kernel, {}, target));
  loaded->supervise = [code](const ir::Grid& grid, const std::function<void(std::uint64_t)>& run) {
    check::checkLaunch(*code, grid, *check::runningCommand(), cpu::Fiber::trap, run);
  };
  return loaded;
}

} // namespace cw::runtime
