// A group of one work-item would leave all lanes but one idle. It shares nothing, so the kernel can
// answer its questions about groups from the global id, and then run in groups of any size.
//
//   cw.local_id(0), cw.group_id(0)      →      0, cw.global_id(0) - cw.global_offset(0)
//
// Needs: everything inlined, and canMergeGroups.
#include "backend/cpu/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace cw::cpu {
using namespace llvm;
using ir::Op;
namespace {

/// Null if `call` does not ask about groups.
Value* answer(CallInst& call, Op op) {
  IRBuilder<> builder(&call);
  const auto ask = [&](Op other) { return ir::createCall(builder, other, call.getArgOperand(0)); };
  switch (op) {
  case Op::LocalId:
    return builder.getInt32(0);
  case Op::LocalSize:
  case Op::EnqueuedLocalSize:
    return builder.getInt32(1);
  case Op::GroupCount:
    return ask(Op::GlobalSize);
  case Op::GroupId: {
    Value* id = ask(Op::GlobalId);
    return builder.CreateSub(id, ask(Op::GlobalOffset));
  }
  case Op::Barrier:
    return ir::createCall(builder, Op::Fence,
                          {builder.getInt32(static_cast<unsigned>(ir::MemoryOrder::AcquireRelease)),
                           call.getArgOperand(1), call.getArgOperand(2)});
  default:
    return nullptr;
  }
}

} // namespace

bool canMergeGroups(const ir::KernelInfo& kernel, const ir::LaunchFacts& facts) {
  // With fewer groups, each is probably meant for a thread of its own.
  return facts.groupSize == ir::GroupSize{1, 1, 1} && facts.rowMultiple == kMaxLanes &&
         !kernel.usesSubgroups && kernel.staticLocalBytes == 0 &&
         std::ranges::count(kernel.arguments, ir::ArgumentKind::Local, &ir::ArgumentInfo::kind) ==
             0;
}

bool leavesLanesIdle(const ir::KernelInfo& kernel, const ir::LaunchFacts& variant,
                     const ir::LaunchFacts& launch) {
  return variant.groupSize && !canMergeGroups(kernel, variant) && canMergeGroups(kernel, launch);
}

void mergeGroups(Function& kernel, ir::KernelInfo& info, ir::LaunchFacts& facts) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel)))
    if (const std::optional<Op> op = ir::operationOf(instruction))
      if (Value* result = answer(cast<CallInst>(instruction), *op)) {
        instruction.replaceAllUsesWith(result);
        instruction.eraseFromParent();
      }
  info.requiredGroupSize = facts.groupSize = std::nullopt;
  info.usesBarriers = false;
}

} // namespace cw::cpu
