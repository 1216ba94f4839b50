#pragma once

#include "ir/program.hpp"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cw::frontend {

/// Gives internal linkage to every definition but the kernels.
void hideAllButKernels(llvm::Module& module);

/// Turns the products and sums that allow contraction into llvm.fmuladd.
void fuseMultiplyAdds(llvm::Function& function);

/// Makes a Program of `module`. An Executable keeps only what its kernels use.
ir::Program finish(llvm::Module& module, std::vector<ir::KernelInfo> kernels, ir::ProgramKind kind);

} // namespace cw::frontend
