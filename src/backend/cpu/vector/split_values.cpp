// Splits vectors, structs and arrays into scalars, so that each component can become a vector
// across work-items.
//
//   %v = load <2 x float>, ptr %p            %x = load float, ptr %p
//                                            %y = load float, ptr (%p + 4)
//   %w = fmul <2 x float> %v, %v        →    %x2 = fmul float %x, %x
//                                            %y2 = fmul float %y, %y
//
// Arguments and the results of other calls stay whole, and are taken apart where they are defined.
#include "backend/cpu/vector/elementwise.hpp"
#include "backend/cpu/vector/passes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

bool isComposite(const Type* type) {
  return type->isVectorTy() || type->isAggregateType();
}

unsigned memberCount(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Type* memberType(Type* type, unsigned index) {
  return GetElementPtrInst::getTypeAtIndex(type, index);
}

struct Leaf {
  Type* type;
  std::uint64_t offset;
};

class Splitter {
public:
  explicit Splitter(Function& kernel)
      : kernel_(kernel), layout_(kernel.getDataLayout()), builder_(kernel.getContext()) {}

  void run() {
    removeUnreachableBlocks(kernel_);
    SmallVector<Instruction*, 0> original;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel_))
      append_range(original, make_pointer_range(*block));
    SmallVector<Instruction*, 0> replaced;
    for (Instruction* instruction : original) {
      const auto composite = [](const Value* value) { return isComposite(value->getType()); };
      if (!composite(instruction) && none_of(instruction->operand_values(), composite))
        continue;
      builder_.SetInsertPoint(instruction);
      std::optional<Parts> parts = split(*instruction);
      if (!parts) {
        if (any_of(instruction->operand_values(), composite))
          throw Declined{std::string("a '") + instruction->getOpcodeName() + "' of whole vectors"};
        continue;
      }
      if (composite(instruction))
        parts_[instruction] = *parts;
      else if (!parts->empty())
        instruction->replaceAllUsesWith(parts->front());
      replaced.push_back(instruction);
    }
    for (Instruction* instruction : replaced)
      if (const auto* phi = dyn_cast<PHINode>(instruction))
        connect(*phi);
    for (Instruction* instruction : replaced)
      instruction->dropAllReferences();
    for (Instruction* instruction : replaced)
      instruction->eraseFromParent();
  }

