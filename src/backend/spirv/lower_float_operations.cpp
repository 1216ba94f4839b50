// Replaces the floating-point intrinsics with GLSL.std.450's instructions where those are exact,
// and with integer code elsewhere.
//
// Needs: flat floats and doubles. Leaves: no floating-point intrinsic.
//
//   %y = call @llvm.floor.f32(%x)      →      %y = OpExtInst Floor %x
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr std::pair<Intrinsic::ID, GLSLstd450> kExactInstructions[] = {
    {Intrinsic::fabs, GLSLstd450FAbs},           {Intrinsic::floor, GLSLstd450Floor},
    {Intrinsic::ceil, GLSLstd450Ceil},           {Intrinsic::trunc, GLSLstd450Trunc},
    {Intrinsic::rint, GLSLstd450RoundEven},      {Intrinsic::nearbyint, GLSLstd450RoundEven},
    {Intrinsic::roundeven, GLSLstd450RoundEven}, {Intrinsic::minnum, GLSLstd450NMin},
    {Intrinsic::maxnum, GLSLstd450NMax},         {Intrinsic::minimumnum, GLSLstd450NMin},
    {Intrinsic::maximumnum, GLSLstd450NMax},     {Intrinsic::fma, GLSLstd450Fma},
    {Intrinsic::fmuladd, GLSLstd450Fma},
};

Value* like(const Value* value, double number) {
  return ConstantFP::get(value->getType(), number);
}

Value* copySign(Builder& builder, Value* magnitude, Value* sign) {
  const APInt mask = APInt::getSignMask(sign->getType()->getScalarSizeInBits());
  return fromBits(builder,
                  builder.CreateOr(builder.CreateAnd(toBits(builder, magnitude), ~mask),
                                   builder.CreateAnd(toBits(builder, sign), mask)),
                  magnitude->getType());
}

Value* roundAwayFromZero(Builder& builder, Value* value) {
  Value* magnitude = createGlsl(builder, GLSLstd450FAbs, value);
  Value* whole = createGlsl(builder, GLSLstd450Floor, magnitude);
  Value* up = builder.CreateFCmpOGE(builder.CreateFSub(magnitude, whole), like(value, 0.5));
  return copySign(
      builder, builder.CreateSelect(up, builder.CreateFAdd(whole, like(value, 1)), whole), value);
}

/// Rounds a double by way of an integer. Null if `call` does something else.
Value* roundWithoutInstruction(Builder& builder, IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (!call.getType()->isDoubleTy() ||
      !is_contained({Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::round,
                     Intrinsic::rint, Intrinsic::nearbyint, Intrinsic::roundeven},
                    id))
    return nullptr;
  Value* value = call.getOperand(0);
  Value* magnitude = createGlsl(builder, GLSLstd450FAbs, value);
  Value* integer = builder.CreateFPToSI(magnitude, builder.getInt64Ty());
  Value* whole = builder.CreateSIToFP(integer, value->getType());
  Value* fraction = builder.CreateFSub(magnitude, whole);
  Value* up = builder.getFalse();
  if (id == Intrinsic::floor)
    up = builder.CreateFCmpOLT(value, builder.CreateFNeg(whole));
  else if (id == Intrinsic::ceil)
    up = builder.CreateFCmpOGT(value, whole);
  else if (id == Intrinsic::round)
    up = builder.CreateFCmpOGE(fraction, like(value, 0.5));
  else if (id != Intrinsic::trunc)
    up = builder.CreateSelect(builder.CreateFCmpOEQ(fraction, like(value, 0.5)),
                              builder.CreateIsNotNull(builder.CreateAnd(
                                  builder.CreateTrunc(integer, builder.getInt32Ty()), 1)),
                              builder.CreateFCmpOGT(fraction, like(value, 0.5)));
  whole = builder.CreateSelect(up, builder.CreateFAdd(whole, like(value, 1)), whole);
  return builder.CreateSelect(builder.CreateFCmpOLT(magnitude, like(value, 0x1p52)),
                              copySign(builder, whole, value), value);
}

/// llvm.minimum and llvm.maximum, for which a NaN wins and -0 is less than 0.
Value* strictExtreme(Builder& builder, bool least, Value* a, Value* b) {
  Value* tie = builder.CreateBinOp(least ? Instruction::Or : Instruction::And, toBits(builder, a),
                                   toBits(builder, b));
  Value* result = createGlsl(builder, least ? GLSLstd450NMin : GLSLstd450NMax, {a, b});
  result = builder.CreateSelect(builder.CreateFCmpOEQ(a, b), fromBits(builder, tie, a->getType()),
                                result);
  return builder.CreateSelect(builder.CreateFCmpUNO(a, b), ConstantFP::getQNaN(a->getType()),
                              result);
}

