#include "frontend/clang/normalise.hpp"

#include "ir/contract.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cw::frontend {
using namespace llvm;
namespace {

void normalise(Function& function) {
  for (const Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      function.removeFnAttr(attribute.getKindAsString());
  // Clang claims the last for all OpenCL code, without looking.
  for (const auto kind : {Attribute::OptimizeNone, Attribute::NoInline, Attribute::NoRecurse})
    function.removeFnAttr(kind);
  function.setCallingConv(CallingConv::C);

  DISubprogram* lines = function.getSubprogram();
  function.clearMetadata();
  function.setSubprogram(lines);

  // C expects another file to define an `inline` function as well. Device code never does.
  if (function.hasAvailableExternallyLinkage())
    function.setLinkage(GlobalValue::InternalLinkage);

  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<CallInst>(&instruction))
      call->setCallingConv(CallingConv::C);
}

} // namespace

void normaliseClangOutput(Module& module) {
  module.setTargetTriple(Triple(ir::kTriple));
  for (NamedMDNode& node : make_early_inc_range(module.named_metadata()))
    if (node.getName() != "llvm.dbg.cu" && node.getName() != "llvm.module.flags")
      node.eraseFromParent();
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.getSection() == "llvm.metadata" && variable.hasAppendingLinkage())
      variable.eraseFromParent();
  for (Function& function : module)
    if (!function.isIntrinsic())
      normalise(function);
}

void freezeConversions(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<FPToSIInst, FPToUIInst>(instruction)) {
        auto* frozen = new FreezeInst(&instruction, "", std::next(instruction.getIterator()));
        frozen->setDebugLoc(instruction.getDebugLoc());
        instruction.replaceUsesWithIf(frozen, [&](Use& use) { return use.getUser() != frozen; });
      }
}

} // namespace cw::frontend
