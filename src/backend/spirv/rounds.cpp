// Emulates sub-groups of 32, and barriers that ignore finished work-items, with plain barriers.
//
// The kernel is cut at each stop: a sub-group operation, a barrier, or the end of an iteration of a
// loop that holds one. Stops are numbered in the order of ir::BlockOrder. The whole group then
// loops:
//
//   do {
//     if (may go) run from this work-item's stop to its next
//     publish the stop and its operand;  barrier
//     may go = no lane of the sub-group is at an earlier stop;  vote;  barrier
//   } while (some work-item has not returned)
//
// Letting the earliest stop go first is what makes lanes join after a branch or a loop. A barrier
// counts as later than any other stop, and waits for the whole group.
#include "backend/spirv/passes.hpp"
#include "backend/spirv/shuffle_runs.hpp"
#include "ir/block_order.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/SmallSet.h>
#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;
using ir::Op;
namespace {

constexpr std::uint32_t kFirstBarrier = 1U << 30;
constexpr std::uint32_t kReturned = ~0U;
/// Each live value has a phi with an edge for every stop, and drivers choke on thousands.
constexpr unsigned kMostStopsWithPhis = 16;
constexpr unsigned kMostSubgroupsWithRuns = 8;

/// The words that each sub-group shares. There are two sets, so that a round can clear the next's.
enum class Tally : std::uint8_t { EarliestInGroup, Earliest, Members, Votes };
constexpr unsigned kTallies = 4;

bool isStop(const Instruction& instruction) {
  const std::optional<Op> op = ir::operationOf(instruction);
  return op && (op == Op::Barrier || ir::isSubgroupOperation(*op));
}

/// In order. The end of an iteration is the branch of its loop's latch.
SmallVector<Instruction*> findStops(Function& kernel) {
  const ir::BlockOrder order(kernel);
  SmallVector<Instruction*> stops;
  SmallPtrSet<const BasicBlock*, 8> latches;
  for (BasicBlock* block : order.blocks()) {
    for (Instruction& instruction : make_filter_range(*block, isStop)) {
      stops.push_back(&instruction);
      for (Loop* loop = order.loops().getLoopFor(block); loop; loop = loop->getParentLoop())
        latches.insert(loop->getLoopLatch());
    }
    if (latches.contains(block))
      stops.push_back(block->getTerminator());
  }
  return stops;
}

class Scheduler {
public:
  explicit Scheduler(Job& job) : job_(job), kernel_(job.kernel), builder_(kernel_.getContext()) {}

  void run() {
    const auto group = job_.facts.groupSize ? job_.facts.groupSize : job_.info.requiredGroupSize;
    subgroups_ =
        divideCeil(group ? (*group)[0] * (*group)[1] * (*group)[2] : job_.target.maxGroupSize,
                   ir::kSubgroupSize);
    EdgeSurgery surgery(kernel_);
    for (AllocaInst** variable :
         {&stop_, &operand_, &lane_, &mayGo_, &set_, &members_, &votes_, &shuffled_})
      *variable = surgery.createVariable(builder_.getInt32Ty());
    if (subgroups_ <= kMostSubgroupsWithRuns)
      serveRuns(surgery);
    const SmallVector<Instruction*> stops = findStops(kernel_);
    for (AllocaInst* variable : collect<AllocaInst>(kernel_))
      variable->moveBefore(kernel_.front().begin());
    const auto returns = collect<ReturnInst>(kernel_);

    begin();
    for (const auto& [index, stop] : enumerate(stops))
      cut(*stop, index + 1);
    for (ReturnInst* exit : returns) {
      builder_.SetInsertPoint(exit);
      arrive(kReturned);
      exit->eraseFromParent();
    }
    exchange();
    surgery.finish(/*keepsVariables=*/stops.size() > kMostStopsWithPhis);
  }

private:
  BasicBlock* createBlock() { return BasicBlock::Create(kernel_.getContext(), "", &kernel_); }
  Value* word(std::uint32_t value) { return builder_.getInt32(value); }
  Value* get(Value* pointer) { return builder_.CreateLoad(builder_.getInt32Ty(), pointer); }
  Value* ask(Op op, unsigned dimension) { return ir::createCall(builder_, op, word(dimension)); }

  Value* createShared(unsigned words) {
    Type* type = ArrayType::get(builder_.getInt32Ty(), words);
    auto* variable =
        new GlobalVariable(*kernel_.getParent(), type, false, GlobalValue::InternalLinkage,
                           UndefValue::get(type), "rounds", nullptr, GlobalValue::NotThreadLocal,
                           static_cast<unsigned>(ir::AddressSpace::Local));
    variable->setAlignment(Align(4));
    return variable;
  }

  Value* element(Value* array, Value* index) {
    return builder_.CreateGEP(builder_.getInt32Ty(), array, index);
  }

