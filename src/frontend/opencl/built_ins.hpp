// OpenCL C's built-in functions. Those that are operations of the kernel IR are lowered by the
// functions here; the others are written in OpenCL C, in devlib/opencl.
#pragma once

#include "frontend/opencl/signature.hpp"
#include "ir/kernel_info.hpp"

#include <llvm/IR/IRBuilder.h>

#include <set>

namespace cw::frontend::opencl {

/// Replaces every call of a built-in. Throws ErrorKind::InvalidSource if one of `declared` is left.
void lowerBuiltIns(llvm::Module& module, const std::set<std::string>& declared);

/// Replaces to_global, to_local and to_private.
void lowerSpaceQueries(llvm::Module& module);

/// The generic `pointer` as a `type`, or null if it points into another address space.
llvm::Value* castIfInSpace(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Type* type);

/// Replaces the calls with which Clang makes a sampler from its bits.
void lowerSamplerConstants(llvm::Module& module);

/// Replaces `kernel` by one whose image and sampler arguments are `i64`, if it has any.
void takeHandlesAsIntegers(llvm::Function& kernel, const ir::KernelInfo& info);

llvm::SmallVector<llvm::CallInst*> callsOf(llvm::Function& function);

/// A call, with a builder that stands before it and has its location and floating-point flags.
struct BuiltInCall {
  llvm::CallInst& call;
  const Signature& signature;
  llvm::IRBuilderBase& builder;

  [[nodiscard]] llvm::Value* operand(unsigned index) const { return call.getArgOperand(index); }
};

// Each emits the code of one family, and returns the result (any value, if there is none). It
// returns null, having emitted nothing, for a function that is not of its family.
llvm::Value* lowerWorkItemFunction(const BuiltInCall& site);
llvm::Value* lowerSynchronisation(const BuiltInCall& site);
llvm::Value* lowerAtomic(const BuiltInCall& site);
llvm::Value* lowerImageFunction(const BuiltInCall& site);
llvm::Value* lowerMaths(const BuiltInCall& site);
llvm::Value* lowerPerComponent(const BuiltInCall& site);

/// Throws ErrorKind::InvalidSource for a format that cannot be lowered.
llvm::Value* lowerPrintf(llvm::CallInst& call, llvm::IRBuilderBase& builder);

} // namespace cw::frontend::opencl
