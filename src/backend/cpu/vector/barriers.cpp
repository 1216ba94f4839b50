// Makes the code of a pack run a whole group, and so removes its barriers.
//
//   a(); barrier; b();      →      for each pack { a(); save }   for each pack { restore; b() }
//
// A region is what a pack can reach from the start, or from one barrier, before the next. If all
// packs reach each barrier together, every region gets its own copy of that code in its own loop,
// and values that are the same in all packs stay in registers.
//
// Otherwise, as when some work-items return early, there is one loop. Each pack remembers where it
// stopped, and the loop is repeated until all have returned.
#include "backend/cpu/vector/crossing_values.hpp"
#include "backend/cpu/vector/pack_loop.hpp"
#include "backend/cpu/vector/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace cw::cpu::vector {
using namespace llvm;
using ir::Op;
namespace {

/// Regions may share code. Beyond this much copying, the single loop is used.
constexpr unsigned kMostGrowth = 4;

using Blocks = SmallSetVector<BasicBlock*, 16>;

ResumePoints splitAtBarriers(Function& kernel) {
  SmallVector<CallInst*> barriers;
  for (Instruction& instruction : instructions(kernel))
    if (ir::operationOf(instruction) == Op::Barrier)
      barriers.push_back(cast<CallInst>(&instruction));
  ResumePoints points;
  for (CallInst* barrier : barriers) {
    if (static_cast<ir::Scope>(ir::constantOperand(*barrier, 1)) >= ir::Scope::Device)
      IRBuilder<>(barrier).CreateFence(AtomicOrdering::AcquireRelease);
    points.insert(barrier->getParent()->splitBasicBlock(barrier));
    barrier->eraseFromParent();
  }
  return points;
}

class GroupWriter {
public:
  GroupWriter(Function& kernel, const Packing& packing)
      : kernel_(kernel), packing_(packing), points_(splitAtBarriers(kernel)),
        builder_(kernel.getContext()) {}

  std::uint64_t run() {
    std::vector<CrossingValue> crossing;
    if (!points_.empty()) {
      const Shapes shapes(kernel_);
      together_ = none_of(points_, [&](BasicBlock* point) { return shapes.isPartial(point); });
      crossing = findCrossingValues(shapes, points_);
    }
    hasBarriers_ = !points_.empty();
    BasicBlock* start = &kernel_.getEntryBlock();
    together_ &= copiedSize(start) <= kMostGrowth * kernel_.getInstructionCount();
    points_.insert(start);
    setUp_ = BasicBlock::Create(kernel_.getContext(), "", &kernel_, start);
    builder_.SetInsertPoint(setUp_);
    packs_ = packing_.packsInGroup(builder_);
    builder_.SetInsertPoint(builder_.CreateUnreachable());
    moveVariables(*start);
    next_ = createTemporary(builder_.getInt32Ty());
    for (CrossingValue& value : crossing)
      demote(value);
    if (!together_)
      stops_ = createArray(builder_.getInt32Ty(), Align(4));
    setUp_->getTerminator()->eraseFromParent();

    for (unsigned index = 0; index <= points_.size(); ++index)
      entries_.push_back(BasicBlock::Create(kernel_.getContext(), "", &kernel_));
    ReturnInst::Create(kernel_.getContext(), entries_[finished()]);
    builder_.SetInsertPoint(setUp_);
    if (together_) {
      builder_.CreateBr(entries_[numberOf(start)]);
      for (BasicBlock* point : points_)
        writeRegion(point);
    } else {
      writeSingleLoop(start);
    }
    EliminateUnreachableBlocks(kernel_);
    DominatorTree dominators(kernel_);
    PromoteMemToReg(temporaries_, dominators);
    return bytesPerPack_;
  }

private:
  /// A value that crosses barriers. The code of a pack reads and writes only `current`.
  struct Saved {
    CrossingValue crossing;
    AllocaInst* current;
    AllocaInst* home; ///< One copy or an array with one for each pack.
    bool shared;
  };

  [[nodiscard]] unsigned finished() const { return points_.size(); }
  [[nodiscard]] unsigned numberOf(const BasicBlock* point) const {
    return find(points_, point) - points_.begin();
  }

  Blocks reachedFrom(ArrayRef<BasicBlock*> points) const {
    Blocks blocks(points.begin(), points.end());
    for (unsigned index = 0; index < blocks.size(); ++index)
      for (BasicBlock* successor : successors(blocks[index]))
        if (!points_.contains(successor))
          blocks.insert(successor);
    return blocks;
  }

