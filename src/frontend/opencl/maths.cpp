// The maths functions on scalars, as the operations and intrinsics of ir/math_operations.def.
//
//   s = sincos(x, &c)   →   s = cw.math.sin.f32(x), c = cw.math.cos.f32(x)
//   native_exp(x)       →   cw.math.fast.exp.f32(x)
#include "frontend/opencl/built_ins.hpp"
#include "ir/math_operations.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/MDBuilder.h>

namespace cw::frontend::opencl {
using namespace llvm;
namespace {

/// What the language allows a division of floats.
constexpr float kDivisionUlps = 2.5;

/// A function that returns one operation's result and stores another's.
struct Pair {
  StringLiteral name;
  StringLiteral returned;
  StringLiteral stored;
};

constexpr std::array kPairs{
    Pair{"sincos", "sin", "cos"},
    Pair{"frexp", "frexp", "frexp_exponent"},
    Pair{"fract", "fract", "floor"},
    Pair{"modf", "modf", "trunc"},
    Pair{"remquo", "remainder", "remquo_quotient"},
    Pair{"lgamma_r", "lgamma", "lgamma_sign"},
};

/// Whether the fast operation has the relative accuracy that a half_ function must have.
bool servesHalf(StringRef function) {
  return StringSwitch<bool>(function)
#define CW_FAST_MATH(name, signature, ulps, ulpsPerUnit, absolute) .Case(#name, (absolute) == 0)
#include "ir/math_operations.def"
      .Default(false);
}

Value* emit(const BuiltInCall& site, StringRef name, ArrayRef<Value*> operands, bool mayBeFast) {
  Type* type = operands.front()->getType();
  if (type->isHalfTy() && ir::findMathOperation(name, false)) {
    SmallVector<Value*> wide(operands);
    for (Value*& operand : wide)
      if (operand->getType() == type)
        operand = site.builder.CreateFPExt(operand, site.builder.getFloatTy());
    Value* result = emit(site, name, wide, mayBeFast);
    return result && result->getType()->isFloatTy() ? site.builder.CreateFPTrunc(result, type)
                                                    : result;
  }
  std::optional<ir::MathOperation> operation;
  if (mayBeFast && !type->isHalfTy())
    operation = ir::findMathOperation(name, type->isDoubleTy(), true);
  if (!operation)
    operation = ir::findMathOperation(name, type->isDoubleTy());
  if (operation)
    return site.builder.CreateCall(ir::declare(*site.call.getModule(), *operation), operands);
  if (const Intrinsic::ID intrinsic = ir::findMathIntrinsic(name))
    return site.builder.CreateIntrinsic(intrinsic, type, operands);
  return nullptr;
}

} // namespace

Value* lowerMaths(const BuiltInCall& site) {
  const SmallVector<Value*> operands(site.call.args());
  if (operands.empty() || !operands[0]->getType()->isFloatingPointTy())
    return nullptr;

  StringRef name = site.signature.name;
  const bool relaxed = site.builder.getFastMathFlags().approxFunc();
  if (name.consume_front("native_"))
    return emit(site, name, operands, true);
  if (name == "half_divide") // The fast one takes a huge divisor for infinity.
    return site.builder.CreateFDiv(operands[0], operands[1], "",
                                   MDBuilder(site.call.getContext()).createFPMath(kDivisionUlps));
  if (name.consume_front("half_"))
    return emit(site, name, operands, servesHalf(name));
  const auto* pair = std::ranges::find(kPairs, name, &Pair::name);
  if (pair == kPairs.end())
    return emit(site, name, operands, relaxed);

  const ArrayRef<Value*> inputs = ArrayRef(operands).drop_back();
  site.builder.CreateStore(emit(site, pair->stored, inputs, relaxed), operands.back());
  return emit(site, pair->returned, inputs, relaxed);
}

} // namespace cw::frontend::opencl
