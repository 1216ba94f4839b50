// The steps from Clang's module to kernel IR.
#include "frontend/clang/normalise.hpp"
#include "frontend/cuda/translate.hpp"
#include "frontend/finish.hpp"
#include "ir/operations.hpp"
#include "ir/pass_runner.hpp"
#include "ir/whole_program.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace cw::frontend::cuda {
using namespace llvm;
namespace {

// C++ hides what a kernel does behind references and small classes, so it is inlined before it is
// analysed. Nothing here moves or merges an access to memory that threads share.
constexpr StringLiteral kInline =
    "globaldce,cgscc(inline<only-mandatory>,function(sroa<preserve-cfg>,instsimplify,"
    "simplifycfg<no-speculate-blocks>)),globaldce";

/// The runtime copies the variable to managed memory, and says where that is.
void redirectManaged(GlobalVariable& variable) {
  PointerType* type = variable.getType();
  auto* place = new GlobalVariable(*variable.getParent(), type, false, GlobalValue::InternalLinkage,
                                   &variable, variable.getName() + kManagedSuffix, nullptr,
                                   GlobalValue::NotThreadLocal, type->getAddressSpace(),
                                   /*isExternallyInitialized=*/true);
  convertUsersOfConstantsToInstructions(&variable);
  for (Use& use : make_early_inc_range(variable.uses()))
    if (auto* user = dyn_cast<Instruction>(use.getUser())) {
      IRBuilder<> builder(variable.getContext());
      builder.SetInsertPointPastAllocas(user->getFunction());
      use.set(builder.CreateLoad(type, place));
    }
}

void prepareVariables(Module& module) {
  for (GlobalVariable& variable : module.globals())
    if (variable.hasAttribute(kManagedAttribute) && variable.hasInitializer())
      redirectManaged(variable);
  if (GlobalVariable* heap = module.getNamedGlobal(kHeapVariable))
    heap->setInitializer(Constant::getNullValue(heap->getValueType()));
  // The host may use one that no kernel does.
  SmallVector<GlobalValue*> visible;
  for (GlobalVariable& variable : module.globals())
    if (variable.isExternallyInitialized() && variable.hasInitializer())
      visible.push_back(&variable);
  appendToCompilerUsed(module, visible);
}

/// `f<float,4>`, as a user would write it.
std::string sourceName(const std::string& symbol) {
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()))
    return symbol;
  const std::unique_ptr<char, decltype(&std::free)> whole(
      demangler.getFunctionName(nullptr, nullptr), &std::free);
  std::string name = whole ? whole.get() : symbol;
  for (const std::string_view noise : {"(anonymous namespace)::", ", ", " >"})
    for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise))
      name.replace(at, noise.size(), noise.size() > 2 ? "" : StringRef(noise).trim());
  return name;
}

/// Overloads keep their mangled names.
void nameKernels(Module& module, std::vector<ir::KernelInfo>& kernels) {
  StringMap<unsigned> counts;
  for (const ir::KernelInfo& kernel : kernels)
    ++counts[sourceName(kernel.name)];
  for (ir::KernelInfo& kernel : kernels) {
    const std::string name = sourceName(kernel.name);
    if (counts[name] == 1 && !module.getNamedValue(name)) {
      module.getFunction(kernel.name)->setName(name);
      kernel.name = name;
    }
    kernel.signature.replace(0, kernel.signature.find('('), kernel.name);
  }
}

} // namespace

void lower(Parsed& parsed, ir::ProgramKind kind, const Options& options) {
  Module& module = *parsed.module;
  ir::PassRunner passes(module, module.getName());
  passes.run("normalise", [&] {
    normaliseClangOutput(module);
    module.addModuleFlag(Module::Error, "cw.language", MDString::get(module.getContext(), "cuda"));
    for (const ir::KernelInfo& info : parsed.kernels) {
      Function* kernel = module.getFunction(info.name);
      kernel->addFnAttr(ir::kKernelAttribute);
      kernel->setLinkage(GlobalValue::WeakODRLinkage);
    }
  });
  passes.run("library", [&] { lowerLibraryCalls(module, options.fastMath); });
  if (kind == ir::ProgramKind::Executable)
    complete(module, parsed.kernels);
}

void complete(Module& module, std::vector<ir::KernelInfo>& kernels) {
  ir::PassRunner passes(module, module.getName());
  passes.run("variables", [&] {
    prepareVariables(module);
    for (GlobalObject& object : module.global_objects())
      object.setComdat(nullptr);
    for (Function& function : module)
      if (!function.isDeclaration())
        function.addFnAttr(Attribute::AlwaysInline);
    hideAllButKernels(module);
  });
  passes.runLlvm("inline", kInline);
  passes.run("grid-variables", [&] { lowerGridVariables(module); });
  passes.runLlvm("promote", "function(sroa<preserve-cfg>,instsimplify)");
  passes.run("arithmetic", [&] {
    for (Function& function : module) {
      function.removeFnAttr(Attribute::AlwaysInline);
      recogniseGlobalIds(function);
      fuseMultiplyAdds(function);
    }
    freezeConversions(module);
  });
  passes.run("entries", [&] {
    nameKernels(module, kernels);
    for (ir::KernelInfo& kernel : kernels)
      buildEntry(*module.getFunction(kernel.name), kernel);
    finishEntries(module);
  });
  passes.run("spaces", [&] {
    for (Function& function : module)
      if (!function.isDeclaration())
        inferAddressSpaces(function);
  });
  passes.runLlvm("tidy", "function(dce)");
}

} // namespace cw::frontend::cuda
