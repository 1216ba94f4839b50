// The PTX back end's own passes, in the order in which compiler.cpp runs them. Each has a file.
#pragma once

#include "ir/launch.hpp"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cw::ptx {

void moveConstantsToGlobalSpace(llvm::Module& module);

void useHardwareMaths(llvm::Module& module);

void guardDivisions(llvm::Module& module);

void markReadOnlyBuffers(llvm::Function& kernel, const ir::KernelInfo& info,
                         const ir::LaunchFacts& facts);

void lowerSynchronisation(llvm::Module& module);

void lowerPrintf(llvm::Module& module);

void lowerAtomics(llvm::Module& module);

/// Erases `kernel` and returns what replaces it.
llvm::Function& buildEntry(llvm::Function& kernel, const ir::KernelInfo& info,
                           const ir::LaunchFacts& facts);

void lowerGridQueries(llvm::Function& entry, const ir::LaunchFacts& facts);

} // namespace cw::ptx
