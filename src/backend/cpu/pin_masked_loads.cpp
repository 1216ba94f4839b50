// LLVM 22 folds a select into a masked load that has the same mask, and puts the new load where the
// select was, even if a store to that address stands between them. A freeze keeps the two apart.
//
//   %x = masked.load %p, %m                  %x = freeze (masked.load %p, %m)
//   store %y, %p                      →      store %y, %p
//   %z = select %m, %x, %old                 %z = select %m, %x, %old
#include "backend/cpu/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::cpu {
using namespace llvm;

void pinMaskedLoads(Module& module) {
  for (Function& function : module) {
    if (function.getIntrinsicID() != Intrinsic::masked_load)
      continue;
    for (User* load : function.users()) {
      auto* frozen = new FreezeInst(load, "", std::next(cast<Instruction>(load)->getIterator()));
      load->replaceUsesWithIf(frozen, [&](const Use& use) { return use.getUser() != frozen; });
    }
  }
}

} // namespace cw::cpu
