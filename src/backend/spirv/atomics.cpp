// Gives each atomic its SPIR-V instruction. One that has none, or is narrower than what its region
// can update, becomes a compare-and-swap loop on the integer around it.
//
//   atomicrmw fmax ptr %p, float %x      →      do %old = ..
//                                               while (OpAtomicCompareExchange %p, max(%old, %x))
#include "backend/spirv/memory.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr std::pair<AtomicRMWInst::BinOp, spv::Op> kUpdates[] = {
    {AtomicRMWInst::Xchg, spv::OpAtomicExchange}, {AtomicRMWInst::Add, spv::OpAtomicIAdd},
    {AtomicRMWInst::Sub, spv::OpAtomicISub},      {AtomicRMWInst::And, spv::OpAtomicAnd},
    {AtomicRMWInst::Or, spv::OpAtomicOr},         {AtomicRMWInst::Xor, spv::OpAtomicXor},
    {AtomicRMWInst::Max, spv::OpAtomicSMax},      {AtomicRMWInst::Min, spv::OpAtomicSMin},
    {AtomicRMWInst::UMax, spv::OpAtomicUMax},     {AtomicRMWInst::UMin, spv::OpAtomicUMin},
};

AtomicOrdering orderOf(const Instruction& atomic) {
  if (const auto* load = dyn_cast<LoadInst>(&atomic))
    return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&atomic))
    return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&atomic))
    return update->getOrdering();
  return cast<AtomicCmpXchgInst>(atomic).getMergedOrdering();
}

class Atomic {
public:
  Atomic(const Access& access, const Target& target)
      : atomic_(*access.instruction), region_(*access.region), builder_(&atomic_),
        pointer_(accessedPointer(atomic_)), type_(accessedType(atomic_)), order_(orderOf(atomic_)),
        bits_(builder_.getIntNTy(atomic_.getDataLayout().getTypeStoreSizeInBits(type_))),
        container_(builder_.getIntNTy(std::max({32U, 8 * region_.unit(), bits_->getBitWidth()}))),
        scope_(
            builder_.getInt32(scopeOf(region_.isGlobal() ? scopeOf(atomic_) : ir::Scope::Group))),
        addsFloats_(region_.isGlobal() ? target.globalFloatAtomicAdd
                                       : target.localFloatAtomicAdd && region_.unit() == 0) {}

  void lower() {
    // Vulkan has no sequential order. A full fence before each such access is what hardware uses.
    if (order_ == AtomicOrdering::SequentiallyConsistent)
      createInstruction(builder_, spv::OpMemoryBarrier, builder_.getVoidTy(),
                        {scope_, semantics(AtomicOrdering::AcquireRelease)});
    Value* old = bits_ == container_ ? direct() : nullptr;
    if (!old)
      old = byLoop();
    if (isa<AtomicCmpXchgInst>(atomic_)) {
      Value* same = builder_.CreateICmpEQ(old, atomic_.getOperand(1));
      old = builder_.CreateInsertValue(
          builder_.CreateInsertValue(PoisonValue::get(atomic_.getType()), old, 0), same, 1);
    }
    replace(atomic_, old);
  }

private:
  Value* semantics(AtomicOrdering order) { return builder_.getInt32(semanticsOf(order)); }
  Value* bitsOf(unsigned operand) { return toBits(builder_, atomic_.getOperand(operand)); }

  Value* load(Place place, AtomicOrdering order) {
    return createAtomic(
        builder_, spv::OpAtomicLoad, container_, place,
        {scope_, semantics(isAcquireOrStronger(order) ? AtomicOrdering::Acquire
                                                      : AtomicOrdering::Monotonic)});
  }

  Value* compareAndSwap(Place place, Value* expected, Value* desired) {
    const AtomicOrdering failure =
        isAcquireOrStronger(order_) ? AtomicOrdering::Acquire : AtomicOrdering::Monotonic;
    return createAtomic(builder_, spv::OpAtomicCompareExchange, container_, place,
                        {scope_, semantics(order_), semantics(failure), desired, expected});
  }

  /// The old value, or null if there is no instruction.
  Value* direct() {
    const auto place = [&](Type* type) { return region_.locate(builder_, pointer_, 0, type); };
    if (isa<LoadInst>(atomic_))
      return fromBits(builder_, load(place(bits_), order_), type_);
    if (isa<StoreInst>(atomic_)) {
      const AtomicOrdering order =
          isReleaseOrStronger(order_) ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
      return createAtomic(builder_, spv::OpAtomicStore, builder_.getVoidTy(), place(bits_),
                          {scope_, semantics(order), bitsOf(0)});
    }
    if (isa<AtomicCmpXchgInst>(atomic_))
      return fromBits(builder_, compareAndSwap(place(bits_), bitsOf(1), bitsOf(2)), type_);

    const AtomicRMWInst::BinOp operation = cast<AtomicRMWInst>(atomic_).getOperation();
    if (operation == AtomicRMWInst::FAdd && type_->isFloatTy() && addsFloats_)
      return createAtomic(builder_, spv::OpAtomicFAddEXT, type_, place(type_),
                          {scope_, semantics(order_), atomic_.getOperand(1)});
    for (const auto& [known, op] : kUpdates)
      if (known == operation)
        return fromBits(
            builder_,
            createAtomic(builder_, op, bits_, place(bits_), {scope_, semantics(order_), bitsOf(1)}),
            type_);
    return nullptr;
  }

  Value* updated(Value* old) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&atomic_))
      return buildAtomicRMWValue(update->getOperation(), builder_, old, update->getValOperand());
    if (isa<StoreInst>(atomic_))
      return atomic_.getOperand(0);
    return builder_.CreateSelect(builder_.CreateICmpEQ(old, atomic_.getOperand(1)),
                                 atomic_.getOperand(2), old);
  }

  Value* byLoop() {
    const auto [place, bit] = region_.locateWithin(builder_, pointer_, 0, container_);
    Value* shift = bits_ == container_ ? ConstantInt::get(container_, 0) : bit;
    const auto extract = [&](Value* whole) {
      return builder_.CreateTrunc(builder_.CreateLShr(whole, shift), bits_);
    };
    if (isa<LoadInst>(atomic_))
      return fromBits(builder_, extract(load(place, order_)), type_);

    Value* first = load(place, AtomicOrdering::Monotonic);
    BasicBlock* before = atomic_.getParent();
    BasicBlock* loop = before->splitBasicBlock(&atomic_);
    BasicBlock* after = loop->splitBasicBlock(&atomic_);
    loop->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(loop);
    PHINode* expected = builder_.CreatePHI(container_, 2);
    Value* oldBits = extract(expected);
    Value* old = fromBits(builder_, oldBits, type_);
    Value* change = builder_.CreateZExt(builder_.CreateXor(oldBits, toBits(builder_, updated(old))),
                                        container_);
    Value* seen = compareAndSwap(place, expected,
                                 builder_.CreateXor(expected, builder_.CreateShl(change, shift)));
    builder_.CreateCondBr(builder_.CreateICmpEQ(seen, expected), after, loop);
    expected->addIncoming(first, before);
    expected->addIncoming(seen, loop);
    builder_.SetInsertPoint(&atomic_);
    return old;
  }

  Instruction& atomic_;
  Region& region_;
  Builder builder_;
  Value* pointer_;
  Type* type_;
  AtomicOrdering order_;
  IntegerType* bits_;
  IntegerType* container_;
  Value* scope_;
  bool addsFloats_;
};

} // namespace

void lowerAtomic(const Access& access, const Target& target) {
  Atomic(access, target).lower();
}

} // namespace cw::spirv
