// Structured control flow, as SPIR-V demands it.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class AllocaInst;
class BasicBlock;
class Function;
class Type;
} // namespace llvm

namespace cw::spirv {

/// The selection or loop that a block heads.
struct Construct {
  llvm::BasicBlock* merge = nullptr;
  llvm::BasicBlock* continueTarget = nullptr; ///< Of a loop.
};

using Constructs = llvm::DenseMap<const llvm::BasicBlock*, Construct>;

/// Makes any control flow structured, and puts the blocks in the order of their nesting.
Constructs structureControlFlow(llvm::Function& function);

/// Lets a pass move edges freely: until `finish`, the values of phis travel through variables.
class EdgeSurgery {
public:
  explicit EdgeSurgery(llvm::Function& function);

  /// A variable that `finish` turns into SSA values.
  llvm::AllocaInst* createVariable(llvm::Type* type);

  /// Restores SSA form, also for the values whose definitions no longer dominate their uses.
  /// With `keepsVariables` most stay in memory, for a function that would have very many phis.
  void finish(bool keepsVariables = false);

private:
  llvm::Function& function_;
  llvm::SmallVector<llvm::AllocaInst*, 0> variables_;
};

} // namespace cw::spirv
