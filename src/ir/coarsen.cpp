// Gives each thread the work of several work-items. The kernel's ids are first written in terms of
// the thread's own and of the number of the copy, and then the copies are interleaved. For a
// work-item of four groups:
//
//   %g = call @cw.group_id(i32 0)              %g = call @cw.group_id(i32 0) * 4 + %copy
//   store %v, ptr addrspace(3) @tile      →    store %v, ptr addrspace(3) @tile + %copy * its size
//
// Groups that are left over run the kernel as it was. Merged work-items take turns, so a kernel in
// which one might wait for another, but at a barrier, is declined.
#include "ir/coarsening.hpp"
#include "ir/interleave.hpp"
#include "ir/operations.hpp"
#include "ir/pass_runner.hpp"
#include "ir/specialise.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace cw::ir {
using namespace llvm;
namespace {

using Kind = Coarsening::Kind;

constexpr unsigned kLocal = static_cast<unsigned>(AddressSpace::Local);
/// A longer kernel has enough to do between its loads, and no registers to spare.
constexpr unsigned kMostInstructions = 4000;

/// Loops are unrolled while they are still short, and ranges remove the tests for the grid's edges.
constexpr StringLiteral kPrepare =
    "function(sroa<modify-cfg>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop-unroll<O3;no-partial;no-runtime;no-peeling>,"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa<modify-cfg>,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,correlated-propagation,simplifycfg,adce,mergereturn,"
    "loop-simplify)";
constexpr StringLiteral kTidy = "globaldce,function(early-cse,instcombine<no-verify-fixpoint>,"
                                "correlated-propagation,simplifycfg)";

bool mayWait(const Instruction& instruction) {
  if (isa<AtomicRMWInst>(instruction))
    return !instruction.use_empty();
  return instruction.isAtomic() || instruction.isVolatile();
}

bool isPlainCall(const CallInst& call) {
  if (const std::optional<Op> op = operationOf(call))
    return op != Op::Printf;
  const Function* callee = call.getCalledFunction();
  if (!callee)
    return false;
  if (callee->isIntrinsic())
    return !call.mayHaveSideEffects() || isa<MemIntrinsic>(call) || isAssumeLikeIntrinsic(&call);
  return call.doesNotAccessMemory() && none_of(instructions(callee), [](const Instruction& inner) {
           const auto* further = dyn_cast<CallInst>(&inner);
           return further && !isa<IntrinsicInst>(further);
         });
}

void checkCode(const Function& kernel) {
  if (kernel.getInstructionCount() > kMostInstructions)
    declineCoarsening("it is too long");
  for (const Instruction& instruction : instructions(kernel)) {
    if (mayWait(instruction))
      declineCoarsening("a work-item might wait for another's atomic or volatile access");
    if (const auto* call = dyn_cast<CallInst>(&instruction); call && !isPlainCall(*call))
      declineCoarsening("it prints, traps, reads a clock, recurses or holds inline PTX");
  }
}

/// Computes the ids of one dimension at the start of a function, in 32 bits.
class Ids : public IRBuilder<> {
public:
  Ids(Function& body, unsigned dimension)
      : IRBuilder(&*body.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()), dimension_(dimension) {
    for (Instruction& instruction : instructions(body))
      if (const std::optional<Op> op = operationOf(instruction);
          (op == Op::GroupId || op == Op::LocalId) &&
          constantOperand(cast<CallInst>(instruction), 0) == dimension)
        queries_.push_back(&instruction);
  }

  Value* block(std::uint64_t count) { return below(Op::GroupId, count); }
  Value* thread(std::uint64_t count) { return below(Op::LocalId, count); }

  Value* add(Value* value, Value* other) { return CreateAdd(value, other, "", true, true); }
  Value* times(Value* value, unsigned by) { return CreateMul(value, getInt32(by), "", true, true); }

  /// Null leaves the answer as it is. Nothing more can be built afterwards.
  void answer(Value* group, Value* local) {
    Value* wide = group ? CreateZExt(group, getInt64Ty(), "", true) : nullptr;
    for (Instruction* query : queries_)
      if (Value* id = operationOf(*query) == Op::GroupId ? wide : local) {
        query->replaceAllUsesWith(id);
        query->eraseFromParent();
      }
  }

private:
  Value* below(Op op, std::uint64_t count) {
    CallInst* call = createCall(*this, op, getInt32(dimension_));
    const unsigned width = call->getType()->getIntegerBitWidth();
    call->addRangeRetAttr(ConstantRange(APInt(width, 0), APInt(width, count)));
    return CreateTrunc(call, getInt32Ty(), "", true, true);
  }

