// Settles which products are fused. GPU compilers fuse across statements and calls, so this runs
// after inlining, and leaves no permission by which a back end could fuse more.
//
//   %p = fmul contract %a, %b
//   %s = fsub contract %c, %p   →   %s = call @llvm.fmuladd(fneg %a, %b, %c)
#include "frontend/finish.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace cw::frontend {
using namespace llvm;
namespace {

bool isFusibleSum(const Value* value) {
  const auto* sum = dyn_cast<BinaryOperator>(value);
  return sum && is_contained({Instruction::FAdd, Instruction::FSub}, sum->getOpcode()) &&
         sum->hasAllowContract();
}

/// One that is needed for something else as well is computed once, and rounded.
BinaryOperator* fusibleProduct(Value* value) {
  auto* product = dyn_cast<BinaryOperator>(value);
  return product && product->getOpcode() == Instruction::FMul && product->hasAllowContract() &&
                 all_of(product->users(), isFusibleSum)
             ? product
             : nullptr;
}

void fuse(Instruction& sum) {
  for (const unsigned side : {0, 1}) {
    BinaryOperator* product = fusibleProduct(sum.getOperand(side));
    if (!product)
      continue;
    IRBuilder<> builder(&sum);
    Value* factor = product->getOperand(0);
    Value* addend = sum.getOperand(1 - side);
    if (sum.getOpcode() == Instruction::FSub) {
      Value*& subtracted = side == 0 ? addend : factor;
      subtracted = builder.CreateFNeg(subtracted);
    }
    sum.replaceAllUsesWith(builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(),
                                                   {factor, product->getOperand(1), addend}));
    sum.eraseFromParent();
    return;
  }
}

} // namespace

void fuseMultiplyAdds(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isFusibleSum(&instruction))
      fuse(instruction);
  for (Instruction& instruction : instructions(function))
    if (isa<FPMathOperator>(instruction))
      instruction.setHasAllowContract(false);
}

} // namespace cw::frontend