  Value* tally(Value* set, Tally which) {
    Value* owner = which == Tally::EarliestInGroup ? word(0) : builder_.CreateLShr(item_, 5);
    Value* first =
        builder_.CreateMul(builder_.CreateAdd(builder_.CreateShl(owner, 1), set), word(kTallies));
    return element(tallies_, builder_.CreateAdd(first, word(static_cast<unsigned>(which))));
  }

  void update(AtomicRMWInst::BinOp op, Value* pointer, Value* value) {
    builder_.CreateAtomicRMW(op, pointer, value, Align(4), AtomicOrdering::Monotonic);
  }

  /// Has `body` build code that runs only if `condition` holds.
  void when(Value* condition, function_ref<void()> body) {
    BasicBlock* then = createBlock();
    BasicBlock* after = createBlock();
    builder_.CreateCondBr(condition, then, after);
    builder_.SetInsertPoint(then);
    body();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  void clear(Value* set) {
    when(builder_.CreateIsNull(builder_.CreateAnd(item_, ir::kSubgroupSize - 1)), [&] {
      update(AtomicRMWInst::Xchg, tally(set, Tally::EarliestInGroup), word(kReturned));
      builder_.CreateStore(word(kReturned), tally(set, Tally::Earliest));
      builder_.CreateStore(word(0), tally(set, Tally::Members));
      builder_.CreateStore(word(0), tally(set, Tally::Votes));
    });
  }

  void barrier(unsigned scope, unsigned spaces) {
    ir::createCall(builder_, Op::Barrier,
                   {word(static_cast<unsigned>(ir::Scope::Group)), word(scope), word(spaces)});
  }

  Value* findItem() {
    Value* item = word(0);
    for (const unsigned dimension : {2, 1, 0})
      item = builder_.CreateAdd(builder_.CreateMul(item, ask(Op::LocalSize, dimension)),
                                ask(Op::LocalId, dimension));
    return item;
  }

  /// A round publishes these in one set while those of the last are still being read.
  Value* runValue(unsigned index, Value* set, Value* item) {
    Value* row = builder_.CreateAdd(set, word(2 * index));
    return element(
        published_,
        builder_.CreateAdd(builder_.CreateMul(row, word(subgroups_ * ir::kSubgroupSize)), item));
  }

  /// Of a run of shuffles, only the first is a stop. The others read what its round published.
  void serveRuns(EdgeSurgery& surgery) {
    SmallVector<std::pair<Instruction*, Value*>> results;
    for (const auto& [first, run] : findShuffleRuns(kernel_)) {
      if (!published_)
        published_ = createShared(2 * kMostRunValues * subgroups_ * ir::kSubgroupSize);
      builder_.SetInsertPoint(first);
      for (const auto [index, value] : enumerate(run.values)) {
        if (index == runValues_.size())
          runValues_.push_back(surgery.createVariable(builder_.getInt32Ty()));
        builder_.CreateStore(value, runValues_[index]);
      }
      builder_.SetInsertPoint(first->getNextNode());
      Value* set = builder_.CreateXor(get(set_), 1);
      Value* base = builder_.CreateAnd(findItem(), ~(ir::kSubgroupSize - 1));
      for (Instruction* follower : run.followers) {
        builder_.SetInsertPoint(follower);
        Value* lane = builder_.CreateAnd(follower->getOperand(2), ir::kSubgroupSize - 1);
        const unsigned index = find(run.values, follower->getOperand(1)) - run.values.begin();
        results.emplace_back(follower, get(runValue(index, set, builder_.CreateOr(base, lane))));
      }
    }
    for (const auto [follower, result] : results)
      replace(*follower, result);
  }

  /// Builds the start of the kernel and of the loop, in which the old entry is stop 0.
  void begin() {
    BasicBlock& entry = kernel_.front();
    BasicBlock* start = entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
    entry.getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&entry);
    item_ = findItem();
    tallies_ = createShared(subgroups_ * 2 * kTallies);
    operands_ = createShared(subgroups_ * ir::kSubgroupSize);
    for (AllocaInst* variable : {stop_, set_, operand_, lane_})
      builder_.CreateStore(word(0), variable);
    for (AllocaInst* variable : runValues_)
      builder_.CreateStore(word(0), variable);
    builder_.CreateStore(word(1), mayGo_);
    clear(word(0));
    barrier(scope_, ir::kLocalSpaceBit);

    header_ = createBlock();
    round_ = createBlock();
    builder_.CreateBr(header_);
    builder_.SetInsertPoint(header_);
    resume_ = builder_.CreateSwitch(
        builder_.CreateSelect(builder_.CreateIsNotNull(get(mayGo_)), get(stop_), word(kReturned)),
        round_);
    resume_->addCase(builder_.getInt32(0), start);
  }

  void arrive(std::uint32_t number) {
    builder_.CreateStore(word(number), stop_);
    builder_.CreateBr(round_);
  }

