// What the passes of this folder share.
#pragma once

#include "ir/bitcode_library.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

extern "C" const unsigned char kPtxLibraryBytes[];

namespace cw::ptx {

/// Defines what `module` declares of devlib/ptx.
inline void linkLibrary(llvm::Module& module) {
  ir::BitcodeLibrary(kPtxLibraryBytes).linkInto(module);
}

/// Every instruction of this kind, listed in advance so that the caller may change the code.
template <typename Kind>
llvm::SmallVector<Kind*> instructionsOf(llvm::Module& module) {
  llvm::SmallVector<Kind*> found;
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* match = llvm::dyn_cast<Kind>(&instruction))
        found.push_back(match);
  return found;
}

/// Erases `old`. Its users, if it has any, get `replacement`.
inline void replaceInstruction(llvm::Instruction& old, llvm::Value* replacement) {
  if (!old.use_empty())
    old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

/// Renames whatever the program itself has called `name`, which the driver must find as it is.
inline void reserveName(llvm::Module& module, llvm::StringRef name) {
  if (llvm::GlobalValue* holder = module.getNamedValue(name))
    holder->setName(name + ".own");
}

} // namespace cw::ptx
