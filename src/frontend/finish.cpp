#include "frontend/finish.hpp"

#include "ir/contract.hpp"
#include "ir/operations.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/IR/Module.h>

namespace cw::frontend {
using namespace llvm;

void hideAllButKernels(Module& module) {
  for (GlobalObject& object : module.global_objects()) {
    const auto* function = dyn_cast<Function>(&object);
    if (!object.isDeclaration() && !object.hasAppendingLinkage() &&
        !(function && function->hasFnAttribute(ir::kKernelAttribute)))
      object.setLinkage(GlobalValue::InternalLinkage);
  }
}

ir::Program finish(Module& module, std::vector<ir::KernelInfo> kernels, ir::ProgramKind kind) {
  if (kind == ir::ProgramKind::Executable)
    hideAllButKernels(module);
  ir::PassRunner(module, module.getName()).runLlvm("drop-unused", "globaldce");
  return ir::makeProgram(module, std::move(kernels), kind);
}

} // namespace cw::frontend
