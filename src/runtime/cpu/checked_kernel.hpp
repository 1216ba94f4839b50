#pragma once

#include "backend/cpu/compiler.hpp"
#include "runtime/cpu/execute.hpp"

namespace cw::runtime {

/// Instruments `kernel` for the checker, and compiles it for the reference executor. The code holds
/// addresses of this process, so it cannot be cached.
std::unique_ptr<CpuKernel> makeCheckedKernel(const ir::Program& program,
                                             const ir::KernelInfo& kernel, cpu::Target target);

} // namespace cw::runtime
