// What a pass must know of a kernel's loops and arithmetic.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace cw::ir {

struct LoopAnalyses {
  explicit LoopAnalyses(llvm::Function& kernel)
      : dominators(kernel), loops(dominators), libraryFacts(kernel.getParent()->getTargetTriple()),
        library(libraryFacts), assumptions(kernel),
        evolution(kernel, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl libraryFacts;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

} // namespace cw::ir
