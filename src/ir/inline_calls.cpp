// Inlines a kernel's calls, callees first, so that each function's variables are promoted to SSA
// form once and not once for each copy.
#include "ir/specialise.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace cw::ir {
using namespace llvm;
namespace {

void promoteVariables(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && isAllocaPromotable(variable))
      variables.push_back(variable);
  if (variables.empty())
    return;
  DominatorTree dominators(function);
  PromoteMemToReg(variables, dominators);
}

struct CallOrder {
  SmallVector<Function*> calleesFirst;
  SmallPtrSet<const Function*, 4> recursive;
};

CallOrder orderCalls(Function& kernel) {
  CallOrder order;
  CallGraph graph(*kernel.getParent());
  for (auto component = scc_begin(graph[&kernel]); !component.isAtEnd(); ++component) {
    for (const CallGraphNode* node : *component) {
      Function* function = node->getFunction();
      if (!function || function->isDeclaration())
        continue;
      order.calleesFirst.push_back(function);
      if (component.hasCycle())
        order.recursive.insert(function);
    }
  }
  return order;
}

} // namespace

bool inlineCalls(Function& kernel, function_ref<bool(const Function&)> keep) {
  const CallOrder order = orderCalls(kernel);
  bool complete = order.recursive.empty();
  for (Function* function : order.calleesFirst) {
    promoteVariables(*function);
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(*function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || call->isInlineAsm())
        continue;
      const Function* callee = call->getCalledFunction();
      complete &= callee != nullptr;
      if (callee && !callee->isDeclaration() && !order.recursive.contains(callee) &&
          !(keep && keep(*callee)))
        calls.push_back(call);
    }
    // Last first, so that splitting a block moves few instructions.
    for (CallInst* call : reverse(calls)) {
      InlineFunctionInfo info;
      complete &= InlineFunction(*call, info).isSuccess();
    }
  }
  for (Function* function : reverse(order.calleesFirst)) {
    function->removeDeadConstantUsers();
    if (function != &kernel && function->use_empty() && function->hasLocalLinkage())
      function->eraseFromParent();
  }
  return complete;
}

} // namespace cw::ir
