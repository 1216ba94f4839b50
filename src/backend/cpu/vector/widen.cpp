// Rewrites the code of one work-item as the code of a pack. Each block runs under a mask of the
// lanes that are in it, in the order of the schedule.
//
//   br %c, %then, %join                     %m = and %mask, %c
//   then: store %x, %p                 →    br any(%m), %then, %join
//   join: %v = phi [1, ..], [2, %then]      then: masked.store %x, %p, %m
//                                           join: %v = select %m, 2, 1
//
// Masks and phis are passed along edges in variables, which are promoted to SSA form at the end.
#include "backend/cpu/vector/pack_builder.hpp"
#include "backend/cpu/vector/schedule.hpp"
#include "backend/cpu/vector/widen_memory.hpp"
#include "ir/operations.hpp"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr unsigned kNone = Step::kNone;

class Widener {
public:
  Widener(Function& kernel, const Shapes& shapes, const Packing& packing, const Machine& machine)
      : kernel_(kernel), shapes_(shapes), packing_(packing), steps_(scheduleBlocks(shapes)),
        places_(steps_.size()), builder_(kernel, shapes, packing.lanes, machine) {}

  void run() {
    BasicBlock* oldEntry = &kernel_.getEntryBlock();
    for (Place& place : places_)
      place.start = BasicBlock::Create(kernel_.getContext(), "", &kernel_, oldEntry);
    builder_.SetInsertPoint(places_[0].start);
    declareVariables();
    for (unsigned index = 0; index < steps_.size(); ++index) {
      builder_.SetInsertPoint(places_[index].start);
      if (steps_[index].ends)
        endIteration(index);
      else
        writeBlock(index);
    }
    for (BasicBlock* block : shapes_.order().blocks())
      block->dropAllReferences();
    for (BasicBlock* block : shapes_.order().blocks())
      block->eraseFromParent();
    DominatorTree dominators(kernel_);
    PromoteMemToReg(variables_, dominators);
  }

private:
  struct Place {
    BasicBlock* start = nullptr;
    Value* mask = nullptr;
    /// The lanes that have been sent here, unless the schedule knows them. For the end of an
    /// iteration, those that go round again.
    AllocaInst* arrivals = nullptr;
    SmallVector<unsigned, 2> children;
  };

  [[nodiscard]] Type* maskType() { return builder_.widen(builder_.getInt1Ty()); }

  void declareVariables() {
    const auto declare = [&](Type* type) {
      return variables_.emplace_back(builder_.CreateAlloca(type));
    };
    for (unsigned index = 1; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      places_[step.parent].children.push_back(index);
      if (step.sameLanesAs == kNone)
        places_[index].arrivals = declare(maskType());
      if (step.block)
        for (PHINode& phi : step.block->phis())
          phis_[&phi] =
              declare(shapes_.of(&phi).isAffine() ? phi.getType() : builder_.widen(phi.getType()));
    }
  }

  Value* entryMask() {
    if (!packing_.hasTail())
      return Constant::getAllOnesValue(maskType());
    Value* first = ir::createCall(builder_, ir::Op::LocalId, builder_.getInt32(0));
    Value* left = builder_.CreateSub(packing_.extent(builder_, 0), first);
    return builder_.CreateICmpSLT(builder_.ramp(builder_.getInt32Ty(), 1),
                                  builder_.CreateVectorSplat(packing_.lanes, left));
  }

