// Widens loads and stores whose addresses have a stride.
//
//   %x = load float, ptr %p        (stride 8)        %all = load <32 x float>, ptr %p
//   %y = load float, ptr %p + 4                 →    %x = the even elements, %y = the odd ones
//
// If the stride is only likely, a branch chooses between this and an access for each lane.
#include "backend/cpu/vector/widen_memory.hpp"

#include "backend/cpu/vector/shuffles.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

namespace cw::cpu::vector {
using namespace llvm;
using Values = PackBuilder::Values;
namespace {

/// A group's stretch of memory, as one long vector of its first member's type.
class Stretch {
public:
  Stretch(PackBuilder& builder, const AccessGroup& group)
      : builder_(builder), group_(group), first_(*group.members[0].access), fields_(group.fields()),
        lowest_(group.lowestOffset()), element_(getLoadStoreType(&first_)) {
    for (const AccessGroup::Member& member : group.members)
      if (getLoadStoreType(member.access) != element_)
        element_ = builder.getIntNTy(group.size * 8);
  }

  /// Whether it is reached through an argument, so that the optimiser knows no bounds for it.
  [[nodiscard]] bool liesInBuffer() const {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(group_.base, objects, nullptr, 0);
    return getLoadStoreAddressSpace(&first_) != static_cast<unsigned>(ir::AddressSpace::Local) &&
           all_of(objects, [](const Value* object) {
             return isa<Argument>(object) && !cast<Argument>(object)->hasByValAttr();
           });
  }

  /// Some lane is active, so all of it can then be read without a fault.
  Value* staysInOnePage() {
    constexpr std::int64_t kPageBytes = 4096;
    Value* place =
        builder_.CreateAnd(builder_.CreatePtrToInt(start(), builder_.getInt64Ty()), kPageBytes - 1);
    const std::int64_t bytes = std::int64_t{builder_.lanes} * fields_ * group_.size;
    return builder_.CreateICmpSLE(place, builder_.getInt64(kPageBytes - bytes));
  }

  /// With no `active`, every byte is read.
  Values load(Value* active) {
    Type* type = FixedVectorType::get(element_, builder_.lanes * fields_);
    Value* mask =
        active ? elementMask(active, /*gapsToo=*/isa<Constant>(active)) : builder_.getTrue();
    Instruction* whole =
        isAllOnes(mask) ? cast<Instruction>(builder_.CreateAlignedLoad(type, start(), alignment()))
                        : builder_.CreateMaskedLoad(type, start(), alignment(), mask,
                                                    Constant::getNullValue(type));
    copyAliasScopes(*whole, first_);
    Values results;
    for (const AccessGroup::Member& member : group_.members)
      results.push_back(builder_.CreateBitOrPointerCast(
          inMemoryOrder(extractField(builder_, whole, fields_, fieldOf(member))),
          builder_.widen(member.access->getType())));
    return results;
  }

  void store(Value* active) {
    Values fields(fields_, PoisonValue::get(builder_.widen(element_)));
    for (const AccessGroup::Member& member : group_.members)
      fields[fieldOf(member)] = inMemoryOrder(builder_.CreateBitOrPointerCast(
          builder_.vectorOf(member.access->getOperand(0)), builder_.widen(element_)));
    Value* whole = interleave(builder_, fields);
    Value* mask = elementMask(active, /*gapsToo=*/false);
    copyAliasScopes(
        isAllOnes(mask)
            ? *cast<Instruction>(builder_.CreateAlignedStore(whole, start(), alignment()))
            : *builder_.CreateMaskedStore(whole, start(), alignment(), mask),
        first_);
  }

private:
  static bool isAllOnes(const Value* mask) {
    return isa<Constant>(mask) && cast<Constant>(mask)->isAllOnesValue();
  }

  [[nodiscard]] unsigned fieldOf(const AccessGroup::Member& member) const {
    return (member.offset - lowest_) / group_.size;
  }

  [[nodiscard]] Align alignment() const {
    return commonAlignment(getLoadStoreAlignment(&first_), group_.size);
  }

  Value* start() {
    const std::int64_t back = std::min<std::int64_t>(group_.stride, 0) * (builder_.lanes - 1);
    return builder_.CreatePtrAdd(builder_.baseOf(group_.base), builder_.getInt64(lowest_ + back));
  }

  Value* inMemoryOrder(Value* vector) {
    return group_.stride < 0 ? builder_.CreateVectorReverse(vector) : vector;
  }

