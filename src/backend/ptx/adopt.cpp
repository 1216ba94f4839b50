// Makes a module of kernel IR one for NVPTX.
#include "backend/ptx/passes.hpp"
#include "ir/drop_assumptions.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace cw::ptx {
using namespace llvm;

void adopt(Module& module, const TargetMachine& machine) {
  StripDebugInfo(module);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  ir::dropAssumptions(module);
}

} // namespace cw::ptx
