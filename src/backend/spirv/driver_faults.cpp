// Hides from a driver what it would optimise wrongly. Target describes each fault. Runs after the
// last of LLVM's passes.
//
//   %y = fadd float %x, 0.0      →      %y = fadd float %x, (a zero read from the push constants)
#include "backend/spirv/passes.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cw::spirv {
using namespace llvm;
namespace {

void hideFloatZeros(Function& kernel) {
  for (BinaryOperator* operation : collect<BinaryOperator>(kernel)) {
    Builder builder(operation);
    for (Use& operand : operation->operands())
      if (const auto* number = dyn_cast<ConstantFP>(operand); number && number->isNullValue())
        operand.set(createOpaqueZero(builder, number->getType()));
  }
}

void hideLowBits(Function& kernel) {
  using namespace PatternMatch;
  for (BinaryOperator* mask : collect<BinaryOperator>(kernel)) {
    if (!match(mask, m_And(m_Value(), m_One())) || mask->getType()->isIntegerTy(1) ||
        all_of(mask->users(), IsaPred<ICmpInst>))
      continue;
    Builder builder(mask);
    mask->setOperand(1, builder.CreateOr(createOpaqueZero(builder, mask->getType()), 1));
  }
}

void hideSignMasks(Function& kernel) {
  using namespace PatternMatch;
  for (BinaryOperator* mask : collect<BinaryOperator>(kernel)) {
    if (!match(mask, m_And(m_Value(), m_SignMask())) || mask->getType()->isIntegerTy(1))
      continue;
    Builder builder(mask);
    mask->setOperand(
        1, builder.CreateXor(createOpaqueZero(builder, mask->getType()), mask->getOperand(1)));
  }
}

void hideWideBounds(Function& kernel) {
  for (Instruction* instruction : collect(kernel)) {
    Builder builder(instruction);
    for (Use& bound : instruction->operands())
      if (isa<ICmpInst, SelectInst>(instruction) && isa<ConstantInt>(bound) &&
          bound->getType()->isIntegerTy(64))
        bound.set(builder.CreateXor(createOpaqueZero(builder, bound->getType()), bound));
  }
}

/// A second way out of the loop, which is never taken, makes the driver keep each value in a phi.
void holdLoopResults(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (Loop* loop : loops)
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
  MapVector<BasicBlock*, BasicBlock*> headers;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock*> exits;
    loop->getUniqueExitBlocks(exits);
    for (BasicBlock* exit : exits)
      if (!exit->phis().empty())
        headers.try_emplace(exit, loop->getHeader());
  }
  for (const auto& [exit, header] : headers) {
    BasicBlock* rest = header->splitBasicBlock(header->getFirstNonPHIIt());
    header->getTerminator()->eraseFromParent();
    Builder builder(header);
    builder.CreateCondBr(builder.CreateIsNull(createOpaqueZero(builder, builder.getInt32Ty())),
                         rest, exit);
    for (PHINode& result : exit->phis())
      result.addIncoming(Constant::getNullValue(result.getType()), header);
  }
}

/// The same driver can mix up the values of narrow phis on leaving a loop.
void widenPhis(Function& kernel) {
  for (PHINode* narrow : collect<PHINode>(kernel)) {
    Type* type = narrow->getType();
    if (!type->isIntegerTy(8) && !type->isIntegerTy(16))
      continue;
    Builder builder(narrow);
    PHINode* wide = builder.CreatePHI(builder.getInt32Ty(), narrow->getNumIncomingValues());
    for (const auto& [value, block] : zip(narrow->incoming_values(), narrow->blocks())) {
      const int known = wide->getBasicBlockIndex(block);
      wide->addIncoming(known >= 0
                            ? wide->getIncomingValue(known)
                            : Builder(block->getTerminator()).CreateZExt(value, wide->getType()),
                        block);
    }
    builder.SetInsertPoint(narrow->getParent()->getFirstNonPHIIt());
    replace(*narrow, builder.CreateTrunc(wide, type));
  }
}

void hideUniformAddresses(Function& kernel) {
  for (CallInst* load : collect<CallInst>(kernel)) {
    if (instructionOf(*load) != spv::OpLoad || load->getParent()->isEntryBlock() ||
        isa<Constant>(load->getArgOperand(1)))
      continue;
    Builder builder(load);
    Value* index = load->getArgOperand(1);
    Value* zero = builder.CreateAnd(createOpaqueZero(builder, builder.getInt32Ty()),
                                    createBuiltIn(builder, spv::BuiltInSubgroupLocalInvocationId));
    load->setArgOperand(1, builder.CreateAdd(index, builder.CreateZExt(zero, index->getType())));
  }
}

/// Leaves the driver only as many loops to unroll as it can compile in about a second.
void hideLoopLengths(Function& kernel) {
  // In instructions. A loop that is larger counts as this, since the driver may leave it alone.
  constexpr std::uint64_t kLargestLoop = 4096;
  constexpr std::uint64_t kMostUnrolled = 4 * kLargestLoop;
  ir::LoopAnalyses analyses(kernel);
  for (std::uint64_t total = 0; const Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const BasicBlock* last = loop->getExitingBlock();
    const auto* exit = last ? dyn_cast<BranchInst>(last->getTerminator()) : nullptr;
    auto* test = exit ? dyn_cast<ICmpInst>(exit->getCondition()) : nullptr;
    if (!test || !loop->isInnermost())
      continue;
    std::uint64_t size = 0;
    for (const BasicBlock* block : loop->blocks())
      size += block->size() * analyses.evolution.getSmallConstantTripCount(loop);
    total += std::min(size, kLargestLoop);
    if (size == 0 || total <= kMostUnrolled)
      continue;
    Builder builder(test);
    Value* bound = test->getOperand(1);
    test->setOperand(1, builder.CreateXor(createOpaqueZero(builder, bound->getType()), bound));
  }
}

} // namespace

void avoidDriverFaults(Function& kernel, const Target& target) {
  if (target.unrollsTooMuch)
    hideLoopLengths(kernel);
  if (target.foldsZeros)
    hideFloatZeros(kernel);
  if (target.mistakesLowBits)
    hideLowBits(kernel);
  if (target.mistakesSignMasks)
    hideSignMasks(kernel);
  if (target.mistakesWideBounds)
    hideWideBounds(kernel);
  if (target.losesLoopResults) {
    holdLoopResults(kernel);
    widenPhis(kernel);
  }
  if (target.loadsWhenIdle)
    hideUniformAddresses(kernel);
}

} // namespace cw::spirv
