// Makes a module of kernel IR one for NVPTX, and takes away what would let the optimiser give the
// variants of a kernel different results, or punish a slip in the source.
//
//   %z = fadd fast float %x, %y      →      %z = fadd nnan float %x, %y
#include "backend/ptx/passes.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::ptx {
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
    // An unset variable must not make the code around it unreachable.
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
  function.setDoesNotThrow();
  for (Argument& argument : function.args())
    argument.removeAttr(Attribute::NoUndef);
  for (Instruction& instruction : instructions(function))
    adopt(instruction);
}

} // namespace

void adopt(Module& module, const TargetMachine& machine) {
  StripDebugInfo(module);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function& function : module)
    adopt(function);
}

} // namespace cw::ptx
