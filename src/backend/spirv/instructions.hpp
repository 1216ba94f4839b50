// SPIR-V's instructions as calls in LLVM IR, so that passes choose them and the emitter only prints.
//
// A call's operands are the instruction's. Where that takes a pointer, the call takes a Place.
#pragma once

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

/// A variable of `length` elements. Work-group memory is sized at launch, and has length 0.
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
llvm::Value* createAtomic(Builder& builder, spv::Op op, llvm::Type* result, Place place,
                          llvm::ArrayRef<llvm::Value*> operands);
llvm::Value* createLoad(Builder& builder, llvm::Type* type, Place place, MemoryAccess access = {});
/// Stores one scalar, or four words.
void createStore(Builder& builder, llvm::ArrayRef<llvm::Value*> values, Place place,
                 MemoryAccess access = {});
llvm::Value* createBuiltIn(Builder& builder, spv::BuiltIn builtIn, unsigned component = 0);

// The operands of the calls that stand for memory instructions.
inline constexpr unsigned kPlaceOperands = 2;
inline constexpr unsigned kMemoryAccessOperands = 3;

/// Not an instruction: the call reads the built-in and the component that its operands name.
inline constexpr spv::Op kReadBuiltIn = spv::OpNop;

/// The instruction that `value` stands for, if it is such a call.
std::optional<spv::Op> instructionOf(const llvm::Value& value);

/// Throws ErrorKind::Unsupported: "FILE:LINE: the Vulkan device cannot run this: WHY".
[[noreturn]] void refuse(const llvm::Instruction& instruction, const llvm::Twine& why);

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
