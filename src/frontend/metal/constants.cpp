// Gives function constants their values, and then works out the variables that depend on them.
//
//   constant int n [[function_constant(0)]];          constant int n = 3;
//   constant float scale = rsqrt(float(n));      →    constant float scale = 0.57735;
//
// LLVM evaluates the initialisers, in a copy of the module that has nothing else.
#include "frontend/metal/translate.hpp"
#include "ir/math_library.hpp"
#include "ir/pass_runner.hpp"
#include "support/error.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace cw::frontend::metal {
using namespace llvm;
namespace {

std::optional<std::uint32_t> indexOf(const Value& value) {
  const auto* variable = dyn_cast<GlobalVariable>(&value);
  if (!variable || !variable->hasAttribute(kConstantAttribute))
    return std::nullopt;
  return std::stoul(variable->getAttribute(kConstantAttribute).getValueAsString().str());
}

void define(GlobalVariable& variable, Bytes bytes) {
  const DataLayout& layout = variable.getDataLayout();
  bytes.resize(layout.getTypeAllocSize(variable.getValueType()));
  Constant* raw = ConstantDataArray::getString(variable.getContext(), asText(bytes), false);
  variable.setInitializer(ConstantFoldLoadFromConst(raw, variable.getValueType(), layout));
  variable.setConstant(true);
}

bool isComputed(const GlobalVariable& variable) {
  return !variable.isConstant() && !indexOf(variable) &&
         variable.getAddressSpace() != static_cast<unsigned>(ir::AddressSpace::Local);
}

using Values = MapVector<GlobalVariable*, Constant*>;

/// What each computed variable holds, if every byte of a constant with no value is `filler`.
/// `reads` gets those constants that matter.
Values evaluate(Module& module, std::byte filler, std::set<std::uint32_t>& reads) {
  ValueToValueMapTy copies;
  const std::unique_ptr<Module> copy = CloneModule(module, copies);
  Function* initialise = copy->getFunction(kInitialise);
  appendToGlobalCtors(*copy, initialise, 0);
  for (Function& function : *copy)
    if (!function.isDeclaration()) {
      function.setLinkage(GlobalValue::InternalLinkage);
      function.addFnAttr(Attribute::AlwaysInline);
    }
  for (GlobalVariable& variable : copy->globals())
    if (!variable.hasAppendingLinkage())
      variable.setLinkage(GlobalValue::ExternalLinkage);
  ir::PassRunner passes(*copy, kInitialise);
  passes.runLlvm("inline", "globaldce,always-inline,function(sroa,simplifycfg,dce),globaldce");
  for (GlobalVariable& variable : copy->globals())
    if (const auto index = indexOf(variable); index && !variable.isConstant()) {
      variable.removeDeadConstantUsers();
      if (!variable.use_empty())
        reads.insert(*index);
      define(variable, Bytes(32, filler));
    }
  ir::linkMath(*copy, {});
  passes.runLlvm("evaluate", "default<O2>,globalopt");
  if (const GlobalVariable* left = copy->getNamedGlobal("llvm.global_ctors");
      left && left->getInitializer()->getNumOperands() > 0)
    throw Error(ErrorKind::InvalidSource,
                module.getName().str() + ": error: the value of a variable in the constant "
                                         "address space cannot be worked out before a launch\n");

  ValueToValueMapTy originals;
  for (GlobalVariable& variable : module.globals())
    originals[copies[&variable]] = &variable;
  Values values;
  for (GlobalVariable& variable : module.globals())
    if (isComputed(variable))
      values[&variable] =
          MapValue(cast<GlobalVariable>(copies[&variable])->getInitializer(), originals);
  return values;
}

} // namespace

Undefined defineConstants(Module& module, const std::map<std::uint32_t, Bytes>& values) {
  if (Function* test = module.getFunction(kIsDefined))
    for (User* user : make_early_inc_range(test->users())) {
      auto* call = cast<CallInst>(user);
      const auto index = indexOf(*call->getArgOperand(0)->stripPointerCasts());
      call->replaceAllUsesWith(
          ConstantInt::getBool(call->getType(), !index || values.contains(*index)));
      call->eraseFromParent();
    }
  Undefined undefined;
  for (GlobalVariable& variable : module.globals())
    if (const auto index = indexOf(variable); index && values.contains(*index))
      define(variable, values.at(*index));
    else if (index)
      undefined[variable.getName().str()] = {*index};

  Function* initialise = module.getFunction(kInitialise);
  if (!initialise)
    return undefined;
  for (User* call : make_early_inc_range(initialise->users()))
    cast<CallInst>(call)->eraseFromParent();
  std::set<std::uint32_t> reads;
  const Values results = evaluate(module, std::byte{0}, reads);
  const Values others = reads.empty() ? results : evaluate(module, std::byte{1}, reads);
  for (const auto& [variable, value] : results) {
    variable->setInitializer(value);
    variable->setConstant(value == others.lookup(variable));
    if (!variable->isConstant())
      undefined[variable->getName().str()] = reads;
  }
  initialise->eraseFromParent();
  return undefined;
}

} // namespace cw::frontend::metal
