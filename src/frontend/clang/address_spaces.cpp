// C++ makes pointers generic. This gives an access the space that it is known to lie in.
//
//   store volatile i32 0, ptr (addrspacecast ptr addrspace(3) @tile)
//     →   store volatile i32 0, ptr addrspace(3) @tile
#include "frontend/clang/normalise.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

namespace cw::frontend {
using namespace llvm;
namespace {

void setVolatile(ArrayRef<Instruction*> accesses, bool value) {
  for (Instruction* access : accesses) {
    if (auto* load = dyn_cast<LoadInst>(access))
      load->setVolatile(value);
    else
      cast<StoreInst>(access)->setVolatile(value);
  }
}

} // namespace

void inferAddressSpaces(Function& function) {
  // LLVM's pass leaves them alone unless a target says that it has them in every space.
  SmallVector<Instruction*> volatiles;
  for (Instruction& instruction : instructions(function))
    if (isa<LoadInst, StoreInst>(instruction) && instruction.isVolatile())
      volatiles.push_back(&instruction);
  setVolatile(volatiles, false);
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  InferAddressSpacesPass(0).run(function, analyses);
  setVolatile(volatiles, true);
}

} // namespace cw::frontend
