// Lowers barriers, fences and the sub-group operations. A sub-group is a warp. The fences that this
// leaves still have the kernel IR's scopes, which lowerAtomics renames.
//
//   call @cw.barrier(Group, Device, global)   →   fence syncscope("device") acq_rel
//                                                 call @llvm.nvvm.barrier.cta.sync.aligned.all(0)
//                                                 fence syncscope("device") acq_rel
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace cw::ptx {
using namespace llvm;
using ir::Scope;
namespace {

constexpr std::uint32_t kAllLanes = ~std::uint32_t{0};

/// The scope that a barrier or a fence needs. Only the group can see work-group memory.
Scope memoryScopeOf(const CallInst& call) {
  const auto scope = static_cast<Scope>(ir::constantOperand(call, 1));
  const bool leavesGroup = (ir::constantOperand(call, 2) & ~ir::kLocalSpaceBit) != 0;
  return leavesGroup ? scope : std::min(scope, Scope::Group);
}

void createFence(IRBuilder<>& builder, ir::MemoryOrder order, Scope scope) {
  if (order == ir::MemoryOrder::Relaxed || scope == Scope::WorkItem)
    return;
  const StringRef name = scope == Scope::System   ? ""
                         : scope == Scope::Device ? "device"
                                                  : "workgroup";
  builder.CreateFence(order == ir::MemoryOrder::Sequential ? AtomicOrdering::SequentiallyConsistent
                                                           : AtomicOrdering::AcquireRelease,
                      builder.getContext().getOrInsertSyncScopeID(name));
}

void createBarrier(IRBuilder<>& builder, Scope execution, Scope memory) {
  // The hardware's barriers order memory only among those that take part.
  const Scope fenced = memory > execution ? memory : Scope::WorkItem;
  createFence(builder, ir::MemoryOrder::AcquireRelease, fenced);
  if (execution == Scope::Subgroup)
    builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(kAllLanes)});
  else if (execution == Scope::Group)
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  createFence(builder, ir::MemoryOrder::AcquireRelease, fenced);
}

/// GLSL's `memoryBarrierShared(); barrier();`, in either order: the barrier alone does as much.
bool isImpliedByBarrier(const CallInst& call) {
  const auto isBarrier = [](const Instruction* other) {
    return other && ir::operationOf(*other) == ir::Op::Barrier;
  };
  return ir::operationOf(call) == ir::Op::Fence && memoryScopeOf(call) <= Scope::Group &&
         (isBarrier(call.getNextNode()) || isBarrier(call.getPrevNode()));
}

void lower(CallInst& call, ir::Op op) {
  IRBuilder<> builder(&call);
  SmallVector<Value*> operands(call.args());
  const auto replaceWith = [&](Intrinsic::ID intrinsic) {
    replaceInstruction(call, builder.CreateIntrinsic(intrinsic, operands));
  };
  switch (op) {
  case ir::Op::Barrier:
    createBarrier(builder, static_cast<Scope>(ir::constantOperand(call, 0)), memoryScopeOf(call));
    call.eraseFromParent();
    return;
  case ir::Op::Fence:
    createFence(builder, static_cast<ir::MemoryOrder>(ir::constantOperand(call, 0)),
                memoryScopeOf(call));
    call.eraseFromParent();
    return;
  case ir::Op::SubgroupActiveMask:
    return replaceWith(Intrinsic::nvvm_activemask);
  case ir::Op::SubgroupBallot:
    return replaceWith(Intrinsic::nvvm_vote_ballot_sync);
  case ir::Op::SubgroupShuffle:
    operands.push_back(builder.getInt32(ir::kSubgroupSize - 1)); // The highest lane to read from.
    return replaceWith(Intrinsic::nvvm_shfl_sync_idx_i32);
  case ir::Op::SubgroupBarrier:
    return replaceWith(Intrinsic::nvvm_bar_warp_sync);
  default:
    return;
  }
}

} // namespace

void lowerSynchronisation(Module& module) {
  for (CallInst* call : instructionsOf<CallInst>(module))
    if (isImpliedByBarrier(*call))
      call->eraseFromParent();
  for (CallInst* call : instructionsOf<CallInst>(module))
    if (const std::optional<ir::Op> op = ir::operationOf(*call))
      lower(*call, *op);
}

} // namespace cw::ptx
