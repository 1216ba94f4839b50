// The kernel IR's address spaces are all the host's one, so they stay as they are.
#include "backend/cpu/passes.hpp"
#include "ir/drop_assumptions.hpp"
#include "ir/guard_divisions.hpp"
#include "ir/math_library.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::cpu {
using namespace llvm;

void adoptForHost(Module& module, const TargetMachine& machine, const Target& target) {
  // The host's processor has no instruction for it.
  if (Function* timer = module.getFunction("llvm.readsteadycounter"))
    timer->replaceAllUsesWith(
        module.getOrInsertFunction(kNowSymbol, timer->getFunctionType()).getCallee());
  ir::guardDivisions(module);
  ir::linkMath(module, {.hasFusedMultiplyAdd = target.hasFusedMultiplyAdd,
                        .hasScaleInstruction = target.hasMaskRegisters});
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  ir::dropAssumptions(module);
  for (Function& function : module)
    for (Argument& argument : function.args())
      if (!argument.hasPassPointeeByValueCopyAttr())
        argument.removeAttr(Attribute::Alignment); // See distrustBufferAlignment.
  setTargetAttributes(module, target);
}

} // namespace cw::cpu
