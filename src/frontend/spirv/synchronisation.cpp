// Barriers and atomics. Each keeps the scope, the order and the kinds of memory that it states.
#include "frontend/spirv/translation.hpp"
#include "ir/kernel_info.hpp"

namespace cw::frontend::spirv {
using namespace spv;
using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using llvm::Value;
namespace {

const std::map<Op, AtomicRMWInst::BinOp> kUpdates{
    {OpAtomicExchange, AtomicRMWInst::Xchg},  {OpAtomicIIncrement, AtomicRMWInst::Add},
    {OpAtomicIDecrement, AtomicRMWInst::Sub}, {OpAtomicIAdd, AtomicRMWInst::Add},
    {OpAtomicISub, AtomicRMWInst::Sub},       {OpAtomicSMin, AtomicRMWInst::Min},
    {OpAtomicUMin, AtomicRMWInst::UMin},      {OpAtomicSMax, AtomicRMWInst::Max},
    {OpAtomicUMax, AtomicRMWInst::UMax},      {OpAtomicAnd, AtomicRMWInst::And},
    {OpAtomicOr, AtomicRMWInst::Or},          {OpAtomicXor, AtomicRMWInst::Xor},
    {OpAtomicFAddEXT, AtomicRMWInst::FAdd},   {OpAtomicFMinEXT, AtomicRMWInst::FMin},
    {OpAtomicFMaxEXT, AtomicRMWInst::FMax}};

ir::Scope scopeOf(Translation& t, Id id) {
  switch (t.constantOr(id, ScopeCrossDevice)) {
  case ScopeCrossDevice:
    return ir::Scope::System;
  case ScopeWorkgroup:
    return ir::Scope::Group;
  case ScopeSubgroup:
    return ir::Scope::Subgroup;
  case ScopeInvocation:
    return ir::Scope::WorkItem;
  default:
    return ir::Scope::Device;
  }
}

std::uint64_t semanticsOf(Translation& t, Id id) {
  return t.constantOr(
      id, MemorySemanticsSequentiallyConsistentMask | MemorySemanticsWorkgroupMemoryMask |
              MemorySemanticsCrossWorkgroupMemoryMask | MemorySemanticsImageMemoryMask);
}

ir::MemoryOrder orderOf(std::uint64_t semantics) {
  using enum ir::MemoryOrder;
  if ((semantics & MemorySemanticsSequentiallyConsistentMask) != 0)
    return Sequential;
  if ((semantics & MemorySemanticsAcquireReleaseMask) != 0)
    return AcquireRelease;
  if ((semantics & MemorySemanticsAcquireMask) != 0)
    return Acquire;
  return (semantics & MemorySemanticsReleaseMask) != 0 ? Release : Relaxed;
}

unsigned spacesOf(std::uint64_t semantics) {
  const auto has = [&](unsigned mask, unsigned bits) { return (semantics & mask) != 0 ? bits : 0; };
  return has(MemorySemanticsWorkgroupMemoryMask, ir::kLocalSpaceBit) |
         has(MemorySemanticsUniformMemoryMask | MemorySemanticsCrossWorkgroupMemoryMask |
                 MemorySemanticsAtomicCounterMemoryMask,
             ir::kGlobalSpaceBit) |
         has(MemorySemanticsImageMemoryMask, ir::kImageSpaceBit);
}

Value* number(Translation& t, auto value) {
  return t.b.getInt32(static_cast<unsigned>(value));
}

void fence(Translation& t, ir::Scope scope, std::uint64_t semantics) {
  if (spacesOf(semantics) == 0)
    return;
  const ir::MemoryOrder order = orderOf(semantics);
  // Older compilers leave the order out.
  t.call(ir::Op::Fence,
         {number(t, order == ir::MemoryOrder::Relaxed ? ir::MemoryOrder::AcquireRelease : order),
          number(t, scope), number(t, spacesOf(semantics))});
}

void barrier(Translation& t, const Inst& inst) {
  const ir::Scope execution = scopeOf(t, inst[0]);
  const ir::Scope memory = scopeOf(t, inst[1]);
  const std::uint64_t semantics = semanticsOf(t, inst[2]);
  if (execution > ir::Scope::Group)
    t.refuse("a barrier can wait for at most a work group");
  if (execution == ir::Scope::Group) {
    t.call(ir::Op::Barrier,
           {number(t, execution), number(t, memory), number(t, spacesOf(semantics))});
    return;
  }
  if (memory > ir::Scope::Subgroup)
    fence(t, memory, semantics);
  if (execution == ir::Scope::Subgroup)
    t.call(ir::Op::SubgroupBarrier, t.call(ir::Op::SubgroupActiveMask));
}

/// `first` is the place of the pointer, which the scope, the semantics and the values follow.
Value* atomic(Translation& t, const Inst& inst, std::size_t first) {
  constexpr std::array kScopes{"singlethread", "subgroup", "workgroup", "device", ""};
  constexpr std::array kOrders{AtomicOrdering::Monotonic, AtomicOrdering::Acquire,
                               AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
                               AtomicOrdering::SequentiallyConsistent};
  Value* pointer = t.value(inst[first]);
  ir::Scope scope = scopeOf(t, inst[first + 1]);
  if (pointer->getType()->getPointerAddressSpace() ==
      static_cast<unsigned>(ir::AddressSpace::Local))
    scope = std::min(scope, ir::Scope::Group);
  const llvm::SyncScope::ID sync =
      t.b.getContext().getOrInsertSyncScopeID(kScopes[static_cast<unsigned>(scope)]);
  const AtomicOrdering order =
      kOrders[static_cast<unsigned>(orderOf(semanticsOf(t, inst[first + 2])))];
  const AtomicOrdering ofLoad = llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order);

