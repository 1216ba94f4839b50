// Clang assigns to a component by rewriting the whole vector, which would undo what another
// work-item writes to a neighbouring one.
//
//   %old = load <4 x float>, ptr %p                     %y = getelementptr float, ptr %p, i64 1
//   %new = insertelement %old, float %v, i64 1     →    store float %v, ptr %y
//   store <4 x float> %new, ptr %p
//
// It must run before any pass reshapes that sequence, or its forms with shufflevector.
#include "frontend/clang/component_stores.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::frontend {
using namespace llvm;
namespace {

/// The load that `change` alters and `store` writes back, if nothing else is done in between.
LoadInst* rewrittenLoad(const StoreInst& store, const Instruction& change) {
  auto* load = dyn_cast<LoadInst>(change.getOperand(0));
  if (!load || load->getPointerOperand() != store.getPointerOperand() || !load->hasOneUse() ||
      load->getType() != change.getType() || !change.hasOneUse())
    return nullptr;
  const Instruction* before = store.getPrevNode();
  while (before && isa<InsertElementInst, ShuffleVectorInst>(before))
    before = before->getPrevNode();
  return before == load ? load : nullptr;
}

void narrow(StoreInst& store, Instruction& change) {
  IRBuilder<> builder(&store);
  const auto storeComponent = [&](Value* index, Value* value) {
    const auto* fixed = dyn_cast<ConstantInt>(index);
    const std::uint64_t size = value->getType()->getScalarSizeInBits() / 8;
    const Align alignment =
        commonAlignment(store.getAlign(), size * (fixed ? fixed->getZExtValue() : 1));
    Value* address = builder.CreateGEP(value->getType(), store.getPointerOperand(),
                                       builder.CreateZExt(index, builder.getInt64Ty()));
    builder.CreateAlignedStore(value, address, alignment, store.isVolatile());
  };

  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&change)) {
    const int width = static_cast<int>(shuffle->getShuffleMask().size());
    for (const auto [index, source] : enumerate(shuffle->getShuffleMask()))
      if (source >= width)
        storeComponent(builder.getInt64(index),
                       builder.CreateExtractElement(change.getOperand(1), source - width));
  } else {
    storeComponent(change.getOperand(2), change.getOperand(1));
  }
}

/// Whether each component either stays where it is or comes from the second operand.
bool keepsTheRest(const Instruction& change) {
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(&change);
  if (!shuffle)
    return isa<InsertElementInst>(change);
  return all_of(enumerate(shuffle->getShuffleMask()), [&](const auto& entry) {
    const auto source = static_cast<std::size_t>(entry.value());
    return source == entry.index() || source >= shuffle->getShuffleMask().size();
  });
}

} // namespace

void narrowComponentStores(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      auto* change = store ? dyn_cast<Instruction>(store->getValueOperand()) : nullptr;
      if (!change || !keepsTheRest(*change) || change->getType()->getScalarSizeInBits() < 8 ||
          isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())))
        continue;
      if (LoadInst* load = rewrittenLoad(*store, *change)) {
        narrow(*store, *change);
        store->eraseFromParent();
        change->eraseFromParent();
        load->eraseFromParent();
      }
    }
}

} // namespace cw::frontend
