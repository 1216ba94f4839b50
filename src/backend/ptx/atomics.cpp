// Gives atomics and fences the scopes that NVPTX knows, and writes out each atomicrmw, whose order
// and scope NVPTX would drop. Runs after optimisation, when pointers' address spaces are known.
//
//   atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("workgroup") acquire
//     →   call i32 asm "atom.acquire.cta.global.add.u32 $0, [$1], $2;"
//
// An update for which there is no instruction becomes a loop around cmpxchg, which keeps both.
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <array>

namespace cw::ptx {
using namespace llvm;
namespace {

struct NativeUpdate {
  AtomicRMWInst::BinOp operation;
  StringLiteral mnemonic; ///< Without the width.
  unsigned widest;
};

/// Each also exists in 32 bits.
constexpr std::array kNativeUpdates{
    NativeUpdate{AtomicRMWInst::Xchg, "exch.b", 64},
    NativeUpdate{AtomicRMWInst::Add, "add.u", 64},
    NativeUpdate{AtomicRMWInst::Sub, "add.u", 64}, // Of the negated operand.
    NativeUpdate{AtomicRMWInst::And, "and.b", 64},
    NativeUpdate{AtomicRMWInst::Or, "or.b", 64},
    NativeUpdate{AtomicRMWInst::Xor, "xor.b", 64},
    NativeUpdate{AtomicRMWInst::Max, "max.s", 64},
    NativeUpdate{AtomicRMWInst::Min, "min.s", 64},
    NativeUpdate{AtomicRMWInst::UMax, "max.u", 64},
    NativeUpdate{AtomicRMWInst::UMin, "min.u", 64},
    NativeUpdate{AtomicRMWInst::FAdd, "add.f", 64},
    NativeUpdate{AtomicRMWInst::FSub, "add.f", 64}, // Likewise.
    NativeUpdate{AtomicRMWInst::UIncWrap, "inc.u", 32},
    NativeUpdate{AtomicRMWInst::UDecWrap, "dec.u", 32},
};

/// A scope's name in NVPTX's IR, and in PTX.
struct ScopeNames {
  StringLiteral ir;
  StringLiteral ptx;
};

ScopeNames scopeOf(const Instruction& atomic) {
  const StringRef name = *atomic.getContext().getSyncScopeName(*getAtomicSyncScopeID(&atomic));
  if (name.empty())
    return {"", "sys"};
  return name == "device" ? ScopeNames{"device", "gpu"} : ScopeNames{"block", "cta"};
}

StringRef orderName(AtomicOrdering order) {
  if (isAcquireOrStronger(order))
    return isReleaseOrStronger(order) ? "acq_rel" : "acquire";
  return isReleaseOrStronger(order) ? "release" : "relaxed";
}

StringRef spaceName(unsigned space) {
  switch (static_cast<ir::AddressSpace>(space)) {
  case ir::AddressSpace::Global:
    return ".global";
  case ir::AddressSpace::Local:
    return ".shared";
  default:
    return "";
  }
}

IntegerType* bitsOf(const AtomicRMWInst& update) {
  return IntegerType::get(update.getContext(),
                          update.getDataLayout().getTypeSizeInBits(update.getType()));
}

const NativeUpdate* findNative(const AtomicRMWInst& update) {
  const unsigned width = bitsOf(update)->getBitWidth();
  if (width < 32 || update.getType()->isVectorTy())
    return nullptr;
  for (const NativeUpdate& native : kNativeUpdates)
    if (native.operation == update.getOperation() && width <= native.widest)
      return &native;
  return nullptr;
}

void emitNative(AtomicRMWInst& update, const NativeUpdate& native) {
  IRBuilder<> builder(&update);
  Value* operand = update.getValOperand();
  if (update.getOperation() == AtomicRMWInst::Sub)
    operand = builder.CreateNeg(operand);
  else if (update.getOperation() == AtomicRMWInst::FSub)
    operand = builder.CreateFNeg(operand);
  if (update.getOrdering() == AtomicOrdering::SequentiallyConsistent)
    builder.CreateFence(update.getOrdering(), update.getSyncScopeID());

  IntegerType* bits = bitsOf(update);
  const std::string form = ("." + orderName(update.getOrdering()) + "." + scopeOf(update).ptx +
                            spaceName(update.getPointerAddressSpace()) + "." + native.mnemonic +
                            Twine(bits->getBitWidth()))
                               .str();
  const std::string kind = bits->getBitWidth() == 32 ? "r" : "l";
  Value* pointer = update.getPointerOperand();
  const auto call = [&](Type* result, const std::string& text, const std::string& outputs) {
    return builder.CreateCall(
        InlineAsm::get(FunctionType::get(result, {pointer->getType(), bits}, false), text,
                       outputs + "l," + kind + ",~{memory}", /*hasSideEffects=*/true),
        {pointer, builder.CreateBitOrPointerCast(operand, bits)});
  };
  // A reduction does not wait for the old value, and the driver does not always make it one.
  if (update.use_empty() && update.getOperation() != AtomicRMWInst::Xchg &&
      !isAcquireOrStronger(update.getOrdering())) {
    call(builder.getVoidTy(), "red" + form + " [$0], $1;", "");
    update.eraseFromParent();
    return;
  }
  Value* old = call(bits, "atom" + form + " $0, [$1], $2;", "=" + kind + ",");
  replaceInstruction(update, builder.CreateBitOrPointerCast(old, update.getType()));
}

void emitLoop(AtomicRMWInst& update) {
  BasicBlock* before = update.getParent();
  BasicBlock* after = before->splitBasicBlock(&update);
  BasicBlock* loop = BasicBlock::Create(update.getContext(), "", after->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);

  IRBuilder<> builder(before->getTerminator());
  IntegerType* bits = bitsOf(update);
  LoadInst* guess = builder.CreateAlignedLoad(bits, update.getPointerOperand(), update.getAlign());
  guess->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());

  builder.SetInsertPoint(loop);
  PHINode* expected = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitOrPointerCast(expected, update.getType());
  Value* wanted = buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  Value* exchange = builder.CreateAtomicCmpXchg(
      update.getPointerOperand(), expected, builder.CreateBitOrPointerCast(wanted, bits),
      update.getAlign(), update.getOrdering(), AtomicOrdering::Monotonic, update.getSyncScopeID());
  expected->addIncoming(guess, before);
  expected->addIncoming(builder.CreateExtractValue(exchange, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(exchange, 1), after, loop);
  replaceInstruction(update, old);
}

/// The hardware has no atomics on private memory, and none is needed.
bool isPrivate(const Value* pointer) {
  return isa<AllocaInst>(getUnderlyingObject(pointer, 0));
}

} // namespace

void lowerAtomics(Module& module) {
  for (AtomicCmpXchgInst* exchange : instructionsOf<AtomicCmpXchgInst>(module))
    if (isPrivate(exchange->getPointerOperand()))
      lowerAtomicCmpXchgInst(exchange);
  for (AtomicRMWInst* update : instructionsOf<AtomicRMWInst>(module)) {
    if (isPrivate(update->getPointerOperand()))
      lowerAtomicRMWInst(update);
    else if (const NativeUpdate* native = findNative(*update))
      emitNative(*update, *native);
    else
      emitLoop(*update);
  }
  for (Instruction* atomic : instructionsOf<Instruction>(module))
    if (atomic->isAtomic())
      setAtomicSyncScopeID(atomic, module.getContext().getOrInsertSyncScopeID(scopeOf(*atomic).ir));
}

} // namespace cw::ptx
