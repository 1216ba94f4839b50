// A buffer may lie in the application's own memory, which is aligned for scalars but seldom for
// wide vectors. Unaligned instructions cost nothing when the address is aligned after all.
//
//   load <16 x i32>, ptr addrspace(1) %p, align 64   →   load <16 x i32>, ptr addrspace(1) %p,
//   align 4
#include "backend/cpu/passes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::cpu {
using namespace llvm;
namespace {

constexpr Align kScalarAlignment = Align::Constant<4>();

Align trusted(const Value* pointer, Align claimed) {
  const bool isOurs = pointer->getType()->getPointerAddressSpace() ==
                          static_cast<unsigned>(ir::AddressSpace::Local) ||
                      isa<AllocaInst, GlobalVariable>(getUnderlyingObject(pointer));
  return isOurs ? claimed : std::min(claimed, kScalarAlignment);
}

} // namespace

void distrustBufferAlignment(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (const Value* pointer = getLoadStorePointerOperand(&instruction);
          pointer && !instruction.isAtomic())
        setLoadStoreAlignment(&instruction, trusted(pointer, getLoadStoreAlignment(&instruction)));
      if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
        block->setDestAlignment(trusted(block->getRawDest(), block->getDestAlign().valueOrOne()));
      if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
        copy->setSourceAlignment(
            trusted(copy->getRawSource(), copy->getSourceAlign().valueOrOne()));
    }
  }
}

} // namespace cw::cpu
