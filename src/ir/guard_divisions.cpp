#include "ir/guard_divisions.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::ir {
using namespace llvm;

void guardDivisions(Module& module) {
  for (Function& function : module) {
    for (Instruction& division : instructions(function)) {
      if (!division.isIntDivRem() || isSafeToSpeculativelyExecute(&division))
        continue;
      IRBuilder<> builder(&division);
      Type* type = division.getType();
      Value* divisor = division.getOperand(1);
      Value* one = ConstantInt::get(type, 1);
      if (is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode())) {
        // The dividend is left out of the test, so that a uniform divisor stays uniform.
        Value* negates = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
        Value* dividend = division.getOperand(0);
        if (division.getOpcode() == Instruction::SDiv)
          division.setOperand(0,
                              builder.CreateSelect(negates, builder.CreateNeg(dividend), dividend));
        divisor = builder.CreateSelect(negates, one, divisor);
      }
      division.setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor, one));
    }
  }
}

} // namespace cw::ir
