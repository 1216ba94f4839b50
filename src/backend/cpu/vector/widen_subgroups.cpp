// Widens sub-group operations. A kernel that has any runs one sub-group as one pack, in lockstep.
#include "backend/cpu/vector/pack_builder.hpp"
#include "ir/operations.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace cw::cpu::vector {
using namespace llvm;
using ir::Op;
namespace {

/// The elements of `values` that one register of `indices` names. LLVM would find x86's
/// permutations in the general form too, but takes far longer to.
Value* select(PackBuilder& builder, Value* values, Value* indices) {
  const unsigned native = builder.machine.nativeLanes();
  const auto part = [&](unsigned first) {
    return builder.CreateExtractVector(indices->getType(), values, first);
  };
  if (native == 16)
    return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                   {part(0), indices, part(16)});
  Value* chosen = PoisonValue::get(indices->getType());
  if (native == 8) {
    for (unsigned first = 0; first < builder.lanes; first += native)
      chosen = builder.CreateSelect(
          builder.CreateICmpSGE(indices, ConstantInt::get(indices->getType(), first)),
          builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {part(first), indices}), chosen);
    return chosen;
  }
  for (unsigned lane = 0; lane < native; ++lane)
    chosen = builder.CreateInsertElement(
        chosen, builder.CreateExtractElement(values, builder.CreateExtractElement(indices, lane)),
        lane);
  return chosen;
}

void shuffle(PackBuilder& builder, Instruction& call) {
  Value* value = call.getOperand(1);
  Value* source = call.getOperand(2);
  Value* values = builder.CreateFreeze(builder.vectorOf(value));
  if (builder.shapes.of(&call).isUniform()) {
    builder.define(call, {.base = builder.shapes.of(value).isUniform()
                                      ? builder.baseOf(value)
                                      : builder.CreateExtractElement(
                                            values, builder.CreateAnd(builder.baseOf(source),
                                                                      ir::kSubgroupSize - 1))});
    return;
  }
  const unsigned native = builder.machine.nativeLanes();
  Value* sources = builder.CreateFreeze(builder.vectorOf(source));
  SmallVector<Value*> registers;
  Type* registerType = FixedVectorType::get(call.getType(), native);
  for (unsigned first = 0; first < builder.lanes; first += native) {
    Value* indices = builder.CreateAnd(builder.CreateExtractVector(registerType, sources, first),
                                       ir::kSubgroupSize - 1);
    registers.push_back(select(builder, values, indices));
  }
  builder.defineByVector(call, concatenateVectors(builder, registers));
}

} // namespace

bool widenSubgroupOperation(PackBuilder& builder, Instruction& instruction) {
  const std::optional<Op> op = ir::operationOf(instruction);
  if (!op || !ir::isSubgroupOperation(*op))
    return false;
  if (op == Op::SubgroupActiveMask) {
    builder.define(instruction, {.base = builder.bitsOf(builder.mask)});
  } else if (op == Op::SubgroupBallot) {
    Value* votes = builder.bitsOf(
        builder.activeWhere(builder.CreateFreeze(builder.vectorOf(instruction.getOperand(1)))));
    Value* members = instruction.getOperand(0);
    if (builder.shapes.of(&instruction).isUniform())
      builder.define(instruction, {.base = builder.CreateAnd(votes, builder.baseOf(members))});
    else
      builder.defineByVector(instruction,
                             builder.CreateAnd(builder.CreateVectorSplat(builder.lanes, votes),
                                               builder.vectorOf(members)));
  } else if (op == Op::SubgroupShuffle) {
    shuffle(builder, instruction);
  }
  return true;
}

} // namespace cw::cpu::vector