  if (inst.op == OpAtomicFlagTestAndSet)
    return t.b.CreateIsNotNull(
        t.b.CreateAtomicRMW(AtomicRMWInst::Xchg, pointer, t.b.getInt32(1), {}, order, sync));
  if (first == 0) {
    t.b.CreateStore(inst.op == OpAtomicStore ? t.value(inst[3]) : t.b.getInt32(0), pointer)
        ->setAtomic(order == AtomicOrdering::Acquire          ? AtomicOrdering::Monotonic
                    : order == AtomicOrdering::AcquireRelease ? AtomicOrdering::Release
                                                              : order,
                    sync);
    return nullptr;
  }
  llvm::Type* type = t.lower(t.type(inst[0]));
  if (inst.op == OpAtomicLoad) {
    llvm::LoadInst* load = t.b.CreateLoad(type, pointer);
    load->setAtomic(ofLoad, sync);
    return load;
  }
  if (const auto update = kUpdates.find(inst.op); update != kUpdates.end())
    return t.b.CreateAtomicRMW(update->second, pointer,
                               inst.size() > 5 ? t.value(inst[5]) : llvm::ConstantInt::get(type, 1),
                               {}, order, sync);
  return t.b.CreateExtractValue(
      t.b.CreateAtomicCmpXchg(pointer, t.value(inst[7]), t.value(inst[6]), {}, order, ofLoad, sync),
      0);
}

} // namespace

bool translateSynchronisation(Translation& t, const Inst& inst) {
  if (inst.op == OpControlBarrier)
    barrier(t, inst);
  else if (inst.op == OpMemoryBarrier)
    fence(t, scopeOf(t, inst[0]), semanticsOf(t, inst[1]));
  else if (inst.op == OpAtomicStore || inst.op == OpAtomicFlagClear)
    t.guarded(t.operand(inst[0]).inside, [&] { return atomic(t, inst, 0); });
  else if ((inst.op >= OpAtomicLoad && inst.op <= OpAtomicXor) || kUpdates.contains(inst.op) ||
           inst.op == OpAtomicFlagTestAndSet)
    t.define(inst, t.guarded(t.operand(inst[2]).inside, [&] { return atomic(t, inst, 2); }));
  else
    return false;
  return true;
}

} // namespace cw::frontend::spirv