private:
  void addLeaves(Type* type, std::uint64_t offset, SmallVectorImpl<Leaf>& leaves) const {
    if (!isComposite(type)) {
      leaves.push_back({type, offset});
      return;
    }
    auto* structure = dyn_cast<StructType>(type);
    for (unsigned index = 0; index < memberCount(type); ++index) {
      Type* member = memberType(type, index);
      addLeaves(member,
                offset + (structure ? layout_.getStructLayout(structure)->getElementOffset(index)
                                    : index * layout_.getTypeAllocSize(member)),
                leaves);
    }
  }

  [[nodiscard]] SmallVector<Leaf> leavesOf(Type* type) const {
    SmallVector<Leaf> leaves;
    addLeaves(type, 0, leaves);
    return leaves;
  }

  void takeApart(Value* value, Parts& parts) {
    Type* type = value->getType();
    if (!isComposite(type)) {
      parts.push_back(value);
      return;
    }
    for (unsigned index = 0; index < memberCount(type); ++index)
      takeApart(type->isVectorTy() ? builder_.CreateExtractElement(value, index)
                                   : builder_.CreateExtractValue(value, index),
                parts);
  }

  Parts partsOf(Value* value) {
    if (!isComposite(value->getType()))
      return {value};
    const auto [known, isNew] = parts_.try_emplace(value);
    if (isNew) {
      const IRBuilderBase::InsertPointGuard guard(builder_);
      if (auto* instruction = dyn_cast<Instruction>(value))
        builder_.SetInsertPoint(instruction->getNextNode());
      else
        builder_.SetInsertPointPastAllocas(&kernel_);
      takeApart(value, known->second);
    }
    return known->second;
  }

  void connect(const PHINode& phi) {
    const Parts phis = parts_.at(&phi);
    for (const auto& [value, block] : zip(phi.incoming_values(), phi.blocks()))
      for (const auto& [part, incoming] : zip(phis, partsOf(value)))
        cast<PHINode>(part)->addIncoming(incoming, block);
  }

  std::optional<Parts> split(Instruction& instruction) {
    Parts parts;
    switch (instruction.getOpcode()) {
    case Instruction::PHI:
      for (const Leaf& leaf : leavesOf(instruction.getType()))
        parts.push_back(builder_.CreatePHI(leaf.type, instruction.getNumOperands()));
      return parts;
    case Instruction::Load:
    case Instruction::Store:
      return splitAccess(instruction);
    case Instruction::BitCast:
      return regroupBits(partsOf(instruction.getOperand(0)), instruction.getType());
    case Instruction::ExtractElement:
    case Instruction::InsertElement:
      return indexVector(instruction);
    case Instruction::ExtractValue:
    case Instruction::InsertValue:
      return indexAggregate(instruction);
    case Instruction::ShuffleVector: {
      Parts sources = partsOf(instruction.getOperand(0));
      append_range(sources, partsOf(instruction.getOperand(1)));
      for (const int index : cast<ShuffleVectorInst>(instruction).getShuffleMask())
        parts.push_back(index < 0 ? PoisonValue::get(sources[0]->getType()) : sources[index]);
      return parts;
    }
    case Instruction::Call:
      return splitCall(cast<CallInst>(instruction));
    default:
      if (!isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
               GetElementPtrInst>(instruction))
        return std::nullopt;
      return splitElementwise(instruction);
    }
  }

  Parts splitElementwise(Instruction& instruction) {
    Parts parts;
    for (const Leaf& leaf : leavesOf(instruction.getType())) {
      parts.push_back(builder_.Insert(instruction.clone()));
      parts.back()->mutateType(leaf.type);
    }
    for (const Use& operand : instruction.operands())
      if (isComposite(operand->getType()))
        for (const auto& [part, value] : zip(parts, partsOf(operand)))
          cast<Instruction>(part)->setOperand(operand.getOperandNo(), value);
    return parts;
  }

  std::optional<Parts> splitCall(CallInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (!call.getType()->isVectorTy() || !isTriviallyVectorizable(id))
      return std::nullopt;
    Parts parts;
    for (unsigned index = 0; index < memberCount(call.getType()); ++index) {
      Parts operands;
      for (Value* operand : call.args())
        operands.push_back(operand->getType()->isVectorTy() ? partsOf(operand)[index] : operand);
      parts.push_back(builder_.CreateIntrinsic(call.getType()->getScalarType(), id, operands));
    }
    return parts;
  }

  std::optional<Parts> splitAccess(Instruction& access) {
    Type* type = getLoadStoreType(&access);
    if (!type->isVectorTy() || layout_.typeSizeEqualsStoreSize(type->getScalarType()))
      return splitAccessAs(type, access);
    // LLVM makes a test of one bit of a vector into a load of a vector of bits.
    if (isa<StoreInst>(access) || !layout_.typeSizeEqualsStoreSize(type))
      return std::nullopt;
    Type* bytes = FixedVectorType::get(builder_.getInt8Ty(), layout_.getTypeStoreSize(type));
    return regroupBits(splitAccessAs(bytes, access), type);
  }

  Parts splitAccessAs(Type* type, Instruction& access) {
    const Parts stored = isa<StoreInst>(access) ? partsOf(access.getOperand(0)) : Parts();
    Parts loaded;
    for (const auto& [index, leaf] : enumerate(leavesOf(type))) {
      Value* pointer = builder_.CreateConstInBoundsGEP1_64(
          builder_.getInt8Ty(), getLoadStorePointerOperand(&access), leaf.offset);
      const Align alignment = commonAlignment(getLoadStoreAlignment(&access), leaf.offset);
      Instruction* part = nullptr;
      if (isa<StoreInst>(access))
        part = builder_.CreateAlignedStore(stored[index], pointer, alignment, access.isVolatile());
      else
        loaded.push_back(
            part = builder_.CreateAlignedLoad(leaf.type, pointer, alignment, access.isVolatile()));
      part->copyMetadata(access, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    }
    return loaded;
  }

  Parts regroupBits(const Parts& sources, Type* type) {
    const unsigned from = layout_.getTypeSizeInBits(sources[0]->getType());
    const unsigned to = layout_.getTypeSizeInBits(type->getScalarType());
    Type* piece = builder_.getIntNTy(to);
    Parts parts;
    for (unsigned start = 0; start < from * sources.size(); start += to) {
      Value* whole = nullptr;
      for (unsigned index = start / from; index * from < start + to; ++index) {
        // The unset fourth component of a three-vector must not spoil its neighbours.
        Value* bits = from < to ? builder_.CreateFreeze(sources[index]) : sources[index];
        bits = builder_.CreateBitCast(bits, builder_.getIntNTy(from));
        if (index * from < start)
          bits = builder_.CreateLShr(bits, start - (index * from));
        bits = builder_.CreateZExtOrTrunc(bits, piece);
        whole = whole ? builder_.CreateOr(whole, builder_.CreateShl(bits, (index * from) - start))
                      : bits;
      }
      parts.push_back(builder_.CreateBitCast(whole, type->getScalarType()));
    }
    return parts;
  }

  Parts indexVector(Instruction& instruction) {
    Parts parts = partsOf(instruction.getOperand(0));
    const bool inserts = isa<InsertElementInst>(instruction);
    Value* position = instruction.getOperand(inserts ? 2 : 1);
    Value* found = parts[0];
    const auto choose = [&](unsigned index, Value* there, Value* elsewhere) {
      Value* hit = builder_.CreateICmpEQ(position, ConstantInt::get(position->getType(), index));
      if (const auto* known = dyn_cast<ConstantInt>(hit))
        return known->isOne() ? there : elsewhere;
      return builder_.CreateSelect(hit, there, elsewhere);
    };
    for (unsigned index = 0; index < parts.size(); ++index) {
      if (inserts)
        parts[index] = choose(index, instruction.getOperand(1), parts[index]);
      else
        found = choose(index, parts[index], found);
    }
    return inserts ? parts : Parts{found};
  }

  Parts indexAggregate(Instruction& instruction) {
    const auto* insert = dyn_cast<InsertValueInst>(&instruction);
    Type* type = instruction.getOperand(0)->getType();
    std::size_t first = 0;
    for (const unsigned index :
         insert ? insert->getIndices() : cast<ExtractValueInst>(instruction).getIndices()) {
      for (unsigned before = 0; before < index; ++before)
        first += leavesOf(memberType(type, before)).size();
      type = memberType(type, index);
    }
    Parts parts = partsOf(instruction.getOperand(0));
    if (!insert)
      return Parts(ArrayRef(parts).slice(first, leavesOf(type).size()));
    copy(partsOf(instruction.getOperand(1)), parts.begin() + first);
    return parts;
  }

  Function& kernel_;
  const DataLayout& layout_;
  IRBuilder<> builder_;
  DenseMap<const Value*, Parts> parts_;
};

} // namespace

void splitValues(Function& kernel) {
  Splitter(kernel).run();
}

} // namespace cw::cpu::vector
