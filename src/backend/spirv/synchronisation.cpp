// Lowers barriers and fences, and the sub-group operations of a driver with sub-groups of 32.
//
//   call @cw.barrier(group, group, local)      →      OpControlBarrier Workgroup Workgroup
//                                                         AcquireRelease | WorkgroupMemory | ..
#include "backend/spirv/memory.hpp"

namespace cw::spirv {
using namespace llvm;
using ir::Op;
namespace {

void createFence(Builder& builder, ir::Scope scope, unsigned semantics) {
  if (semantics != 0 && scope != ir::Scope::WorkItem)
    createInstruction(builder, spv::OpMemoryBarrier, builder.getVoidTy(),
                      {builder.getInt32(scopeOf(scope)), builder.getInt32(semantics)});
}

void createBarrier(Builder& builder, spv::Scope execution, spv::Scope memory, unsigned spaces) {
  createInstruction(builder, spv::OpControlBarrier, builder.getVoidTy(),
                    {builder.getInt32(execution), builder.getInt32(memory),
                     builder.getInt32(semanticsOf(AtomicOrdering::AcquireRelease, spaces))});
}

Value* createBallot(Builder& builder, Value* vote) {
  return builder.CreateExtractValue(createInstruction(builder, spv::OpGroupNonUniformBallot,
                                                      fourWords(builder.getContext()),
                                                      {builder.getInt32(spv::ScopeSubgroup), vote}),
                                    0);
}

/// Null if the operation has no result.
Value* lower(CallInst& call, Op op) {
  constexpr std::array kOrders{AtomicOrdering::Monotonic, AtomicOrdering::Acquire,
                               AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
                               AtomicOrdering::SequentiallyConsistent};
  Builder builder(&call);
  const auto constant = [&](unsigned index) { return ir::constantOperand(call, index); };
  switch (op) {
  case Op::Barrier:
    createBarrier(builder, spv::ScopeWorkgroup, scopeOf(static_cast<ir::Scope>(constant(1))),
                  constant(2));
    return nullptr;
  case Op::Fence:
    createFence(builder, static_cast<ir::Scope>(constant(1)),
                semanticsOf(kOrders.at(constant(0)), constant(2)));
    return nullptr;
  case Op::SubgroupBarrier:
    createBarrier(builder, spv::ScopeSubgroup, spv::ScopeSubgroup, ~0U);
    return nullptr;
  case Op::SubgroupActiveMask:
    return createBallot(builder, builder.getTrue());
  case Op::SubgroupBallot:
    return builder.CreateAnd(createBallot(builder, call.getOperand(1)), call.getOperand(0));
  case Op::SubgroupShuffle:
    return createInstruction(builder, spv::OpGroupNonUniformShuffle, call.getType(),
                             {builder.getInt32(spv::ScopeSubgroup), call.getOperand(1),
                              builder.CreateAnd(call.getOperand(2), ir::kSubgroupSize - 1)});
  default:
    refuse(call, "'" + call.getCalledOperand()->getName() + "'");
  }
}

} // namespace

/// A kernel's sub-group may be several of the driver's. All our work is on one queue family.
spv::Scope scopeOf(ir::Scope scope) {
  return scope <= ir::Scope::Group ? spv::ScopeWorkgroup : spv::ScopeQueueFamily;
}

ir::Scope scopeOf(const Instruction& atomic) {
  const StringRef name =
      atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic)).value_or("");
  if (name == "singlethread")
    return ir::Scope::WorkItem;
  return name.ends_with("group") ? ir::Scope::Group : ir::Scope::Device;
}

unsigned semanticsOf(AtomicOrdering order, unsigned spaces) {
  unsigned classes = 0;
  if (spaces & ir::kLocalSpaceBit)
    classes |= spv::MemorySemanticsWorkgroupMemoryMask;
  if (spaces & (ir::kGlobalSpaceBit | ir::kImageSpaceBit))
    classes |= spv::MemorySemanticsUniformMemoryMask;
  const bool acquires = isAcquireOrStronger(order);
  const bool releases = isReleaseOrStronger(order);
  if (classes == 0 || (!acquires && !releases))
    return 0;
  if (!releases)
    return classes | spv::MemorySemanticsAcquireMask | spv::MemorySemanticsMakeVisibleMask;
  if (!acquires)
    return classes | spv::MemorySemanticsReleaseMask | spv::MemorySemanticsMakeAvailableMask;
  return classes | spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsMakeVisibleMask |
         spv::MemorySemanticsMakeAvailableMask;
}

void lowerSynchronisation(Job& job) {
  for (Instruction* instruction : collect(job.kernel)) {
    if (auto* fence = dyn_cast<FenceInst>(instruction)) {
      Builder builder(fence);
      createFence(builder, scopeOf(*fence), semanticsOf(fence->getOrdering()));
      fence->eraseFromParent();
    } else if (const std::optional<Op> op = ir::operationOf(*instruction)) {
      replace(*instruction, lower(cast<CallInst>(*instruction), *op));
    }
  }
}

} // namespace cw::spirv
