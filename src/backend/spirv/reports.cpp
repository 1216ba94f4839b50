// What a kernel tells the host goes into the launch's Report, as ordinary accesses.
//
//   call @llvm.trap()                  →      report.fault = Trap; ret void
//   call @cw.printf(%format, %args)    →      take room by an atomic add; copy %format and *%args
#include "backend/spirv/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cw::spirv {
using namespace llvm;
namespace {

Value* reportAt(Builder& builder, Value* offset) {
  Value* report =
      builder.CreateIntToPtr(createLaunchValue(builder, LaunchValue::Report),
                             builder.getPtrTy(static_cast<unsigned>(ir::AddressSpace::Global)));
  return builder.CreatePtrAdd(report, offset);
}

void reportFault(Builder& builder, Fault fault) {
  builder.CreateStore(builder.getInt32(static_cast<std::uint32_t>(fault)),
                      reportAt(builder, builder.getInt32(offsetof(Report, fault))));
}

/// The most that the arguments of a call of printf can take.
std::uint64_t argumentBytes(CallInst& call) {
  Value* arguments = call.getArgOperand(1);
  if (isa<ConstantData>(arguments))
    return 0;
  const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(arguments));
  if (!variable)
    refuse(call, "printf with arguments that are not in a private variable");
  return *variable->getAllocationSize(call.getDataLayout());
}

void lowerPrintf(CallInst& call) {
  const std::uint64_t bytes = argumentBytes(call);
  const std::uint32_t recordBytes = sizeof(PrintRecord) + alignTo(bytes, 8);
  Builder builder(&call);
  Value* counter = reportAt(builder, builder.getInt32(offsetof(Report, printedBytes)));
  const auto update = [&](AtomicRMWInst::BinOp op, std::uint32_t operand) {
    return builder.CreateAtomicRMW(op, counter, builder.getInt32(operand), Align(4),
                                   AtomicOrdering::Monotonic);
  };
  Value* start = update(AtomicRMWInst::Add, recordBytes);
  Value* fits = builder.CreateICmpULE(builder.CreateAdd(start, builder.getInt32(recordBytes)),
                                      builder.getInt32(kPrintBytes));
  Value* result = builder.CreateSExt(builder.CreateNot(fits), call.getType());
  Instruction* write = nullptr;
  Instruction* drop = nullptr;
  SplitBlockAndInsertIfThenElse(fits, call.getIterator(), &write, &drop);

  builder.SetInsertPoint(write);
  const auto field = [&](unsigned offset) {
    return reportAt(builder, builder.CreateAdd(start, builder.getInt32(sizeof(Report) + offset)));
  };
  builder.CreateStore(builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty()),
                      field(offsetof(PrintRecord, format)));
  builder.CreateStore(builder.getInt64(alignTo(bytes, 8)),
                      field(offsetof(PrintRecord, argumentBytes)));
  builder.CreateMemCpy(field(sizeof(PrintRecord)), Align(8), call.getArgOperand(1), Align(4),
                       bytes);

  // The counter must not wrap round.
  builder.SetInsertPoint(drop);
  update(AtomicRMWInst::UMin, kPrintBytes + 1);
  replace(call, result);
}

/// The driver pads a group to whole vectors. Those lanes load zeros, but still run
/// loops, which they could keep going until the count runs out. A ballot leaves them out.
void dismissPadding(Function& kernel) {
  for (AllocaInst* variable : collect<AllocaInst>(kernel))
    variable->moveBefore(kernel.front().begin());
  const auto start = kernel.front().getFirstNonPHIOrDbgOrAlloca();
  Builder builder(&*start);
  Value* ballot =
      createInstruction(builder, spv::OpGroupNonUniformBallot, fourWords(kernel.getContext()),
                        {builder.getInt32(spv::ScopeSubgroup), builder.getTrue()});
  Value* own = builder.CreateLShr(builder.CreateExtractValue(ballot, 0),
                                  createBuiltIn(builder, spv::BuiltInSubgroupLocalInvocationId));
  Value* isPadding = builder.CreateIsNull(builder.CreateAnd(own, 1));
  ReplaceInstWithInst(SplitBlockAndInsertIfThen(isPadding, start, /*Unreachable=*/true),
                      ReturnInst::Create(kernel.getContext()));
}

} // namespace

void lowerReports(Function& kernel) {
  for (CallInst* call : collect<CallInst>(kernel)) {
    if (ir::operationOf(*call) == ir::Op::Printf) {
      lowerPrintf(*call);
    } else if (is_contained({Intrinsic::trap, Intrinsic::debugtrap, Intrinsic::ubsantrap},
                            call->getIntrinsicID())) {
      BasicBlock* block = call->getParent();
      block->splitBasicBlock(call);
      block->getTerminator()->eraseFromParent();
      Builder builder(block);
      reportFault(builder, Fault::Trap);
      builder.CreateRetVoid();
    }
  }
  EliminateUnreachableBlocks(kernel);
}

/// Once the driver's count has run out, every loop ends after one iteration. So a last loop that
/// should have three shows whether any before it was cut short.
void detectLoopLimit(Function& kernel) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
  FindFunctionBackedges(kernel, backEdges);
  if (backEdges.empty())
    return;
  const auto returns = collect<ReturnInst>(kernel);
  const auto createBlock = [&] { return BasicBlock::Create(kernel.getContext(), "", &kernel); };
  BasicBlock* probe = createBlock();
  for (ReturnInst* exit : returns)
    ReplaceInstWithInst(exit, BranchInst::Create(probe));
  Builder builder(probe);
  Value* three =
      builder.CreateAdd(createOpaqueZero(builder, builder.getInt32Ty()), builder.getInt32(3));
  Instruction* end = builder.CreateRetVoid();

  Value* count = Builder(&kernel.front().front()).CreateAlloca(builder.getInt32Ty());
  builder.SetInsertPoint(end);
  builder.CreateStore(builder.getInt32(0), count);
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(three, end->getIterator());
  builder.SetInsertPoint(body);
  builder.CreateStore(index, count);
  builder.SetInsertPoint(end);
  Value* cutShort =
      builder.CreateICmpNE(builder.CreateLoad(builder.getInt32Ty(), count), builder.getInt32(2));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(cutShort, end->getIterator(), false));
  reportFault(builder, Fault::LoopLimit);
  dismissPadding(kernel);
}

} // namespace cw::spirv
