// Barriers, fences and atomics.
//
//   barrier(CLK_LOCAL_MEM_FENCE)   →   cw.barrier(group, group, local)
//   atomic_inc(p)                  →   atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
//
// The kernel IR needs constant orders, scopes and flags. One that is not becomes the strongest.
#include "frontend/opencl/built_ins.hpp"
#include "ir/kernel_info.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace cw::frontend::opencl {
using namespace llvm;
using ir::MemoryOrder;
using ir::Scope;
namespace {

/// Looks up an operand that is one of OpenCL C's enumerators.
template <class T, std::size_t N>
T decode(const Value* operand, const std::array<T, N>& table, T strongest) {
  const auto* constant = dyn_cast<ConstantInt>(operand);
  return constant && constant->getZExtValue() < N ? table[constant->getZExtValue()] : strongest;
}

Scope scopeOf(const Value* operand) {
  using enum Scope;
  return decode(operand, std::array{WorkItem, Group, Device, System, Subgroup}, System);
}

MemoryOrder orderOf(const Value* operand) {
  using enum MemoryOrder;
  return decode(operand, std::array{Relaxed, Acquire, Acquire, Release, AcquireRelease},
                Sequential);
}

/// OpenCL C's fence flags have the values of the kernel IR's.
unsigned spacesOf(const Value* flags) {
  constexpr unsigned kAll = ir::kLocalSpaceBit | ir::kGlobalSpaceBit | ir::kImageSpaceBit;
  const auto* constant = dyn_cast<ConstantInt>(flags);
  return constant ? constant->getZExtValue() & kAll : kAll;
}

template <class First>
Value* emit(const BuiltInCall& site, ir::Op op, First first, Scope scope) {
  IRBuilderBase& builder = site.builder;
  return ir::createCall(builder, op,
                        {builder.getInt32(static_cast<unsigned>(first)),
                         builder.getInt32(static_cast<unsigned>(scope)),
                         builder.getInt32(spacesOf(site.operand(0)))});
}

AtomicOrdering toLlvm(MemoryOrder order) {
  using enum AtomicOrdering;
  constexpr std::array kOrders{Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent};
  return kOrders[static_cast<unsigned>(order)];
}

/// An access that only loads has nothing to release.
AtomicOrdering forLoad(AtomicOrdering order) {
  return AtomicCmpXchgInst::getStrongestFailureOrdering(order);
}

AtomicOrdering forStore(AtomicOrdering order) {
  if (order == AtomicOrdering::Acquire)
    return AtomicOrdering::Monotonic;
  return order == AtomicOrdering::AcquireRelease ? AtomicOrdering::Release : order;
}

/// One call of an atomic function, with the order and the scope that it states or implies.
class Atomic {
public:
  Atomic(const BuiltInCall& site, MemoryOrder order) : site_(site), order_(toLlvm(order)) {
    Scope scope = Scope::Device;
    bool hasOrder = false;
    for (const auto [index, parameter] : enumerate(site.signature.parameters)) {
      if (parameter.scalar == "12memory_scope") {
        scope = scopeOf(site.operand(index));
      } else if (parameter.scalar == "12memory_order") {
        const AtomicOrdering stated = toLlvm(orderOf(site.operand(index)));
        order_ = std::exchange(hasOrder, true) ? getMergedAtomicOrdering(order_, stated) : stated;
      }
    }
    if (pointer()->getType()->getPointerAddressSpace() ==
            static_cast<unsigned>(ir::AddressSpace::Local) &&
        scope > Scope::Group)
      scope = Scope::Group;
    constexpr std::array kNames{"singlethread", "subgroup", "workgroup", "device", ""};
    scope_ = site.call.getContext().getOrInsertSyncScopeID(kNames[static_cast<unsigned>(scope)]);
  }

  [[nodiscard]] Value* load() const {
    LoadInst* load = site_.builder.CreateLoad(site_.call.getType(), pointer());
    load->setAtomic(forLoad(order_), scope_);
    return load;
  }

  Value* store(Value* value) const {
    StoreInst* store = site_.builder.CreateStore(value, pointer());
    store->setAtomic(forStore(order_), scope_);
    return store;
  }

  Value* modify(AtomicRMWInst::BinOp operation, Value* value) const {
    return site_.builder.CreateAtomicRMW(operation, pointer(), value, {}, order_, scope_);
  }