  std::size_t copiedSize(BasicBlock* start) const {
    std::size_t size = 0;
    for (BasicBlock* point : concat<BasicBlock* const>(points_, ArrayRef(start)))
      for (const BasicBlock* block : reachedFrom(point))
        size += block->size();
    return size;
  }

  AllocaInst* createTemporary(Type* type) {
    return temporaries_.emplace_back(builder_.CreateAlloca(type));
  }

  AllocaInst* createArray(Type* type, Align alignment) {
    const std::uint64_t size = alignTo(kernel_.getDataLayout().getTypeAllocSize(type), alignment);
    bytesPerPack_ += size;
    AllocaInst* array = builder_.CreateAlloca(ArrayType::get(builder_.getInt8Ty(), size), packs_);
    array->setAlignment(alignment);
    return array;
  }

  Value* elementOf(AllocaInst* array, const PackLoop& loop) {
    return builder_.CreateInBoundsGEP(array->getAllocatedType(), array, loop.index());
  }

  void moveVariables(BasicBlock& start) {
    for (Instruction& instruction : make_early_inc_range(start)) {
      auto* variable = dyn_cast<AllocaInst>(&instruction);
      if (!variable)
        continue;
      variable->moveBefore(builder_.GetInsertPoint());
      if (hasBarriers_ && !variable->hasMetadata(kScratchMetadata))
        privates_.emplace_back(variable,
                               createArray(variable->getAllocatedType(), variable->getAlign()));
    }
  }

  void demote(CrossingValue& crossing) {
    Type* type = crossing.value->getType();
    const bool shared = together_ && crossing.sameForAllPacks;
    AllocaInst* current = DemoteRegToStack(*crossing.value, false, builder_.GetInsertPoint());
    temporaries_.push_back(current);
    AllocaInst* home = shared ? createTemporary(type) : createArray(type, alignmentOf(type));
    saved_.push_back({std::move(crossing), current, home, shared});
  }

  [[nodiscard]] Align alignmentOf(Type* type) const {
    return std::min(kernel_.getDataLayout().getPrefTypeAlign(type), Align(64));
  }

  Value* load(const Saved& saved, Value* from) {
    Type* type = saved.current->getAllocatedType();
    return builder_.CreateAlignedLoad(type, from, alignmentOf(type));
  }

  void restore(const BasicBlock* point, const PackLoop& loop) {
    for (const Saved& saved : saved_)
      if (!saved.shared && saved.crossing.liveAt.contains(point))
        builder_.CreateStore(load(saved, elementOf(saved.home, loop)), saved.current);
  }

  /// What `blocks` did not compute is still where it was saved before.
  void save(const BasicBlock* point, const Blocks& blocks, const PackLoop& loop) {
    for (const Saved& saved : saved_)
      if (saved.crossing.liveAt.contains(point) &&
          blocks.contains(saved.crossing.value->getParent()))
        builder_.CreateAlignedStore(load(saved, saved.current),
                                    saved.shared ? saved.home : elementOf(saved.home, loop),
                                    alignmentOf(saved.current->getAllocatedType()));
  }

