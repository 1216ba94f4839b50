#pragma once

#include <llvm/IR/Function.h>

namespace cw::ir {

/// Moves a kernel's name, function attributes, debug scope and body to a new function with other
/// parameters. The caller replaces the uses of the old arguments, and erases `kernel`.
inline llvm::Function* retypeKernel(llvm::Function& kernel,
                                    llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::LLVMContext& context = kernel.getContext();
  llvm::Function* retyped = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false),
      llvm::Function::ExternalLinkage, "", kernel.getParent());
  retyped->addFnAttrs(llvm::AttrBuilder(context, kernel.getAttributes().getFnAttrs()));
  retyped->setSubprogram(kernel.getSubprogram());
  retyped->takeName(&kernel);
  retyped->splice(retyped->end(), &kernel);
  return retyped;
}

} // namespace cw::ir
