#include "backend/spirv/control_flow.hpp"
#include "backend/spirv/instructions.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace cw::spirv {
using namespace llvm;

EdgeSurgery::EdgeSurgery(Function& function) : function_(function) {
  EliminateUnreachableBlocks(function);
  for (PHINode* phi : collect<PHINode>(function))
    if (AllocaInst* variable = DemotePHIToStack(phi))
      variables_.push_back(variable);
}

AllocaInst* EdgeSurgery::createVariable(Type* type) {
  return variables_.emplace_back(Builder(&function_.front().front()).CreateAlloca(type));
}

void EdgeSurgery::finish(bool keepsVariables) {
  DominatorTree dominators(function_);
  for (Instruction* instruction : collect(function_))
    if (any_of(instruction->uses(),
               [&](const Use& use) { return !dominators.dominates(instruction, use); }))
      variables_.push_back(DemoteRegToStack(*instruction));
  // A private pointer must be followed to its variable, and a flag has no size.
  erase_if(variables_, [&](const AllocaInst* variable) {
    const Type* type = variable->getAllocatedType()->getScalarType();
    return keepsVariables && !type->isIntegerTy(1) && !type->isAggregateType() &&
           !(type->isPointerTy() && type->getPointerAddressSpace() == 0);
  });
  PromoteMemToReg(variables_, dominators);
}

} // namespace cw::spirv