  /// Gives the old value's bits, and whether it was replaced.
  [[nodiscard]] std::pair<Value*, Value*> compareExchange(Value* expected, Value* desired) const {
    IRBuilderBase& builder = site_.builder;
    Type* bits = builder.getIntNTy(desired->getType()->getScalarSizeInBits());
    Value* both = builder.CreateAtomicCmpXchg(pointer(), builder.CreateBitCast(expected, bits),
                                              builder.CreateBitCast(desired, bits), {}, order_,
                                              forLoad(order_), scope_);
    return {builder.CreateExtractValue(both, 0), builder.CreateExtractValue(both, 1)};
  }

private:
  [[nodiscard]] Value* pointer() const { return site_.operand(0); }

  const BuiltInCall& site_;
  AtomicOrdering order_;
  SyncScope::ID scope_;
};

AtomicRMWInst::BinOp modificationNamed(StringRef name, bool isSigned, bool isFloat) {
  if (isFloat)
    return StringSwitch<AtomicRMWInst::BinOp>(name)
        .Case("add", AtomicRMWInst::FAdd)
        .Case("sub", AtomicRMWInst::FSub)
        .Case("min", AtomicRMWInst::FMin)
        .Case("max", AtomicRMWInst::FMax)
        .Default(AtomicRMWInst::Xchg);
  return StringSwitch<AtomicRMWInst::BinOp>(name)
      .Cases({"add", "inc"}, AtomicRMWInst::Add)
      .Cases({"sub", "dec"}, AtomicRMWInst::Sub)
      .Cases({"xchg", "exchange"}, AtomicRMWInst::Xchg)
      .Case("and", AtomicRMWInst::And)
      .Case("or", AtomicRMWInst::Or)
      .Case("xor", AtomicRMWInst::Xor)
      .Case("min", isSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
      .Case("max", isSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
      .Default(AtomicRMWInst::BAD_BINOP);
}

} // namespace

Value* lowerSynchronisation(const BuiltInCall& site) {
  using ir::Op;
  const StringRef name = site.signature.name;
  if (name == "barrier" || name == "work_group_barrier")
    return emit(site, Op::Barrier, Scope::Group,
                site.call.arg_size() > 1 ? std::max(scopeOf(site.operand(1)), Scope::Group)
                                         : Scope::Group);
  if (name == "atomic_work_item_fence")
    return emit(site, Op::Fence, orderOf(site.operand(1)), scopeOf(site.operand(2)));
  if (name != "mem_fence" && name != "read_mem_fence" && name != "write_mem_fence")
    return nullptr;
  // OpenCL C 1.2 has no other fence, so programs use these between groups.
  const bool isLocal = spacesOf(site.operand(0)) == ir::kLocalSpaceBit;
  return emit(site, Op::Fence, MemoryOrder::AcquireRelease, isLocal ? Scope::Group : Scope::Device);
}

Value* lowerAtomic(const BuiltInCall& site) {
  StringRef name = site.signature.name;
  if (!name.consume_front("atomic_") && !name.consume_front("atom_"))
    return nullptr;
  name.consume_back("_explicit");
  name.consume_front("fetch_");
  IRBuilderBase& builder = site.builder;
  const Parameter& target = site.signature.parameters.front();
  const Atomic atomic(site, target.pointer.contains("_Atomic") ? MemoryOrder::Sequential
                                                               : MemoryOrder::Relaxed);
  if (name == "init")
    return builder.CreateStore(site.operand(1), site.operand(0));
  if (name == "load")
    return atomic.load();
  if (name == "store")
    return atomic.store(site.operand(1));
  if (name == "flag_clear")
    return atomic.store(builder.getInt32(0));
  if (name == "flag_test_and_set")
    return builder.CreateIsNotNull(atomic.modify(AtomicRMWInst::Xchg, builder.getInt32(1)));
  if (name == "cmpxchg")
    return atomic.compareExchange(site.operand(1), site.operand(2)).first;
  if (name.starts_with("compare_exchange_")) {
    Value* expected = builder.CreateLoad(site.operand(2)->getType(), site.operand(1));
    const auto [old, replaced] = atomic.compareExchange(expected, site.operand(2));
    builder.CreateStore(builder.CreateBitCast(old, expected->getType()), site.operand(1));
    return replaced;
  }
  const AtomicRMWInst::BinOp operation =
      modificationNamed(name, target.isSigned(), site.call.getType()->isFloatingPointTy());
  if (operation == AtomicRMWInst::BAD_BINOP)
    return nullptr;
  return atomic.modify(operation, site.call.arg_size() == 1
                                      ? ConstantInt::get(site.call.getType(), 1)
                                      : site.operand(1));
}

} // namespace cw::frontend::opencl
