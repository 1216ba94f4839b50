// Reads one kernel from a program. A library may hold thousands, so no other's code is decoded.
#include "ir/contract.hpp"
#include "ir/image_library.hpp"
#include "ir/operations.hpp"
#include "ir/specialise.hpp"
#include "support/error.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cw::ir {
using namespace llvm;
namespace {

void check(llvm::Error error) {
  if (error)
    throw Error(ErrorKind::InvalidBinary, "damaged kernel IR: " + toString(std::move(error)));
}

/// Decodes `kernel` and all that it refers to, and returns them.
SetVector<Constant*> decodeFrom(Function& kernel) {
  SetVector<Constant*> reached;
  const auto reachOperands = [&](User& user) {
    for (Value* operand : user.operands())
      if (auto* constant = dyn_cast_or_null<Constant>(operand);
          constant && !isa<ConstantData>(constant))
        reached.insert(constant);
  };
  reached.insert(&kernel);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    reachOperands(*reached[next]);
    if (auto* function = dyn_cast<Function>(reached[next])) {
      check(function->materialize());
      for (Instruction& instruction : instructions(*function))
        reachOperands(instruction);
    }
  }
  return reached;
}

/// Keeps either the inline PTX or its alternatives.
void choosePaths(Module& module, bool forPtx) {
  for (Function& function : module) {
    bool chose = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (operationOf(instruction) == Op::HasPtx) {
        instruction.replaceAllUsesWith(ConstantInt::getBool(module.getContext(), forPtx));
        instruction.eraseFromParent();
        chose = true;
      }
    if (chose)
      removeUnreachableBlocks(function);
    for (const Instruction& instruction : instructions(function))
      if (const auto* call = dyn_cast<CallInst>(&instruction);
          call && call->isInlineAsm() && !forPtx)
        throw Error(ErrorKind::Unsupported,
                    locationOf(*call) + "the PTX instruction '" +
                        call->getFnAttr(kPtxAttribute).getValueAsString().str() +
                        "' runs only on the cuda device");
  }
}

} // namespace

std::unique_ptr<Module> extractKernel(LLVMContext& context, const Program& program,
                                      const KernelInfo& kernel) {
  auto lazy = getLazyBitcodeModule(MemoryBufferRef(asText(program.bitcode), kernel.name), context);
  check(lazy.takeError());
  std::unique_ptr<Module> module = std::move(*lazy);
  Function* entry = module->getFunction(kernel.name);
  if (!entry || entry->isDeclaration())
    throw Error(ErrorKind::InvalidBinary, "the program has no code for kernel " + kernel.name);

  const SetVector<Constant*> reached = decodeFrom(*entry);
  for (Function& function : *module)
    if (!reached.contains(&function) && !function.isDeclaration())
      function.deleteBody();
  check(module->materializeAll());

  for (GlobalValue& value : make_early_inc_range(module->global_values())) {
    if (!reached.contains(&value)) {
      value.replaceAllUsesWith(PoisonValue::get(value.getType()));
      value.eraseFromParent();
    } else if (!value.isDeclaration()) {
      value.setLinkage(&value == entry ? GlobalValue::ExternalLinkage
                                       : GlobalValue::InternalLinkage);
    }
  }
  for (Function& function : *module) {
    function.setComdat(nullptr);
    if (&function != entry)
      function.removeFnAttr(kKernelAttribute);
    // It would let LLVM forward a store across a barrier. addAliasScopes says the same safely.
    if (!function.isDeclaration())
      for (Argument& argument : function.args())
        argument.removeAttr(Attribute::NoAlias);
  }
  return module;
}

std::unique_ptr<Module> loadKernel(LLVMContext& context, const Program& program,
                                   const KernelInfo& kernel, bool forPtx) {
  std::unique_ptr<Module> module = extractKernel(context, program, kernel);
  choosePaths(*module, forPtx);
  linkImages(*module);
  return module;
}

} // namespace cw::ir
