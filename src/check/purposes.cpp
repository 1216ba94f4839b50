#include "check/purposes.hpp"

#include "ir/operations.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cw::check {
using namespace llvm;
namespace {

constexpr unsigned kDepth = 6;
constexpr std::uint32_t kAll = ~0U;

using Slice = SetVector<const Instruction*>;

bool readsMemory(const Instruction* instruction) {
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

/// Adds what the members of `slice` are computed from inside `loop`. With `withControl`, that
/// includes the branches that lead to one, or choose a phi's value.
void close(Slice& slice, const Loop& loop, bool withControl) {
  const auto add = [&](const Value* value) {
    if (const auto* instruction = dyn_cast<Instruction>(value);
        instruction && loop.contains(instruction))
      slice.insert(instruction);
  };
  for (std::size_t next = 0; next < slice.size(); ++next) {
    const Instruction& instruction = *slice[next];
    for (const Value* operand :
         drop_end(instruction.operands(),
                  readsMemory(&instruction) ? instruction.getNumOperands() - 1 : 0))
      add(operand);
    if (!withControl)
      continue;
    if (const auto* phi = dyn_cast<PHINode>(&instruction);
        phi && phi->getParent() != loop.getHeader())
      for (const BasicBlock* from : phi->blocks())
        add(from->getTerminator());
    if (const BasicBlock* before = instruction.getParent()->getUniquePredecessor();
        before && instruction.isTerminator())
      add(before->getTerminator());
  }
}

/// Whether each round gives it a new value, as with ++i or p = p->next, but not done |= flag.
bool advances(const PHINode& phi, const Loop& loop) {
  Slice sources;
  sources.insert(&phi);
  close(sources, loop, /*withControl=*/false);
  Slice cycle;
  cycle.insert(&phi);
  for (std::size_t next = 0; next < cycle.size(); ++next)
    for (const Use& use : cycle[next]->uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (!sources.contains(user) || (readsMemory(user) && use.getOperandNo() != 0))
        continue;
      if (!isa<PHINode, SelectInst, CastInst, CmpInst, FreezeInst>(user) &&
          user->getOpcode() != Instruction::Or && user->getOpcode() != Instruction::And)
        return true;
      cycle.insert(user);
    }
  return false;
}

bool changesByItself(const Instruction& instruction, const Loop& loop) {
  if (const auto* phi = dyn_cast<PHINode>(&instruction))
    return phi->getParent() == loop.getHeader() && advances(*phi, loop);
  if (readsMemory(&instruction))
    return isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(0)));
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && !ir::operationOf(*call) && !call->doesNotAccessMemory();
}

bool comesFromVolatile(const Value* value, unsigned depth) {
  if (const auto* load = dyn_cast<LoadInst>(value))
    return load->isVolatile();
  return depth != 0 && isa<CastInst, BinaryOperator, PHINode, ExtractElementInst>(value) &&
         any_of(cast<User>(value)->operands(),
                [&](const Value* operand) { return comesFromVolatile(operand, depth - 1); });
}

bool isTested(const Value& value, unsigned depth) {
  return depth != 0 && any_of(value.uses(), [&](const Use& use) {
           const User& user = *use.getUser();
           if (isa<ICmpInst>(user))
             return !comesFromVolatile(user.getOperand(1 - use.getOperandNo()), kDepth / 2);
           const bool picksBits = isa<BinaryOperator>(user) && isa<Constant>(user.getOperand(1));
           return isa<BranchInst, SwitchInst>(user) ||
                  ((picksBits || isa<CastInst, PHINode, FreezeInst>(user)) &&
                   isTested(user, depth - 1));
         });
}

/// A guess that is kept in a struct is taken apart and put together again.
bool isFirstGuess(const Value& value, unsigned depth) {
  return depth != 0 && any_of(value.uses(), [&](const Use& use) {
           const auto& user = *cast<Instruction>(use.getUser());
           if (isa<AtomicCmpXchgInst>(user))
             return use.getOperandNo() == 1;
           const bool movesBits =
               isa<PHINode, BitCastInst, FreezeInst, TruncInst, ZExtInst>(user) || user.isShift() ||
               user.getOpcode() == Instruction::Or;
           return movesBits && isFirstGuess(user, depth - 1);
         });
}

