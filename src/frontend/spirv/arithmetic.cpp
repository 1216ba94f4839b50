// Arithmetic, comparisons and conversions of scalars and vectors. Where SPIR-V leaves a result
// undefined it is some value here, never poison.
#include "frontend/spirv/translation.hpp"

namespace cw::frontend::spirv {
using namespace spv;
using llvm::CmpInst;
using llvm::Instruction;
using llvm::Value;
namespace {

const std::map<Op, Instruction::BinaryOps> kBinary{
    {OpIAdd, Instruction::Add},      {OpFAdd, Instruction::FAdd},
    {OpISub, Instruction::Sub},      {OpFSub, Instruction::FSub},
    {OpIMul, Instruction::Mul},      {OpFMul, Instruction::FMul},
    {OpUDiv, Instruction::UDiv},     {OpSDiv, Instruction::SDiv},
    {OpFDiv, Instruction::FDiv},     {OpUMod, Instruction::URem},
    {OpSRem, Instruction::SRem},     {OpVectorTimesScalar, Instruction::FMul},
    {OpLogicalOr, Instruction::Or},  {OpLogicalAnd, Instruction::And},
    {OpBitwiseOr, Instruction::Or},  {OpBitwiseAnd, Instruction::And},
    {OpBitwiseXor, Instruction::Xor}};

const std::map<Op, CmpInst::Predicate> kComparisons{{OpLogicalEqual, CmpInst::ICMP_EQ},
                                                    {OpLogicalNotEqual, CmpInst::ICMP_NE},
                                                    {OpIEqual, CmpInst::ICMP_EQ},
                                                    {OpINotEqual, CmpInst::ICMP_NE},
                                                    {OpPtrEqual, CmpInst::ICMP_EQ},
                                                    {OpPtrNotEqual, CmpInst::ICMP_NE},
                                                    {OpUGreaterThan, CmpInst::ICMP_UGT},
                                                    {OpSGreaterThan, CmpInst::ICMP_SGT},
                                                    {OpUGreaterThanEqual, CmpInst::ICMP_UGE},
                                                    {OpSGreaterThanEqual, CmpInst::ICMP_SGE},
                                                    {OpULessThan, CmpInst::ICMP_ULT},
                                                    {OpSLessThan, CmpInst::ICMP_SLT},
                                                    {OpULessThanEqual, CmpInst::ICMP_ULE},
                                                    {OpSLessThanEqual, CmpInst::ICMP_SLE},
                                                    {OpFOrdEqual, CmpInst::FCMP_OEQ},
                                                    {OpFUnordEqual, CmpInst::FCMP_UEQ},
                                                    {OpFOrdNotEqual, CmpInst::FCMP_ONE},
                                                    {OpLessOrGreater, CmpInst::FCMP_ONE},
                                                    {OpFUnordNotEqual, CmpInst::FCMP_UNE},
                                                    {OpFOrdLessThan, CmpInst::FCMP_OLT},
                                                    {OpFUnordLessThan, CmpInst::FCMP_ULT},
                                                    {OpFOrdGreaterThan, CmpInst::FCMP_OGT},
                                                    {OpFUnordGreaterThan, CmpInst::FCMP_UGT},
                                                    {OpFOrdLessThanEqual, CmpInst::FCMP_OLE},
                                                    {OpFUnordLessThanEqual, CmpInst::FCMP_ULE},
                                                    {OpFOrdGreaterThanEqual, CmpInst::FCMP_OGE},
                                                    {OpFUnordGreaterThanEqual, CmpInst::FCMP_UGE},
                                                    {OpOrdered, CmpInst::FCMP_ORD},
                                                    {OpUnordered, CmpInst::FCMP_UNO}};

Value* integer(llvm::Type* type, std::uint64_t value) {
  return llvm::ConstantInt::get(type, value);
}

Value* shift(Translation& t, Instruction::BinaryOps op, Value* value, Value* count) {
  llvm::Type* type = value->getType();
  count = t.b.CreateZExtOrTrunc(t.spread(count, type), type);
  return t.b.CreateBinOp(op, value, t.b.CreateAnd(count, type->getScalarSizeInBits() - 1));
}

/// The lowest `count` bits, which may be all.
Value* lowBits(Translation& t, llvm::Type* type, Value* count) {
  Value* ones = llvm::Constant::getAllOnesValue(type);
  return t.b.CreateSelect(t.b.CreateIsNull(count), integer(type, 0),
                          shift(t, Instruction::LShr, ones, t.b.CreateNeg(count)));
}

Value* extractField(Translation& t, const Inst& inst) {
  Value* count = t.value(inst[4]);
  Value* field = shift(t, Instruction::LShr, t.value(inst[2]), t.value(inst[3]));
  field = t.b.CreateAnd(field, lowBits(t, field->getType(), count));
  if (inst.op == OpBitFieldUExtract)
    return field;
  Value* spare = t.b.CreateNeg(count);
  return shift(t, Instruction::AShr, shift(t, Instruction::Shl, field, spare), spare);
}

Value* insertField(Translation& t, const Inst& inst) {
  Value* base = t.value(inst[2]);
  Value* mask =
      shift(t, Instruction::Shl, lowBits(t, base->getType(), t.value(inst[5])), t.value(inst[4]));
  Value* field = shift(t, Instruction::Shl, t.value(inst[3]), t.value(inst[4]));
  return t.b.CreateOr(t.b.CreateAnd(base, t.b.CreateNot(mask)), t.b.CreateAnd(field, mask));
}

/// The two members of the result of an operation with a carry or a high half.
std::array<Value*, 2> withOverflow(Translation& t, Op op, Value* x, Value* y) {
  llvm::Type* type = x->getType();
  if (op == OpIAddCarry)
    return {t.b.CreateAdd(x, y), t.b.CreateZExt(t.b.CreateICmpULT(t.b.CreateAdd(x, y), x), type)};
  if (op == OpISubBorrow)
    return {t.b.CreateSub(x, y), t.b.CreateZExt(t.b.CreateICmpULT(x, y), type)};
  const unsigned bits = type->getScalarSizeInBits();
  llvm::Type* wide = type->getWithNewBitWidth(2 * bits);
  const bool isSigned = op == OpSMulExtended;
  Value* product =
      t.b.CreateMul(t.b.CreateIntCast(x, wide, isSigned), t.b.CreateIntCast(y, wide, isSigned));
  return {t.b.CreateTrunc(product, type), t.b.CreateTrunc(t.b.CreateLShr(product, bits), type)};
}

/// In 64 bits, so that only a 64-bit result can wrap before it is saturated.
Value* integerDot(Translation& t, const Inst& inst, llvm::Type* type) {
  const bool saturates = inst.op >= OpSDotAccSat;
  const auto op = static_cast<Op>(inst.op - (saturates ? OpSDotAccSat - OpSDot : 0));
  const auto factor = [&](Id id, unsigned index, bool isSigned) {
    Value* all = t.value(id);
    if (!all->getType()->isVectorTy())
      all = t.b.CreateBitCast(all, llvm::FixedVectorType::get(t.b.getInt8Ty(), 4));
    return t.b.CreateIntCast(t.component(all, index), t.b.getInt64Ty(), isSigned);
  };
  llvm::Type* vector = t.value(inst[2])->getType();
  Value* sum = t.b.getInt64(0);
  for (unsigned index = 0; index < (vector->isVectorTy() ? countOf(vector) : 4); ++index)
    sum = t.b.CreateAdd(sum, t.b.CreateMul(factor(inst[2], index, op != OpUDot),
                                           factor(inst[3], index, op == OpSDot)));
  sum = t.b.CreateTrunc(sum, type);
  return saturates ? t.b.CreateBinaryIntrinsic(op == OpUDot ? llvm::Intrinsic::uadd_sat
                                                            : llvm::Intrinsic::sadd_sat,
                                               sum, t.value(inst[4]))
                   : sum;
}

Value* bitcast(Translation& t, Value* value, llvm::Type* type) {
  if (value->getType()->isPointerTy() && type->isPointerTy())
    return t.b.CreatePointerBitCastOrAddrSpaceCast(value, type);
  if (value->getType()->isPointerTy())
    value = t.b.CreatePtrToInt(value, t.b.getInt64Ty());
  return type->isPointerTy() ? t.b.CreateIntToPtr(t.b.CreateBitCast(value, t.b.getInt64Ty()), type)
                             : t.b.CreateBitCast(value, type);
}

Value* convert(Translation& t, const Inst& inst) {
  Value* x = t.value(inst[2]);
  llvm::Type* type = t.lower(t.type(inst[0]));
  switch (inst.op) {
  case OpConvertFToU:
    return t.b.CreateFreeze(t.b.CreateFPToUI(x, type));
  case OpConvertFToS:
    return t.b.CreateFreeze(t.b.CreateFPToSI(x, type));
  case OpConvertSToF:
    return t.b.CreateSIToFP(x, type);
  case OpConvertUToF:
    return t.b.CreateUIToFP(x, type);
  case OpUConvert:
  case OpSConvert:
    return t.b.CreateIntCast(x, type, inst.op == OpSConvert);
  case OpFConvert:
    return t.b.CreateFPCast(x, type);
  case OpQuantizeToF16: {
    Value* rounded =
        t.b.CreateFPExt(t.b.CreateFPTrunc(x, type->getWithNewType(t.b.getHalfTy())), type);
    Value* isTiny = t.b.CreateFCmpOLT(t.b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, rounded),
                                      llvm::ConstantFP::get(type, 0x1p-14));
    return t.b.CreateSelect(isTiny, t.b.CreateCopySign(llvm::ConstantFP::get(type, 0), x), rounded);
  }
  case OpConvertPtrToU:
    return t.b.CreatePtrToInt(x, type);
  case OpConvertUToPtr:
    return t.b.CreateIntToPtr(x, type);
  case OpPtrCastToGeneric:
  case OpGenericCastToPtr:
  case OpBitcast:
    return bitcast(t, x, type);
  default:
    return nullptr;
  }
}

Value* modulo(Translation& t, Op op, Value* x, Value* y) {
  if (op == OpSMod) {
    Value* rest = t.b.CreateSRem(x, y);
    Value* differs =
        t.b.CreateAnd(t.b.CreateIsNotNull(rest), t.b.CreateIsNeg(t.b.CreateXor(rest, y)));
    return t.b.CreateSelect(differs, t.b.CreateAdd(rest, y), rest);
  }
  // An approximate quotient would make mod(x, x) come out as x.
  t.b.clearFastMathFlags();
  Value* whole = t.b.CreateUnaryIntrinsic(
      op == OpFMod ? llvm::Intrinsic::floor : llvm::Intrinsic::trunc, t.b.CreateFDiv(x, y));
  return t.b.CreateFSub(x, t.b.CreateFMul(y, whole));
}

Value* compute(Translation& t, const Inst& inst) {
  const auto at = [&](std::size_t index) { return t.value(inst[2 + index]); };
  const auto type = [&] { return t.lower(t.type(inst[0])); };
  if (const auto found = kBinary.find(inst.op); found != kBinary.end())
    return t.b.CreateBinOp(found->second, at(0), t.spread(at(1), type()));
  if (const auto found = kComparisons.find(inst.op); found != kComparisons.end())
    return t.b.CreateCmp(found->second, at(0), at(1));
  if (inst.op >= OpConvertFToU && inst.op <= OpBitcast)
    return convert(t, inst);
  if (inst.op >= OpSDot && inst.op <= OpSUDotAccSat)
    return integerDot(t, inst, type());
  switch (inst.op) {
  case OpSNegate:
    return t.b.CreateNeg(at(0));
  case OpFNegate:
    return t.b.CreateFNeg(at(0));
  case OpNot:
  case OpLogicalNot:
    return t.b.CreateNot(at(0));
  case OpSMod:
  case OpFMod:
  case OpFRem:
    return modulo(t, inst.op, at(0), at(1));
  case OpShiftLeftLogical:
    return shift(t, Instruction::Shl, at(0), at(1));
  case OpShiftRightLogical:
    return shift(t, Instruction::LShr, at(0), at(1));
  case OpShiftRightArithmetic:
    return shift(t, Instruction::AShr, at(0), at(1));
  case OpBitFieldInsert:
    return insertField(t, inst);
  case OpBitFieldSExtract:
  case OpBitFieldUExtract:
    return extractField(t, inst);
  case OpBitReverse:
    return t.b.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, at(0));
  case OpBitCount:
    return t.b.CreateZExtOrTrunc(t.b.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, at(0)), type());
  case OpIAddCarry:
  case OpISubBorrow:
  case OpUMulExtended:
  case OpSMulExtended: {
    const std::array<Value*, 2> parts = withOverflow(t, inst.op, at(0), at(1));
    return t.compose(type(), [&](unsigned index) { return parts.at(index); });
  }
  case OpIsNan:
    return t.b.CreateFCmpUNO(at(0), at(0));
  case OpIsInf:
    return t.b.CreateFCmpOEQ(t.b.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, at(0)),
                             llvm::ConstantFP::getInfinity(at(0)->getType()));
  case OpAny:
  case OpAll: {
    Value* result = t.component(at(0), 0);
    for (unsigned index = 1; index < countOf(at(0)->getType()); ++index)
      result = t.b.CreateBinOp(inst.op == OpAny ? Instruction::Or : Instruction::And, result,
                               t.component(at(0), index));
    return result;
  }
  case OpReadClockKHR:
    return t.b.CreateBitCast(t.b.CreateIntrinsic(t.constant(inst[2]) == ScopeSubgroup
                                                     ? llvm::Intrinsic::readcyclecounter
                                                     : llvm::Intrinsic::readsteadycounter,
                                                 {}),
                             type());
  default:
    return nullptr;
  }
}

} // namespace

void setPrecision(Translation& t, const Inst& inst) {
  const bool isPrecise =
      t.isKernel || (inst.size() > 1 && t.binary.decoration(inst[1], DecorationNoContraction));
  t.b.getFastMathFlags().setAllowContract(!isPrecise);
}

bool translateArithmetic(Translation& t, const Inst& inst) {
  Value* result = compute(t, inst);
  if (result)
    t.define(inst, result);
  return result != nullptr;
}

} // namespace cw::frontend::spirv
