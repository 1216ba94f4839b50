// Replaces vectors, structures and arrays with their scalars. GPUs compute on scalars, and Vulkan
// has no vector of more than four.
//
// Needs: memory accesses lowered. Leaves: no aggregate, but for the result of a call, which is
// taken apart at once.
//
//   %s = fadd <2 x float> %a, %b      →      %s0 = fadd float %a0, %b0
//                                            %s1 = fadd float %a1, %b1
#include "backend/spirv/passes.hpp"
#include "backend/spirv/rewriter.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cw::spirv {
using namespace llvm;
namespace {

unsigned memberCount(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

bool isComposite(Type* type) {
  return type->isVectorTy() || type->isAggregateType();
}

Types leavesOf(Type* type) {
  if (!isComposite(type))
    return {type};
  Types leaves;
  for (unsigned index = 0; index < memberCount(type); ++index)
    leaves.append(leavesOf(GetElementPtrInst::getTypeAtIndex(type, index)));
  return leaves;
}

/// The position among the leaves of `type` of the member that `path` leads to.
unsigned firstLeaf(Type* type, ArrayRef<unsigned> path) {
  unsigned position = 0;
  for (const unsigned step : path) {
    for (unsigned index = 0; index < step; ++index)
      position += leavesOf(GetElementPtrInst::getTypeAtIndex(type, index)).size();
    type = GetElementPtrInst::getTypeAtIndex(type, step);
  }
  return position;
}

bool hasVectorOperand(const Instruction& instruction) {
  return any_of(instruction.operands(),
                [](const Use& use) { return use->getType()->isVectorTy(); });
}

class Flattener : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  std::optional<Types> partTypes(Type* type) override {
    return isComposite(type) ? std::optional(leavesOf(type)) : std::nullopt;
  }

  Values constantParts(Constant& constant) override {
    Values parts;
    for (unsigned index = 0; index < memberCount(constant.getType()); ++index)
      parts.append(partsOf(constant.getAggregateElement(index)));
    return parts;
  }

  Values rewrite(Instruction& instruction) override {
    switch (instruction.getOpcode()) {
    case Instruction::ExtractValue:
      return extractValue(cast<ExtractValueInst>(instruction));
    case Instruction::InsertValue:
      return insertValue(cast<InsertValueInst>(instruction));
    case Instruction::ExtractElement:
      return {extractElement(partsOf(instruction.getOperand(0)), instruction.getOperand(1))};
    case Instruction::InsertElement:
      return insertElement(instruction);
    case Instruction::ShuffleVector:
      return shuffle(cast<ShuffleVectorInst>(instruction));
    case Instruction::BitCast:
      return bitCast(instruction);
    case Instruction::Call:
      return call(cast<CallInst>(instruction));
    default:
      return laneByLane(instruction);
    }
  }

  Values extractValue(ExtractValueInst& extract) {
    Value* whole = extract.getAggregateOperand();
    return Values(ArrayRef<Value*>(partsOf(whole))
                      .slice(firstLeaf(whole->getType(), extract.getIndices()),
                             leavesOf(extract.getType()).size()));
  }

  Values insertValue(InsertValueInst& insert) {
    Values parts = partsOf(insert.getAggregateOperand());
    copy(partsOf(insert.getInsertedValueOperand()),
         parts.begin() + firstLeaf(insert.getType(), insert.getIndices()));
    return parts;
  }

  Value* ifLane(Value* index, std::size_t lane, Value* then, Value* otherwise) {
    if (auto* constant = dyn_cast<ConstantInt>(index))
      return constant->equalsInt(lane) ? then : otherwise;
    Value* narrow = builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty());
    return builder_.CreateSelect(builder_.CreateICmpEQ(narrow, builder_.getInt32(lane)), then,
                                 otherwise);
  }

  Value* extractElement(const Values& lanes, Value* index) {
    Value* result = lanes.front();
    for (std::size_t lane = 1; lane < lanes.size(); ++lane)
      result = ifLane(index, lane, lanes[lane], result);
    return result;
  }

