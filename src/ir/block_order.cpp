#include "ir/block_order.hpp"

#include "ir/pass_runner.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cw::ir {
using namespace llvm;
namespace {

void returnInPlaceOfUnreachable(Function& function) {
  removeUnreachableBlocks(function);
  Type* result = function.getReturnType();
  for (BasicBlock& block : function) {
    if (!isa<UnreachableInst>(block.getTerminator()))
      continue;
    block.getTerminator()->eraseFromParent();
    ReturnInst::Create(function.getContext(),
                       result->isVoidTy() ? nullptr : PoisonValue::get(result), &block);
  }
}

bool isIrreducible(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  ReversePostOrderTraversal<const Function*> order(&function);
  return containsIrreducibleCFG<const BasicBlock*>(order, loops);
}

} // namespace

void normaliseControlFlow(PassRunner& passes, Module& module) {
  passes.runLlvm("lower-switch", "function(lower-switch)");
  bool irreducible = false;
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    returnInPlaceOfUnreachable(function);
    irreducible |= isIrreducible(function);
  }
  if (irreducible)
    passes.runLlvm("make-reducible", "function(reg2mem,fix-irreducible,mem2reg)");
  passes.runLlvm("normalise",
                 "function(mergereturn,loop-simplify,unify-loop-exits,loop-simplify,lcssa)");
}

BlockOrder::BlockOrder(Function& function) : dominators_(function), loops_(dominators_) {
  for (Loop* loop : loops_.getLoopsInPreorder()) {
    if (BasicBlock* exit = loop->getUniqueExitBlock()) {
      left_.try_emplace(exit, loop);
      exitOfHeader_[loop->getHeader()] = exit;
    }
  }
  DenseMap<const BasicBlock*, SmallVector<BasicBlock*, 2>> children;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
    if (!block->isEntryBlock() && !loopLeftBy(block))
      children[parentOf(block)].push_back(block);
  for (const auto& [exit, loop] : left_)
    children[loop->getHeader()].push_back(exitOfHeader_[loop->getHeader()]);

  SmallVector<BasicBlock*> stack{&function.getEntryBlock()};
  while (!stack.empty()) {
    BasicBlock* block = stack.pop_back_val();
    index_[block] = blocks_.size();
    blocks_.push_back(block);
    append_range(stack, reverse(children[block]));
  }
}

BasicBlock* BlockOrder::parentOf(const BasicBlock* block) const {
  if (const Loop* loop = loopLeftBy(block))
    return loop->getHeader();
  const DomTreeNode* parent = dominators_.getNode(block)->getIDom();
  return parent ? parent->getBlock() : nullptr;
}

BasicBlock* BlockOrder::forwardTarget(const BasicBlock* from, BasicBlock* to) const {
  return indexOf(to) > indexOf(from) ? to : exitOfHeader_.lookup(to);
}

} // namespace cw::ir
