// The last step of every front end: from a module that should be kernel IR to a Program.
#pragma once

#include "ir/program.hpp"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Instruction;
class Module;
} // namespace llvm

namespace cw::ir {

inline constexpr llvm::StringLiteral kTriple = "nvptx64--";
inline constexpr llvm::StringLiteral kDataLayout =
    "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64";

/// Throws ErrorKind::InvalidSource, with source locations, if `module` breaks docs/kernel-ir.md.
/// Only an Executable must define every function that it calls.
void verifyContract(const llvm::Module& module, ProgramKind kind);

/// What can be told of a kernel's arguments from their IR types alone.
KernelInfo describeFromCode(const llvm::Function& kernel);

/// Completes `info`, whose arguments are described, with the argument block's layout and with what
/// the code does.
void analyseKernel(const llvm::Function& kernel, KernelInfo& info);

/// Verifies `module`, analyses each of `kernels` and stores both.
Program makeProgram(llvm::Module& module, std::vector<KernelInfo> kernels, ProgramKind kind);

/// "file:line:column: ", or empty if the instruction has no location.
std::string locationOf(const llvm::Instruction& instruction);

} // namespace cw::ir
