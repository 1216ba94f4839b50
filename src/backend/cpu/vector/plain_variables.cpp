// Drops `volatile` from a private integer that is set once. Kernels use it to keep a GPU's compiler
// from holding addresses in registers. Here it would hide the value's stride.
//
//   store volatile i32 %id, ptr %v;  %x = load volatile i32, ptr %v      →      %x is %id
//
// A float may be volatile to force a rounding, and a counter to make a delay, so those stay.
#include "backend/cpu/vector/passes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace cw::cpu::vector {
using namespace llvm;

void dropVolatileFromConstants(Function& kernel) {
  for (Instruction& instruction : instructions(kernel)) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || !variable->getAllocatedType()->isIntegerTy() ||
        count_if(variable->users(), IsaPred<StoreInst>) != 1)
      continue;
    const auto isOwnUse = [](const Use& use) {
      const auto* user = cast<Instruction>(use.getUser());
      return isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1) ||
             user->isLifetimeStartOrEnd();
    };
    if (!all_of(variable->uses(), isOwnUse))
      continue;
    for (User* user : variable->users()) {
      if (auto* load = dyn_cast<LoadInst>(user))
        load->setVolatile(false);
      else if (auto* store = dyn_cast<StoreInst>(user))
        store->setVolatile(false);
    }
  }
}

} // namespace cw::cpu::vector