Value* saturate(Builder& builder, Value* value, Type* type, bool isSigned) {
  const unsigned width = type->getIntegerBitWidth();
  const double beyond = std::ldexp(1.0, static_cast<int>(width - isSigned));
  const APInt most = isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width);
  Value* result = isSigned ? builder.CreateFPToSI(value, type) : builder.CreateFPToUI(value, type);
  result = builder.CreateSelect(builder.CreateFCmpOGE(value, like(value, beyond)),
                                builder.getInt(most), result);
  result = builder.CreateSelect(builder.CreateFCmpOLE(value, like(value, isSigned ? -beyond : 0)),
                                builder.getInt(~most), result);
  return builder.CreateSelect(builder.CreateFCmpUNO(value, value), Constant::getNullValue(type),
                              result);
}

Value* expand(Builder& builder, IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  for (const auto& [intrinsic, instruction] : kExactInstructions)
    if (intrinsic == id)
      return createGlsl(builder, instruction, Values(call.args()));

  Value* value = call.getOperand(0);
  switch (id) {
  case Intrinsic::sqrt:
    return createGlsl(builder, GLSLstd450Sqrt, value);
  case Intrinsic::copysign:
    return copySign(builder, value, call.getOperand(1));
  case Intrinsic::round:
    return roundAwayFromZero(builder, value);
  case Intrinsic::minimum:
  case Intrinsic::maximum:
    return strictExtreme(builder, id == Intrinsic::minimum, value, call.getOperand(1));
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return saturate(builder, value, call.getType(), id == Intrinsic::fptosi_sat);
  case Intrinsic::is_fpclass:
    return createClassTest(builder, toBits(builder, value), value->getType()->getFltSemantics(),
                           cast<ConstantInt>(call.getOperand(1))->getZExtValue());
  case Intrinsic::canonicalize:
  case Intrinsic::arithmetic_fence:
    return value;
  default:
    return nullptr;
  }
}

} // namespace

Value* createClassTest(Builder& builder, Value* bits, const fltSemantics& format,
                       unsigned classes) {
  const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
  const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
  const APInt sign = APInt::getSignMask(infinity.getBitWidth());
  const APInt zero = APInt::getZero(infinity.getBitWidth());
  struct Range {
    FPClassTest positive, negative;
    APInt first, end;
  };
  const Range ranges[] = {{fcPosZero, fcNegZero, zero, zero + 1},
                          {fcPosSubnormal, fcNegSubnormal, zero + 1, normal},
                          {fcPosNormal, fcNegNormal, normal, infinity},
                          {fcPosInf, fcNegInf, infinity, infinity + 1},
                          {fcSNan, fcSNan, infinity + 1, quiet},
                          {fcQNan, fcQNan, quiet, sign}};

  Value* magnitude = builder.CreateAnd(bits, ~sign);
  Value* result = builder.getFalse();
  for (const Range& range : ranges) {
    const bool positive = classes & range.positive;
    const bool negative = classes & range.negative;
    if (!positive && !negative)
      continue;
    Value* offset = builder.CreateSub(positive && negative ? magnitude : bits,
                                      builder.getInt(positive ? range.first : range.first | sign));
    result = builder.CreateOr(
        builder.CreateICmpULT(offset, builder.getInt(range.end - range.first)), result);
  }
  return result;
}

void lowerFloatOperations(Function& kernel, const Target& target) {
  // LLVM turns a mask on a float's bits into fabs, where a driver may flush a subnormal number.
  for (BitCastInst* bits : collect<BitCastInst>(kernel)) {
    const auto* size = dyn_cast<IntrinsicInst>(bits->getOperand(0));
    if (!size || size->getIntrinsicID() != Intrinsic::fabs || !bits->getType()->isIntegerTy(32))
      continue;
    Builder builder(bits);
    Value* mask = builder.CreateOr(createOpaqueZero(builder, bits->getType()), INT32_MAX);
    replace(*bits, builder.CreateAnd(toBits(builder, size->getArgOperand(0)), mask));
  }
  for (IntrinsicInst* call : collect<IntrinsicInst>(kernel)) {
    Builder builder(call);
    Value* rounded = target.misroundsDoubles ? roundWithoutInstruction(builder, *call) : nullptr;
    if (Value* result = rounded ? rounded : expand(builder, *call))
      replace(*call, result);
  }
}

} // namespace cw::spirv
