// The steps that every back end takes between a Program and its own lowering.
#pragma once

#include "ir/launch.hpp"
#include "ir/program.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace cw::ir {

class PassRunner;

std::unique_ptr<llvm::Module> loadProgram(llvm::LLVMContext& context, const Program& program);

/// Loads one kernel and what it uses. Everything but the kernel has internal linkage.
std::unique_ptr<llvm::Module> extractKernel(llvm::LLVMContext& context, const Program& program,
                                            const KernelInfo& kernel);

/// The same for a back end, which sees no image operation and one side of cw.has_ptx. Unless it
/// is `forPtx`, throws ErrorKind::Unsupported for inline PTX that has no alternative.
std::unique_ptr<llvm::Module> loadKernel(llvm::LLVMContext& context, const Program& program,
                                         const KernelInfo& kernel, bool forPtx = false);

/// Inlines every call in `kernel` that `keep` does not accept, and drops the functions left unused.
/// Returns false if recursive or indirect calls remain.
bool inlineCalls(llvm::Function& kernel, llvm::function_ref<bool(const llvm::Function&)> keep = {});

/// Folds `facts` into `kernel` and the functions that it calls: sizes and scalars become constants,
/// ids get ranges, and buffers their alignment. With `smallGrid`, cw.global_id is rewritten in
/// 32-bit arithmetic.
void specialise(llvm::Function& kernel, const KernelInfo& info, const LaunchFacts& facts);

/// Carries out `facts.coarsening` on a kernel that is inlined and specialised, which then runs
/// under dispatchedFacts(). Throws ErrorKind::Unsupported, with the reason, if the code does not
/// allow it.
void coarsen(PassRunner& passes, llvm::Function& kernel, const LaunchFacts& facts);

/// Writes the addresses of loads and stores that lie a constant apart as one base and offsets.
void shareAddresses(llvm::Function& kernel);

/// Says in alias scopes which accesses cannot overlap: those to different address spaces, different
/// work-group variables and, if the facts or `restrict` say so, different buffers. Unlike
/// `noalias`, this never moves an access across a barrier. Needs `kernel` inlined and in SSA form.
void addAliasScopes(llvm::Function& kernel, const KernelInfo& info, const LaunchFacts& facts);

} // namespace cw::ir
