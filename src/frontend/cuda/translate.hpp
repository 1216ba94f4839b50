// The steps from CUDA to kernel IR and to host code. All run on the compile thread.
#pragma once

#include "frontend/clang/driver.hpp"
#include "frontend/cuda/cuda.hpp"
#include "frontend/frontend.hpp"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class CallInst;
class Function;
} // namespace llvm

namespace cw::frontend::cuda {

/// Marks a __managed__ variable, in the modules of both passes.
inline constexpr llvm::StringLiteral kManagedAttribute = "cw-managed";

/// `text` stands in for the file's contents, if it is given.
Parsed parseDevice(const std::string& file, std::optional<std::string_view> text,
                   const Options& options, llvm::LLVMContext& context);

/// `embedded` is what an object holds for the runtime. Returns the warnings.
std::string runHostPass(const std::string& file, const Options& options,
                        std::span<const std::string> hostArguments, std::string_view embedded);

/// Makes the host's module register itself with our runtime, and reach __managed__ variables.
void adaptHostModule(llvm::Module& module);

/// The two steps of frontend::compile. Options are -D, -U, -I, -std=, -g, and --instance=KERNEL,
/// which instantiates a template.
Parsed parse(const Source& source, llvm::LLVMContext& context);
void lower(Parsed& parsed, ir::ProgramKind kind, const Options& options = {});

/// The part of lowering that needs the whole program.
void complete(llvm::Module& module, std::vector<ir::KernelInfo>& kernels);

// The passes. Each has a file.
void lowerLibraryCalls(llvm::Module& module, bool fastMath);
void translatePtx(llvm::CallInst& assembly);
void lowerGridVariables(llvm::Module& module);
void recogniseGlobalIds(llvm::Function& function);
void buildEntry(llvm::Function& kernel, ir::KernelInfo& info);
void finishEntries(llvm::Module& module);

} // namespace cw::frontend::cuda