  void cut(Instruction& stop, std::uint32_t number) {
    const std::optional<Op> op = ir::operationOf(stop);
    BasicBlock* before = stop.getParent();
    BasicBlock* after = before->splitBasicBlock(&stop);
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    if (op == Op::Barrier) {
      number += kFirstBarrier;
      scope_ = std::max(scope_, ir::constantOperand(cast<CallInst>(stop), 1));
    } else if (op == Op::SubgroupBallot || op == Op::SubgroupShuffle) {
      builder_.CreateStore(builder_.CreateZExt(stop.getOperand(1), builder_.getInt32Ty()),
                           operand_);
    }
    if (op == Op::SubgroupShuffle)
      builder_.CreateStore(builder_.CreateAnd(stop.getOperand(2), ir::kSubgroupSize - 1), lane_);
    arrive(number);
    resume_->addCase(builder_.getInt32(number), after);
    if (!op)
      return;
    used_.insert(*op);
    builder_.SetInsertPoint(&stop);
    replace(stop, op == Op::SubgroupBallot    ? builder_.CreateAnd(get(votes_), stop.getOperand(0))
                  : op == Op::SubgroupShuffle ? get(shuffled_)
                                              : get(members_));
  }

  void exchange() {
    builder_.SetInsertPoint(round_);
    Value* set = get(set_);
    Value* stop = get(stop_);
    const bool shuffles = used_.contains(Op::SubgroupShuffle);
    update(AtomicRMWInst::UMin, tally(set, Tally::EarliestInGroup), stop);
    update(AtomicRMWInst::UMin, tally(set, Tally::Earliest), stop);
    if (shuffles)
      builder_.CreateStore(get(operand_), element(operands_, item_));
    for (const auto [index, variable] : enumerate(runValues_))
      builder_.CreateStore(get(variable), runValue(index, set, item_));
    barrier(scope_, ir::kLocalSpaceBit | ir::kGlobalSpaceBit | ir::kImageSpaceBit);

    Value* inGroup = get(tally(set, Tally::EarliestInGroup));
    Value* mayGo =
        builder_.CreateSelect(builder_.CreateICmpULT(stop, word(kFirstBarrier)),
                              builder_.CreateICmpEQ(stop, get(tally(set, Tally::Earliest))),
                              builder_.CreateICmpUGE(inGroup, word(kFirstBarrier)));
    Value* go = builder_.CreateZExt(mayGo, builder_.getInt32Ty());
    builder_.CreateStore(go, mayGo_);
    if (shuffles) {
      Value* source =
          builder_.CreateOr(builder_.CreateAnd(item_, ~(ir::kSubgroupSize - 1)), get(lane_));
      builder_.CreateStore(get(element(operands_, source)), shuffled_);
    }
    const auto vote = [&](Op op, Tally which, Value* bit) {
      if (used_.contains(op))
        update(AtomicRMWInst::Or, tally(set, which),
               builder_.CreateShl(bit, builder_.CreateAnd(item_, ir::kSubgroupSize - 1)));
    };
    vote(Op::SubgroupActiveMask, Tally::Members, go);
    vote(Op::SubgroupBallot, Tally::Votes, builder_.CreateAnd(go, get(operand_)));
    Value* other = builder_.CreateXor(set, 1);
    builder_.CreateStore(other, set_);
    clear(other);
    barrier(static_cast<unsigned>(ir::Scope::Group), ir::kLocalSpaceBit);

    builder_.CreateStore(get(tally(set, Tally::Members)), members_);
    builder_.CreateStore(get(tally(set, Tally::Votes)), votes_);
    BasicBlock* end = createBlock();
    builder_.CreateCondBr(builder_.CreateICmpEQ(inGroup, word(kReturned)), end, header_);
    Builder(end).CreateRetVoid();
  }

  Job& job_;
  Function& kernel_;
  Builder builder_;
  unsigned scope_ = static_cast<unsigned>(ir::Scope::Group); ///< The widest of the barriers'.
  unsigned subgroups_ = 0;
  SmallSet<Op, 8> used_;
  BasicBlock* header_ = nullptr;
  BasicBlock* round_ = nullptr;
  SwitchInst* resume_ = nullptr;
  Value* item_ = nullptr; ///< The work-item's place in its group.
  Value* tallies_ = nullptr;
  Value* operands_ = nullptr;
  Value* published_ = nullptr;

  // Each work-item's own state.
  AllocaInst* stop_ = nullptr;
  AllocaInst* operand_ = nullptr;
  AllocaInst* lane_ = nullptr;
  AllocaInst* mayGo_ = nullptr;
  AllocaInst* set_ = nullptr;
  AllocaInst* members_ = nullptr;
  AllocaInst* votes_ = nullptr;
  AllocaInst* shuffled_ = nullptr;
  SmallVector<AllocaInst*> runValues_;
};

} // namespace

void scheduleInRounds(Job& job) {
  Scheduler(job).run();
}

} // namespace cw::spirv
