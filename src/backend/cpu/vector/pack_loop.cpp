#include "backend/cpu/vector/pack_loop.hpp"

namespace cw::cpu::vector {
using namespace llvm;
namespace {

BasicBlock* createNext(IRBuilderBase& builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

} // namespace

PackLoop::PackLoop(IRBuilderBase& builder, const Packing& packing)
    : builder_(builder), index_(builder.getInt32(0)) {
  levels_[0].step = packing.lanes;
  for (const unsigned dimension : {2, 1, 0}) {
    Level& level = levels_[dimension];
    level.extent = packing.extent(builder, dimension);
    Value* step = builder.getInt32(level.step);
    Value* count = builder.CreateUDiv(
        builder.CreateNUWAdd(level.extent, builder.getInt32(level.step - 1)), step);
    BasicBlock* before = builder.GetInsertBlock();
    BasicBlock* header = createNext(builder);
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    level.id = builder.CreatePHI(builder.getInt32Ty(), 2);
    level.id->addIncoming(builder.getInt32(0), before);
    index_ = builder.CreateAdd(builder.CreateMul(index_, count, "", true, true),
                               builder.CreateExactUDiv(level.id, step), "", true, true);
  }
  index_ = builder.CreateZExt(index_, builder.getInt64Ty());
}

void PackLoop::close() {
  for (const Level& level : levels_) {
    BasicBlock* after = createNext(builder_);
    if (const auto* known = dyn_cast<ConstantInt>(level.extent);
        known && known->getZExtValue() <= level.step) {
      builder_.CreateBr(after);
    } else {
      Value* next = builder_.CreateAdd(level.id, builder_.getInt32(level.step), "", true, true);
      level.id->addIncoming(next, builder_.GetInsertBlock());
      builder_.CreateCondBr(builder_.CreateICmpULT(next, level.extent), level.id->getParent(),
                            after);
    }
    builder_.SetInsertPoint(after);
  }
}

} // namespace cw::cpu::vector
