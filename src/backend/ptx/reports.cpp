// Sends printf and traps to the launch's Log, through the routines of devlib/ptx/reports.cpp.
//
//   call @cw.printf(%format, %values)   →   call @cw.ptx.printf(%log, %launch, %format, %values)
//   call @llvm.trap()                   →   call @cw.ptx.note_trap(%log, %launch)
//                                           call @llvm.nvvm.exit()
//
// The hardware's own trap leaves the GPU unusable for the whole process. It is kept only where
// other work-items might otherwise wait for ever for the one that has gone.
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <cstddef>

namespace cw::ptx {
using namespace llvm;
namespace {

bool mayPoll(const Instruction* instruction) {
  const auto* call = dyn_cast<CallInst>(instruction);
  return (instruction->isAtomic() || instruction->isVolatile() || (call && call->isInlineAsm())) &&
         !instruction->use_empty();
}

Value* callWithLog(CallInst& call, StringRef routine) {
  Module& module = *call.getModule();
  IRBuilder<> builder(&call);
  const FunctionCallee field =
      module.getOrInsertFunction(kGridField, builder.getInt64Ty(), builder.getInt32Ty());
  Value* log = builder.CreateCall(field, builder.getInt32(offsetof(GridParameter, log)));
  SmallVector<Value*> operands{
      builder.CreateIntToPtr(log, builder.getPtrTy()),
      builder.CreateCall(field, builder.getInt32(offsetof(GridParameter, launch)))};
  append_range(operands, call.args());
  const auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
  return builder.CreateCall(
      module.getOrInsertFunction(routine, FunctionType::get(call.getType(), types, false)),
      operands);
}

} // namespace

bool lowerReports(Module& module) {
  const bool mayWait = any_of(instructionsOf<Instruction>(module), mayPoll);
  for (CallInst* call : instructionsOf<CallInst>(module)) {
    if (ir::operationOf(*call) == ir::Op::Printf) {
      replaceInstruction(*call, callWithLog(*call, "cw.ptx.printf"));
    } else if (call->getIntrinsicID() == Intrinsic::trap) {
      callWithLog(*call, "cw.ptx.note_trap");
      if (!mayWait)
        replaceInstruction(*call, IRBuilder<>(call).CreateIntrinsic(Intrinsic::nvvm_exit, {}));
    }
  }
  if (!module.getFunction(kGridField))
    return false;
  linkLibrary(module);
  return true;
}

} // namespace cw::ptx
