// Answers the questions about the grid from Vulkan's built-ins and the launch values.
//
//   %g = call @cw.group_id(i32 0)      →      %g = WorkgroupId.x + launch value FirstGroup
#include "backend/spirv/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cw::spirv {
using namespace llvm;
using ir::Op;
namespace {

class GridQueries {
public:
  GridQueries(const Job& job, Instruction& before) : job_(job), builder_(&before) {}

  /// Null if `op` is not about the grid.
  Value* answer(Op op, unsigned dimension) {
    switch (op) {
    case Op::WorkDimensions:
      return narrow(createLaunchValue(builder_, LaunchValue::Dimensions));
    case Op::GlobalId:
      return builder_.CreateAdd(
          builder_.CreateAdd(groupStart(dimension), widen(localId(dimension))),
          launchValue(LaunchValue::GridOffset, dimension));
    case Op::GlobalSize:
      return launchValue(LaunchValue::GridSize, dimension);
    case Op::GlobalOffset:
      return launchValue(LaunchValue::GridOffset, dimension);
    case Op::GroupId:
      return groupId(dimension);
    case Op::GroupCount:
      return launchValue(LaunchValue::GroupCount, dimension);
    case Op::LocalId:
      return localId(dimension);
    case Op::LocalSize:
      return localSize(dimension);
    case Op::EnqueuedLocalSize:
      return enqueuedSize(dimension);
    default:
      return nullptr;
    }
  }

private:
  Value* narrow(Value* value) { return builder_.CreateTrunc(value, builder_.getInt32Ty()); }
  Value* widen(Value* value) { return builder_.CreateZExt(value, builder_.getInt64Ty()); }

  Value* launchValue(LaunchValue first, unsigned dimension) {
    return createLaunchValue(builder_, along(first, dimension));
  }

  Value* dispatchedSize(unsigned dimension) {
    return job_.facts.groupSize ? builder_.getInt32((*job_.facts.groupSize)[dimension])
                                : createBuiltIn(builder_, spv::BuiltInWorkgroupSize, dimension);
  }

  Value* enqueuedSize(unsigned dimension) {
    if (job_.facts.groupSize || job_.shader.traits.masksRaggedGroups ||
        !job_.info.allowsRaggedGroups)
      return dispatchedSize(dimension);
    return narrow(launchValue(LaunchValue::EnqueuedGroupSize, dimension));
  }

  Value* localSize(unsigned dimension) {
    if (!job_.shader.traits.masksRaggedGroups)
      return dispatchedSize(dimension);
    Value* rest =
        builder_.CreateSub(launchValue(LaunchValue::GridSize, dimension), groupStart(dimension));
    return narrow(
        builder_.CreateBinaryIntrinsic(Intrinsic::umin, rest, widen(dispatchedSize(dimension))));
  }

  Value* groupId(unsigned dimension) {
    Value* first = launchValue(LaunchValue::FirstGroup, dimension);
    Value* inDispatch = createBuiltIn(builder_, spv::BuiltInWorkgroupId, dimension);
    return job_.facts.smallGrid ? widen(builder_.CreateAdd(inDispatch, narrow(first)))
                                : builder_.CreateAdd(widen(inDispatch), first);
  }

  Value* groupStart(unsigned dimension) {
    return builder_.CreateMul(groupId(dimension), widen(enqueuedSize(dimension)));
  }

  Value* localId(unsigned dimension) {
    if (!job_.shader.traits.needsSubgroupsOf32)
      return createBuiltIn(builder_, spv::BuiltInLocalInvocationId, dimension);
    // Vulkan does not say which invocations make a sub-group, so the ids follow from the lanes.
    Value* index =
        builder_.CreateAdd(builder_.CreateMul(createBuiltIn(builder_, spv::BuiltInSubgroupId),
                                              builder_.getInt32(ir::kSubgroupSize)),
                           createBuiltIn(builder_, spv::BuiltInSubgroupLocalInvocationId));
    for (unsigned inner = 0; inner < dimension; ++inner)
      index = builder_.CreateUDiv(index, dispatchedSize(inner));
    return builder_.CreateURem(index, dispatchedSize(dimension));
  }

  const Job& job_;
  Builder builder_;
};

} // namespace

/// Where work-items do not synchronise, those beyond the grid can simply return.
void maskRaggedGroups(Job& job) {
  const ir::KernelInfo& info = job.info;
  job.shader.traits.masksRaggedGroups = !job.facts.groupSize && !info.usesBarriers &&
                                        !info.usesSubgroups &&
                                        (info.allowsRaggedGroups || !info.observesGroups);
  if (!job.shader.traits.masksRaggedGroups)
    return;
  const auto start = job.kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  Builder builder(&*start);
  Value* beyond = builder.getFalse();
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const auto ask = [&](Op op) {
      return ir::createCall(builder, op, builder.getInt32(dimension));
    };
    Value* id = builder.CreateSub(ask(Op::GlobalId), ask(Op::GlobalOffset));
    beyond = builder.CreateOr(builder.CreateICmpUGE(id, ask(Op::GlobalSize)), beyond);
  }
  // Variables must stay in the first block.
  for (AllocaInst* variable : collect<AllocaInst>(job.kernel))
    variable->moveBefore(job.kernel.front().begin());
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(beyond, start, /*Unreachable=*/true),
                      ReturnInst::Create(job.kernel.getContext()));
}

void lowerGridQueries(Job& job) {
  for (CallInst* call : collect<CallInst>(job.kernel))
    if (const std::optional<Op> op = ir::operationOf(*call))
      if (Value* value = GridQueries(job, *call)
                             .answer(*op, ir::signatureOf(*op).drop_front() == "K"
                                              ? ir::constantOperand(*call, 0)
                                              : 0))
        replace(*call, value);
}

} // namespace cw::spirv
