// Gives each integer of an odd width, as LLVM's optimiser makes them, a width that is a power of
// two. The bits above its own are kept zero.
//
// Needs: flat values, no intrinsic. Leaves: widths of 1, 8, 16, 32, 64, 128 and so on, with no
// arithmetic on fewer than 32, and on one bit only logic, selects and conversions between integers.
//
//   %s = add i24 %a, %b      →      %s = and i32 (add i32 %a, %b), 16777215
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

namespace cw::spirv {
using namespace llvm;
namespace {

bool hasSignedOperands(const Instruction& instruction) {
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction))
    return compare->isSigned();
  return is_contained<unsigned>({Instruction::SDiv, Instruction::SRem, Instruction::AShr,
                                 Instruction::SExt, Instruction::SIToFP},
                                instruction.getOpcode());
}

/// SPIR-V's booleans are not numbers.
bool treatsBooleanAsNumber(const Instruction& instruction) {
  if (isa<FPToSIInst, FPToUIInst>(instruction))
    return instruction.getType()->isIntegerTy(1);
  return (isa<ICmpInst, SIToFPInst, UIToFPInst, SwitchInst>(instruction) ||
          (instruction.isBinaryOp() && !instruction.isBitwiseLogicOp())) &&
         instruction.getOperand(0)->getType()->isIntegerTy(1);
}

/// GPUs have no such instructions, and NVIDIA's driver makes mistakes in widening them.
bool isNarrowArithmetic(const Instruction& instruction) {
  if (!isa<ICmpInst, BinaryOperator>(instruction))
    return false;
  const Type* type = instruction.getOperand(0)->getType();
  return type->isIntegerTy(8) || type->isIntegerTy(16);
}

class Promoter : public Rewriter {
public:
  using Rewriter::Rewriter;

  void promoteArithmetic() {
    for (Instruction* instruction : collect(function_)) {
      if (!treatsBooleanAsNumber(*instruction) && !isNarrowArithmetic(*instruction))
        continue;
      builder_.SetInsertPoint(instruction);
      Value* wide = compute(*instruction, [&](unsigned index) {
        Value* value = instruction->getOperand(index);
        return value->getType()->isIntegerTy()
                   ? builder_.CreateIntCast(value, builder_.getInt32Ty(),
                                            hasSignedOperands(*instruction))
                   : value;
      });
      replace(*instruction, builder_.CreateTruncOrBitCast(wide, instruction->getType()));
    }
  }

private:
  Type* containerOf(Type* type) {
    if (!type->isIntegerTy())
      return type;
    const unsigned width = type->getIntegerBitWidth();
    if (width == 1 || (width >= 8 && isPowerOf2_32(width)))
      return type;
    return builder_.getIntNTy(std::max<unsigned>(32, PowerOf2Ceil(width)));
  }

  std::optional<Types> partTypes(Type* type) override {
    Type* container = containerOf(type);
    return container == type ? std::nullopt : std::optional(Types{container});
  }

  Values constantParts(Constant& constant) override {
    return {builder_.CreateZExt(&constant, containerOf(constant.getType()))};
  }

  Values rewrite(Instruction& instruction) override {
    Value* result = compute(instruction, [&](unsigned index) {
      Value* value = operand(instruction, index);
      const unsigned spare = value->getType()->getScalarSizeInBits() -
                             instruction.getOperand(index)->getType()->getScalarSizeInBits();
      const bool isShiftCount = instruction.isShift() && index == 1;
      if (spare == 0 || isShiftCount || !hasSignedOperands(instruction))
        return value;
      return builder_.CreateAShr(builder_.CreateShl(value, spare), spare);
    });
    if (!partTypes(instruction.getType()))
      return {result};
    return {builder_.CreateAnd(result,
                               APInt::getLowBitsSet(result->getType()->getIntegerBitWidth(),
                                                    instruction.getType()->getIntegerBitWidth()))};
  }

  /// The same operation on wider operands.
  Value* compute(Instruction& instruction, function_ref<Value*(unsigned)> wide) {
    Type* type = containerOf(instruction.getType());
    if (auto* binary = dyn_cast<BinaryOperator>(&instruction))
      return builder_.CreateBinOp(binary->getOpcode(), wide(0), wide(1));
    if (auto* compare = dyn_cast<ICmpInst>(&instruction))
      return builder_.CreateICmp(compare->getPredicate(), wide(0), wide(1));
    if (isa<TruncInst, ZExtInst, SExtInst>(instruction))
      return builder_.CreateIntCast(wide(0), type, isa<SExtInst>(instruction));
    if (auto* cast = dyn_cast<CastInst>(&instruction))
      return builder_.CreateCast(cast->getOpcode(), wide(0),
                                 type->isIntegerTy(1) ? builder_.getInt32Ty() : type);
    auto* narrow = dyn_cast<SwitchInst>(&instruction);
    if (!narrow)
      refuse(instruction, Twine("'") + instruction.getOpcodeName() + "' on an odd integer type");
    Value* selector = wide(0);
    SwitchInst* result = builder_.CreateSwitch(selector, narrow->getDefaultDest());
    for (const auto& entry : narrow->cases())
      result->addCase(
          cast<ConstantInt>(builder_.CreateZExt(entry.getCaseValue(), selector->getType())),
          entry.getCaseSuccessor());
    return result;
  }
};

} // namespace

void promoteIntegers(Function& kernel) {
  Promoter promoter(kernel);
  promoter.promoteArithmetic();
  promoter.run();
}

} // namespace cw::spirv
