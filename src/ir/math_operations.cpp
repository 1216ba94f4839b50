#include "ir/math_operations.hpp"

#include "ir/operations.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

#include <array>

namespace cw::ir {
using namespace llvm;
namespace {

constexpr std::array kOperations{
#define CW_MATH(name, signature, ...) MathOperation{#name, signature, false},
#define CW_FAST_MATH(name, signature, ...) MathOperation{#name, signature, true},
#include "ir/math_operations.def"
};

constexpr StringLiteral kFastPrefix = "fast.";
constexpr StringLiteral kFloatSuffix = ".f32";
constexpr StringLiteral kDoubleSuffix = ".f64";

} // namespace

std::string MathOperation::symbol() const {
  return (kMathPrefix + (isFast ? kFastPrefix : "") + name +
          (isDouble ? kDoubleSuffix : kFloatSuffix))
      .str();
}

FunctionType* MathOperation::type(LLVMContext& context) const {
  Type* real = isDouble ? Type::getDoubleTy(context) : Type::getFloatTy(context);
  SmallVector<Type*> types;
  for (const char code : signature)
    types.push_back(code == 'x' ? real : Type::getInt32Ty(context));
  return FunctionType::get(types.front(), ArrayRef(types).drop_front(), false);
}

std::optional<MathOperation> findMathOperation(StringRef name, bool isDouble, bool isFast) {
  if (isFast && isDouble)
    return std::nullopt;
  for (const MathOperation& operation : kOperations)
    if (operation.name == name && operation.isFast == isFast)
      return MathOperation{operation.name, operation.signature, isFast, isDouble};
  return std::nullopt;
}

Intrinsic::ID findMathIntrinsic(StringRef function) {
  return StringSwitch<Intrinsic::ID>(function)
#define CW_MATH_INTRINSIC(name, signature, intrinsic) .Case(#name, Intrinsic::intrinsic)
#include "ir/math_operations.def"
      .Default(Intrinsic::not_intrinsic);
}

std::optional<MathOperation> mathOperationNamed(StringRef symbol) {
  if (!symbol.consume_front(kMathPrefix))
    return std::nullopt;
  const bool isFast = symbol.consume_front(kFastPrefix);
  const bool isDouble = symbol.consume_back(kDoubleSuffix);
  if (!isDouble && !symbol.consume_back(kFloatSuffix))
    return std::nullopt;
  return findMathOperation(symbol, isDouble, isFast);
}

Function* declare(Module& module, const MathOperation& operation) {
  auto* function = cast<Function>(
      module.getOrInsertFunction(operation.symbol(), operation.type(module.getContext()))
          .getCallee());
  function->setAttributes({});
  function->setDoesNotThrow();
  function->setDoesNotAccessMemory();
  function->setWillReturn();
  function->setNoSync();
  function->setSpeculatable();
  return function;
}

} // namespace cw::ir
