// In the kernel IR a work-item that has returned counts as having reached every barrier. Vulkan
// promises nothing, so this finds the kernels in which it could matter: those with a branch on
// which work-items may disagree, one side of which may return, and the other reach a barrier first.
#include "backend/spirv/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

namespace cw::spirv {
using namespace llvm;
namespace {

using Blocks = SmallSetVector<BasicBlock*, 8>;

/// The blocks that follow `branch` before any that `stops` accepts.
Blocks blocksAfter(BasicBlock* branch, function_ref<bool(const BasicBlock*)> stops) {
  Blocks found;
  const auto follow = [&](BasicBlock* from) {
    for (BasicBlock* next : successors(from))
      if (!stops(next))
        found.insert(next);
  };
  follow(branch);
  for (std::size_t next = 0; next < found.size(); ++next)
    follow(found[next]);
  return found;
}

/// Whether work-items may get different results from equal operands.
bool isSourceOfDifferences(const Instruction& instruction) {
  if (const std::optional<ir::Op> op = ir::operationOf(instruction))
    return op == ir::Op::GlobalId || op == ir::Op::LocalId || ir::isSubgroupOperation(*op);
  return isa<AllocaInst>(instruction) || instruction.isAtomic() || instruction.isVolatile() ||
         (isa<LoadInst>(instruction) && cast<LoadInst>(instruction).getPointerAddressSpace() == 0);
}

} // namespace

bool mayReturnBeforeBarrier(Function& kernel) {
  SmallPtrSet<const BasicBlock*, 8> barriers;
  SetVector<Instruction*> varying;
  for (Instruction* instruction : collect(kernel)) {
    if (isSourceOfDifferences(*instruction))
      varying.insert(instruction);
    if (ir::operationOf(*instruction) == ir::Op::Barrier)
      barriers.insert(instruction->getParent());
  }
  if (barriers.empty())
    return false;
  const auto waits = [&](const BasicBlock* block) { return barriers.contains(block); };

  const PostDominatorTree postDominators(kernel);
  for (std::size_t next = 0; next < varying.size(); ++next) {
    Instruction* instruction = varying[next];
    for (User* user : instruction->users())
      varying.insert(cast<Instruction>(user));
    if (!instruction->isTerminator())
      continue;
    BasicBlock* branch = instruction->getParent();
    BasicBlock* join = postDominators.getNode(branch)->getIDom()->getBlock();
    Blocks apart = blocksAfter(branch, [&](const BasicBlock* block) { return block == join; });
    if (any_of(apart, waits) &&
        any_of(blocksAfter(branch, waits), [](BasicBlock* block) { return succ_empty(block); }))
      return true;
    if (join)
      apart.insert(join);
    for (BasicBlock* block : apart)
      varying.insert_range(make_pointer_range(block->phis()));
  }
  return false;
}

} // namespace cw::spirv