  unsigned dimension_;
  SmallVector<Instruction*> queries_;
};

class Coarsener {
public:
  Coarsener(Function& kernel, const LaunchFacts& facts)
      : kernel_(kernel), how_(facts.coarsening), size_((*facts.groupSize)[how_.dimension]),
        groups_((*facts.gridSize)[how_.dimension] / size_), split_(splitGroups(groups_, how_)) {}

  void pack() {
    Ids ids(kernel_, how_.dimension);
    Value* thread = ids.thread(std::uint64_t{size_} * how_.factor);
    Value* group = ids.add(ids.times(ids.block(divideCeil(groups_, how_.factor)), how_.factor),
                           ids.CreateUDiv(thread, ids.getInt32(size_)));
    auto* exists = cast<Instruction>(ids.CreateICmpULT(group, ids.getInt32(groups_)));
    ids.answer(group, ids.CreateURem(thread, ids.getInt32(size_)));
    BasicBlock* beyond = BasicBlock::Create(kernel_.getContext(), "beyond", &kernel_);
    ReturnInst::Create(kernel_.getContext(), beyond);
    branchUnless(*exists, *beyond);
  }

  void numberCopies() {
    const bool hasSingles = how_.kind != Kind::Items && split_.merged != split_.blocks();
    ValueToValueMapTy unused;
    merged_ = hasSingles ? CloneFunction(&kernel_, unused) : &kernel_;
    Ids ids(*merged_, how_.dimension);
    copyStructArguments(ids);
    Value* copy = createIndex(ids);
    const unsigned threads = size_ / how_.factor;
    if (how_.kind == Kind::Items)
      return ids.answer(nullptr, ids.add(ids.thread(threads), ids.times(copy, threads)));

    // The minimum changes nothing, but gives the range.
    Value* block = ids.CreateBinaryIntrinsic(Intrinsic::umin, ids.block(split_.blocks()),
                                             ids.getInt32(split_.merged - 1));
    Value* first = ids.add(ids.times(block, how_.factor), ids.getInt32(split_.head));
    if (how_.kind == Kind::Groups) {
      separateLocalMemory(ids, copy);
      return ids.answer(ids.add(first, copy), nullptr);
    }
    Value* thread = ids.thread(size_);
    Value* place = ids.times(ids.CreateURem(thread, ids.getInt32(threads)), how_.factor);
    ids.answer(ids.add(first, ids.CreateUDiv(thread, ids.getInt32(threads))), ids.add(place, copy));
  }

