// The kernel IR's address spaces are all the host's one, so they stay as they are.
#include "backend/cpu/passes.hpp"
#include "ir/guard_divisions.hpp"
#include "ir/math_library.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::cpu {
using namespace llvm;
namespace {

void adopt(Instruction& instruction) {
  if (isa<FPMathOperator>(instruction)) {
    FastMathFlags flags;
    flags.setNoNaNs(instruction.hasNoNaNs());
    instruction.copyFastMathFlags(flags);
  }
  if (auto* call = dyn_cast<CallInst>(&instruction)) {
    call->setCallingConv(CallingConv::C);
    // An unset variable is a common slip, and must not make the code around it unreachable.
    call->removeRetAttr(Attribute::NoUndef);
    for (unsigned index = 0; index < call->arg_size(); ++index)
      call->removeParamAttr(index, Attribute::NoUndef);
  }
}

void adopt(Function& function) {
  function.setCallingConv(CallingConv::C);
  if (function.isDeclaration())
    return;
  const AttributeSet attributes = function.getAttributes().getFnAttrs();
  for (const Attribute attribute : attributes)
    if (attribute.isStringAttribute())
      function.removeFnAttr(attribute.getKindAsString());
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeRetAttr(Attribute::NoUndef);
  for (Argument& argument : function.args()) {
    argument.removeAttr(Attribute::NoUndef);
    if (!argument.hasPassPointeeByValueCopyAttr())
      argument.removeAttr(Attribute::Alignment); // See distrustBufferAlignment.
  }
  for (Instruction& instruction : instructions(function))
    adopt(instruction);
}

} // namespace

void adoptForHost(Module& module, const TargetMachine& machine, const Target& target) {
  // The host's processor has no instruction for it.
  if (Function* timer = module.getFunction("llvm.readsteadycounter"))
    timer->replaceAllUsesWith(
        module.getOrInsertFunction(kNowSymbol, timer->getFunctionType()).getCallee());
  if (!isBuiltForDebugging(module))
    StripDebugInfo(module);
  ir::guardDivisions(module);
  ir::linkMath(module, {.hasFusedMultiplyAdd = target.hasFusedMultiplyAdd});
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function& function : module)
    adopt(function);
  setTargetAttributes(module, target);
}

} // namespace cw::cpu
