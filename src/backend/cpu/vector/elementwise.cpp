#include "backend/cpu/vector/elementwise.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

bool isElementwise(const Instruction& operation) {
  const auto* call = dyn_cast<IntrinsicInst>(&operation);
  if (call ? !isTriviallyVectorizable(call->getIntrinsicID())
           : !isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(
                 operation))
    return false;
  const auto fits = [&](const Value* value) {
    return (value->getType()->isIntOrIntVectorTy() || value->getType()->isFPOrFPVectorTy()) &&
           elementsOf(value) == elementsOf(&operation);
  };
  return fits(&operation) && all_of(operation.operands(), [&](const Use& operand) {
           return isKeptOperand(operation, operand.getOperandNo()) || fits(operand);
         });
}

} // namespace

unsigned elementsOf(const Value* value) {
  const auto* type = dyn_cast<FixedVectorType>(value->getType());
  return type ? type->getNumElements() : 1;
}

bool areAlike(ArrayRef<Value*> parts) {
  const auto* first = dyn_cast<Instruction>(parts.front());
  const auto isLikeFirst = [&](const Value* part) {
    const auto* other = dyn_cast<Instruction>(part);
    return other && other->getParent() == first->getParent() && other->isSameOperationAs(first);
  };
  return first && isElementwise(*first) && all_of(parts, isLikeFirst) &&
         all_of(seq(first->getNumOperands()), [&](unsigned index) {
           return !isKeptOperand(*first, index) || all_equal(operandsAt(parts, index));
         });
}

Parts operandsAt(ArrayRef<Value*> parts, unsigned index) {
  Parts operands;
  for (Value* part : parts)
    operands.push_back(cast<Instruction>(part)->getOperand(index));
  return operands;
}

bool isKeptOperand(const Instruction& operation, unsigned index) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&operation))
    return index == call->arg_size() ||
           isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), index, nullptr);
  return isa<SelectInst>(operation) && operation.getType()->isVectorTy() &&
         !operation.getOperand(index)->getType()->isVectorTy();
}

Value* createWider(IRBuilderBase& builder, ArrayRef<Value*> parts, unsigned elements,
                   ArrayRef<Value*> operands) {
  const auto* first = cast<Instruction>(parts.front());
  Type* type = FixedVectorType::get(first->getType()->getScalarType(), elements);
  if (const auto* call = dyn_cast<IntrinsicInst>(first))
    return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands.drop_back());
  Instruction* wide = builder.Insert(first->clone());
  wide->mutateType(type);
  for (const auto& [use, operand] : zip(wide->operands(), operands))
    use.set(operand);
  for (const Value* part : parts)
    wide->andIRFlags(part);
  return wide;
}

} // namespace cw::cpu::vector