  /// Copies `blocks` as the body of `loop`. Each pack ends at `end`, with next_ set. Returns the
  /// numbers of the places at which it may stop.
  SmallSetVector<unsigned, 4> copyBody(const Blocks& blocks, const PackLoop& loop, BasicBlock* end,
                                       ValueToValueMapTy& copyOf) {
    for (const auto& [variable, array] : privates_)
      copyOf[variable] = elementOf(array, loop);
    const IRBuilderBase::InsertPointGuard guard(builder_);
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : blocks)
      copyOf[block] = copies.emplace_back(CloneBasicBlock(block, copyOf, "", &kernel_));
    SmallSetVector<unsigned, 4> stops;
    for (const auto& [block, copy] : zip(blocks, copies)) {
      for (PHINode& phi : copy->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !blocks.contains(phi.getIncomingBlock(index)); }, false);
      const BasicBlock* point = block->getSingleSuccessor();
      if (!isa<ReturnInst>(block->getTerminator()) && numberOf(point) == finished())
        continue;
      copy->getTerminator()->eraseFromParent();
      builder_.SetInsertPoint(copy);
      save(point, blocks, loop);
      stops.insert(numberOf(point));
      builder_.CreateStore(builder_.getInt32(numberOf(point)), next_);
      builder_.CreateBr(end);
    }
    remapInstructionsInBlocks(copies, copyOf);
    for (BasicBlock* copy : copies) {
      for (Instruction& instruction : make_early_inc_range(*copy)) {
        if (ir::operationOf(instruction) != Op::LocalId)
          continue;
        instruction.replaceAllUsesWith(
            loop.localId(ir::constantOperand(cast<CallInst>(instruction), 0)));
        instruction.eraseFromParent();
      }
    }
    return stops;
  }

  Value* read(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  void writeRegion(BasicBlock* point) {
    builder_.SetInsertPoint(entries_[numberOf(point)]);
    SmallVector<std::pair<Value*, AllocaInst*>> common;
    for (const Saved& saved : saved_)
      if (saved.shared && saved.crossing.liveAt.contains(point))
        common.emplace_back(read(saved.home), saved.current);
    PackLoop loop(builder_, packing_);
    for (const auto& [value, current] : common)
      builder_.CreateStore(value, current);
    restore(point, loop);

    BasicBlock* end = BasicBlock::Create(kernel_.getContext(), "", &kernel_);
    ValueToValueMapTy copyOf;
    const auto stops = copyBody(reachedFrom(point), loop, end, copyOf);
    builder_.CreateBr(cast<BasicBlock>(copyOf[point]));
    builder_.SetInsertPoint(end);
    loop.close();
    SwitchInst* onwards =
        builder_.CreateSwitch(read(next_), entries_[stops.empty() ? finished() : stops.back()]);
    for (unsigned index = 0; index + 1 < stops.size(); ++index)
      onwards->addCase(builder_.getInt32(stops[index]), entries_[stops[index]]);
  }

  void writeSingleLoop(BasicBlock* start) {
    AllocaInst* anyLeft = createTemporary(builder_.getInt1Ty());
    PackLoop first(builder_, packing_);
    builder_.CreateStore(builder_.getInt32(numberOf(start)), elementOf(stops_, first));
    first.close();

    BasicBlock* round = BasicBlock::Create(kernel_.getContext(), "", &kernel_);
    builder_.CreateBr(round);
    builder_.SetInsertPoint(round);
    builder_.CreateStore(builder_.getFalse(), anyLeft);
    PackLoop loop(builder_, packing_);
    Value* stop = elementOf(stops_, loop);
    Value* from = builder_.CreateLoad(builder_.getInt32Ty(), stop);
    builder_.CreateStore(from, next_);
    BasicBlock* end = BasicBlock::Create(kernel_.getContext(), "", &kernel_);
    ValueToValueMapTy copyOf;
    copyBody(reachedFrom(points_.getArrayRef()), loop, end, copyOf);
    SwitchInst* resume = builder_.CreateSwitch(from, end);
    for (const auto& [number, point] : enumerate(points_)) {
      resume->addCase(builder_.getInt32(number), entries_[number]);
      builder_.SetInsertPoint(entries_[number]);
      restore(point, loop);
      builder_.CreateBr(cast<BasicBlock>(copyOf[point]));
    }
    builder_.SetInsertPoint(end);
    builder_.CreateStore(read(next_), stop);
    Value* waits = builder_.CreateICmpNE(read(next_), builder_.getInt32(finished()));
    builder_.CreateStore(builder_.CreateOr(read(anyLeft), waits), anyLeft);
    loop.close();
    builder_.CreateCondBr(read(anyLeft), round, entries_[finished()]);
  }

  Function& kernel_;
  const Packing& packing_;
  ResumePoints points_; ///< And, once the analysis is over, the kernel's start.
  IRBuilder<> builder_;
  bool together_ = true;
  bool hasBarriers_ = false;
  BasicBlock* setUp_ = nullptr;
  Value* packs_ = nullptr;
  AllocaInst* next_ = nullptr;
  AllocaInst* stops_ = nullptr;
  SmallVector<BasicBlock*> entries_;
  std::vector<Saved> saved_;
  SmallVector<std::pair<AllocaInst*, AllocaInst*>> privates_;
  SmallVector<AllocaInst*, 0> temporaries_;
  std::uint64_t bytesPerPack_ = 0;
};

} // namespace

std::uint64_t loopOverPacks(Function& kernel, const Packing& packing) {
  return GroupWriter(kernel, packing).run();
}

} // namespace cw::cpu::vector
