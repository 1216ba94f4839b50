// Expands integer divisions of more than 32 bits. No GPU has an instruction for them, and NVIDIA's
// routine can give another division's result.
//
// Needs: flat values. A constant divisor becomes a multiplication. Any other division is done in 32
// bits if its operands fit, and otherwise in a loop.
//
//   %q = udiv i64 %a, 10      →      %q = (zext %a * 0xcccccccccccccccd) >> 67
#include "backend/spirv/passes.hpp"

#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Transforms/Utils/BypassSlowDivision.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace cw::spirv {
using namespace llvm;
namespace {

bool isSigned(const BinaryOperator& division) {
  return is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
}

bool isRemainder(const BinaryOperator& division) {
  return is_contained({Instruction::URem, Instruction::SRem}, division.getOpcode());
}

SmallVector<BinaryOperator*, 0> wideDivisions(Function& kernel) {
  SmallVector<BinaryOperator*, 0> found = collect<BinaryOperator>(kernel);
  erase_if(found, [](const BinaryOperator* operation) {
    return !operation->isIntDivRem() || operation->getType()->getIntegerBitWidth() <= 32;
  });
  return found;
}

Value* unsignedQuotient(Builder& builder, Value* dividend, const APInt& divisor) {
  if (divisor.isPowerOf2())
    return builder.CreateLShr(dividend, divisor.logBase2());
  const auto recipe = UnsignedDivisionByConstantInfo::get(divisor);
  const unsigned width = divisor.getBitWidth();
  Value* product =
      builder.CreateMul(builder.CreateZExt(builder.CreateLShr(dividend, recipe.PreShift),
                                           builder.getIntNTy(2 * width)),
                        builder.getInt(recipe.Magic.zext(2 * width)));
  Value* high = builder.CreateTrunc(builder.CreateLShr(product, width), dividend->getType());
  if (recipe.IsAdd)
    high = builder.CreateAdd(builder.CreateLShr(builder.CreateSub(dividend, high), 1), high);
  return builder.CreateLShr(high, recipe.PostShift);
}

Value* signedQuotient(Builder& builder, Value* dividend, const APInt& divisor) {
  Value* sign = builder.CreateAShr(dividend, divisor.getBitWidth() - 1);
  const auto withSign = [&](Value* value) {
    return builder.CreateSub(builder.CreateXor(value, sign), sign);
  };
  Value* quotient = withSign(unsignedQuotient(builder, withSign(dividend), divisor.abs()));
  return divisor.isNegative() ? builder.CreateNeg(quotient) : quotient;
}

void expandByConstant(BinaryOperator& division, const APInt& divisor) {
  Builder builder(&division);
  Value* dividend = division.getOperand(0);
  Value* quotient =
      (isSigned(division) ? signedQuotient : unsignedQuotient)(builder, dividend, divisor);
  replace(division,
          isRemainder(division)
              ? builder.CreateSub(dividend, builder.CreateMul(quotient, division.getOperand(1)))
              : quotient);
}

} // namespace

void expandWideDivisions(Function& kernel, const Target& target) {
  for (BinaryOperator* division : wideDivisions(kernel))
    if (auto* divisor = dyn_cast<ConstantInt>(division->getOperand(1));
        divisor && !divisor->isZero())
      expandByConstant(*division, divisor->getValue());
  if (target.limitsLoops)
    return;
  for (BasicBlock* block : to_vector(make_pointer_range(kernel)))
    bypassSlowDivision(block, {{64, 32}});
  for (BinaryOperator* division : wideDivisions(kernel))
    (isRemainder(*division) ? expandRemainder : expandDivision)(division);
}

} // namespace cw::spirv
