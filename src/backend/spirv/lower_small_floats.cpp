// Holds half and bfloat values as their 16 bits, and computes on them in float. Rounding a float
// result once more gives the correctly rounded sum, product, quotient or root.
//
// A driver that promises to round halves to the nearest and to keep subnormals converts, adds and
// multiplies them itself. For any other the conversions are integer code.
//
// Needs: flat values. Leaves: no floating-point type but float and double.
//
//   %s = fadd half %a, %b      →      %s = narrow(fadd float widen(%a), widen(%b))
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr std::uint32_t kFloatInfinity = 0x7f80'0000;
constexpr std::uint32_t kMagnitude = 0x7fff'ffff;
constexpr std::uint32_t kSmallSign = 0x8000;
constexpr std::uint32_t kHalfInfinity = 0x7c00;
constexpr std::uint32_t kHalfLeastNormal = 0x400;
constexpr unsigned kHalfShift = 13;                     // Between the fractions of half and float.
constexpr std::uint32_t kHalfRebias = (127 - 15) << 23; // Between their exponents.

class SmallFloats : public Rewriter {
public:
  SmallFloats(Function& kernel, const Target& target) : Rewriter(kernel), target_(target) {}

private:
  std::optional<Types> partTypes(Type* type) override {
    return type->is16bitFPTy() ? std::optional(Types{builder_.getInt16Ty()}) : std::nullopt;
  }

  Values constantParts(Constant& constant) override { return {toBits(builder_, &constant)}; }

  Values rewrite(Instruction& instruction) override {
    Type* type = instruction.getType();
    if (isa<BitCastInst>(instruction))
      return {operand(instruction, 0)};
    if (instruction.getOpcode() == Instruction::FNeg)
      return {builder_.CreateXor(operand(instruction, 0), kSmallSign)};
    if (const std::optional<spv::Op> op = halfInstructionFor(instruction)) {
      Values operands;
      for (Value* value : instruction.operand_values())
        if (value->getType()->isHalfTy())
          operands.push_back(bitsOf(value));
      return {
          builder_.CreateTrunc(createHalfOperation(builder_, *op, builder_.getInt32Ty(), operands),
                               builder_.getInt16Ty())};
    }
    Value* result = computeInFloat(instruction);
    if (!type->is16bitFPTy())
      return {result};
    Value* bits = result->getType()->isDoubleTy() ? roundToOdd(result) : toBits(builder_, result);
    return {builder_.CreateTrunc(type->isHalfTy() ? toHalf(bits) : toBfloat(bits),
                                 builder_.getInt16Ty())};
  }

