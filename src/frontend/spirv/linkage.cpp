// What an OpenCL module shares with others. A function that it imports or exports is a real
// function of the kernel IR, with the signature that OpenCL C gives it, so either may call the
// other.
#include "frontend/spirv/translation.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::spirv {
using namespace spv;
namespace {

auto parametersOf(Translation& t, Id function) {
  return llvm::make_filter_range(t.binary.function(function),
                                 [](const Inst& inst) { return inst.op == OpFunctionParameter; });
}

llvm::Function* declareFunction(Translation& t, Id id) {
  const Linkage& linkage = *linkageOf(t, id);
  std::vector<llvm::Type*> types;
  for (const Inst& parameter : parametersOf(t, id))
    types.push_back(t.lower(t.type(parameter[0])));
  auto* type = llvm::FunctionType::get(t.lower(t.type(t.binary.function(id)[0][0])), types, false);
  auto* function =
      dyn_cast<llvm::Function>(t.module.getOrInsertFunction(linkage.name, type).getCallee());
  if (!function || function->getFunctionType() != type)
    t.refuse(fmt::format("'{}' is declared with two types", linkage.name));
  function->addFnAttr(llvm::Attribute::Convergent);
  function->addFnAttr(llvm::Attribute::NoUnwind);
  for (const auto& [argument, parameter] : llvm::zip(function->args(), parametersOf(t, id))) {
    const Type& given = t.type(parameter[0]);
    if (given.kind != Kind::Pointer || !t.binary.decoration(parameter[1], DecorationFuncParamAttr))
      continue;
    argument.addAttr(llvm::Attribute::getWithByValType(
        t.b.getContext(), llvm::ArrayType::get(t.b.getInt8Ty(), given.element->size)));
    argument.addAttr(
        llvm::Attribute::getWithAlignment(t.b.getContext(), llvm::Align(given.element->alignment)));
  }
  return function;
}

Operand operandOf(const Type& type, llvm::Value* value) {
  return {&type, value, type.kind == Kind::Pointer ? type.element : nullptr};
}

} // namespace

const Linkage* linkageOf(Translation& t, Id id) {
  const auto found = t.binary.linkages().find(id);
  if (!t.isKernel || found == t.binary.linkages().end())
    return nullptr;
  if (isReserved(found->second.name))
    t.refuse(fmt::format("nothing can be linked as '{}'", found->second.name));
  return &found->second;
}

llvm::GlobalValue::LinkageTypes lower(const Linkage& linkage) {
  // Weak, since an object must keep a definition that it does not use itself.
  return linkage.type == LinkageTypeLinkOnceODR ? llvm::GlobalValue::WeakODRLinkage
                                                : llvm::GlobalValue::ExternalLinkage;
}

Operand callImported(Translation& t, Id id, std::span<const Operand> arguments) {
  llvm::Function* function = declareFunction(t, id);
  function->addFnAttr(kImportedAttribute);
  std::vector<llvm::Value*> values;
  for (const Operand& argument : arguments)
    values.push_back(argument.value);
  if (!llvm::equal(values, function->args(), [](const llvm::Value* value, const auto& parameter) {
        return value && value->getType() == parameter.getType();
      }))
    t.refuse(fmt::format("'{}' cannot take these arguments", function->getName().str()));
  llvm::CallInst* call = t.b.CreateCall(function, values);
  call->setAttributes(function->getAttributes().removeFnAttributes(t.b.getContext()));
  return operandOf(t.type(t.binary.function(id)[0][0]), call);
}

void exportFunction(Translation& t, Id id, llvm::Function& body) {
  llvm::Function* function = declareFunction(t, id);
  std::vector<Operand> arguments;
  for (const auto& [argument, parameter] : llvm::zip(function->args(), parametersOf(t, id)))
    arguments.push_back(operandOf(t.type(parameter[0]), &argument));
  const Operand result = expandCall(t, id, arguments);
  if (function->getReturnType()->isVoidTy())
    t.b.CreateRetVoid();
  else
    t.b.CreateRet(result.value);
  function->setLinkage(lower(*linkageOf(t, id)));
  function->setSubprogram(t.scope);
  function->splice(function->end(), &body);
}

} // namespace cw::frontend::spirv
