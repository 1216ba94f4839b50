// The steps from Clang's module to kernel IR.
#include "frontend/clang/component_stores.hpp"
#include "frontend/clang/normalise.hpp"
#include "frontend/finish.hpp"
#include "frontend/opencl/built_ins.hpp"
#include "frontend/opencl/translate.hpp"
#include "ir/contract.hpp"
#include "ir/operations.hpp"
#include "ir/pass_runner.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

/// Clang emits each kernel's body as an ordinary function, for other kernels to call, and a stub
/// that calls it. In the kernel IR a kernel can be called, so the body takes the stub's place.
void removeKernelStubs(Module& module) {
  SmallVector<Function*> stubs;
  for (Function& body : module) {
    StringRef name = body.getName();
    if (!name.consume_front("__clang_ocl_kern_imp_"))
      continue;
    if (Function* stub = module.getFunction(name)) {
      body.takeName(stub);
      stub->replaceAllUsesWith(&body);
      stubs.push_back(stub);
    } else {
      body.setName(name.str());
    }
  }
  for (Function* stub : stubs)
    stub->eraseFromParent();
}

[[noreturn]] void refuse(const Function* kernel, const std::string& problem) {
  const DISubprogram* lines = kernel ? kernel->getSubprogram() : nullptr;
  const std::string where =
      lines ? fmt::format("{}:{}: ", lines->getFilename().str(), lines->getLine()) : "";
  throw Error(ErrorKind::InvalidSource, fmt::format("{}error: {}\n", where, problem));
}

void markKernel(Module& module, const ir::KernelInfo& info) {
  Function* kernel = module.getFunction(info.name);
  if (!kernel || kernel->isDeclaration() || kernel->arg_size() != info.arguments.size())
    refuse(kernel, fmt::format("kernel '{}' must be a plain external function", info.name));
  kernel->addFnAttr(ir::kKernelAttribute);
  kernel->setLinkage(GlobalValue::ExternalLinkage);
  takeHandlesAsIntegers(*kernel, info);
}

/// Clang works it out from the language version and the options.
bool allowsRaggedGroups(const Function* stub) {
  return stub && stub->getFnAttribute("uniform-work-group-size").getValueAsString() == "false";
}

} // namespace

void lower(Parsed& parsed, ir::ProgramKind kind) {
  Module& module = *parsed.module;
  ir::PassRunner passes(module, module.getName());
  passes.run("normalise", [&] {
    if (module.getNamedGlobal("llvm.global_ctors") || module.getNamedGlobal("llvm.global_dtors"))
      refuse(nullptr,
             "a program-scope variable must have a constant initialiser and no destructor");
    for (ir::KernelInfo& kernel : parsed.kernels)
      kernel.allowsRaggedGroups = allowsRaggedGroups(module.getFunction(kernel.name));
    removeKernelStubs(module);
    normaliseClangOutput(module);
    for (const ir::KernelInfo& kernel : parsed.kernels)
      markKernel(module, kernel);
    if (kind == ir::ProgramKind::Executable)
      hideAllButKernels(module);
  });
  passes.run("component-stores", [&] { narrowComponentStores(module); });
  // Arguments of built-ins become constants. Only private memory is touched, so every race is
  // still there for the checker.
  passes.runLlvm("promote", "globaldce,function(sroa<preserve-cfg>)");
  passes.run("space-queries", [&] { lowerSpaceQueries(module); });
  passes.run("built-ins", [&] { lowerBuiltIns(module, parsed.builtIns); });
  passes.run("freeze-conversions", [&] { freezeConversions(module); });
}

} // namespace cw::frontend::opencl
