// Splits integers of more than 64 bits into 32-bit limbs, the least significant first.
//
// Needs: widths that are powers of two. Leaves: none above 64.
//
//   %x = xor i128 %a, %b      →      %x0 = xor i32 %a0, %b0   …   %x3 = xor i32 %a3, %b3
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr unsigned kLimbBits = 32;

class Splitter : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  std::optional<Types> partTypes(Type* type) override {
    if (!type->isIntegerTy() || type->getIntegerBitWidth() <= 64)
      return std::nullopt;
    return Types(type->getIntegerBitWidth() / kLimbBits, builder_.getInt32Ty());
  }

  Values constantParts(Constant& constant) override {
    return resize({&constant}, constant.getType());
  }

  Values rewrite(Instruction& instruction) override {
    const Values left = partsOf(instruction.getOperand(0));
    if (isa<TruncInst, ZExtInst>(instruction))
      return resize(left, instruction.getType());
    if (isa<SExtInst>(instruction))
      return signExtend(left, instruction.getType());
    if (isa<ICmpInst, BinaryOperator>(instruction) && !instruction.isIntDivRem())
      return binary(instruction, left, partsOf(instruction.getOperand(1)));
    refuse(instruction,
           Twine("'") + instruction.getOpcodeName() + "' on an integer of more than 64 bits");
  }

  Values binary(Instruction& instruction, const Values& left, const Values& right) {
    if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
      return {compare(comparison->getPredicate(), left, right)};
    const auto opcode = cast<BinaryOperator>(instruction).getOpcode();
    if (instruction.isShift())
      return shift(opcode, left, right.front());
    if (opcode == Instruction::Mul)
      return multiply(left, right);
    Values limbs;
    Value* carry = builder_.getInt64(0);
    for (const auto& [a, b] : zip(left, right)) {
      if (instruction.isBitwiseLogicOp()) {
        limbs.push_back(builder_.CreateBinOp(opcode, a, b));
      } else {
        Value* sum = builder_.CreateAdd(builder_.CreateBinOp(opcode, widen(a), widen(b)), carry);
        limbs.push_back(narrow(sum));
        carry = builder_.CreateAShr(sum, kLimbBits);
      }
    }
    return limbs;
  }

  Value* widen(Value* limb) { return builder_.CreateZExt(limb, builder_.getInt64Ty()); }
  Value* narrow(Value* value) { return builder_.CreateTrunc(value, builder_.getInt32Ty()); }

  Values resize(const Values& chunks, Type* type) {
    const unsigned width = type->getIntegerBitWidth();
    if (!partTypes(type))
      return {extractBits(builder_, chunks, 0, width)};
    Values limbs;
    for (unsigned offset = 0; offset < width; offset += kLimbBits)
      limbs.push_back(extractBits(builder_, chunks, offset, kLimbBits));
    return limbs;
  }

  Value* signOf(const Values& limbs) { return builder_.CreateAShr(limbs.back(), kLimbBits - 1); }

  Values signExtend(Values limbs, Type* type) {
    if (limbs.size() == 1) {
      Value* wide = builder_.CreateSExt(limbs.front(), builder_.getInt64Ty());
      limbs = {narrow(wide), narrow(builder_.CreateLShr(wide, kLimbBits))};
    }
    limbs.resize(type->getIntegerBitWidth() / kLimbBits, signOf(limbs));
    return limbs;
  }

  Value* compare(CmpInst::Predicate predicate, const Values& left, const Values& right) {
    // The most significant limb that differs decides, and only the top one has a sign.
    Value* result = builder_.getInt1(CmpInst::isTrueWhenEqual(predicate));
    for (const auto& [index, a, b] : enumerate(left, right)) {
      const bool isTop = index + 1 == left.size();
      Value* here =
          builder_.CreateICmp(isTop ? predicate : ICmpInst::getUnsignedPredicate(predicate), a, b);
      result = builder_.CreateSelect(builder_.CreateICmpEQ(a, b), result, here);
    }
    return result;
  }

  Values multiply(const Values& left, const Values& right) {
    Values product(left.size(), builder_.getInt32(0));
    for (std::size_t row = 0; row < left.size(); ++row) {
      Value* carry = builder_.getInt64(0);
      for (std::size_t at = row; at < left.size(); ++at) {
        Value* term = builder_.CreateMul(widen(left[row]), widen(right[at - row]));
        Value* sum = builder_.CreateAdd(builder_.CreateAdd(term, widen(product[at])), carry);
        product[at] = narrow(sum);
        carry = builder_.CreateLShr(sum, kLimbBits);
      }
    }
    return product;
  }

  /// One stage for each bit of the count. With a constant count, the idle ones fold away.
  Values shift(Instruction::BinaryOps opcode, Values limbs, Value* count) {
    const unsigned width = limbs.size() * kLimbBits;
    Value* fill = opcode == Instruction::AShr ? signOf(limbs) : builder_.getInt32(0);
    for (unsigned distance = 1; distance < width; distance *= 2) {
      Values padded = limbs;
      padded.insert(opcode == Instruction::Shl ? padded.begin() : padded.end(), limbs.size(), fill);
      const unsigned start = opcode == Instruction::Shl ? width - distance : distance;
      Value* active = builder_.CreateIsNotNull(builder_.CreateAnd(count, distance));
      for (const auto& [index, limb] : enumerate(limbs))
        limb = builder_.CreateSelect(
            active, extractBits(builder_, padded, start + index * kLimbBits, kLimbBits), limb);
    }
    return limbs;
  }
};

} // namespace

void splitIntegers(Function& kernel) {
  Splitter(kernel).run();
}

} // namespace cw::spirv
