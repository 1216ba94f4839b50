// The maths library is scalar, and most of it has no branches. Such a function is widened
// instruction by instruction; any other is called once for each lane.
#include "ir/operations.hpp"
#include "pipeline/codegen/emitter.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::pipeline {
using namespace llvm;
namespace {

bool canWiden(const Instruction& instruction) {
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(call->getIntrinsicID()) && !call->getType()->isStructTy() &&
           all_of(call->args(), [&](const Value* a) {
             return a->getType() == call->getType() || a->getType()->isIntegerTy(1);
           });
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, ReturnInst>(
             instruction) &&
         none_of(instruction.operands(), [](const Value* a) { return a->getType()->isVectorTy(); });
}

void widen(llvm::Function& scalar, llvm::Function& vector) {
  const ElementCount lanes = cast<VectorType>(vector.getReturnType())->getElementCount();
  vector.dropAllReferences();
  IRBuilder<> builder(BasicBlock::Create(vector.getContext(), "", &vector));
  DenseMap<Value*, Value*> wide;
  for (auto [from, to] : zip(scalar.args(), vector.args()))
    wide[&from] = &to;
  const auto widened = [&](Value* a) {
    return isa<Constant>(a) ? ConstantVector::getSplat(lanes, cast<Constant>(a)) : wide.lookup(a);
  };
  for (Instruction& instruction : scalar.getEntryBlock()) {
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
      SmallVector<Value*> operands;
      for (Value* a : call->args())
        operands.push_back(a->getType() == call->getType() ? widened(a) : a);
      wide[call] = builder.CreateIntrinsic(VectorType::get(call->getType(), lanes),
                                           call->getIntrinsicID(), operands);
      continue;
    }
    Instruction* copy = instruction.clone();
    for (Use& operand : copy->operands())
      operand.set(widened(operand));
    if (!copy->isTerminator())
      copy->mutateType(VectorType::get(copy->getType(), lanes));
    wide[&instruction] = builder.Insert(copy);
  }
}

} // namespace

void defineVectorMaths(Module& module) {
  for (llvm::Function& function : module) {
    StringRef name = function.getName();
    const bool isVector = name.consume_front(kVectorPrefix);
    llvm::Function* scalar = isVector ? module.getFunction(name.split('.').second) : &function;
    if (!scalar || !scalar->getName().starts_with(ir::kMathPrefix))
      continue;
    const bool isStraight = scalar->size() == 1 && all_of(scalar->getEntryBlock(), canWiden);
    if (isVector && isStraight)
      widen(*scalar, function);
    function.removeFnAttr(Attribute::AlwaysInline);
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(isStraight ? Attribute::AlwaysInline : Attribute::NoInline);
  }
}

} // namespace cw::pipeline
