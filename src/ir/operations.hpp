// The cw.* operations: how to recognise one and how to call one.
#pragma once

#include "ir/scopes.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>

namespace llvm {
class CallInst;
class Function;
class FunctionType;
class IRBuilderBase;
class LLVMContext;
class Module;
class Value;
} // namespace llvm

namespace cw::ir {

enum class Op : std::uint8_t {
#define CW_OPERATION(identifier, name, signature, effects) identifier,
#include "ir/operations.def"
};

/// The function attribute that marks a kernel.
inline constexpr llvm::StringLiteral kKernelAttribute = "cw-kernel";

/// Marks inline assembly as PTX. Its value names the instruction that has no translation, if any.
inline constexpr llvm::StringLiteral kPtxAttribute = "cw-ptx";

/// The prefix of the maths operations, such as cw.math.exp.f32 and cw.math.fast.exp.f32.
inline constexpr llvm::StringLiteral kMathPrefix = "cw.math.";

std::optional<Op> operationNamed(llvm::StringRef name);

/// The operation that `value` calls, if it is such a call.
std::optional<Op> operationOf(const llvm::Value& value);

/// The signature in the notation of operations.def.
llvm::StringRef signatureOf(Op op);

llvm::FunctionType* typeOf(llvm::LLVMContext& context, Op op);

bool isSubgroupOperation(Op op);
bool isImageOperation(Op op);

/// The declaration of `op`, with the attributes that its effects allow and no others.
llvm::Function* declare(llvm::Module& module, Op op);

llvm::CallInst* createCall(llvm::IRBuilderBase& builder, Op op,
                           llvm::ArrayRef<llvm::Value*> operands = {});

/// The value of an operand that must be a constant.
unsigned constantOperand(const llvm::CallInst& call, unsigned index);

} // namespace cw::ir
