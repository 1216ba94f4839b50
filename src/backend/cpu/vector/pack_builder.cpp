#include "backend/cpu/vector/pack_builder.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VectorTypeUtils.h>

namespace cw::cpu::vector {
using namespace llvm;

void PackBuilder::defineByVector(const Value& original, Value* vector) {
  const Shape shape = shapes.of(&original);
  if (!shape.hasStride()) {
    define(original, {.vector = vector});
    return;
  }
  Value* frozen = CreateFreeze(vector);
  Value* base = CreateExtractElement(frozen, std::uint64_t{0});
  Value* differs = CreateAnd(mask, CreateICmpNE(frozen, fromBase(base, shape.stride)));
  define(original, {base, vector, CreateIsNull(bitsOf(differs))});
}

Value* PackBuilder::baseOf(Value* original) const {
  return isa<Instruction>(original) ? values_.at(original).base : original;
}

Value* PackBuilder::holdsOf(Value* original) {
  Value* holds = values_.lookup(original).holds;
  return holds ? holds : getTrue();
}

Value* PackBuilder::vectorOf(Value* original) {
  Value* vector = values_.lookup(original).vector;
  return vector ? vector : fromBase(baseOf(original), shapes.of(original).stride);
}

Value* PackBuilder::compactOf(Value* original) {
  return shapes.of(original).isUniform() ? baseOf(original) : vectorOf(original);
}

Value* PackBuilder::fromBase(Value* base, std::int64_t stride) {
  if (stride == 0)
    return CreateVectorSplat(lanes, base);
  if (base->getType()->isPointerTy())
    return CreatePtrAdd(base, ramp(getInt64Ty(), stride));
  return CreateAdd(CreateVectorSplat(lanes, base), ramp(base->getType(), stride));
}

Type* PackBuilder::widen(Type* type) const {
  if (type->isVoidTy() || !canVectorizeTy(type))
    throw Declined{"a value that cannot be a lane of a vector"};
  return toVectorizedTy(type, ElementCount::getFixed(lanes));
}

Constant* PackBuilder::ramp(Type* type, std::int64_t stride) const {
  SmallVector<Constant*, 64> elements;
  for (std::int64_t lane = 0; lane < lanes; ++lane)
    elements.push_back(
        ConstantInt::get(type, APInt(64, lane * stride).sextOrTrunc(type->getIntegerBitWidth())));
  return ConstantVector::get(elements);
}

bool PackBuilder::isFull() const {
  return isa<Constant>(mask) && cast<Constant>(mask)->isAllOnesValue();
}

Value* PackBuilder::activeWhere(Value* condition) {
  return isFull() ? condition : CreateAnd(mask, condition);
}

Value* PackBuilder::lastActiveOf(Value* vector) {
  if (isFull())
    return CreateExtractElement(vector, lanes - 1);
  // This may be hoisted to where no lane is active, and x86 would then read at a wild index.
  Value* idle = CreateBinaryIntrinsic(Intrinsic::ctlz, CreateOr(bitsOf(mask), 1), getTrue());
  return CreateExtractElement(vector, CreateSub(getIntN(lanes, lanes - 1), idle));
}

BasicBlock* PackBuilder::createBlock() {
  BasicBlock* current = GetInsertBlock();
  return BasicBlock::Create(getContext(), "", current->getParent(), current->getNextNode());
}

AllocaInst* PackBuilder::createScratch(Type* type) {
  BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  variable->setAlignment(std::min(variable->getAlign(), Align(machine.vectorBits / 8)));
  variable->setMetadata(kScratchMetadata, MDNode::get(getContext(), {}));
  return variable;
}

PackBuilder::Values PackBuilder::either(Value* condition, function_ref<Values()> usual,
                                        function_ref<Values()> rare) {
  if (const auto* known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? usual() : rare();
  BasicBlock* join = createBlock();
  BasicBlock* rareBlock = createBlock();
  BasicBlock* usualBlock = createBlock();
  constexpr unsigned kOdds = 8;
  CreateCondBr(condition, usualBlock, rareBlock,
               MDBuilder(getContext()).createBranchWeights(kOdds, 1));
  Values merged;
  for (const auto& [block, write] : {std::pair(usualBlock, usual), std::pair(rareBlock, rare)}) {
    SetInsertPoint(block);
    for (const auto& [index, value] : enumerate(write())) {
      if (index == merged.size())
        merged.push_back(PHINode::Create(value->getType(), 2, "", join));
      cast<PHINode>(merged[index])->addIncoming(value, GetInsertBlock());
    }
    CreateBr(join);
  }
  SetInsertPoint(join);
  return merged;
}

Value* PackBuilder::forEachLane(ArrayRef<Value*> operands,
                                function_ref<Value*(ArrayRef<Value*>)> body) {
  // In memory a vector is packed bit by bit, so odd elements are made whole first.
  const auto storable = [&](Type* type) -> Type* {
    return type->isIntegerTy() ? getIntNTy(PowerOf2Ceil(std::max(type->getIntegerBitWidth(), 8U)))
                               : type;
  };
  const auto resize = [&](Value* value, Type* type) {
    return value->getType() == type ? value : CreateZExtOrTrunc(value, type);
  };
  SmallVector<AllocaInst*> spills;
  for (Value* operand : operands) {
    Type* type = operand->getType();
    spills.push_back(type->isVectorTy() ? createScratch(widen(storable(type->getScalarType())))
                                        : nullptr);
    if (AllocaInst* spill = spills.back())
      CreateAlignedStore(resize(operand, spill->getAllocatedType()), spill, spill->getAlign());
  }
  Value* active = CreateZExt(bitsOf(mask), getInt64Ty());
  BasicBlock* before = GetInsertBlock();
  BasicBlock* loop = createBlock();
  CreateBr(loop);
  SetInsertPoint(loop);
  // Counts the lanes if all are active, and otherwise holds those that are left.
  PHINode* state = CreatePHI(getInt64Ty(), 2);
  state->addIncoming(isFull() ? getInt64(0) : active, before);
  Value* lane = isFull() ? state : CreateBinaryIntrinsic(Intrinsic::cttz, state, getTrue());

  Values elements(operands);
  for (auto [element, spill] : zip(elements, spills)) {
    if (!spill)
      continue;
    Type* type = spill->getAllocatedType()->getScalarType();
    element = resize(CreateLoad(type, CreateInBoundsGEP(type, spill, lane)),
                     element->getType()->getScalarType());
  }
  Value* result = body(elements);
  AllocaInst* results = nullptr;
  if (result && !result->getType()->isVoidTy()) {
    Type* type = storable(result->getType());
    results = createScratch(widen(type));
    CreateStore(resize(result, type), CreateInBoundsGEP(type, results, lane));
  }
  Value* next =
      isFull() ? CreateNUWAdd(state, getInt64(1)) : CreateAnd(state, CreateSub(state, getInt64(1)));
  state->addIncoming(next, GetInsertBlock());
  BasicBlock* after = createBlock();
  CreateCondBr(CreateICmpNE(next, getInt64(isFull() ? lanes : 0)), loop, after);
  SetInsertPoint(after);
  return results
             ? resize(CreateAlignedLoad(results->getAllocatedType(), results, results->getAlign()),
                      widen(result->getType()))
             : nullptr;
}

Instruction* PackBuilder::cloneWith(const Instruction& original, ArrayRef<Value*> operands) {
  Instruction* copy = original.clone();
  for (const auto& [index, operand] : enumerate(operands))
    copy->setOperand(index, operand);
  return Insert(copy);
}

Instruction* PackBuilder::cloneOnBases(Instruction& original) {
  return cloneWith(original, map_to_vector(original.operand_values(),
                                           [&](Value* operand) { return baseOf(operand); }));
}

} // namespace cw::cpu::vector