  Values insertElement(Instruction& insert) {
    Values lanes = partsOf(insert.getOperand(0));
    for (const auto& [lane, value] : enumerate(lanes))
      value = ifLane(insert.getOperand(2), lane, insert.getOperand(1), value);
    return lanes;
  }

  Values shuffle(ShuffleVectorInst& shuffle) {
    Values sources = partsOf(shuffle.getOperand(0));
    sources.append(partsOf(shuffle.getOperand(1)));
    Values lanes;
    for (const int source : shuffle.getShuffleMask())
      lanes.push_back(source < 0 ? UndefValue::get(sources.front()->getType()) : sources[source]);
    return lanes;
  }

  Values bitCast(Instruction& cast) {
    Values chunks = partsOf(cast.getOperand(0));
    for (Value*& chunk : chunks)
      chunk = toBits(builder_, chunk);
    Values parts;
    for (Type* leaf : leavesOf(cast.getType())) {
      const unsigned width = leaf->getPrimitiveSizeInBits();
      parts.push_back(
          fromBits(builder_, extractBits(builder_, chunks, parts.size() * width, width), leaf));
    }
    return parts;
  }

  Values laneOperands(iterator_range<Use*> operands, unsigned lane) {
    Values scalars;
    for (Value* value : operands)
      scalars.push_back(value->getType()->isVectorTy() ? partsOf(value)[lane] : value);
    return scalars;
  }

  Values laneByLane(Instruction& instruction) {
    Values lanes;
    for (unsigned lane = 0; lane < memberCount(instruction.getType()); ++lane) {
      Instruction* scalar = instruction.clone();
      scalar->mutateType(instruction.getType()->getScalarType());
      for (const auto& [index, value] : enumerate(laneOperands(instruction.operands(), lane)))
        scalar->setOperand(index, value);
      lanes.push_back(builder_.Insert(scalar));
    }
    return lanes;
  }

  Values membersOf(Value* result) {
    if (!result->getType()->isStructTy())
      return {result};
    Values members;
    for (unsigned index = 0; index < memberCount(result->getType()); ++index)
      members.push_back(builder_.CreateExtractValue(result, index));
    return members;
  }

  Values call(CallInst& call) {
    if (!hasVectorOperand(call))
      return membersOf(builder_.Insert(call.clone()));
    if (!isa<IntrinsicInst>(call))
      refuse(call, "a call of '" + call.getCalledOperand()->getName() + "'");
    if (call.getCalledFunction()->getName().starts_with("llvm.vector.reduce."))
      return {reduce(call)};

    // A result with several members is a structure of vectors, so its leaves go member by member.
    Type* result = call.getType()->getScalarType();
    if (result->isStructTy())
      result = StructType::get(
          call.getContext(),
          Types(map_range(result->subtypes(), [](Type* type) { return type->getScalarType(); })));
    Values parts(leavesOf(call.getType()).size());
    const unsigned lanes = parts.size() / leavesOf(result).size();
    for (unsigned lane = 0; lane < lanes; ++lane) {
      CallInst* scalar =
          builder_.CreateIntrinsic(result, call.getIntrinsicID(), laneOperands(call.args(), lane));
      scalar->copyIRFlags(&call);
      scalar->copyMetadata(call);
      for (const auto& [member, value] : enumerate(membersOf(scalar)))
        parts[member * lanes + lane] = value;
    }
    return parts;
  }

  Value* reduce(CallInst& call) {
    const unsigned opcode = getArithmeticReductionInstruction(call.getIntrinsicID());
    Value* result = nullptr;
    for (Value* argument : call.args()) {
      for (Value* value : partsOf(argument)) {
        if (!result)
          result = value;
        else if (Instruction::isBinaryOp(opcode))
          result = builder_.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), result, value);
        else
          result = builder_.CreateBinaryIntrinsic(
              getMinMaxReductionIntrinsicOp(call.getIntrinsicID()), result, value);
      }
    }
    return result;
  }
};

} // namespace

void flatten(Function& kernel) {
  Flattener(kernel).run();
}

} // namespace cw::spirv
