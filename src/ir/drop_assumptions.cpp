#include "ir/drop_assumptions.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace cw::ir {
using namespace llvm;
namespace {

void drop(Instruction& instruction) {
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

void drop(Function& function) {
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
    drop(instruction);
}

} // namespace

void dropAssumptions(Module& module) {
  for (Function& function : module)
    drop(function);
}

} // namespace cw::ir
