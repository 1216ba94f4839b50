// Uses the special function unit wherever the kernel IR's stated accuracy allows. Runs before
// specialising, so that a divisor is a constant in every variant or in none.
//
//   fdiv float %a, %b, !fpmath 2.5    →   call @llvm.nvvm.div.full(%a, %b)
//   declare @cw.math.fast.exp2.f32    →   its definition from devlib/ptx
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

namespace cw::ptx {
using namespace llvm;
using namespace llvm::PatternMatch;
namespace {

/// The most that div.full.f32, sqrt.approx.f32 or a product with a rounded reciprocal is out by.
constexpr float kApproximationUlps = 2;

Value* approximate(IRBuilder<>& builder, bool isFast, ArrayRef<Value*> operands) {
  if (operands.size() == 1)
    return builder.CreateIntrinsic(Intrinsic::nvvm_sqrt_approx_f, operands);
  const auto* divisor = dyn_cast<ConstantFP>(operands[1]);
  if (divisor && (APFloat(1.0F) / divisor->getValue()).isNormal())
    return builder.CreateFMul(
        operands[0], builder.CreateFDiv(ConstantFP::get(divisor->getType(), 1), operands[1]));
  return builder.CreateIntrinsic(isFast ? Intrinsic::nvvm_div_approx_f : Intrinsic::nvvm_div_full,
                                 operands);
}

void relax(Instruction& operation) {
  const bool isDivision = operation.getOpcode() == Instruction::FDiv;
  if (!(isDivision || match(&operation, m_Sqrt(m_Value()))) ||
      !operation.getType()->getScalarType()->isFloatTy())
    return;
  const bool isFast = operation.hasApproxFunc();
  if (!isFast && cast<FPMathOperator>(operation).getFPAccuracy() < kApproximationUlps)
    return;

  IRBuilder<> builder(&operation);
  const SmallVector<Value*, 2> operands(
      make_range(operation.op_begin(), operation.op_begin() + (isDivision ? 2 : 1)));
  const auto* vector = dyn_cast<FixedVectorType>(operation.getType());
  if (!vector)
    return replaceInstruction(operation, approximate(builder, isFast, operands));

  Value* result = PoisonValue::get(operation.getType());
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    SmallVector<Value*, 2> scalars;
    for (Value* operand : operands)
      scalars.push_back(builder.CreateExtractElement(operand, lane));
    result = builder.CreateInsertElement(result, approximate(builder, isFast, scalars), lane);
  }
  replaceInstruction(operation, result);
}

} // namespace

void useHardwareMaths(Module& module) {
  for (Instruction* instruction : instructionsOf<Instruction>(module))
    relax(*instruction);
  linkLibrary(module);
}

} // namespace cw::ptx
