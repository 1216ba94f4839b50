// Turns the pointers that are left into 64-bit integers.
//
// Needs: memory accesses lowered, and flat values. Leaves: no pointer but the variables that
// SPIR-V's instructions name.
//
//   %q = getelementptr float, ptr %p, i64 %i      →      %q = add i64 %p, (mul i64 %i, 4)
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::spirv {
using namespace llvm;
namespace {

class PointerEraser : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  bool keeps(const Instruction& instruction) override {
    return instructionOf(instruction).has_value();
  }

  std::optional<Types> partTypes(Type* type) override {
    return type->isPointerTy() ? std::optional(Types{builder_.getInt64Ty()}) : std::nullopt;
  }

  Values constantParts(Constant& constant) override {
    if (auto* expression = dyn_cast<ConstantExpr>(&constant))
      return {translate(*cast<Operator>(expression))};
    if (!constant.isNullValue())
      refuse(function_.front().front(), "taking the address of '" + constant.getName() + "'");
    return {builder_.getInt64(0)};
  }

  Values rewrite(Instruction& instruction) override {
    if (auto* compare = dyn_cast<ICmpInst>(&instruction))
      return {builder_.CreateICmp(compare->getPredicate(), operand(instruction, 0),
                                  operand(instruction, 1))};
    if (!isa<CastInst, GetElementPtrInst>(instruction))
      refuse(instruction, Twine("the instruction '") + instruction.getOpcodeName() + "'");
    return {translate(cast<Operator>(instruction))};
  }

  Value* translate(Operator& operation) {
    if (auto* gep = dyn_cast<GEPOperator>(&operation))
      return address(*gep);
    Type* type = operation.getType();
    return builder_.CreateZExtOrTrunc(operand(operation, 0),
                                      type->isPointerTy() ? builder_.getInt64Ty() : type);
  }

  Value* address(GEPOperator& gep) {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    gep.collectOffset(function_.getDataLayout(), 64, terms, constant);
    Value* sum = operand(gep, 0);
    for (const auto& [index, scale] : terms) {
      Value* wide = builder_.CreateSExtOrTrunc(index, builder_.getInt64Ty());
      sum = builder_.CreateAdd(sum, scale.isPowerOf2()
                                        ? builder_.CreateShl(wide, scale.logBase2())
                                        : builder_.CreateMul(wide, builder_.getInt(scale)));
    }
    // Last, where a driver can fold it into the access.
    return builder_.CreateAdd(sum, builder_.getInt(constant));
  }
};

} // namespace

void erasePointers(Function& kernel) {
  // A constant expression of any type may have a pointer inside.
  SmallVector<Constant*> expressions;
  for (Instruction* instruction : collect(kernel))
    for (Value* operand : instruction->operands())
      if (auto* expression = dyn_cast<ConstantExpr>(operand))
        expressions.push_back(expression);
  convertUsersOfConstantsToInstructions(expressions, &kernel, /*RemoveDeadConstants=*/false,
                                        /*IncludeSelf=*/true);
  PointerEraser(kernel).run();
}

} // namespace cw::spirv
