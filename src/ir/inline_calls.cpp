// Inlines a kernel's calls, callees first, so that each function's variables are promoted to SSA
// form once and not once for each copy.
#include "ir/specialise.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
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

/// Arrays that were passed to the callees can become registers now. The time for that grows with
/// the product of variables and blocks, so it is best done before the function is copied.
void splitVariables(Function& function) {
  constexpr unsigned kWorthwhileInstructions = 500;
  if (function.getInstructionCount() < kWorthwhileInstructions)
    return;
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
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
    if (function != &kernel)
      splitVariables(*function);
  }
  for (Function* function : reverse(order.calleesFirst)) {
    function->removeDeadConstantUsers();
    if (function != &kernel && function->use_empty() && function->hasLocalLinkage())
      function->eraseFromParent();
  }
  return complete;
}

} // namespace cw::ir
