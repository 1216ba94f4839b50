// Gives the maths operations their bodies from devlib/math. First, whatever code generation would
// turn into a call of libm becomes an operation too:
//
//   frem <2 x half> %a, %b        →   @cw.math.fmod.f32 on each element, extended and truncated
//   @llvm.sin.f32(%a)             →   @cw.math.sin.f32(%a)
//   @llvm.fmuladd.f32(%a, %b, %c) →   @llvm.fma.f32(%a, %b, %c), or an fmul and an fadd
#include "ir/math_library.hpp"

#include "ir/bitcode_library.hpp"
#include "ir/math_operations.hpp"
#include "support/error.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <array>

extern "C" const unsigned char kMathLibraryBytes[];
extern "C" const unsigned char kUnfusedMathLibraryBytes[];

namespace cw::ir {
using namespace llvm;
namespace {

struct LibmIntrinsic {
  Intrinsic::ID id;
  /// The operation that gives each result.
  std::array<StringRef, 2> operations;
};

constexpr LibmIntrinsic kLibmIntrinsics[] = {
    {Intrinsic::acos, {"acos"}},   {Intrinsic::asin, {"asin"}},
    {Intrinsic::atan, {"atan"}},   {Intrinsic::atan2, {"atan2"}},
    {Intrinsic::cos, {"cos"}},     {Intrinsic::cosh, {"cosh"}},
    {Intrinsic::exp, {"exp"}},     {Intrinsic::exp10, {"exp10"}},
    {Intrinsic::exp2, {"exp2"}},   {Intrinsic::frexp, {"frexp", "frexp_exponent"}},
    {Intrinsic::ldexp, {"ldexp"}}, {Intrinsic::log, {"log"}},
    {Intrinsic::log10, {"log10"}}, {Intrinsic::log2, {"log2"}},
    {Intrinsic::pow, {"pow"}},     {Intrinsic::powi, {"pown"}},
    {Intrinsic::sin, {"sin"}},     {Intrinsic::sincos, {"sin", "cos"}},
    {Intrinsic::sinh, {"sinh"}},   {Intrinsic::sincospi, {"sinpi", "cospi"}},
    {Intrinsic::tan, {"tan"}},     {Intrinsic::tanh, {"tanh"}},
};

/// Calls a scalar function for each element of `result`, converting narrow types to its own.
Value* callForEachElement(IRBuilder<>& builder, const MathOperation& operation, Type* result,
                          ArrayRef<Value*> operands) {
  Function* function = declare(*builder.GetInsertBlock()->getModule(), operation);
  const auto convert = [&](Value* value, Type* type) {
    return type->isIntegerTy() ? builder.CreateSExtOrTrunc(value, type)
                               : builder.CreateFPCast(value, type);
  };
  const auto callFor = [&](unsigned element) {
    SmallVector<Value*> arguments;
    for (const auto [operand, type] : zip(operands, function->getFunctionType()->params())) {
      const bool isVector = operand->getType()->isVectorTy();
      arguments.push_back(
          convert(isVector ? builder.CreateExtractElement(operand, element) : operand, type));
    }
    return convert(builder.CreateCall(function, arguments), result->getScalarType());
  };

  const auto* vector = dyn_cast<FixedVectorType>(result);
  if (!vector)
    return callFor(0);
  Value* elements = PoisonValue::get(result);
  for (unsigned i = 0; i < vector->getNumElements(); ++i)
    elements = builder.CreateInsertElement(elements, callFor(i), i);
  return elements;
}

bool isDouble(const Value* value) {
  return value->getType()->getScalarType()->isDoubleTy();
}

Value* callOperation(IRBuilder<>& builder, StringRef name, Type* result,
                     ArrayRef<Value*> operands) {
  return callForEachElement(builder, *findMathOperation(name, isDouble(operands[0])), result,
                            operands);
}

/// The routines of devlib/math/fma.cpp are no operations, but are declared in the same way.
MathOperation softwareMultiplyAdd(const Value* operand, const MathTarget& target) {
  const StringRef name = isDouble(operand)                                 ? "fma"
                         : operand->getType()->getScalarType()->isHalfTy() ? "fma_of_halves"
                         : target.hasDoubles                               ? "fma_through_double"
                                                                           : "fma";
  return {.name = name, .signature = "xxxx", .isDouble = isDouble(operand)};
}

/// Null if `call` may stay.
Value* expandIntrinsic(IRBuilder<>& builder, IntrinsicInst& call, const MathTarget& target) {
  const SmallVector<Value*> operands(call.args());
  Type* type = call.getType();
  const Intrinsic::ID id = call.getIntrinsicID();
  switch (id) {
  case Intrinsic::fmuladd:
    if (target.hasFusedMultiplyAdd)
      return builder.CreateIntrinsic(type, Intrinsic::fma, operands, &call);
    return builder.CreateFAddFMF(builder.CreateFMulFMF(operands[0], operands[1], &call),
                                 operands[2], &call);
  case Intrinsic::fma:
    if (target.hasFusedMultiplyAdd)
      return nullptr;
    return callForEachElement(builder, softwareMultiplyAdd(&call, target), type, operands);
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::rint, operands[0]), type);
  case Intrinsic::lround:
  case Intrinsic::llround:
    return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::round, operands[0]), type);
  case Intrinsic::modf: {
    Value* fraction = callOperation(builder, "modf", operands[0]->getType(), operands);
    Value* whole = builder.CreateUnaryIntrinsic(Intrinsic::trunc, operands[0]);
    return builder.CreateInsertValue(builder.CreateInsertValue(PoisonValue::get(type), fraction, 0),
                                     whole, 1);
  }
  default:
    break;
  }

  const auto* entry = find_if(kLibmIntrinsics, [&](const auto& known) { return known.id == id; });
  if (entry == std::end(kLibmIntrinsics))
    return nullptr;
  if (!type->isStructTy())
    return callOperation(builder, entry->operations[0], type, operands);
  Value* results = PoisonValue::get(type);
  for (const auto [i, name] : enumerate(entry->operations))
    results = builder.CreateInsertValue(
        results, callOperation(builder, name, type->getStructElementType(i), operands), i);
  return results;
}

Value* expand(Instruction& instruction, const MathTarget& target) {
  IRBuilder<> builder(&instruction);
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return expandIntrinsic(builder, *call, target);
  return callOperation(builder, "fmod", instruction.getType(),
                       {instruction.getOperand(0), instruction.getOperand(1)});
}

/// The library's one call on a common path.
void resolveScale(Function& scale, const MathTarget& target) {
  if (target.hasScaleInstruction)
    scale.replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(scale.getParent(), Intrinsic::ldexp,
                                                               scale.getFunctionType()->params()));
  for (User* call : make_early_inc_range(scale.users())) {
    InlineFunctionInfo info;
    if (!InlineFunction(*cast<CallInst>(call), info).isSuccess())
      internalError("the maths library's scale cannot be inlined");
  }
  scale.eraseFromParent();
}

} // namespace

void linkMath(Module& module, const MathTarget& target) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<IntrinsicInst>(instruction) && instruction.getOpcode() != Instruction::FRem)
        continue;
      if (Value* replacement = expand(instruction, target)) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
    }
  BitcodeLibrary(target.hasFusedMultiplyAdd ? kMathLibraryBytes : kUnfusedMathLibraryBytes)
      .linkInto(module);
  for (const StringRef name : {"cw.math.scale.f32", "cw.math.scale.f64"})
    if (Function* scale = module.getFunction(name))
      resolveScale(*scale, target);
}

} // namespace cw::ir
