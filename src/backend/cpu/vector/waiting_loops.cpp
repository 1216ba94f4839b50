// A pack runs to its next barrier before any other starts, and its lanes run in lockstep. A loop
// that waits for another work-item, as a spin lock does, could then wait for ever.
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// The instructions of `loop` from which `value` is computed.
SmallSetVector<Instruction*, 16> sliceOf(Value* value, const Loop& loop) {
  SmallSetVector<Instruction*, 16> slice;
  const auto add = [&](Value* used) {
    if (auto* instruction = dyn_cast<Instruction>(used); instruction && loop.contains(instruction))
      slice.insert(instruction);
  };
  add(value);
  for (unsigned index = 0; index < slice.size(); ++index)
    for_each(slice[index]->operand_values(), add);
  return slice;
}

/// Reading the same place again makes sense only if somebody else is to change it. A retried
/// compare-and-swap and a counter that hands out work go forwards by themselves.
bool polls(Instruction& instruction, const Loop& loop) {
  const Use* address = addressOf(instruction);
  if (!address || instruction.use_empty() || (!instruction.isAtomic() && !instruction.isVolatile()))
    return false;
  if (isa<AllocaInst>(getUnderlyingObject(address->get())))
    return false;
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (update && is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, update->getOperation()) &&
      !(isa<Constant>(update->getValOperand()) &&
        cast<Constant>(update->getValOperand())->isNullValue()))
    return false;
  const auto moves = [&](Value* value) {
    return any_of(sliceOf(value, loop), [&](Instruction* step) {
      return (isa<PHINode>(step) && step->getParent() == loop.getHeader()) ||
             step->mayReadFromMemory();
    });
  };
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
      exchange && moves(exchange->getCompareOperand()))
    return false;
  for (BasicBlock* block : loop.blocks())
    for (Instruction& other : *block)
      if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&other);
          exchange && sliceOf(exchange->getCompareOperand(), loop).contains(&instruction))
        return false;
  // An address that steps on in every iteration belongs to a search. One that is chosen may stay.
  const auto slice = sliceOf(address->get(), loop);
  return !moves(address->get()) || any_of(slice, [&](Instruction* step) {
    return isa<PHINode>(step) && step->getParent() != loop.getHeader();
  });
}

/// Whether every iteration tests a counter, or lets the other packs run at a barrier.
bool makesProgress(const Loop& loop, const DominatorTree& dominators) {
  const auto counts = [&](Instruction* step) {
    return !step->mayReadFromMemory() && !isa<SelectInst>(step) &&
           (!isa<PHINode>(step) || step->getParent() == loop.getHeader());
  };
  const auto isCounter = [&](Instruction* step) {
    return isa<PHINode>(step) && all_of(sliceOf(step, loop), counts);
  };
  // A counter's bound may be read from memory each time round.
  const auto countsOrBounds = [&](Instruction* step) {
    const auto* load = dyn_cast<LoadInst>(step);
    return counts(step) || (load && load->isSimple());
  };
  return any_of(loop.blocks(), [&](BasicBlock* block) {
    if (!dominators.dominates(block, loop.getLoopLatch()))
      return false;
    if (any_of(*block, [](Instruction& step) { return ir::operationOf(step) == ir::Op::Barrier; }))
      return true;
    if (!loop.isLoopExiting(block))
      return false;
    const auto slice = sliceOf(cast<BranchInst>(block->getTerminator())->getCondition(), loop);
    return any_of(slice, isCounter) && all_of(slice, countsOrBounds);
  });
}

} // namespace

void refuseWaitingLoops(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder())
    for (BasicBlock* block : loop->blocks())
      for (Instruction& instruction : *block)
        if (polls(instruction, *loop) && !makesProgress(*loop, dominators))
          throw Declined{"a loop that may wait for another work-item"};
}

} // namespace cw::cpu::vector
