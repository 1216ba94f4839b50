// A GPU's integer division by zero gives some value and goes on, but LLVM takes it for something
// that cannot happen, and deletes the code around it. So no divisor may be zero.
//
//   %q = sdiv i32 %a, %b      →      %q = sdiv i32 %a, (umax %b, 1)
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>

namespace cw::ptx {
using namespace llvm;

void guardDivisions(Module& module) {
  for (BinaryOperator* division : instructionsOf<BinaryOperator>(module)) {
    Value* divisor = division->getOperand(1);
    if (!division->isIntDivRem() || isKnownNonZero(divisor, module.getDataLayout()))
      continue;
    IRBuilder<> builder(division);
    division->setOperand(1, builder.CreateBinaryIntrinsic(Intrinsic::umax, divisor,
                                                          ConstantInt::get(divisor->getType(), 1)));
  }
}

} // namespace cw::ptx
