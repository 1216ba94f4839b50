// Hides from a driver what it would optimise wrongly. Target describes each fault. Runs after the
// last of LLVM's passes.
//
//   %y = fadd float %x, 0.0      →      %y = fadd float %x, (a zero read from the push constants)
#include "backend/spirv/passes.hpp"

#include <llvm/IR/PatternMatch.h>

namespace cw::spirv {
using namespace llvm;
namespace {

void hideFloatZeros(Function& kernel) {
  for (BinaryOperator* operation : collect<BinaryOperator>(kernel)) {
    Builder builder(operation);
    for (Use& operand : operation->operands())
      if (const auto* number = dyn_cast<ConstantFP>(operand); number && number->isNullValue())
        operand.set(createOpaqueZero(builder, number->getType()));
  }
}

void hideLowBits(Function& kernel) {
  using namespace PatternMatch;
  for (BinaryOperator* mask : collect<BinaryOperator>(kernel)) {
    if (!match(mask, m_And(m_Value(), m_One())) || mask->getType()->isIntegerTy(1) ||
        all_of(mask->users(), IsaPred<ICmpInst>))
      continue;
    Builder builder(mask);
    mask->setOperand(1, builder.CreateOr(createOpaqueZero(builder, mask->getType()), 1));
  }
}

void hideWideBounds(Function& kernel) {
  for (SelectInst* choice : collect<SelectInst>(kernel)) {
    auto* test = dyn_cast<ICmpInst>(choice->getCondition());
    Value* bound = choice->getFalseValue();
    if (!test || !bound->getType()->isIntegerTy(64) || !isa<ConstantInt>(bound) ||
        test->getOperand(0) != choice->getTrueValue() || test->getOperand(1) != bound)
      continue;
    Builder builder(test);
    Value* hidden = builder.CreateOr(createOpaqueZero(builder, bound->getType()), bound);
    test->replaceUsesOfWith(bound, hidden);
    choice->replaceUsesOfWith(bound, hidden);
  }
}

void hideUniformAddresses(Function& kernel) {
  for (CallInst* load : collect<CallInst>(kernel)) {
    if (instructionOf(*load) != spv::OpLoad || load->getParent()->isEntryBlock() ||
        isa<Constant>(load->getArgOperand(1)))
      continue;
    Builder builder(load);
    Value* index = load->getArgOperand(1);
    Value* zero = builder.CreateAnd(createOpaqueZero(builder, builder.getInt32Ty()),
                                    createBuiltIn(builder, spv::BuiltInSubgroupLocalInvocationId));
    load->setArgOperand(1, builder.CreateAdd(index, builder.CreateZExt(zero, index->getType())));
  }
}

} // namespace

void avoidDriverFaults(Function& kernel, const Target& target) {
  if (target.foldsZeros)
    hideFloatZeros(kernel);
  if (target.mistakesLowBits)
    hideLowBits(kernel);
  if (target.mistakesWideBounds)
    hideWideBounds(kernel);
  if (target.loadsWhenIdle)
    hideUniformAddresses(kernel);
}

} // namespace cw::spirv
