// The steps from Clang's module to a library. None of them optimises: most kernels are never used.
#include "frontend/clang/component_stores.hpp"
#include "frontend/clang/normalise.hpp"
#include "frontend/finish.hpp"
#include "frontend/metal/translate.hpp"
#include "ir/contract.hpp"
#include "ir/pass_runner.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::metal {
using namespace llvm;
namespace {

constexpr unsigned kLocal = static_cast<unsigned>(ir::AddressSpace::Local);
constexpr unsigned kConstant = static_cast<unsigned>(ir::AddressSpace::Constant);

/// The instructions and variables that use `value`, through any constant expressions.
SmallVector<User*> finalUsers(Value& value) {
  SmallVector<User*> users;
  for (User* user : value.users())
    if (isa<Instruction, GlobalValue>(user))
      users.push_back(user);
    else
      append_range(users, finalUsers(*user));
  return users;
}

/// One function runs all the constructors of program-scope variables.
void gatherInitialisers(Module& module) {
  GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (!list)
    return;
  IRBuilder<> builder(module.getContext());
  Function* all = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                   Function::InternalLinkage, kInitialise, module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", all));
  for (const Value* entry : list->getInitializer()->operand_values())
    builder.CreateCall(cast<Function>(cast<Constant>(entry)->getOperand(1)));
  builder.CreateRetVoid();
  list->eraseFromParent();
}

/// Clang took it for a static variable. Instead, each thread that passes its declaration stores
/// its initial value, if it has one.
void lowerThreadgroupVariable(GlobalVariable& variable, bool hasValue) {
  Module& module = *variable.getParent();
  if (GlobalVariable* guard =
          module.getNamedGlobal(("_ZGV" + variable.getName().substr(2)).str())) {
    for (User* user : finalUsers(*guard)) {
      if (isa<LoadInst>(user))
        user->replaceAllUsesWith(Constant::getNullValue(user->getType()));
      cast<Instruction>(user)->eraseFromParent();
    }
  } else if (const SmallVector<User*> users = finalUsers(variable); hasValue && !users.empty()) {
    IRBuilder<> builder(module.getContext());
    builder.SetInsertPointPastAllocas(cast<Instruction>(users.front())->getFunction());
    builder.CreateStore(variable.getInitializer(), &variable);
  }
  variable.setConstant(false);
  variable.setInitializer(UndefValue::get(variable.getValueType()));
  // Programs read arrays as vectors without asking for the alignment.
  if (variable.getValueType()->isArrayTy())
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
}

void lowerVariables(Library& library) {
  Module& module = *library.module;
  for_each(library.inputs, lowerInputVariable);
  for (const auto& [variable, info] : library.constants) {
    variable->setInitializer(Constant::getNullValue(variable->getValueType()));
    variable->setConstant(false);
    variable->addAttribute(kConstantAttribute, std::to_string(info.id));
  }
  if (Function* test = module.getFunction(kIsDefined)) // Specialising takes its calls away.
    ReturnInst::Create(module.getContext(), ConstantInt::getFalse(module.getContext()),
                       BasicBlock::Create(module.getContext(), "", test));
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() == kLocal && variable.hasInitializer()) {
      lowerThreadgroupVariable(variable,
                               library.initialisedLocals.contains(variable.getName().str()));
    } else if (variable.getAddressSpace() == 0 && variable.hasInitializer()) {
      auto* moved = new GlobalVariable(module, variable.getValueType(), variable.isConstant(),
                                       variable.getLinkage(), variable.getInitializer(), "",
                                       nullptr, GlobalValue::NotThreadLocal, kConstant);
      moved->setAlignment(variable.getAlign());
      moved->takeName(&variable);
      variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
      variable.eraseFromParent();
    }
  }
}

void listConstants(Library& library) {
  for (const auto& [variable, info] : library.constants) {
    SetVector<Value*> reached;
    reached.insert(variable);
    for (std::size_t next = 0; next < reached.size(); ++next)
      for (User* user : finalUsers(*reached[next]))
        reached.insert(isa<Instruction>(user) ? cast<Instruction>(user)->getFunction() : user);
    for (ir::KernelInfo& kernel : library.kernels)
      if (reached.contains(library.module->getFunction(kernel.name)))
        kernel.constants.push_back(info);
  }
}

bool isUndefined(const GlobalValue& value) {
  return value.isDeclaration() && !value.use_empty() && !value.getName().starts_with("llvm.") &&
         !value.getName().starts_with("cw.");
}

} // namespace

ir::Program lower(Library& library) {
  Module& module = *library.module;
  ir::PassRunner passes(module, module.getName());
  passes.run("normalise", [&] {
    normaliseClangOutput(module);
    module.addModuleFlag(Module::Error, "cw.language", MDString::get(module.getContext(), "metal"));
    for (GlobalObject& object : module.global_objects())
      object.setComdat(nullptr);
    module.getComdatSymbolTable().clear();
    gatherInitialisers(module);
  });
  passes.run("component-stores", [&] { narrowComponentStores(module); });
  passes.run("arithmetic", [&] {
    for (Function& function : module)
      lowerArithmetic(function, library.fastMath && function.getName() != "__cw_divide",
                      library.contracts);
  });
  passes.run("variables", [&] { lowerVariables(library); });
  passes.run("entries", [&] {
    for (const auto [entry, info] : zip(library.entries, library.kernels))
      buildEntry(entry, info);
    listConstants(library);
    hideAllButKernels(module);
  });
  passes.runLlvm("drop-unused", "globaldce");
  if (any_of(module.global_values(), isUndefined))
    ir::verifyContract(module, ir::ProgramKind::Executable); // It says where.
  return ir::makeProgram(module, std::move(library.kernels), ir::ProgramKind::Library);
}

} // namespace cw::frontend::metal
