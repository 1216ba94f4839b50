// Asks for short inner loops to be unrolled. NVPTX's own limit is so low that it leaves many which
// spend a fifth of their instructions on counting, and wait for each load before the next.
//
//   br i1 %more, ..      →      br i1 %more, .., !llvm.loop !{!"llvm.loop.unroll.count", i32 4}
//
// Runs once the loops that can be unrolled completely have been.
#include "backend/ptx/passes.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cw::ptx {
using namespace llvm;
namespace {

constexpr unsigned kMostInstructions = 80;
constexpr unsigned kCopiesOfFixedLoop = 8;
/// With more, a loop that turns out to be short spends its time in the remainder.
constexpr unsigned kCopies = 4;

bool isShortAndPlain(const Loop& loop) {
  unsigned size = 0;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      if (const auto* call = dyn_cast<CallInst>(&instruction); call && call->isConvergent())
        return false;
      size += !isa<PHINode, ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction);
    }
  return size <= kMostInstructions;
}

/// The GPU has no instruction for integer division.
bool isCheap(const SCEV* count) {
  return !isa<SCEVCouldNotCompute>(count) && !SCEVExprContains(count, [](const SCEV* part) {
    const auto* division = dyn_cast<SCEVUDivExpr>(part);
    return division && !isa<SCEVConstant>(division->getRHS());
  });
}

/// The driver unrolls such a loop further and overlaps its loads, but only if it gets it whole.
bool loadsConditionally(const Loop& loop, const DominatorTree& dominators) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return loop.getLoopLatch() && !dominators.dominates(block, loop.getLoopLatch()) &&
           any_of(*block,
                  [](const Instruction& instruction) { return isa<LoadInst>(instruction); });
  });
}

} // namespace

void requestUnrolling(Function& kernel) {
  ir::LoopAnalyses analyses(kernel);
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || hasUnrollTransformation(loop) != TM_Unspecified ||
        !isShortAndPlain(*loop) || !isCheap(analyses.evolution.getBackedgeTakenCount(loop)))
      continue;
    if (analyses.evolution.getSmallConstantTripCount(loop) != 0)
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kCopiesOfFixedLoop);
    else if (loadsConditionally(*loop, analyses.dominators))
      addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
    else
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", kCopies);
  }
}

} // namespace cw::ptx
