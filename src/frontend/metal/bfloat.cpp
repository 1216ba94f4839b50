// No back end needs to know bfloats. They move as integers, and their arithmetic is that of floats,
// of which they are the top half.
//
//   fadd bfloat %a, %b   →   narrow(fadd float widen(%a), widen(%b))
#include "frontend/metal/translate.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cw::frontend::metal {
using namespace llvm;
namespace {

bool isBfloat(const Value* value) {
  return value->getType()->getScalarType()->isBFloatTy();
}

Value* widen(IRBuilder<>& builder, Value* value) {
  const auto like = [&](Type* scalar) { return value->getType()->getWithNewType(scalar); };
  if (!isBfloat(value))
    return value;
  Value* bits = builder.CreateZExt(builder.CreateBitCast(value, like(builder.getInt16Ty())),
                                   like(builder.getInt32Ty()));
  return builder.CreateBitCast(builder.CreateShl(bits, 16), like(builder.getFloatTy()));
}

/// Rounds to nearest even.
Value* narrow(IRBuilder<>& builder, Value* value) {
  const auto like = [&](Type* scalar) { return value->getType()->getWithNewType(scalar); };
  const auto number = [&](unsigned bits) {
    return ConstantInt::get(like(builder.getInt32Ty()), bits);
  };
  Value* bits = builder.CreateBitCast(value, like(builder.getInt32Ty()));
  Value* rounded = builder.CreateAdd(builder.CreateAdd(bits, number(0x7fff)),
                                     builder.CreateAnd(builder.CreateLShr(bits, 16), 1));
  rounded = builder.CreateSelect(builder.CreateFCmpUNO(value, value), number(0x7fc00000), rounded);
  return builder.CreateBitCast(
      builder.CreateTrunc(builder.CreateLShr(rounded, 16), like(builder.getInt16Ty())),
      like(builder.getBFloatTy()));
}

/// The same operation on floats.
Value* inFloats(IRBuilder<>& builder, Instruction& instruction) {
  Type* type = isBfloat(&instruction) ? instruction.getType()->getWithNewType(builder.getFloatTy())
                                      : instruction.getType();
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  SmallVector<Value*> operands;
  for (Value* operand : call ? call->args() : instruction.operands())
    operands.push_back(widen(builder, operand));
  if (call)
    return builder.CreateIntrinsic(type, call->getIntrinsicID(), operands);
  if (const auto* comparison = dyn_cast<FCmpInst>(&instruction))
    return builder.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  if (isa<FPExtInst, FPTruncInst>(instruction))
    return builder.CreateFPCast(operands[0], type);
  if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    return builder.CreateCast(conversion->getOpcode(), operands[0], type);
  return builder.CreateNAryOp(instruction.getOpcode(), operands);
}

/// For an instruction that only moves bits. Its casts cancel those of its neighbours.
void moveAsIntegers(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  auto* phi = dyn_cast<PHINode>(&instruction);
  for (Use& operand : instruction.operands())
    if (isBfloat(operand)) {
      if (phi)
        builder.SetInsertPoint(phi->getIncomingBlock(operand)->getTerminator());
      Value* bits =
          builder.CreateBitCast(operand, operand->getType()->getWithNewType(builder.getInt16Ty()));
      if (phi)
        phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), bits);
      else
        operand = bits;
    }
  if (!isBfloat(&instruction))
    return;
  Type* type = instruction.getType();
  instruction.mutateType(type->getWithNewType(builder.getInt16Ty()));
  auto* back = new BitCastInst(&instruction, type, "", *instruction.getInsertionPointAfterDef());
  for (Use& use : make_early_inc_range(instruction.uses()))
    if (use.getUser() != back)
      use = back;
}

} // namespace

void lowerBfloats(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (isa<LoadInst, StoreInst, PHINode, SelectInst, FreezeInst, InsertElementInst,
            ExtractElementInst, ShuffleVectorInst>(instruction))
      moveAsIntegers(instruction);
    if (!isa<BinaryOperator, UnaryOperator, CastInst, FCmpInst, IntrinsicInst>(instruction) ||
        isa<BitCastInst>(instruction) ||
        !(isBfloat(&instruction) || isBfloat(instruction.getOperand(0))))
      continue;
    IRBuilder<> builder(&instruction);
    Value* result = inFloats(builder, instruction);
    instruction.replaceAllUsesWith(isBfloat(&instruction) ? narrow(builder, result) : result);
    instruction.eraseFromParent();
  }
}

} // namespace cw::frontend::metal
