// What the passes share that make one wide operation of several narrow ones.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cw::cpu::vector {

using Parts = llvm::SmallVector<llvm::Value*, 4>;

/// Whether `parts` are the same operation, in one block, on each element by itself.
bool areAlike(llvm::ArrayRef<llvm::Value*> parts);

/// The operand `index` of each part.
Parts operandsAt(llvm::ArrayRef<llvm::Value*> parts, unsigned index);

/// Whether a wider form of `operation` takes its operand `index` as it is.
bool isKeptOperand(const llvm::Instruction& operation, unsigned index);

/// The operation of `parts`, which are alike, with `elements` results.
llvm::Value* createWider(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> parts,
                         unsigned elements, llvm::ArrayRef<llvm::Value*> operands);

/// 1 for a scalar.
unsigned elementsOf(const llvm::Value* value);

} // namespace cw::cpu::vector
