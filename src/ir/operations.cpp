#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>

namespace cw::ir {
using namespace llvm;
namespace {

enum class Effects : std::uint8_t {
  Pure,         ///< Depends only on the work-item and the launch.
  Memory,       ///< May read and write any memory.
  Convergent,   ///< Exchanges values with other work-items, but orders no memory.
  Synchronises, ///< Both.
};

struct Definition {
  StringLiteral name;
  StringLiteral signature;
  Effects effects;
};

constexpr std::array kDefinitions{
#define CW_OPERATION(identifier, name, signature, effects)                                         \
  Definition{name, signature, Effects::effects},
#include "ir/operations.def"
};

const Definition& definitionOf(Op op) {
  return kDefinitions[static_cast<std::size_t>(op)];
}

Type* typeFor(LLVMContext& context, char code) {
  switch (code) {
  case 'v':
    return Type::getVoidTy(context);
  case 'b':
    return Type::getInt1Ty(context);
  case 'l':
    return Type::getInt64Ty(context);
  case 'p':
    return PointerType::getUnqual(context);
  case 'g':
    return PointerType::get(context, 1);
  case 'f':
    return Type::getFloatTy(context);
  case 'F':
    return FixedVectorType::get(Type::getFloatTy(context), 4);
  case 'I':
    return FixedVectorType::get(Type::getInt32Ty(context), 4);
  default:
    return Type::getInt32Ty(context);
  }
}

} // namespace

std::optional<Op> operationNamed(StringRef name) {
  if (name.starts_with("cw."))
    for (std::size_t index = 0; index < kDefinitions.size(); ++index)
      if (kDefinitions[index].name == name)
        return static_cast<Op>(index);
  return std::nullopt;
}

std::optional<Op> operationOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee ? operationNamed(callee->getName()) : std::nullopt;
}

StringRef signatureOf(Op op) {
  return definitionOf(op).signature;
}

bool isSubgroupOperation(Op op) {
  return definitionOf(op).name.starts_with("cw.subgroup.");
}

bool isImageOperation(Op op) {
  return definitionOf(op).name.starts_with("cw.image.");
}

FunctionType* typeOf(LLVMContext& context, Op op) {
  SmallVector<Type*> operands;
  for (const char code : signatureOf(op).drop_front())
    operands.push_back(typeFor(context, code));
  return FunctionType::get(typeFor(context, signatureOf(op).front()), operands, false);
}

Function* declare(Module& module, Op op) {
  const Definition& definition = definitionOf(op);
  Function* function = module.getFunction(definition.name);
  if (!function)
    function = Function::Create(typeOf(module.getContext(), op), Function::ExternalLinkage,
                                definition.name, module);

  function->setAttributes({});
  function->setDoesNotThrow();
  // Merging two calls would turn their constant operands into a phi.
  function->addFnAttr(Attribute::NoMerge);
  switch (definition.effects) {
  case Effects::Pure:
    function->setDoesNotAccessMemory();
    function->setWillReturn();
    function->setNoSync();
    function->setSpeculatable();
    break;
  case Effects::Memory:
    function->setWillReturn();
    break;
  case Effects::Convergent:
    function->setOnlyAccessesInaccessibleMemory();
    [[fallthrough]];
  case Effects::Synchronises:
    function->setWillReturn();
    function->setConvergent();
    break;
  }
  return function;
}

CallInst* createCall(IRBuilderBase& builder, Op op, ArrayRef<Value*> operands) {
  return builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), op), operands);
}

unsigned constantOperand(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

} // namespace cw::ir
