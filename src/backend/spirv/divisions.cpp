// Makes division and square root as accurate as their instruction asks. Vulkan allows 2.5 ULPs or
// more, and any result at all for a divisor above 2^126.
//
//   %q = fdiv float %a, %b, !fpmath 1      →      %e = fdiv afn float %a, %b
//                                                 %q = %e + fma(-%e, %b, %a) / %b
//
// One such Newton step leaves less than 1 ULP. For correct rounding, exact residuals then choose
// between that result and its neighbours.
//
// LLVM forgets a stated accuracy when it moves an instruction out of a branch, so the instructions
// that have one are corrected before the kernel is optimised.
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr float kDriverUlps = 2.5;

FastMathFlags approximate() {
  FastMathFlags flags;
  flags.setApproxFunc();
  return flags;
}

class Corrector {
public:
  /// A residual is exact only if the multiply-add is fused.
  Corrector(Instruction& operation, const Target& target)
      : builder_(&operation), type_(operation.getType()),
        ulps_(target.fusesMultiplyAdd ? cast<FPMathOperator>(operation).getFPAccuracy()
                                      : kDriverUlps),
        precision_(static_cast<int>(APFloat::semanticsPrecision(format()))),
        maxExponent_(APFloat::semanticsMaxExponent(format())) {}

  Value* divide(Value* a, Value* b) {
    Value* scale = builder_.CreateSelect(builder_.CreateFCmpOGT(abs(b), power(maxExponent_ - 1)),
                                         power(-2), power(0));
    if (ulps_ == 0)
      scale = builder_.CreateSelect(
          builder_.CreateAnd(isTiny(a),
                             builder_.CreateFCmpOLT(abs(b), power(maxExponent_ - lift() - 1))),
          power(lift()), scale);
    a = builder_.CreateFMul(a, scale);
    b = builder_.CreateFMul(b, scale);
    Value* quotient = driversQuotient(a, b);
    if (ulps_ >= kDriverUlps)
      return quotient;
    quotient = step(quotient, b, a, b);
    if (ulps_ != 0)
      return quotient;
    // No quotient lies halfway, so the least residual decides.
    Value* best = quotient;
    for (const int direction : {-1, 1}) {
      Value* other = neighbour(quotient, direction);
      best = builder_.CreateSelect(
          builder_.CreateFCmpOLT(abs(residual(other, b, a)), abs(residual(best, b, a))), other,
          best);
    }
    return ifOrdinary(quotient, best);
  }

  Value* squareRoot(Value* x) {
    if (ulps_ >= kDriverUlps)
      return driversRoot(x);
    Value* tiny = isTiny(x);
    x = builder_.CreateFMul(x, builder_.CreateSelect(tiny, power(lift()), power(0)));
    Value* root = driversRoot(x);
    root = step(root, root, x, builder_.CreateFAdd(root, root));
    if (ulps_ == 0) {
      // Tuckerman's test: r is right if r * below < x <= r * above.
      Value* below = neighbour(root, -1);
      Value* above = neighbour(root, 1);
      Value* zero = ConstantFP::getZero(type_);
      Value* best = builder_.CreateSelect(builder_.CreateFCmpOLE(residual(below, root, x), zero),
                                          below, root);
      root = ifOrdinary(
          root, builder_.CreateSelect(builder_.CreateFCmpOGT(residual(above, root, x), zero), above,
                                      best));
    }
    return builder_.CreateFMul(root, builder_.CreateSelect(tiny, power(-lift() / 2), power(0)));
  }

private:
  [[nodiscard]] const fltSemantics& format() const {
    return type_->getScalarType()->getFltSemantics();
  }
  Value* power(int exponent) { return ConstantFP::get(type_, std::ldexp(1.0, exponent)); }
  Value* abs(Value* value) { return builder_.CreateUnaryIntrinsic(Intrinsic::fabs, value); }

  Value* driversQuotient(Value* a, Value* b) { return builder_.CreateFDivFMF(a, b, approximate()); }
  Value* driversRoot(Value* x) {
    return builder_.CreateUnaryIntrinsic(Intrinsic::sqrt, x, approximate());
  }

  /// The residuals of a tiny operand could be subnormal, so it is scaled by 2 to this power.
  [[nodiscard]] int lift() const { return 2 * (precision_ + 1); }
  Value* isTiny(Value* value) {
    return builder_.CreateFCmpOLT(abs(value), power(lift() - maxExponent_));
  }

  Value* residual(Value* a, Value* b, Value* product) {
    return builder_.CreateFMA(builder_.CreateFNeg(a), b, product);
  }

  Value* neighbour(Value* value, int direction) {
    Value* bits = toBits(builder_, value);
    return fromBits(builder_,
                    builder_.CreateAdd(bits, ConstantInt::getSigned(bits->getType(), direction)),
                    type_);
  }

  /// Zeros, infinities and NaNs are exact already.
  Value* ifOrdinary(Value* estimate, Value* improved) {
    Value* ordinary =
        builder_.CreateAnd(builder_.CreateFCmpONE(estimate, ConstantFP::getZero(type_)),
                           builder_.CreateFCmpOLT(abs(estimate), ConstantFP::getInfinity(type_)));
    return builder_.CreateSelect(ordinary, improved, estimate);
  }

  /// For `estimate * factor = product`. At a special value the change is zero or not finite.
  Value* step(Value* estimate, Value* factor, Value* product, Value* slope) {
    Value* change = driversQuotient(residual(estimate, factor, product), slope);
    return builder_.CreateSelect(builder_.CreateFCmpOLT(abs(change), abs(estimate)),
                                 builder_.CreateFAdd(estimate, change), estimate);
  }

  Builder builder_;
  Type* type_;
  float ulps_; ///< 0 for correct rounding.
  int precision_;
  int maxExponent_;
};

void correct(Instruction& operation, const Target& target) {
  const auto* call = dyn_cast<IntrinsicInst>(&operation);
  if (call ? call->getIntrinsicID() != Intrinsic::sqrt : operation.getOpcode() != Instruction::FDiv)
    return;
  const Type* type = operation.getType()->getScalarType();
  if (operation.hasApproxFunc() || type->is16bitFPTy() ||
      (type->isFloatTy() ? target.roundsFloatDivision : target.roundsDoubleDivision))
    return;
  Corrector corrector(operation, target);
  Value* first = operation.getOperand(0);
  replace(operation,
          call ? corrector.squareRoot(first) : corrector.divide(first, operation.getOperand(1)));
}

} // namespace

void correctInexactDivisions(Function& kernel, const Target& target) {
  for (Instruction* operation : collect(kernel))
    if (operation->hasMetadata(LLVMContext::MD_fpmath))
      correct(*operation, target);
}

void correctDivisions(Function& kernel, const Target& target) {
  for (Instruction* operation : collect(kernel))
    correct(*operation, target);
}

} // namespace cw::spirv
