// Widens loads and stores whose addresses have no useful stride.
#include "backend/cpu/vector/widen_memory.hpp"

#include <llvm/IR/Module.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// Idle lanes repeat the load of an active one, so that no lane needs a branch.
Value* loadUnrolled(PackBuilder& builder, Instruction& load, const Addresses& addresses) {
  Value* lanes = addresses.lanes;
  if (!builder.isFull())
    lanes = builder.CreateSelect(
        builder.mask, lanes, builder.CreateVectorSplat(builder.lanes, builder.lastActiveOf(lanes)));
  Value* result = PoisonValue::get(builder.widen(load.getType()));
  for (unsigned lane = 0; lane < builder.lanes; ++lane) {
    Value* pointer = addresses.pointers(builder, builder.CreateExtractElement(lanes, lane));
    result = builder.CreateInsertElement(result, builder.cloneWith(load, pointer), lane);
  }
  return result;
}

} // namespace

Addresses addressesOf(PackBuilder& builder, Value* pointer, std::int64_t offset) {
  Value* base = pointer;
  APInt constant(64, offset);
  for (auto* step = dyn_cast<GetElementPtrInst>(base); step && step->hasAllConstantIndices();
       step = dyn_cast<GetElementPtrInst>(base)) {
    step->accumulateConstantOffset(step->getDataLayout(), constant);
    base = step->getPointerOperand();
  }
  Value* root = base;
  Value* narrow = narrowOffsetOf(base, root);
  const Shape shape = builder.shapes.of(narrow ? root : base);
  if (!shape.isAffine() || !isInt<32>(shape.stride * builder.lanes))
    return {nullptr, builder.CreatePtrAdd(builder.vectorOf(pointer), builder.getInt64(offset))};
  Value* offsets = builder.ramp(builder.getInt32Ty(), shape.stride);
  if (narrow)
    offsets = builder.CreateAdd(builder.vectorOf(narrow), offsets);
  return {builder.CreatePtrAdd(builder.baseOf(narrow ? root : base), builder.getInt(constant)),
          offsets};
}

Value* accessEachLane(PackBuilder& builder, Instruction& access, const Addresses& addresses,
                      bool rare) {
  Type* type = getLoadStoreType(&access);
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  const Align alignment = getLoadStoreAlignment(&access);
  const bool isWord = (bits == 32 || bits == 64) && alignment >= bits / 8;
  if (isa<StoreInst>(access)) {
    Value* values = builder.vectorOf(access.getOperand(0));
    if (isWord && builder.machine.hasFastScatter)
      copyAliasScopes(*builder.CreateMaskedScatter(values,
                                                   addresses.pointers(builder, addresses.lanes),
                                                   alignment, builder.mask),
                      access);
    else
      builder.forEachLane({values, addresses.lanes}, [&](ArrayRef<Value*> lane) {
        return builder.cloneWith(access, {lane[0], addresses.pointers(builder, lane[1])});
      });
    return nullptr;
  }
  if (isWord &&
      (builder.machine.hasFastGather || (builder.machine.hasMaskedGather && !builder.isFull()))) {
    Type* vector = builder.widen(type);
    CallInst* gather =
        builder.CreateMaskedGather(vector, addresses.pointers(builder, addresses.lanes), alignment,
                                   builder.mask, Constant::getNullValue(vector));
    copyAliasScopes(*gather, access);
    return gather;
  }
  if (!rare && builder.lanes <= 4 * builder.machine.nativeLanes())
    return loadUnrolled(builder, access, addresses);
  return builder.forEachLane(addresses.lanes, [&](ArrayRef<Value*> lane) {
    return builder.cloneWith(access, addresses.pointers(builder, lane[0]));
  });
}

} // namespace cw::cpu::vector
