#include "backend/cpu/vector/packing.hpp"

#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace cw::cpu::vector {
using namespace llvm;
using ir::Op;
namespace {

Value* query(IRBuilderBase& builder, Op op, unsigned dimension) {
  return ir::createCall(builder, op, builder.getInt32(dimension));
}

Value* localSize(IRBuilderBase& builder, const Packing& packing, unsigned dimension) {
  return packing.groupSize ? builder.getInt32((*packing.groupSize)[dimension])
                           : query(builder, Op::LocalSize, dimension);
}

void replaceEach(Function& kernel, Op op, function_ref<Value*(IRBuilderBase&, unsigned)> expand) {
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (ir::operationOf(instruction) != op)
      continue;
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(
        expand(builder, ir::constantOperand(cast<CallInst>(instruction), 0)));
    instruction.eraseFromParent();
  }
}

} // namespace

Value* Packing::extent(IRBuilderBase& builder, unsigned dimension) const {
  if (!flat)
    return localSize(builder, *this, dimension);
  Value* product = builder.getInt32(1);
  for (unsigned factor = 0; dimension == 0 && factor < 3; ++factor)
    product = builder.CreateNUWMul(product, localSize(builder, *this, factor));
  return product;
}

Value* Packing::packsInGroup(IRBuilderBase& builder) const {
  Value* packs =
      builder.CreateUDiv(builder.CreateNUWAdd(extent(builder, 0), builder.getInt32(lanes - 1)),
                         builder.getInt32(lanes));
  for (const unsigned dimension : {1, 2})
    packs = builder.CreateNUWMul(packs, extent(builder, dimension));
  return packs;
}

std::optional<unsigned> Packing::rowLength() const {
  if (!groupSize)
    return std::nullopt;
  const auto [width, height, depth] = *groupSize;
  return flat ? width * height * depth : width;
}

void expandIds(Function& kernel, const Packing& packing) {
  replaceEach(kernel, Op::GlobalId, [](IRBuilderBase& builder, unsigned dimension) {
    const auto wide = [&](Op op) {
      return builder.CreateZExt(query(builder, op, dimension), builder.getInt64Ty());
    };
    Value* group = wide(Op::GroupId);
    Value* first = builder.CreateMul(group, wide(Op::EnqueuedLocalSize));
    first = builder.CreateAdd(first, wide(Op::GlobalOffset));
    return builder.CreateAdd(first, wide(Op::LocalId));
  });
  if (!packing.flat)
    return;
  replaceEach(kernel, Op::LocalId, [&](IRBuilderBase& builder, unsigned dimension) {
    Value* id = query(builder, Op::LocalId, 0);
    for (unsigned inner = 0; inner < dimension; ++inner)
      id = builder.CreateUDiv(id, localSize(builder, packing, inner));
    return builder.CreateURem(id, localSize(builder, packing, dimension));
  });
}

} // namespace cw::cpu::vector