  [[nodiscard]] std::optional<spv::Op> halfInstructionFor(const Instruction& instruction) const {
    if (!target_.computesHalves || !instruction.getType()->isHalfTy())
      return std::nullopt;
    if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul},
                     instruction.getOpcode()))
      return opcodeOf(instruction);
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && call->getIntrinsicID() == Intrinsic::fma && target_.fusesMultiplyAdd)
      return spv::OpExtInst;
    return std::nullopt;
  }

  Value* computeInFloat(Instruction& instruction) {
    Type* type =
        instruction.getType()->is16bitFPTy() ? builder_.getFloatTy() : instruction.getType();
    auto* call = dyn_cast<CallInst>(&instruction);
    Values operands;
    for (Value* value : call ? call->args() : instruction.operands())
      operands.push_back(value->getType()->is16bitFPTy() ? widen(value) : value);

    if (isa<FPTruncInst>(instruction))
      return operands[0];
    if (auto* cast = dyn_cast<CastInst>(&instruction))
      return builder_.CreateCast(cast->getOpcode(), operands[0], type);
    if (auto* compare = dyn_cast<FCmpInst>(&instruction))
      return builder_.CreateFCmp(compare->getPredicate(), operands[0], operands[1]);
    if (auto* binary = dyn_cast<BinaryOperator>(&instruction))
      return builder_.CreateBinOp(binary->getOpcode(), operands[0], operands[1]);
    if (!isa<IntrinsicInst>(instruction) || type->isStructTy())
      refuse(instruction, Twine("'") + instruction.getOpcodeName() + "' on a 16-bit float");
    if (call->getIntrinsicID() == Intrinsic::is_fpclass) {
      Value* small = call->getArgOperand(0);
      return createClassTest(builder_, operand(*call, 0), small->getType()->getFltSemantics(),
                             cast<ConstantInt>(operands[1])->getZExtValue());
    }
    if (call->getIntrinsicID() == Intrinsic::fma)
      return sumRoundedToOdd(builder_.CreateFMul(operands[0], operands[1]), operands[2]);
    return builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands);
  }

  Value* word(std::uint32_t value) { return builder_.getInt32(value); }
  Value* asFloat(Value* bits) { return builder_.CreateBitCast(bits, builder_.getFloatTy()); }
  Value* number(float value) { return ConstantFP::get(builder_.getFloatTy(), value); }
  Value* ifBelow(Value* value, std::uint32_t limit, Value* then, Value* otherwise) {
    return builder_.CreateSelect(builder_.CreateICmpULT(value, word(limit)), then, otherwise);
  }

  /// NVIDIA's driver cancels one conversion against another, even if told not to contract them.
  Value* hide(Value* bits) {
    return builder_.CreateOr(bits, createOpaqueZero(builder_, bits->getType()));
  }

  Value* bitsOf(Value* small) {
    return builder_.CreateZExt(partsOf(small).front(), builder_.getInt32Ty());
  }

  Value* widen(Value* small) {
    Value* bits = bitsOf(small);
    if (small->getType()->isBFloatTy())
      return asFloat(builder_.CreateShl(bits, 16));
    if (target_.computesHalves)
      return createHalfOperation(builder_, spv::OpFConvert, builder_.getFloatTy(), hide(bits));
    Value* magnitude = builder_.CreateAnd(bits, kSmallSign - 1);
    Value* shifted = builder_.CreateShl(magnitude, kHalfShift);
    Value* subnormal = builder_.CreateFMul(builder_.CreateUIToFP(magnitude, builder_.getFloatTy()),
                                           number(0x1p-24F));
    Value* wide = ifBelow(magnitude, kHalfInfinity, builder_.CreateAdd(shifted, word(kHalfRebias)),
                          builder_.CreateOr(shifted, kFloatInfinity));
    wide = ifBelow(magnitude, kHalfLeastNormal, toBits(builder_, subnormal), wide);
    return asFloat(
        builder_.CreateOr(wide, builder_.CreateShl(builder_.CreateAnd(bits, kSmallSign), 16)));
  }

  /// `bits` shifted right, to the nearest integer, and to the even one on a tie.
  Value* shiftRounding(Value* bits, unsigned shift) {
    Value* odd = builder_.CreateAnd(builder_.CreateLShr(bits, shift), 1);
    Value* bias = builder_.CreateAdd(odd, word((1U << (shift - 1)) - 1));
    return builder_.CreateLShr(builder_.CreateAdd(bits, bias), shift);
  }

  Value* toHalf(Value* bits) {
    if (target_.computesHalves)
      return hide(
          createHalfOperation(builder_, spv::OpFConvert, builder_.getInt32Ty(), asFloat(bits)));
    Value* magnitude = builder_.CreateAnd(bits, kMagnitude);
    Value* normal = shiftRounding(builder_.CreateSub(magnitude, word(kHalfRebias)), kHalfShift);
    Value* units = builder_.CreateUnaryIntrinsic(
        Intrinsic::roundeven, builder_.CreateFMul(asFloat(magnitude), number(0x1p24F)));
    Value* half = ifBelow(normal, kHalfInfinity, normal, word(kHalfInfinity));
    half = ifBelow(magnitude, kHalfRebias + (kHalfLeastNormal << kHalfShift),
                   builder_.CreateFPToUI(units, builder_.getInt32Ty()), half);
    half = ifBelow(magnitude, kFloatInfinity + 1, half, word(kSmallSign - 1));
    return builder_.CreateOr(half, builder_.CreateAnd(builder_.CreateLShr(bits, 16), kSmallSign));
  }

  Value* toBfloat(Value* bits) {
    return ifBelow(builder_.CreateAnd(bits, kMagnitude), kFloatInfinity + 1,
                   shiftRounding(bits, 16), word(kSmallSign - 1));
  }

  /// The bits of a float that a second rounding takes to the same place as `rounded + error`.
  Value* roundToOdd(Value* rounded, Value* error) {
    Value* inexact = builder_.CreateFCmpONE(error, ConstantFP::getZero(error->getType()));
    Value* overshot = builder_.CreateXor(builder_.CreateIsNeg(toBits(builder_, rounded)),
                                         builder_.CreateIsNeg(toBits(builder_, error)));
    Value* bits = toBits(builder_, rounded);
    Value* truncated = builder_.CreateSub(bits, builder_.CreateZExt(overshot, bits->getType()));
    return builder_.CreateSelect(inexact, builder_.CreateOr(truncated, 1), bits);
  }

  Value* roundToOdd(Value* wide) {
    Value* rounded = builder_.CreateFPTrunc(wide, builder_.getFloatTy());
    return roundToOdd(rounded,
                      builder_.CreateFSub(wide, builder_.CreateFPExt(rounded, wide->getType())));
  }

  /// Knuth's two-sum gives the error.
  Value* sumRoundedToOdd(Value* a, Value* b) {
    Value* sum = builder_.CreateFAdd(a, b);
    Value* fromB = builder_.CreateFSub(sum, a);
    Value* error = builder_.CreateFAdd(builder_.CreateFSub(a, builder_.CreateFSub(sum, fromB)),
                                       builder_.CreateFSub(b, fromB));
    return asFloat(roundToOdd(sum, error));
  }

  const Target& target_;
};

} // namespace

void lowerSmallFloats(Function& kernel, const Target& target) {
  SmallFloats(kernel, target).run();
}

} // namespace cw::spirv
