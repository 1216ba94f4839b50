#pragma once

#include "ir/program.hpp"

namespace llvm {
class Module;
} // namespace llvm

namespace cw::frontend {

/// Gives internal linkage to every definition but the kernels.
void hideAllButKernels(llvm::Module& module);

/// Makes a Program of `module`. An Executable keeps only what its kernels use.
ir::Program finish(llvm::Module& module, std::vector<ir::KernelInfo> kernels, ir::ProgramKind kind);

} // namespace cw::frontend
