#include "ir/block_operations.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cw::ir {
using namespace llvm;
namespace {

constexpr std::uint64_t kLongestWithoutLoop = 128;

/// Moves `bytes` bytes at `offset`, which is a multiple of `alignment`.
void movePiece(IRBuilder<>& builder, MemIntrinsic& call, Value* offset, unsigned bytes,
               Align alignment) {
  const unsigned element = commonAlignment(Align(4), bytes).value();
  auto* type = FixedVectorType::get(builder.getIntNTy(8 * element), bytes / element);
  Value* value = nullptr;
  if (auto* transfer = dyn_cast<MemTransferInst>(&call))
    value = builder.CreateAlignedLoad(type, builder.CreatePtrAdd(transfer->getRawSource(), offset),
                                      std::min(alignment, transfer->getSourceAlign().valueOrOne()),
                                      call.isVolatile());
  else
    value = builder.CreateBitCast(
        builder.CreateVectorSplat(bytes, cast<MemSetInst>(call).getValue()), type);
  builder.CreateAlignedStore(value, builder.CreatePtrAdd(call.getRawDest(), offset),
                             std::min(alignment, call.getDestAlign().valueOrOne()),
                             call.isVolatile());
}

} // namespace

void expandBlockOperation(MemIntrinsic& call) {
  const scope_exit erase([&] { call.eraseFromParent(); });
  IRBuilder<> builder(&call);
  const auto* known = dyn_cast<ConstantInt>(call.getLength());
  if (known && known->getZExtValue() <= kLongestWithoutLoop) {
    if (!known->isZero())
      movePiece(builder, call, builder.getInt64(0), known->getZExtValue(), Align(16));
    return;
  }

  const Align step = commonAlignment(Align(16), known ? known->getZExtValue() : 1);
  Value* count =
      builder.CreateLShr(builder.CreateZExt(call.getLength(), builder.getInt64Ty()), Log2(step));
  Instruction* guarded =
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), call.getIterator(), false);
  auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, guarded->getIterator());
  builder.SetInsertPoint(body);
  if (auto* move = dyn_cast<MemMoveInst>(&call)) {
    const auto address = [&](Value* pointer) {
      return builder.CreatePtrToInt(pointer, index->getType());
    };
    Value* backwards =
        builder.CreateICmpUGT(address(move->getRawDest()), address(move->getRawSource()));
    index =
        builder.CreateSelect(backwards, builder.CreateAdd(count, builder.CreateNot(index)), index);
  }
  movePiece(builder, call, builder.CreateShl(index, Log2(step)), step.value(), step);
}

} // namespace cw::ir