  void interleave() {
    if (any_of(instructions(*merged_), IsaPred<UnreachableInst>))
      declineCoarsening("some path through it has no end");
    if (index_->use_empty())
      declineCoarsening("its work-items all do the same");
    // The optimiser may have moved or repeated the call.
    Ids start(*merged_, how_.dimension);
    CallInst* index = start.CreateCall(index_);
    for (User* other : make_early_inc_range(index_->users()))
      if (other != index) {
        other->replaceAllUsesWith(index);
        cast<Instruction>(other)->eraseFromParent();
      }
    interleaveCopies(*merged_, *index, how_.factor);
    index_->eraseFromParent();
    if (merged_ != &kernel_)
      joinSingles();
  }

private:
  Value* createIndex(Ids& ids) {
    index_ = Function::Create(FunctionType::get(ids.getInt32Ty(), false), Function::ExternalLinkage,
                              "cw.copy", kernel_.getParent());
    index_->setDoesNotAccessMemory();
    index_->setDoesNotThrow();
    index_->setWillReturn();
    CallInst* index = ids.CreateCall(index_);
    index->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, how_.factor)));
    index->addRetAttr(Attribute::NoUndef);
    return index;
  }

  /// A work-item may write to its own.
  void copyStructArguments(Ids& ids) {
    for (Argument& argument : merged_->args()) {
      if (!argument.hasByValAttr() || argument.use_empty())
        continue;
      const Align alignment = argument.getParamAlign().valueOrOne();
      AllocaInst* own =
          IRBuilder<>(&merged_->front().front()).CreateAlloca(argument.getParamByValType());
      own->setAlignment(std::max(own->getAlign(), alignment));
      argument.replaceAllUsesWith(own);
      ids.CreateMemCpy(own, alignment, &argument, alignment,
                       own->getAllocationSize(own->getDataLayout())->getFixedValue());
    }
  }

  /// The groups that run alone use the first share.
  void separateLocalMemory(Ids& ids, Value* copy) {
    const auto shift = [&](Value& memory, unsigned stride) {
      Value* own = ids.CreateInBoundsPtrAdd(&memory, ids.times(copy, stride));
      memory.replaceUsesWithIf(own, [&](const Use& use) {
        const auto* user = dyn_cast<Instruction>(use.getUser());
        return user && user != own && user->getFunction() == merged_;
      });
    };
    for (Argument& argument : merged_->args())
      if (argument.getType() == ids.getPtrTy(kLocal))
        shift(argument, how_.dynamicLocalBytes);

    Module& module = *kernel_.getParent();
    for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
      if (variable.getAddressSpace() != kLocal)
        continue;
      const DataLayout& layout = module.getDataLayout();
      const Align alignment = layout.getPreferredAlign(&variable);
      const unsigned stride = alignTo(layout.getTypeAllocSize(variable.getValueType()), alignment);
      Type* shares = ArrayType::get(ids.getInt8Ty(), std::uint64_t{stride} * how_.factor);
      variable.replaceInitializer(UndefValue::get(shares));
      variable.setAlignment(alignment);
      shift(variable, stride);
    }
  }

  /// Ends the kernel's first block just after `condition`.
  void branchUnless(Instruction& condition, BasicBlock& otherwise) {
    BasicBlock& entry = kernel_.front();
    for (Instruction& instruction : make_early_inc_range(entry))
      if (isa<AllocaInst>(instruction) && &instruction != &entry.front())
        instruction.moveBefore(entry.begin());
    BasicBlock* rest = entry.splitBasicBlock(condition.getNextNode());
    entry.getTerminator()->eraseFromParent();
    BranchInst::Create(rest, &otherwise, &condition, &entry);
  }

  void joinSingles() {
    Ids ids(kernel_, how_.dimension);
    Value* block = ids.block(split_.blocks());
    auto* isSingle = cast<Instruction>(ids.CreateICmpUGE(block, ids.getInt32(split_.merged)));
    Value* single = ids.CreateSub(block, ids.getInt32(split_.merged));
    Value* later = ids.CreateAdd(single, ids.getInt32(split_.merged * how_.factor));
    ids.answer(
        ids.CreateSelect(ids.CreateICmpULT(single, ids.getInt32(split_.head)), single, later),
        nullptr);

    BasicBlock& start = merged_->front();
    for (auto [own, original] : zip(merged_->args(), kernel_.args()))
      own.replaceAllUsesWith(&original);
    kernel_.splice(kernel_.end(), merged_);
    merged_->eraseFromParent();
    for (Instruction& instruction : make_early_inc_range(start))
      if (isa<AllocaInst>(instruction))
        instruction.moveBefore(kernel_.front().begin());
    branchUnless(*isSingle, start);
  }

  Function& kernel_;
  const Coarsening& how_;
  std::uint32_t size_;
  std::uint64_t groups_;
  GroupSplit split_;
  Function* merged_ = nullptr;
  Function* index_ = nullptr;
};

} // namespace

void coarsen(PassRunner& passes, Function& kernel, const LaunchFacts& facts) {
  Module& module = *kernel.getParent();
  Coarsener coarsener(kernel, facts);
  checkCode(kernel);
  if (facts.coarsening.kind == Kind::Packed)
    return passes.run("pack-groups", [&] { coarsener.pack(); });
  passes.run("number-copies", [&] {
    StripDebugInfo(module);
    for (GlobalVariable& variable : module.globals())
      if (variable.getAddressSpace() == kLocal)
        convertUsersOfConstantsToInstructions({&variable});
    coarsener.numberCopies();
  });
  passes.runLlvm("prepare-copies", kPrepare);
  passes.run("interleave", [&] { coarsener.interleave(); });
  passes.runLlvm("tidy-copies", kTidy);
  passes.run("share-addresses", [&] { shareAddresses(kernel); });
}

} // namespace cw::ir
