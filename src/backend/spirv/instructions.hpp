// SPIR-V's instructions as calls in LLVM IR, so that passes choose them and the emitter only
// prints.
//
// A call's operands are the instruction's. Where that takes a pointer, the call takes a Place.
#pragma once

#include "backend/spirv/shader.hpp"

#include <llvm/IR/IRBuilder.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.hpp>

#include <optional>

namespace cw::spirv {

using Builder = llvm::IRBuilder<>;
using Values = llvm::SmallVector<llvm::Value*, 4>;

/// An element of a variable, or an address in global memory.
struct Place {
  llvm::GlobalVariable* variable = nullptr;
  llvm::Value* index = nullptr; ///< An i32; without a variable, the i64 address.
};

/// The memory operands of a load or a store.
struct MemoryAccess {
  unsigned mask = spv::MemoryAccessMaskNone;
  unsigned alignment = 0; ///< Needed in global memory only.
  spv::Scope scope = spv::ScopeInvocation;
};

/// Not one of SPIR-V's bits of a mask: nothing writes this global memory during the launch.
inline constexpr unsigned kReadOnlyMask = 1U << 30;

/// A variable of `length` elements, to which work-group memory adds what is sized at launch.
llvm::GlobalVariable* createVariable(llvm::Module& module, const llvm::Twine& name,
                                     spv::StorageClass storage, llvm::Type* element,
                                     std::uint64_t length);
spv::StorageClass storageOf(const llvm::GlobalVariable& variable);

/// The type of a 16-byte access. It is a structure so that LLVM forms no vector instruction on it.
llvm::StructType* fourWords(llvm::LLVMContext& context);

llvm::Value* createInstruction(Builder& builder, spv::Op op, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> operands);
/// An instruction of GLSL.std.450 whose result has the type of its first operand.
llvm::Value* createGlsl(Builder& builder, GLSLstd450 op, llvm::ArrayRef<llvm::Value*> operands);
/// OpFConvert, OpFAdd, OpFSub, OpFMul, or OpExtInst for Fma. An i32 stands for the half in its low
/// bits, so that no other pass meets that type.
llvm::Value* createHalfOperation(Builder& builder, spv::Op op, llvm::Type* result,
                                 llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* createAtomic(Builder& builder, spv::Op op, llvm::Type* result, Place place,
                          llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* createLoad(Builder& builder, llvm::Type* type, Place place, MemoryAccess access = {});
/// Stores one scalar, or four words.
void createStore(Builder& builder, llvm::ArrayRef<llvm::Value*> values, Place place,
                 MemoryAccess access = {});
llvm::Value* createBuiltIn(Builder& builder, spv::BuiltIn builtIn, unsigned component = 0);
/// The 64 bits at `8 * index` in the argument block.
llvm::Value* createArgumentChunk(Builder& builder, unsigned index);
llvm::Value* createLaunchValue(Builder& builder, LaunchValue value);
/// A zero of any scalar type, which the driver cannot fold.
llvm::Value* createOpaqueZero(Builder& builder, llvm::Type* type);

// The operands of the calls that stand for memory instructions.
inline constexpr unsigned kPlaceOperands = 2;
inline constexpr unsigned kMemoryAccessOperands = 3;

// Not instructions: these calls read what their constant operands name.
inline constexpr auto kReadBuiltIn = static_cast<spv::Op>(1U << 16);
inline constexpr auto kReadArgumentChunk = static_cast<spv::Op>(2U << 16);
inline constexpr auto kReadLaunchValue = static_cast<spv::Op>(3U << 16);
/// Its first operand is the instruction.
inline constexpr auto kHalfOperation = static_cast<spv::Op>(4U << 16);

/// The instruction that `value` stands for, if it is such a call.
std::optional<spv::Op> instructionOf(const llvm::Value& value);

/// The instruction that does what LLVM's does, with the same operands. Refuses one that has none.
spv::Op opcodeOf(const llvm::Instruction& instruction);

/// Throws ErrorKind::Unsupported: "FILE:LINE: WHAT is not supported".
[[noreturn]] void refuse(const llvm::Instruction& instruction, const llvm::Twine& what);

/// A snapshot of `function`'s instructions of one class, for passes that add and remove blocks.
template <typename Kind = llvm::Instruction>
llvm::SmallVector<Kind*, 0> collect(llvm::Function& function) {
  llvm::SmallVector<Kind*, 0> found;
  for (llvm::BasicBlock& block : function)
    for (llvm::Instruction& instruction : block)
      if (auto* match = llvm::dyn_cast<Kind>(&instruction))
        found.push_back(match);
  return found;
}

/// Erases `instruction`, whose uses get `replacement`.
void replace(llvm::Instruction& instruction, llvm::Value* replacement);

} // namespace cw::spirv
