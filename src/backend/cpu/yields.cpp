// Marks where a work-item of the reference executor may have to let others run.
//
//   call void @cw.barrier(...)                       call void @cw.cpu.barrier()
//   %b = call i32 @cw.subgroup.ballot(%m, %p)   →    %v = call i32 @cw.cpu.meet(Ballot, 7, %p, 0)
//                                                    %b = and i32 %v, %m
#include "backend/cpu/passes.hpp"
#include "ir/block_order.hpp"
#include "ir/operations.hpp"
#include "ir/specialise.hpp"
#include "support/error.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::cpu {
using namespace llvm;
using ir::Op;
namespace {

void callHost(IRBuilderBase& builder, const char* symbol) {
  builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, builder.getVoidTy()));
}

class MeetingPlanner {
public:
  explicit MeetingPlanner(Function& kernel) : order_(kernel), builder_(kernel.getContext()) {}

  void run() {
    SmallPtrSet<const Loop*, 8> loopsThatMeet;
    for (BasicBlock* block : order_.blocks()) {
      const Loop* loop = order_.loops().getLoopFor(block);
      for (Instruction& instruction : make_early_inc_range(*block)) {
        const std::optional<Op> op = ir::operationOf(instruction);
        if (!op || !ir::isSubgroupOperation(*op))
          continue;
        builder_.SetInsertPoint(&instruction);
        if (Value* result = lower(*op, cast<CallInst>(instruction)); *op != Op::SubgroupBarrier)
          instruction.replaceAllUsesWith(result);
        instruction.eraseFromParent();
        for (const Loop* outer = loop; outer; outer = outer->getParentLoop())
          loopsThatMeet.insert(outer);
      }
      if (loopsThatMeet.contains(loop) && loop->getLoopLatch() == block) {
        builder_.SetInsertPoint(block->getTerminator());
        meet(Meeting::Converge, builder_.getInt32(0));
      }
    }
  }

private:
  Value* lower(Op op, const CallInst& call) {
    switch (op) {
    case Op::SubgroupActiveMask:
      return meet(Meeting::Ballot, builder_.getInt32(1));
    case Op::SubgroupBallot:
      return builder_.CreateAnd(
          meet(Meeting::Ballot, builder_.CreateZExt(call.getArgOperand(1), builder_.getInt32Ty())),
          call.getArgOperand(0));
    case Op::SubgroupShuffle:
      return meet(Meeting::Shuffle, call.getArgOperand(1), call.getArgOperand(2));
    default:
      return meet(Meeting::Converge, builder_.getInt32(0));
    }
  }

  Value* meet(Meeting meeting, Value* value, Value* sourceLane = nullptr) {
    Type* word = builder_.getInt32Ty();
    const FunctionCallee host = builder_.GetInsertBlock()->getModule()->getOrInsertFunction(
        kMeetSymbol, word, word, word, word, word);
    return builder_.CreateCall(host, {builder_.getInt32(static_cast<unsigned>(meeting)),
                                      builder_.getInt32(position_++), value,
                                      sourceLane ? sourceLane : builder_.getInt32(0)});
  }

  ir::BlockOrder order_;
  IRBuilder<> builder_;
  unsigned position_ = 0;
};

void addYield(Instruction& instruction) {
  const std::optional<Op> op = ir::operationOf(instruction);
  IRBuilder<> builder(&instruction);
  if (op && ir::isSubgroupOperation(*op))
    throw Error(ErrorKind::Unsupported,
                "the CPU device cannot run a sub-group operation in a recursive call");
  if (op == Op::Barrier) {
    callHost(builder, kBarrierSymbol);
    if (static_cast<ir::Scope>(ir::constantOperand(cast<CallInst>(instruction), 1)) >=
        ir::Scope::Device)
      builder.CreateFence(AtomicOrdering::AcquireRelease);
    instruction.eraseFromParent();
  } else if ((instruction.isAtomic() || instruction.isVolatile()) &&
             !instruction.getType()->isVoidTy()) {
    callHost(builder, kPollSymbol);
  }
}

} // namespace

void addYields(ir::PassRunner& passes, Function& kernel, const ir::KernelInfo& info) {
  if (info.usesSubgroups) {
    // A meeting is told by its place in the kernel, so each call site needs its own copy.
    ir::inlineCalls(kernel);
    ir::normaliseControlFlow(passes, *kernel.getParent());
    MeetingPlanner(kernel).run();
  }
  for (Function& function : *kernel.getParent())
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      addYield(instruction);
}

} // namespace cw::cpu
