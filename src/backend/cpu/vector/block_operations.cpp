// Turns copies and fills of memory into loads and stores of scalars, and drops hints that would not
// hold for a whole pack.
//
//   memcpy(%to, %from, 8)    →    store (load i32 %from), %to
//                                 store (load i32 %from + 4), %to + 4
#include "backend/cpu/vector/passes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr std::uint64_t kMostUnrolledPieces = 32;

/// The size of a private array's own elements suits the layout that it will be given.
std::uint64_t pieceSize(const MemIntrinsic& operation) {
  std::uint64_t size = 4;
  for (const Value* operand : operation.args()) {
    if (const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(operand))) {
      Type* element = variable->getAllocatedType();
      while (element->isArrayTy())
        element = element->getArrayElementType();
      if (const unsigned bits = element->getScalarSizeInBits(); bits >= 8 && bits <= 64)
        size = bit_floor(bits / 8);
    }
  }
  const auto* length = dyn_cast<ConstantInt>(operation.getLength());
  return length ? MinAlign(size, length->getZExtValue()) : 1;
}

void expand(MemIntrinsic& operation) {
  IRBuilder<> builder(&operation);
  const std::uint64_t size = pieceSize(operation);
  IntegerType* piece = builder.getIntNTy(size * 8);
  const auto* transfer = dyn_cast<MemTransferInst>(&operation);
  const auto read = [&](Value* index) -> Value* {
    if (transfer)
      return builder.CreateAlignedLoad(
          piece, builder.CreateInBoundsGEP(piece, transfer->getRawSource(), index),
          commonAlignment(transfer->getSourceAlign().valueOrOne(), size), operation.isVolatile());
    return builder.CreateMul(builder.CreateZExt(cast<MemSetInst>(operation).getValue(), piece),
                             builder.getInt(APInt::getSplat(size * 8, APInt(8, 1))));
  };
  const auto write = [&](Value* index, Value* value) {
    builder.CreateAlignedStore(
        value, builder.CreateInBoundsGEP(piece, operation.getRawDest(), index),
        commonAlignment(operation.getDestAlign().valueOrOne(), size), operation.isVolatile());
  };

  Value* count = builder.CreateLShr(builder.CreateZExt(operation.getLength(), builder.getInt64Ty()),
                                    Log2_64(size));
  if (const auto* known = dyn_cast<ConstantInt>(count);
      known && known->getZExtValue() <= kMostUnrolledPieces) {
    SmallVector<Value*> values;
    for (unsigned index = 0; index < known->getZExtValue(); ++index)
      values.push_back(read(builder.getInt64(index)));
    for (const auto& [index, value] : enumerate(values))
      write(builder.getInt64(index), value);
    return;
  }
  Value* backwards = builder.getFalse();
  if (isa<MemMoveInst>(operation))
    backwards =
        builder.CreateICmpULT(builder.CreatePtrToInt(transfer->getRawSource(), count->getType()),
                              builder.CreatePtrToInt(transfer->getRawDest(), count->getType()));
  Instruction* body =
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), operation.getIterator(), false);
  const auto [position, step] = SplitBlockAndInsertSimpleForLoop(count, body->getIterator());
  builder.SetInsertPoint(position);
  Value* index =
      builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(step)), step);
  write(index, read(index));
}

} // namespace

void copyValueArguments(Function& kernel) {
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  for (Argument& argument : kernel.args()) {
    if (!argument.hasByValAttr())
      continue;
    Type* type = argument.getParamByValType();
    const Align alignment = argument.getParamAlign().valueOrOne();
    AllocaInst* copy = builder.CreateAlloca(type);
    copy->setAlignment(std::max(alignment, copy->getAlign()));
    argument.replaceAllUsesWith(builder.CreateAddrSpaceCast(copy, argument.getType()));
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, alignment,
                         kernel.getDataLayout().getTypeAllocSize(type));
    argument.removeAttr(Attribute::ByVal);
    for (const Attribute::AttrKind old : {Attribute::ReadNone, Attribute::WriteOnly})
      argument.removeAttr(old);
    // With these, LLVM drops the copy again if the kernel never writes to it.
    argument.addAttr(Attribute::NoAlias);
    argument.addAttr(Attribute::ReadOnly);
    argument.addAttr(Attribute::getWithDereferenceableBytes(
        kernel.getContext(), kernel.getDataLayout().getTypeAllocSize(type)));
  }
}

void expandBlockOperations(Function& kernel) {
  SmallVector<IntrinsicInst*> calls;
  for (Instruction& instruction : instructions(kernel))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
      calls.push_back(call);
  for (IntrinsicInst* call : calls) {
    if (auto* operation = dyn_cast<MemIntrinsic>(call))
      expand(*operation);
    else if (!call->getType()->isVoidTy() ||
             (!call->isAssumeLikeIntrinsic() && call->getIntrinsicID() != Intrinsic::prefetch))
      continue;
    call->eraseFromParent();
  }
}

} // namespace cw::cpu::vector
