// Expands the integer intrinsics, and makes division safe.
//
// Needs: flat values. Leaves: no integer intrinsic; no divisor that could trap; no signed
// remainder, which Vulkan leaves undefined for negative operands.
//
//   %q = udiv i32 %a, %b      →      %q = udiv i32 %a, (%b == 0 ? 1 : %b)
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace cw::spirv {
using namespace llvm;
using namespace PatternMatch;
namespace {

unsigned widthOf(const Value* value) {
  return value->getType()->getIntegerBitWidth();
}

Value* like(const Value* value, std::uint64_t number) {
  return ConstantInt::get(value->getType(), APInt(64, number).zextOrTrunc(widthOf(value)));
}

/// Vulkan's bit instructions take only 32 bits. Zeros fill the last word.
Values wordsOf(Builder& builder, Value* value) {
  Values words;
  for (unsigned offset = 0; offset < widthOf(value); offset += 32)
    words.push_back(extractBits(builder, value, offset, 32));
  // NVIDIA's driver would narrow the instruction again, and then count bits beyond the value.
  if (widthOf(value) < 32)
    words.front() =
        builder.CreateOr(words.front(), createOpaqueZero(builder, builder.getInt32Ty()));
  return words;
}

Value* countOnes(Builder& builder, Value* value) {
  Value* sum = builder.getInt32(0);
  for (Value* word : wordsOf(builder, value))
    sum =
        builder.CreateAdd(createInstruction(builder, spv::OpBitCount, word->getType(), word), sum);
  return builder.CreateZExtOrTrunc(sum, value->getType());
}

Value* countLeadingZeros(Builder& builder, Value* value) {
  Value* count = builder.getInt32(widthOf(value));
  for (const auto& [index, word] : enumerate(wordsOf(builder, value))) {
    Value* here = builder.CreateSub(builder.getInt32(widthOf(value) - 1 - 32 * index),
                                    createGlsl(builder, GLSLstd450FindUMsb, word));
    // FindUMsb gives -1 for zero, so the first word needs no test.
    count = index == 0 ? here : builder.CreateSelect(builder.CreateIsNull(word), count, here);
  }
  return builder.CreateZExtOrTrunc(count, value->getType());
}

Value* countTrailingZeros(Builder& builder, Value* value) {
  Value* below =
      builder.CreateAnd(builder.CreateNot(value), builder.CreateSub(value, like(value, 1)));
  return countOnes(builder, below);
}

Value* reverseBits(Builder& builder, Value* value) {
  Values words = wordsOf(builder, value);
  for (Value*& word : words)
    word = createInstruction(builder, spv::OpBitReverse, word->getType(), word);
  std::ranges::reverse(words);
  return extractBits(builder, words, 32 * words.size() - widthOf(value), widthOf(value));
}

Value* swapBytes(Builder& builder, Value* value) {
  Value* result = like(value, 0);
  for (unsigned offset = 0; offset < widthOf(value); offset += 8) {
    Value* byte = builder.CreateAnd(builder.CreateLShr(value, offset), like(value, 0xff));
    result = builder.CreateOr(builder.CreateShl(byte, widthOf(value) - 8 - offset), result);
  }
  return result;
}

Value* funnelShift(Builder& builder, IntrinsicInst& call) {
  Value* high = call.getArgOperand(0);
  Value* low = call.getArgOperand(1);
  Value* width = like(high, widthOf(high));
  Value* count = isPowerOf2_32(widthOf(high))
                     ? builder.CreateAnd(call.getArgOperand(2), widthOf(high) - 1)
                     : builder.CreateURem(call.getArgOperand(2), width);
  Value* rest = builder.CreateSub(width, count);
  const bool left = call.getIntrinsicID() == Intrinsic::fshl;
  Value* joined = builder.CreateOr(builder.CreateShl(high, left ? count : rest),
                                   builder.CreateLShr(low, left ? rest : count));
  return builder.CreateSelect(builder.CreateIsNull(count), left ? high : low, joined);
}

Value* overflows(Builder& builder, BinaryOpIntrinsic& call, Value* result) {
  Value* a = call.getLHS();
  Value* b = call.getRHS();
  const bool adds = call.getBinaryOp() == Instruction::Add;
  if (call.getBinaryOp() == Instruction::Mul) {
    const auto wide = [&](Value* value) {
      return builder.CreateIntCast(value, builder.getIntNTy(2 * widthOf(a)), call.isSigned());
    };
    return builder.CreateICmpNE(builder.CreateMul(wide(a), wide(b)), wide(result));
  }
  // A comparison would be shorter, but NVIDIA's driver gets that form of a 64-bit sub_sat wrong.
  if (!call.isSigned()) {
    Value* x = adds ? a : builder.CreateNot(a);
    Value* carried =
        builder.CreateAnd(builder.CreateOr(x, b), adds ? builder.CreateNot(result) : result);
    return builder.CreateIsNeg(builder.CreateOr(builder.CreateAnd(x, b), carried));
  }
  return builder.CreateIsNeg(
      builder.CreateAnd(builder.CreateXor(a, result), builder.CreateXor(b, adds ? result : a)));
}

Value* checkedArithmetic(Builder& builder, BinaryOpIntrinsic& call) {
  Value* result = builder.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
  Value* overflow = overflows(builder, call, result);
  if (isa<WithOverflowInst>(call))
    return builder.CreateInsertValue(
        builder.CreateInsertValue(PoisonValue::get(call.getType()), result, 0), overflow, 1);

  const unsigned width = widthOf(result);
  Value* limit = builder.getInt(call.getBinaryOp() == Instruction::Add ? APInt::getMaxValue(width)
                                                                       : APInt::getZero(width));
  if (call.isSigned())
    limit = builder.CreateXor(builder.CreateAShr(result, width - 1), APInt::getSignMask(width));
  return builder.CreateSelect(overflow, limit, result);
}

/// A GPU compares whole words, so a chain of narrow ones stays in words from end to end.
Value* chooseExtreme(Builder& builder, MinMaxIntrinsic& call) {
  const bool isSigned = call.isSigned();
  const auto inWord = [&](Value* value) {
    if (const auto* cut = dyn_cast<TruncInst>(value);
        cut && cut->getSrcTy()->isIntegerTy(32) &&
        (isSigned ? cut->hasNoSignedWrap() : cut->hasNoUnsignedWrap()))
      return cut->getOperand(0);
    return builder.CreateIntCast(value, builder.getIntNTy(std::max(widthOf(value), 32U)), isSigned);
  };
  Value* a = inWord(call.getLHS());
  Value* b = inWord(call.getRHS());
  return builder.CreateTrunc(
      builder.CreateSelect(builder.CreateICmp(call.getPredicate(), a, b), a, b), call.getType(), "",
      !isSigned, isSigned);
}

/// NVIDIA's driver misses the overflow in a narrow 0 - x, so it must not see that this is narrow.
Value* saturateInWord(Builder& builder, SaturatingInst& call) {
  Type* word = builder.getInt32Ty();
  Value* exact = builder.CreateBinOp(call.getBinaryOp(), builder.CreateSExt(call.getLHS(), word),
                                     builder.CreateSExt(call.getRHS(), word));
  exact = builder.CreateAdd(exact, createOpaqueZero(builder, word));
  Value* high = builder.getInt32(maxIntN(widthOf(&call)));
  Value* low = builder.CreateNot(high);
  exact = builder.CreateSelect(builder.CreateICmpSGT(exact, high), high, exact);
  return builder.CreateTrunc(builder.CreateSelect(builder.CreateICmpSLT(exact, low), low, exact),
                             call.getType());
}

Value* expand(Builder& builder, IntrinsicInst& call) {
  if (auto* saturating = dyn_cast<SaturatingInst>(&call);
      saturating && saturating->isSigned() && widthOf(&call) < 32)
    return saturateInWord(builder, *saturating);
  if (auto* checked = dyn_cast<BinaryOpIntrinsic>(&call))
    return checkedArithmetic(builder, *checked);
  if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&call))
    return chooseExtreme(builder, *extreme);
  if (auto* order = dyn_cast<CmpIntrinsic>(&call)) {
    const auto is = [&](CmpInst::Predicate predicate) {
      return builder.CreateZExt(builder.CreateICmp(predicate, order->getLHS(), order->getRHS()),
                                call.getType());
    };
    return builder.CreateSub(is(order->getGTPredicate()), is(order->getLTPredicate()));
  }
  if (call.getIntrinsicID() == Intrinsic::readcyclecounter)
    return createInstruction(builder, spv::OpReadClockKHR, call.getType(),
                             builder.getInt32(spv::ScopeSubgroup));

  Value* value = call.getOperand(0);
  switch (call.getIntrinsicID()) {
  case Intrinsic::abs:
    return builder.CreateSelect(builder.CreateIsNeg(value), builder.CreateNeg(value), value);
  case Intrinsic::ctpop:
    return countOnes(builder, value);
  case Intrinsic::ctlz:
    return countLeadingZeros(builder, value);
  case Intrinsic::cttz:
    return countTrailingZeros(builder, value);
  case Intrinsic::bitreverse:
    return reverseBits(builder, value);
  case Intrinsic::bswap:
    return swapBytes(builder, value);
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    return funnelShift(builder, call);
  case Intrinsic::ptrmask:
    return fromBits(builder, builder.CreateAnd(toBits(builder, value), call.getOperand(1)),
                    call.getType());
  default:
    return nullptr;
  }
}