std::uint32_t usedComponents(const Value& value, unsigned depth);

/// The same for the scalar or vector at `path` in `aggregate`.
std::uint32_t usedInMember(const Value& aggregate, ArrayRef<unsigned> path, unsigned depth) {
  if (path.empty())
    return usedComponents(aggregate, depth);
  std::uint32_t used = 0;
  for (const Use& use : aggregate.uses()) {
    const User& user = *use.getUser();
    if (const auto* extract = dyn_cast<ExtractValueInst>(&user)) {
      if (extract->getNumIndices() > path.size())
        return kAll;
      if (extract->getIndices() == path.take_front(extract->getNumIndices()))
        used |= usedInMember(user, path.drop_front(extract->getNumIndices()), depth);
    } else if (const auto* insert = dyn_cast<InsertValueInst>(&user)) {
      SmallVector<unsigned> outer(use.getOperandNo() == 0 ? ArrayRef<unsigned>()
                                                          : insert->getIndices());
      append_range(outer, path);
      used |= usedInMember(user, outer, depth);
    } else {
      return kAll;
    }
  }
  return used;
}

std::uint32_t usedThrough(const Use& use, unsigned depth) {
  const User& user = *use.getUser();
  if (const auto* insert = dyn_cast<InsertValueInst>(&user);
      insert && use.getOperandNo() == 1 && depth != 0)
    return usedInMember(user, insert->getIndices(), depth - 1);
  if (depth == 0 ||
      !isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst, BitCastInst>(user))
    return kAll;
  const std::uint32_t used = usedComponents(user, depth - 1);
  if (used == 0)
    return 0;
  const auto* vector = dyn_cast<FixedVectorType>(use->getType());
  const auto* result = dyn_cast<FixedVectorType>(user.getType());
  if (!vector || vector->getNumElements() > 32 || (result && result->getNumElements() > 32))
    return kAll;
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&user)) {
    std::uint32_t picked = 0;
    for (const auto [index, source] : enumerate(shuffle->getShuffleMask()))
      if (source >= 0 && (used >> index & 1) != 0 &&
          source / vector->getNumElements() == use.getOperandNo())
        picked |= 1U << source % vector->getNumElements();
    return picked;
  }
  const auto* index = dyn_cast<ConstantInt>(user.getOperand(user.getNumOperands() - 1));
  if (!index || index->uge(32))
    return kAll;
  const std::uint32_t bit = 1U << index->getZExtValue();
  return isa<ExtractElementInst>(user) ? bit : used & ~bit;
}

std::uint32_t usedComponents(const Value& value, unsigned depth) {
  std::uint32_t used = 0;
  for (const Use& use : value.uses())
    used |= usedThrough(use, depth);
  return used;
}

} // namespace

Waits findWaits(Function& function) {
  Waits waits;
  const DominatorTree tree(function);
  const LoopInfo loops(tree);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock*> exiting;
    loop->getExitingBlocks(exiting);
    Slice slice;
    for (const BasicBlock* block : exiting)
      slice.insert(block->getTerminator());
    close(slice, *loop, /*withControl=*/true);
    const auto reads = make_filter_range(slice, readsMemory);
    waits.loopEndingReads.insert(reads.begin(), reads.end());
    if (any_of(slice, [&](const Instruction* each) { return changesByItself(*each, *loop); }))
      continue;
    waits.awaitedReads.insert(reads.begin(), reads.end());
    waits.blocks.insert(loop->block_begin(), loop->block_end());
    waits.loops.push_back(
        {loop->getHeader(), reads.empty() ? loop->getHeader()->getTerminator() : *reads.begin()});
  }
  return waits;
}

bool isTested(const LoadInst& load) {
  return isTested(load, kDepth);
}

bool isFirstGuess(const LoadInst& load) {
  return isFirstGuess(load, kDepth + 2);
}

bool isNeverRead(const Value& pointer) {
  return isa<AllocaInst>(pointer) && all_of(pointer.uses(), [](const Use& use) {
           return isa<LifetimeIntrinsic>(use.getUser()) ||
                  (isa<MemIntrinsic>(use.getUser()) && use.getOperandNo() == 0);
         });
}

std::uint32_t usedComponents(const LoadInst& load) {
  return usedComponents(load, kDepth);
}

} // namespace cw::check
