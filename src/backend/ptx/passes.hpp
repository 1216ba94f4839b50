// The PTX back end's own passes, in the order in which compiler.cpp runs them. Each has a file.
#pragma once

#include "backend/ptx/compiler.hpp"

#include <memory>

namespace llvm {
class Function;
class Module;
class StringRef;
class TargetMachine;
} // namespace llvm

namespace cw::ptx {

std::unique_ptr<llvm::TargetMachine> createMachine(const Target& target);

void useHardwareMaths(llvm::Module& module);

void adopt(llvm::Module& module, const llvm::TargetMachine& machine);

void moveConstantsToGlobalSpace(llvm::Module& module);

void markReadOnlyBuffers(llvm::Function& kernel, const ir::KernelInfo& info,
                         const ir::LaunchFacts& facts);

void unrollFully(llvm::Function& kernel);

void lowerSynchronisation(llvm::Module& module);

void lowerSpaceQueries(llvm::Module& module);

/// Erases `kernel` and returns what replaces it. Sets `needs.variableBytes`.
llvm::Function& buildEntry(llvm::Function& kernel, const ir::KernelInfo& info,
                           const ir::LaunchFacts& facts, LaunchNeeds& needs);

void requestUnrolling(llvm::Function& kernel);

void expandLongCopies(llvm::Module& module);

/// Returns whether the kernel writes to a Log.
bool lowerReports(llvm::Module& module);

void lowerAtomics(llvm::Module& module);

/// `i64 (i32 offset)`: a field of the GridParameter, which lowerGridQueries supplies.
inline constexpr const char* kGridField = "cw.ptx.grid_field";

/// May replace `entry`.
void lowerGridQueries(llvm::Function& entry, const ir::LaunchFacts& facts);

void padVectors(llvm::Module& module);

std::string avoidDriverFaults(llvm::StringRef code);
std::string generateCode(llvm::Module& module, llvm::TargetMachine& machine);

} // namespace cw::ptx
