// Each kernel is compiled on its own, many times over. These passes remove from a complete program
// whatever would have to have the same address in all of those copies.
#pragma once

#include "ir/program.hpp"

#include <llvm/ADT/SmallPtrSet.h>

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace cw::ir {

using VariableSet = llvm::SmallPtrSet<llvm::GlobalVariable*, 8>;

/// Makes function pointers small numbers and every call direct. Returns the variables that hold
/// such numbers, as tables of virtual functions do.
VariableSet numberFunctions(llvm::Module& module);

/// Moves the variables that can be written, and `alsoMoved`, into one block, and gives each of
/// `kernels` that uses it its address as a last argument. Needs every call direct.
VariableBlock gatherVariables(llvm::Module& module, const VariableSet& alsoMoved,
                              std::vector<KernelInfo>& kernels);

} // namespace cw::ir
