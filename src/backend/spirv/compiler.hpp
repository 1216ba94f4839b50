// The SPIR-V back end: from kernel IR to modules for Vulkan 1.2.
#pragma once

#include "backend/spirv/shader.hpp"
#include "backend/spirv/target.hpp"
#include "ir/launch.hpp"
#include "ir/program.hpp"

#include <span>

namespace cw::spirv {

/// Throws ErrorKind::Unsupported, with the source line, if `kernel` needs what `target` lacks.
void checkSupported(const ir::Program& program, const ir::KernelInfo& kernel, const Target& target);

Shader compile(const ir::Program& program, const ir::KernelInfo& kernel,
               const ir::LaunchFacts& facts, const Target& target);

/// One module, with the generic variant of each of `kernels` as an entry point.
std::vector<std::uint32_t> compileModule(const ir::Program& program,
                                         std::span<const ir::KernelInfo> kernels,
                                         const Target& target);

} // namespace cw::spirv
