// Widens the instructions that touch no memory, and calls.
#include "backend/cpu/vector/pack_builder.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/VectorTypeUtils.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// No processor divides vectors of integers. The truncated quotient of two floating-point numbers
/// is exact if they have more digits than the integers.
Value* divide(PackBuilder& builder, Instruction& division) {
  Value* dividend = builder.vectorOf(division.getOperand(0));
  Value* divisor = builder.vectorOf(division.getOperand(1));
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  const unsigned bits = division.getType()->getIntegerBitWidth();
  if (isa<ConstantInt>(division.getOperand(1)))
    return builder.CreateBinOp(opcode, dividend, divisor);
  if (bits > 32)
    return builder.forEachLane({dividend, divisor}, [&](ArrayRef<Value*> operands) {
      return builder.CreateBinOp(opcode, operands[0], operands[1]);
    });
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Type* real = builder.widen(bits > 16 ? builder.getDoubleTy() : builder.getFloatTy());
  const auto toReal = isSigned ? Instruction::SIToFP : Instruction::UIToFP;
  Value* numerator = builder.CreateCast(toReal, dividend, real);
  Value* quotient =
      builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI,
                         builder.CreateFDiv(numerator, builder.CreateCast(toReal, divisor, real)),
                         dividend->getType());
  if (opcode == Instruction::SDiv || opcode == Instruction::UDiv)
    return quotient;
  return builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
}

Value* widenCall(PackBuilder& builder, CallInst& call) {
  if (isNarrowOffset(call))
    return builder.CreateSExt(builder.vectorOf(call.getArgOperand(0)),
                              builder.widen(call.getType()));
  const Intrinsic::ID id = call.getIntrinsicID();
  bool hasVectorForm = isTriviallyVectorizable(id) || isa<WithOverflowInst>(call);
  SmallVector<Value*> operands;
  for (const Use& operand : call.args()) {
    const bool staysScalar =
        hasVectorForm && isVectorIntrinsicWithScalarOpAtArg(id, operand.getOperandNo(), nullptr);
    hasVectorForm &= !staysScalar || builder.shapes.of(operand).isUniform();
    operands.push_back(staysScalar ? builder.compactOf(operand) : builder.vectorOf(operand));
  }
  if (hasVectorForm)
    return builder.CreateIntrinsic(builder.widen(call.getType()), id, operands);
  if (call.getType()->isStructTy())
    throw Declined{"a call of " + call.getCalledOperand()->getName().str()};
  for (const Use& operand : call.args())
    operands[operand.getOperandNo()] = builder.compactOf(operand);
  return builder.forEachLane(
      operands, [&](ArrayRef<Value*> elements) { return builder.cloneWith(call, elements); });
}

Value* widenToVector(PackBuilder& builder, Instruction& instruction) {
  if (auto* call = dyn_cast<CallInst>(&instruction))
    return widenCall(builder, *call);
  if (instruction.isIntDivRem())
    return divide(builder, instruction);
  if (!isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
           GetElementPtrInst, ExtractValueInst>(instruction))
    throw Declined{std::string("a '") + instruction.getOpcodeName() + "' that varies"};
  SmallVector<Value*> operands;
  for (const Use& operand : instruction.operands()) {
    const bool mayBeScalar = isa<GetElementPtrInst>(instruction) ||
                             (isa<SelectInst>(instruction) && operand.getOperandNo() == 0);
    operands.push_back(mayBeScalar ? builder.compactOf(operand) : builder.vectorOf(operand));
  }
  if (none_of(operands, [](const Value* operand) { return isVectorizedTy(operand->getType()); }))
    operands[0] = builder.vectorOf(instruction.getOperand(0));
  Instruction* copy = builder.cloneWith(instruction, operands);
  copy->mutateType(builder.widen(instruction.getType()));
  copy->dropUnknownNonDebugMetadata();
  return copy;
}

/// The first lane may be idle, and then nothing that the source promised holds for it.
Value* computeBase(PackBuilder& builder, Instruction& instruction) {
  if (isNarrowOffset(instruction))
    return builder.CreateSExt(builder.baseOf(instruction.getOperand(0)), instruction.getType());
  Instruction* base = nullptr;
  if (instruction.getOpcode() == Instruction::Or &&
      cast<PossiblyDisjointInst>(instruction).isDisjoint())
    base = builder.Insert(BinaryOperator::CreateAdd(builder.baseOf(instruction.getOperand(0)),
                                                    builder.baseOf(instruction.getOperand(1))));
  else
    base = builder.cloneOnBases(instruction);
  if (!builder.shapes.of(&instruction).isUniform() && !isLaneId(instruction))
    base->dropPoisonGeneratingAnnotations();
  return base;
}

/// Whether the operand of `extension` gets from the first lane to the last without wrapping.
Value* staysInRange(PackBuilder& builder, Instruction& extension) {
  Value* first = builder.baseOf(extension.getOperand(0));
  const std::int64_t span = builder.shapes.of(&extension).stride * (builder.lanes - 1);
  const unsigned bits = first->getType()->getIntegerBitWidth();
  if (!isIntN(bits, span))
    return builder.getFalse();
  const bool isSigned = isa<SExtInst>(extension);
  const APInt least = isSigned ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  Value* limit = builder.getInt((span < 0 ? least : least - 1) - APInt(bits, span, true));
  const auto below = isSigned ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
  return span < 0 ? builder.CreateICmp(below, limit, first)
                  : builder.CreateICmp(below, first, limit);
}

} // namespace

void widenArithmetic(PackBuilder& builder, Instruction& instruction) {
  const Shapes& shapes = builder.shapes;
  if (instruction.getType()->isVoidTy()) {
    if (!all_of(instruction.operand_values(),
                [&](const Value* operand) { return shapes.of(operand).isUniform(); }))
      throw Declined{std::string("a '") + instruction.getOpcodeName() + "' that varies"};
    builder.cloneOnBases(instruction);
    return;
  }
  const Shape shape = shapes.of(&instruction);
  if (shape.isAffine()) {
    builder.define(instruction, {.base = computeBase(builder, instruction)});
    return;
  }
  Value* vector = widenToVector(builder, instruction);
  const std::optional<Shape> linear = shapes.linearShape(instruction);
  if (!shape.hasStride() || !linear || linear->stride != shape.stride) {
    builder.defineByVector(instruction, vector);
    return;
  }
  SmallSetVector<Value*, 4> conditions;
  for (Value* operand : instruction.operand_values())
    conditions.insert(builder.holdsOf(operand));
  if (isa<ZExtInst, SExtInst>(instruction) && !shapes.extendsExactly(instruction))
    conditions.insert(builder.CreateFreeze(staysInRange(builder, instruction)));
  if (conditions.size() > 1)
    conditions.remove(builder.getTrue());
  builder.define(instruction, {computeBase(builder, instruction), vector,
                               builder.CreateAnd(conditions.getArrayRef())});
}

} // namespace cw::cpu::vector