Value* safeDivision(Builder& builder, Instruction& division) {
  const unsigned opcode = division.getOpcode();
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  Value* traps = builder.CreateIsNull(divisor);
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  if (isSigned) {
    Value* least = builder.getInt(APInt::getSignMask(widthOf(dividend)));
    Value* minusOne = Constant::getAllOnesValue(divisor->getType());
    traps = builder.CreateOr(traps, builder.CreateAnd(builder.CreateICmpEQ(dividend, least),
                                                      builder.CreateICmpEQ(divisor, minusOne)));
  }
  divisor = builder.CreateSelect(traps, like(divisor, 1), divisor);
  if (opcode != Instruction::SRem)
    return builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), dividend, divisor);
  return builder.CreateSub(dividend,
                           builder.CreateMul(builder.CreateSDiv(dividend, divisor), divisor));
}

/// NVIDIA's driver loses the sign of a byte that it converts, so conversions go through 32 bits.
void widenConversion(Builder& builder, CastInst& cast) {
  const auto isNarrow = [](const Type* type) {
    return type->isIntegerTy(8) || type->isIntegerTy(16);
  };
  Value* source = cast.getOperand(0);
  if (isa<SIToFPInst>(cast) && isNarrow(source->getType())) {
    // A plain extension could be folded back into the conversion.
    Value* wide = builder.CreateAdd(createOpaqueZero(builder, builder.getInt32Ty()),
                                    builder.CreateSExt(source, builder.getInt32Ty()));
    cast.setOperand(0, wide);
  } else if (isa<FPToSIInst, FPToUIInst>(cast) && isNarrow(cast.getType())) {
    replace(cast, builder.CreateTrunc(builder.CreateFPToSI(source, builder.getInt32Ty()),
                                      cast.getType()));
  }
}

} // namespace

void lowerIntegerOperations(Function& kernel) {
  for (Instruction* instruction : collect(kernel)) {
    Builder builder(instruction);
    if (instruction->isIntDivRem())
      replace(*instruction, safeDivision(builder, *instruction));
    else if (auto* cast = dyn_cast<CastInst>(instruction))
      widenConversion(builder, *cast);
    else if (auto* call = dyn_cast<IntrinsicInst>(instruction))
      if (Value* result = expand(builder, *call))
        replace(*call, result);
  }
  // For the same fault as saturateInWord.
  for (BinaryOperator* negation : collect<BinaryOperator>(kernel))
    if (Builder builder(negation);
        match(negation, m_Neg(m_Value())) && is_contained({8U, 16U}, widthOf(negation)))
      negation->setOperand(0, createOpaqueZero(builder, negation->getType()));
}

} // namespace cw::spirv
