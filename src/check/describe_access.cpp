#include "check/describe_access.hpp"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>

namespace cw::check {
using namespace llvm;
namespace {

void describePurpose(const Instruction& access, const Waits& waits, Site& site) {
  site.endsLoop = waits.loopEndingReads.contains(&access);
  site.isAwaited = waits.awaitedReads.contains(&access);
  site.isInWait = waits.blocks.contains(access.getParent());
  if (const auto* copy = dyn_cast<MemTransferInst>(&access);
      copy && site.reads && isNeverRead(*copy->getRawDest()))
    site.componentBytes = 1;
  const auto* load = dyn_cast<LoadInst>(&access);
  if (!load)
    return;
  site.isAtomic |= isFirstGuess(*load);
  site.isTested = site.isVolatile && (site.isAwaited || isTested(*load));
  site.isFlag = site.isTested &&
                (site.endsLoop || isa<Argument, Constant>(
                                      load->getPointerOperand()->stripInBoundsConstantOffsets()));
  const auto* vector = dyn_cast<FixedVectorType>(load->getType());
  const unsigned count = vector ? vector->getNumElements() : 1;
  const std::uint32_t all = maskTrailingOnes<std::uint32_t>(std::min(count, 32U));
  const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(load->getType());
  site.usedComponents = usedComponents(*load) & all;
  if (site.usedComponents != all && bytes % count == 0)
    site.componentBytes = bytes / count;
}

void describeEffect(Instruction& access, const Use& address, Site& site) {
  site.isBlock = isa<MemIntrinsic>(access);
  site.writes = site.isBlock ? address.getOperandNo() == 0 : !isa<LoadInst>(access);
  site.reads = site.isBlock ? !site.writes : !isa<StoreInst>(access);
  site.isVolatile = !site.isBlock && access.isVolatile();
  site.isAtomic = access.isAtomic();
  site.spaces = kAllSpaces;
  site.ignoresOldValue = isa<AtomicRMWInst>(access) && access.use_empty() &&
                         cast<AtomicRMWInst>(access).getOperation() == AtomicRMWInst::Xchg;
  site.mayHavePadding = site.isBlock || access.getType()->isVectorTy() ||
                        (isa<LoadInst>(access) && access.getType()->isAggregateType());
  const auto note = [&](auto* typed, auto ordering) {
    site.alignment = typed->getAlign().value();
    site.releases = isReleaseOrStronger(ordering);
    if (!access.isAtomic())
      typed->setAlignment(Align(1));
  };
  if (auto* load = dyn_cast<LoadInst>(&access))
    note(load, AtomicOrdering::NotAtomic);
  else if (auto* store = dyn_cast<StoreInst>(&access))
    note(store, store->getOrdering());
  else if (auto* update = dyn_cast<AtomicRMWInst>(&access))
    note(update, update->getOrdering());
  else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    note(exchange, exchange->getSuccessOrdering());
  else
    cast<CallInst>(access).removeParamAttr(address.getOperandNo(), Attribute::Alignment);
}

} // namespace

Site describeAccess(const Use& address, const Waits& waits) {
  auto& access = *cast<Instruction>(address.getUser());
  Site site{.scope = scopeOf(access)};
  describeEffect(access, address, site);
  describePurpose(access, waits, site);
  return site;
}

ir::Scope scopeOf(const Instruction& instruction) {
  constexpr std::array<StringLiteral, 4> kNarrower{"singlethread", "subgroup", "workgroup",
                                                   "device"};
  const SyncScope::ID scope = getAtomicSyncScopeID(&instruction).value_or(SyncScope::System);
  return static_cast<ir::Scope>(
      find(kNarrower, instruction.getContext().getSyncScopeName(scope).value_or("")) -
      kNarrower.begin());
}

} // namespace cw::check
