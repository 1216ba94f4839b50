// Asks the hardware which window of the generic address space an address lies in.
//
//   call i1 @cw.is_local(i64 %a)      →      call i1 @llvm.nvvm.isspacep.shared(inttoptr %a)
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace cw::ptx {
using namespace llvm;

void lowerSpaceQueries(Module& module) {
  for (CallInst* call : instructionsOf<CallInst>(module))
    if (const auto op = ir::operationOf(*call); op == ir::Op::IsLocal || op == ir::Op::IsPrivate) {
      IRBuilder<> builder(call);
      Value* pointer = builder.CreateIntToPtr(call->getArgOperand(0), builder.getPtrTy());
      replaceInstruction(*call, builder.CreateIntrinsic(op == ir::Op::IsLocal
                                                            ? Intrinsic::nvvm_isspacep_shared
                                                            : Intrinsic::nvvm_isspacep_local,
                                                        {pointer}));
    }
}

} // namespace cw::ptx