  /// Between two fields that are read, a gap may be read too. After the last one it may not exist.
  Value* elementMask(Value* active, bool gapsToo) {
    const unsigned count = builder_.lanes * fields_;
    SmallVector<Constant*, 0> used(count, builder_.getFalse());
    for (const AccessGroup::Member& member : group_.members) {
      for (unsigned index = fieldOf(member); index < count; index += fields_)
        used[index] = builder_.getTrue();
      if (gapsToo)
        std::fill_n(used.begin(), count - fields_ + fieldOf(member), builder_.getTrue());
    }
    if (isa<Constant>(active))
      return ConstantVector::get(used);
    active = inMemoryOrder(active);
    if (fields_ == 1)
      return active;
    return builder_.CreateAnd(
        builder_.CreateShuffleVector(active, createReplicatedMask(fields_, builder_.lanes)),
        ConstantVector::get(used));
  }

  PackBuilder& builder_;
  const AccessGroup& group_;
  Instruction& first_;
  unsigned fields_;
  std::int64_t lowest_;
  Type* element_;
};

Values widenGroup(PackBuilder& builder, const AccessGroup& group) {
  const bool loads = isa<LoadInst>(group.members[0].access);
  const auto together = [&](Value* active) {
    if (loads)
      return Stretch(builder, group).load(active);
    Stretch(builder, group).store(active);
    return Values();
  };
  const auto apart = [&] {
    Values results;
    for (const auto& [access, offset] : group.members)
      if (Value* loaded = accessEachLane(builder, *access, addressesOf(builder, group.base, offset),
                                         /*rare=*/true))
        results.push_back(loaded);
    return results;
  };
  if (group.isRun)
    return widenRun(builder, group, apart);
  Value* holds = builder.holdsOf(group.base);
  const Machine& machine = builder.machine;
  const auto masked = [&] {
    return builder.either(holds, [&] { return together(builder.mask); }, apart);
  };
  if (builder.isFull())
    return masked();
  const bool canMask = machine.hasMaskRegisters ||
                       (machine.hasMaskedWords && group.size >= 4 && group.fields() == 1);
  Stretch stretch(builder, group);
  const bool mayReadAll = loads && !machine.hasFastMaskedLoad && stretch.liesInBuffer();
  if (!mayReadAll && (machine.hasMaskRegisters || (loads && canMask)))
    return masked();

  // Zen 3 prefetches nothing for masked loads, and takes 18 cycles for a masked store.
  const auto partly = [&] {
    return builder.either(
        mayReadAll ? builder.CreateAnd(stretch.staysInOnePage(), holds) : builder.getFalse(),
        [&] { return stretch.load(nullptr); }, [&] { return canMask ? masked() : apart(); });
  };
  return builder.either(
      builder.CreateAnd(builder.all(builder.mask), holds),
      [&] { return together(Constant::getAllOnesValue(builder.mask->getType())); }, partly);
}

/// Every active lane has the same address.
Value* accessOnce(PackBuilder& builder, Instruction& access) {
  if (isa<LoadInst>(access))
    return builder.cloneOnBases(access);
  Value* value = builder.compactOf(access.getOperand(0));
  if (!builder.shapes.of(access.getOperand(0)).isUniform())
    value = builder.lastActiveOf(value);
  builder.cloneWith(access, {value, builder.baseOf(access.getOperand(1))});
  return nullptr;
}

void widenAlone(PackBuilder& builder, Instruction& access) {
  Value* pointer = getLoadStorePointerOperand(&access);
  const Shape shape = builder.shapes.of(pointer);
  if (shape.isUniform()) {
    builder.define(access, {.base = accessOnce(builder, access)});
    return;
  }
  const bool level = shape.hasStride() && shape.stride == 0;
  const auto listed = [](Value* loaded) { return loaded ? Values{loaded} : Values(); };
  const Values results = builder.either(
      level ? builder.holdsOf(pointer) : builder.getFalse(),
      [&] {
        Value* loaded = accessOnce(builder, access);
        return listed(loaded ? builder.CreateVectorSplat(builder.lanes, loaded) : nullptr);
      },
      [&] {
        return listed(accessEachLane(builder, access, addressesOf(builder, pointer), level));
      });
  if (!results.empty())
    builder.defineByVector(access, results[0]);
}

} // namespace

void copyAliasScopes(Instruction& to, const Instruction& from) {
  to.copyMetadata(from, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
}

MemoryWidener::MemoryWidener(PackBuilder& builder, BasicBlock& block)
    : builder_(builder), groups_(groupAccesses(block, builder.shapes)) {
  for (const AccessGroup& group : groups_)
    for (const AccessGroup::Member& member : group.members)
      groupOf_[member.access] = &group;
}

bool MemoryWidener::widen(Instruction& instruction) {
  if (!isa<LoadInst, StoreInst>(instruction))
    return false;
  const AccessGroup* group = groupOf_.lookup(&instruction);
  if (!group)
    widenAlone(builder_, instruction);
  else if (&instruction ==
           (isa<LoadInst>(instruction) ? group->members.front() : group->members.back()).access)
    for (const auto& [index, loaded] : enumerate(widenGroup(builder_, *group)))
      builder_.defineByVector(*group->members[index].access, loaded);
  return true;
}

} // namespace cw::cpu::vector