  Value* read(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  void enter(unsigned index) {
    const Step& step = steps_[index];
    Place& place = places_[index];
    if (index == 0)
      place.mask = entryMask();
    else
      place.mask = place.arrivals ? read(place.arrivals) : places_[step.sameLanesAs].mask;
    builder_.mask = place.mask;
    if (step.skipTo != kNone) {
      BasicBlock* body = builder_.createBlock();
      builder_.CreateCondBr(builder_.any(place.mask), body, places_[step.skipTo].start);
      builder_.SetInsertPoint(body);
    }
    for (PHINode& phi : step.block->phis()) {
      if (shapes_.of(&phi).isAffine())
        builder_.define(phi, {.base = read(phis_[&phi])});
      else
        builder_.defineByVector(phi, read(phis_[&phi]));
    }
    for (const unsigned child : place.children)
      forgetArrivals(child);
  }

  void forgetArrivals(unsigned index) {
    if (places_[index].arrivals)
      builder_.CreateStore(Constant::getNullValue(maskType()), places_[index].arrivals);
    if (steps_[index].block)
      for (PHINode& phi : steps_[index].block->phis())
        builder_.CreateStore(PoisonValue::get(phis_[&phi]->getAllocatedType()), phis_[&phi]);
  }

  void writeBlock(unsigned index) {
    enter(index);
    BasicBlock& block = *steps_[index].block;
    MemoryWidener memory(builder_, block);
    for (Instruction& instruction :
         make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator()))
      if (!widenAtomic(builder_, instruction) && !memory.widen(instruction) &&
          !widenPrefetch(builder_, instruction) && !widenSubgroupOperation(builder_, instruction))
        widenArithmetic(builder_, instruction);
    if (auto* branch = dyn_cast<BranchInst>(block.getTerminator()))
      leave(steps_[index], *branch);
    else
      builder_.CreateRetVoid();
  }

  void leave(const Step& step, BranchInst& branch) {
    if (shapes_.diverges(step.block)) {
      // Frozen, so that a lane that tests an unset value still takes exactly one edge.
      Value* condition = builder_.CreateFreeze(builder_.vectorOf(branch.getCondition()));
      send(step, 0, builder_.activeWhere(condition));
      send(step, 1, builder_.activeWhere(builder_.CreateNot(condition)));
      builder_.CreateBr(places_[step.next[0]].start);
      return;
    }
    SmallVector<BasicBlock*, 2> edges{builder_.GetInsertBlock()};
    if (branch.isConditional()) {
      edges = {builder_.createBlock(), builder_.createBlock()};
      builder_.CreateCondBr(builder_.baseOf(branch.getCondition()), edges[0], edges[1]);
    }
    for (const auto& [edge, block] : enumerate(edges)) {
      builder_.SetInsertPoint(block);
      send(step, edge, builder_.mask);
      builder_.CreateBr(places_[step.next[edge]].start);
    }
  }

  void send(const Step& step, unsigned edge, Value* lanes) {
    BasicBlock* successor = step.block->getTerminator()->getSuccessor(edge);
    const bool joins = shapes_.isJoin(successor);
    const Loop* ended = steps_[step.target[edge]].ends;
    if (AllocaInst* arrivals = places_[step.target[edge]].arrivals;
        arrivals && (!ended || ended->getHeader() == successor))
      builder_.CreateStore(joins ? builder_.CreateOr(read(arrivals), lanes) : lanes, arrivals);
    // A lane that stays in the loop overwrites its results later, so no mask of leavers is needed.
    if (const Loop* loop = shapes_.order().loops().getLoopFor(step.block);
        loop && !loop->contains(successor))
      lanes = builder_.mask;
    for (PHINode& phi : successor->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(step.block);
      if (isa<UndefValue>(incoming))
        incoming = Constant::getNullValue(phi.getType());
      Value* value =
          shapes_.of(&phi).isAffine() ? builder_.baseOf(incoming) : builder_.vectorOf(incoming);
      AllocaInst* variable = phis_[&phi];
      builder_.CreateStore(joins ? builder_.CreateSelect(lanes, value, read(variable)) : value,
                           variable);
    }
  }

  void endIteration(unsigned index) {
    const auto [header, exit] = steps_[index].next;
    Value* again = read(places_[index].arrivals);
    builder_.CreateStore(again, places_[header].arrivals);
    builder_.CreateCondBr(builder_.any(again), places_[header].start, places_[exit].start);
  }

  Function& kernel_;
  const Shapes& shapes_;
  const Packing& packing_;
  std::vector<Step> steps_;
  std::vector<Place> places_;
  PackBuilder builder_;
  DenseMap<const PHINode*, AllocaInst*> phis_;
  SmallVector<AllocaInst*, 0> variables_;
};

} // namespace

void widen(Function& kernel, const Shapes& shapes, const Packing& packing, const Machine& machine) {
  Widener(kernel, shapes, packing, machine).run();
}

} // namespace cw::cpu::vector
