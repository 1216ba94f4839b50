#include "backend/cpu/vector/crossing_values.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// Saving and restoring a value costs two accesses and room in the cache. Scalar work is nearly
/// free beside vector work.
constexpr int kRecomputeBudget = 24;
constexpr int kVectorCost = 4;

BasicBlock* blockOf(const Use& use) {
  if (const auto* phi = dyn_cast<PHINode>(use.getUser()))
    return phi->getIncomingBlock(use);
  return cast<Instruction>(use.getUser())->getParent();
}

class CrossingFinder {
public:
  CrossingFinder(const Shapes& shapes, const ResumePoints& points)
      : shapes_(shapes), points_(points) {}

  std::vector<CrossingValue> run() {
    SmallVector<Instruction*, 0> original;
    for (BasicBlock* block : shapes_.order().blocks())
      for (Instruction& instruction : *block)
        if (!isa<AllocaInst>(instruction) && instruction.isUsedOutsideOfBlock(block))
          original.emplace_back(&instruction);
    SmallVector<WeakTrackingVH, 0> unused;
    for (Instruction* value : reverse(original)) {
      Instruction& instruction = *value;
      if (int budget = kRecomputeBudget;
          !isKept(instruction) && isCheap(instruction, budget) && !liveAt(instruction).empty()) {
        recomputeAtUses(instruction);
        unused.emplace_back(value);
      }
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);

    std::vector<CrossingValue> crossing;
    for (BasicBlock* block : shapes_.order().blocks())
      for (Instruction& instruction : *block)
        if (auto live = liveAt(instruction); !live.empty() && !isa<AllocaInst>(instruction))
          crossing.push_back({&instruction, isUniform(instruction), std::move(live)});
    return crossing;
  }

private:
  [[nodiscard]] bool isUniform(const Value& value) const {
    return !copies_.contains(&value) && shapes_.of(&value).isUniform();
  }

  /// Whether recomputing stops at `value`, which costs nothing for each pack.
  [[nodiscard]] bool isKept(const Value& value) const {
    return isa<AllocaInst>(value) || isUniform(value);
  }

  bool isCheap(const Instruction& instruction, int& budget) const {
    budget -= instruction.getType()->isVectorTy() ? kVectorCost : 1;
    if (budget < 0 || isa<PHINode, FreezeInst>(instruction) || instruction.mayReadOrWriteMemory() ||
        instruction.getType()->isFPOrFPVectorTy())
      return false;
    return all_of(instruction.operand_values(), [&](const Value* operand) {
      return isKept(*operand) || isCheap(*cast<Instruction>(operand), budget);
    });
  }

  SmallPtrSet<const BasicBlock*, 4> liveAt(const Instruction& value) const {
    SmallPtrSet<const BasicBlock*, 4> live;
    SmallPtrSet<BasicBlock*, 16> seen;
    SmallVector<BasicBlock*> work(map_range(value.uses(), blockOf));
    while (!work.empty()) {
      BasicBlock* block = work.pop_back_val();
      if (block == value.getParent() || !seen.insert(block).second)
        continue;
      if (points_.contains(block))
        live.insert(block);
      append_range(work, predecessors(block));
    }
    return live;
  }

  void recomputeAtUses(Instruction& value) {
    for (Use& use : make_early_inc_range(value.uses()))
      if (BasicBlock* block = blockOf(use); block != value.getParent())
        use.set(recompute(value, *block));
  }

  Value* recompute(Value& value, BasicBlock& block) {
    if (isKept(value))
      return &value;
    if (Value* known = recomputed_.lookup({&value, &block}))
      return known;
    Instruction* copy = cast<Instruction>(value).clone();
    for (Use& operand : copy->operands())
      operand.set(recompute(*operand, block));
    Instruction*& last = lastCopyIn_[&block];
    copy->insertBefore(last ? std::next(last->getIterator()) : block.getFirstInsertionPt());
    last = copy;
    copies_.insert(copy);
    return recomputed_[{&value, &block}] = copy;
  }

  const Shapes& shapes_;
  const ResumePoints& points_;
  DenseSet<const Value*> copies_;
  DenseMap<const BasicBlock*, Instruction*> lastCopyIn_;
  DenseMap<std::pair<const Value*, const BasicBlock*>, Value*> recomputed_;
};

} // namespace

std::vector<CrossingValue> findCrossingValues(const Shapes& acrossPacks,
                                              const ResumePoints& points) {
  return CrossingFinder(acrossPacks, points).run();
}

} // namespace cw::cpu::vector
