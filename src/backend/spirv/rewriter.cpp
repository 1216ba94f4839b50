#include "backend/spirv/rewriter.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace cw::spirv {
using namespace llvm;
namespace {

/// The type of each member of a composite, and its offset in bits.
SmallVector<std::pair<Type*, unsigned>> membersOf(Type* type, const DataLayout& layout) {
  SmallVector<std::pair<Type*, unsigned>> members;
  if (auto* structure = dyn_cast<StructType>(type)) {
    for (const auto& [index, member] : enumerate(structure->elements()))
      members.emplace_back(member,
                           layout.getStructLayout(structure)->getElementOffsetInBits(index));
  } else if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    Type* element = vector->getElementType();
    for (unsigned index = 0; index < vector->getNumElements(); ++index)
      members.emplace_back(element, index * layout.getTypeSizeInBits(element));
  } else {
    Type* element = type->getArrayElementType();
    for (unsigned index = 0; index < type->getArrayNumElements(); ++index)
      members.emplace_back(element, index * layout.getTypeAllocSizeInBits(element));
  }
  return members;
}

} // namespace

void Rewriter::run() {
  EliminateUnreachableBlocks(function_);
  SmallVector<Instruction*, 0> affected;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function_))
    for (Instruction& instruction : *block)
      if (isAffected(instruction))
        affected.push_back(&instruction);

  for (Instruction* instruction : affected) {
    builder_.SetInsertPoint(instruction);
    Values parts = build(*instruction);
    if (partTypes(instruction->getType()))
      parts_[instruction] = std::move(parts);
    else if (!instruction->use_empty())
      instruction->replaceAllUsesWith(parts.front());
  }

  for (Instruction* instruction : affected)
    if (auto* phi = dyn_cast<PHINode>(instruction))
      for (const auto& [value, block] : zip(phi->incoming_values(), phi->blocks()))
        for (const auto& [part, incoming] : zip(partsOf(phi), partsOf(value)))
          cast<PHINode>(part)->addIncoming(incoming, block);
  for (Instruction* instruction : affected)
    instruction->dropAllReferences();
  for (Instruction* instruction : affected)
    instruction->eraseFromParent();
}

bool Rewriter::isAffected(const Instruction& instruction) {
  if (keeps(instruction))
    return false;
  const auto* call = dyn_cast<CallInst>(&instruction);
  return partTypes(instruction.getType()) ||
         any_of(call ? call->args() : instruction.operands(),
                [&](const Use& use) { return partTypes(use->getType()).has_value(); });
}

Values Rewriter::build(Instruction& instruction) {
  Values parts;
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    const Types types = *partTypes(phi->getType());
    for (Type* type : types)
      parts.push_back(builder_.CreatePHI(type, phi->getNumIncomingValues()));
    return parts;
  }
  if (auto* select = dyn_cast<SelectInst>(&instruction);
      select && !select->getCondition()->getType()->isVectorTy()) {
    for (const auto& [yes, no] :
         zip(partsOf(select->getTrueValue()), partsOf(select->getFalseValue())))
      parts.push_back(builder_.CreateSelect(select->getCondition(), yes, no));
    return parts;
  }
  if (isa<FreezeInst>(instruction)) {
    for (Value* part : partsOf(instruction.getOperand(0)))
      parts.push_back(builder_.CreateFreeze(part));
    return parts;
  }
  return rewrite(instruction);
}

Values Rewriter::partsOf(Value* value) {
  const std::optional<Types> types = partTypes(value->getType());
  if (!types)
    return {value};
  if (isa<UndefValue>(value))
    return Values(map_range(*types, UndefValue::get));
  if (auto* constant = dyn_cast<Constant>(value))
    return constantParts(*constant);
  return parts_.at(value);
}

Value* toBits(Builder& builder, Value* value) {
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  return builder.CreateBitOrPointerCast(
      value, builder.getIntNTy(layout.getTypeSizeInBits(value->getType())));
}

Value* fromBits(Builder& builder, Value* bits, Type* type) {
  return builder.CreateBitOrPointerCast(bits, type);
}

Value* extractBits(Builder& builder, ArrayRef<Value*> chunks, unsigned offset, unsigned width) {
  Type* type = builder.getIntNTy(width);
  Value* result = nullptr;
  unsigned start = 0;
  for (Value* chunk : chunks) {
    const unsigned end = start + chunk->getType()->getIntegerBitWidth();
    if (end > offset && start < offset + width) {
      // A shift would spread an undefined chunk, such as padding, over its neighbours.
      Value* bits = isa<UndefValue>(chunk) ? Constant::getNullValue(chunk->getType()) : chunk;
      if (start < offset)
        bits = builder.CreateLShr(bits, offset - start);
      bits = builder.CreateZExtOrTrunc(bits, type);
      if (start > offset)
        bits = builder.CreateShl(bits, start - offset);
      result = result ? builder.CreateOr(result, bits) : bits;
    }
    start = end;
  }
  return result ? result : Constant::getNullValue(type);
}

Value* assemble(Builder& builder, ArrayRef<Value*> chunks, Type* type, unsigned offset) {
  const DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  if (!type->isVectorTy() && !type->isAggregateType())
    return fromBits(builder, extractBits(builder, chunks, offset, layout.getTypeSizeInBits(type)),
                    type);
  Value* whole = PoisonValue::get(type);
  for (const auto& [index, member] : enumerate(membersOf(type, layout))) {
    Value* part = assemble(builder, chunks, member.first, offset + member.second);
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                               : builder.CreateInsertValue(whole, part, index);
  }
  return whole;
}

Values disassemble(Builder& builder, Value* value) {
  Type* type = value->getType();
  if (!type->isVectorTy() && !type->isAggregateType())
    return {toBits(builder, value)};
  Values chunks;
  unsigned end = 0;
  for (const auto& [index, member] :
       enumerate(membersOf(type, builder.GetInsertBlock()->getDataLayout()))) {
    if (member.second > end)
      chunks.push_back(builder.getIntN(member.second - end, 0));
    end = member.second;
    for (Value* chunk :
         disassemble(builder, type->isVectorTy() ? builder.CreateExtractElement(value, index)
                                                 : builder.CreateExtractValue(value, index)))
      end += chunks.emplace_back(chunk)->getType()->getIntegerBitWidth();
  }
  return chunks;
}

} // namespace cw::spirv
