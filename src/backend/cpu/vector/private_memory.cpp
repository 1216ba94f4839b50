// Gives each lane its own copy of every private variable that is still in memory.
//
// If a variable is only loaded and stored, the copies are interleaved in granules of its widest
// access, so that `a[k]` with a uniform k is one contiguous vector:
//
//   lane 0: a0 a1 a2,  lane 1: b0 b1 b2    →    a0 b0 a1 b1 a2 b2
//
// Otherwise its address is seen, and the copies lie one after the other.
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr StringLiteral kDistanceMetadata = "cw.lane_distance";
constexpr Align kVectorAlignment = Align::Constant<64>();

struct Access {
  Instruction* instruction;
  Value* offset; ///< Or null.
  std::int64_t constant;
};

bool collectAccesses(Value& pointer, Access path, SmallVectorImpl<Access>& accesses) {
  return all_of(pointer.uses(), [&](Use& use) {
    Access next = path;
    next.instruction = cast<Instruction>(use.getUser());
    const DataLayout& layout = next.instruction->getDataLayout();
    if (auto* step = dyn_cast<GetElementPtrInst>(next.instruction)) {
      Value* root = nullptr;
      if (APInt constant(64, 0); step->accumulateConstantOffset(layout, constant))
        next.constant += constant.getSExtValue();
      else if (next.offset = narrowOffsetOf(step, root); path.offset || !next.offset)
        return false;
      return collectAccesses(*step, next, accesses);
    }
    if (!isa<LoadInst, StoreInst>(next.instruction) || addressOf(*next.instruction) != &use)
      return false;
    accesses.push_back(next);
    // Such an access never straddles two granules.
    const std::uint64_t size = layout.getTypeStoreSize(getLoadStoreType(next.instruction));
    return isPowerOf2_64(size) && getLoadStoreAlignment(next.instruction) >= size;
  });
}

void interleave(AllocaInst& variable, const Access& access, std::int64_t granule, unsigned lanes) {
  IRBuilder<> builder(access.instruction);
  Value* offset = access.offset ? access.offset : builder.getInt32(0);
  std::int64_t constant = access.constant;
  if (getLoadStoreAlignment(access.instruction) >= granule) {
    offset = builder.CreateMul(offset, builder.getInt32(lanes));
    constant *= lanes;
  } else {
    offset = builder.CreateAdd(offset, builder.getInt32(constant));
    constant = 0;
    Value* whole = builder.CreateAnd(offset, builder.getInt32(-granule));
    offset = builder.CreateAdd(builder.CreateMul(whole, builder.getInt32(lanes - 1)), offset);
  }
  if (const auto* known = dyn_cast<ConstantInt>(offset)) {
    constant += known->getSExtValue();
    offset = builder.getInt32(0);
  }
  addressOf(*access.instruction)->set(createNarrowAddress(builder, &variable, offset, constant));
}

void spread(AllocaInst& variable, unsigned lanes) {
  const DataLayout& layout = variable.getDataLayout();
  if (!variable.isStaticAlloca())
    throw Declined{"a private array whose size is not constant"};
  const std::uint64_t size = alignTo(*variable.getAllocationSize(layout), variable.getAlign());
  std::uint64_t distance = size;
  if (SmallVector<Access> accesses; collectAccesses(variable, {}, accesses)) {
    distance = 1;
    for (const Access& access : accesses)
      distance = std::max<std::uint64_t>(
          distance, layout.getTypeStoreSize(getLoadStoreType(access.instruction)));
    for (const Access& access : accesses)
      interleave(variable, access, static_cast<std::int64_t>(distance), lanes);
  }
  IRBuilder<> builder(variable.getContext());
  variable.setAllocatedType(ArrayType::get(
      builder.getInt8Ty(), alignTo(size, std::max<std::uint64_t>(distance, 1)) * lanes));
  variable.setOperand(0, builder.getInt32(1));
  variable.setAlignment(std::max(variable.getAlign(), kVectorAlignment));
  variable.setMetadata(
      kDistanceMetadata,
      MDNode::get(variable.getContext(), ConstantAsMetadata::get(builder.getInt64(distance))));
}

} // namespace

void spreadPrivateMemory(Function& kernel, unsigned lanes) {
  for (Instruction& instruction : instructions(kernel))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      spread(*variable, lanes);
}

std::int64_t laneDistanceOf(const AllocaInst& variable) {
  const MDNode* distance = variable.getMetadata(kDistanceMetadata);
  // Before the layout is chosen, the usual one serves for estimates.
  return distance ? mdconst::extract<ConstantInt>(distance->getOperand(0))->getSExtValue() : 4;
}

} // namespace cw::cpu::vector
