#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace cw::ir {

/// Makes integer division by zero, and of the least integer by -1, divide by 1. In the kernel IR
/// they give some value; to LLVM they are undefined, so this runs before any optimisation.
void guardDivisions(llvm::Module& module);

} // namespace cw::ir
