// Adapts the host's code to our runtime.
//
//   call @__cudaRegisterFatBinary(...)   →   call @__crosswarpRegister(...)
//   load i32, ptr @managed               →   load i32, ptr (call @__crosswarpManaged(ptr @managed))
//
// With a name of our own, an object that is linked with NVIDIA's runtime fails to link.
#include "frontend/cuda/translate.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::frontend::cuda {
using namespace llvm;
namespace {

void redirect(GlobalVariable& shadow) {
  Type* pointer = shadow.getType();
  const FunctionCallee find =
      shadow.getParent()->getOrInsertFunction("__crosswarpManaged", pointer, pointer);
  convertUsersOfConstantsToInstructions(&shadow);
  for (Use* use : to_vector(make_pointer_range(shadow.uses()))) {
    auto* user = dyn_cast<Instruction>(use->getUser());
    if (!user || user->getFunction()->getName() == "__cuda_register_globals")
      continue;
    if (const auto* phi = dyn_cast<PHINode>(user))
      user = phi->getIncomingBlock(*use)->getTerminator();
    CallInst* address = IRBuilder<>(user).CreateCall(find, &shadow);
    address->setDoesNotThrow();
    address->setDoesNotAccessMemory();
    use->set(address);
  }
}

} // namespace

void adaptHostModule(Module& module) {
  for (Function& function : module) {
    if (function.getName() == "__cudaRegisterFatBinary")
      function.setName("__crosswarpRegister");
    else if (function.getName().starts_with("__cudaRegisterLinkedBinary"))
      function.setName("__crosswarpRegisterRelocatable");
  }
  // Two files of one name would both define it.
  for (GlobalAlias& alias : make_early_inc_range(module.aliases()))
    if (alias.getName().starts_with("__fatbinwrap"))
      alias.eraseFromParent();
  for (GlobalVariable& variable : module.globals())
    if (variable.hasAttribute(kManagedAttribute))
      redirect(variable);
}

} // namespace cw::frontend::cuda
