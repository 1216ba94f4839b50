#include "backend/cpu/vector/access_groups.hpp"

#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr unsigned kMostFields = 16;
/// Beyond this, most of what a group moves would be thrown away.
constexpr unsigned kMostFieldsPerMember = 4;
/// The latest groups at one address that an access tries to join, which bounds the search.
constexpr unsigned kMostCandidates = 256;

struct Place {
  Value* base;
  std::int64_t offset;
  std::int64_t size;
};

Place placeOf(Instruction& access) {
  const DataLayout& layout = access.getDataLayout();
  Place place{getLoadStorePointerOperand(&access), 0,
              static_cast<std::int64_t>(layout.getTypeStoreSize(getLoadStoreType(&access)))};
  while (auto* step = dyn_cast<GetElementPtrInst>(place.base)) {
    APInt constant(64, 0);
    if (!step->accumulateConstantOffset(layout, constant))
      break;
    place.offset += constant.getSExtValue();
    place.base = step->getPointerOperand();
  }
  return place;
}

bool isPlain(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
         !instruction.isVolatile();
}

/// Only the order within one work-item matters: between two, an overlap would be a race.
bool mayPass(Instruction& access, Instruction& other) {
  if (!isPlain(other))
    return !other.mayReadOrWriteMemory() || isPrefetch(other);
  if (isa<LoadInst>(access) && isa<LoadInst>(other))
    return true;
  const Place left = placeOf(access);
  const Place right = placeOf(other);
  if (left.base == right.base)
    return left.offset + left.size <= right.offset || right.offset + right.size <= left.offset;
  return !ScopedNoAliasAAResult::mayAliasInScopes(access.getMetadata(LLVMContext::MD_alias_scope),
                                                  other.getMetadata(LLVMContext::MD_noalias));
}

using Membership = DenseMap<const Instruction*, const AccessGroup*>;

bool mayPassAll(const AccessGroup& group, Instruction& other) {
  return all_of(group.members,
                [&](const AccessGroup::Member& member) { return mayPass(*member.access, other); });
}

bool canJoin(const AccessGroup& group, Instruction& access, const Place& place,
             const Membership& groupOf) {
  Instruction* first = group.members.front().access;
  if (place.size != group.size || access.getOpcode() != first->getOpcode() || !isPlain(access) ||
      !isPlain(*first))
    return false;
  for (const AccessGroup::Member& member : group.members) {
    const std::int64_t distance = std::abs(member.offset - place.offset);
    if (distance == 0 || distance % group.size != 0 || distance >= std::abs(group.stride))
      return false;
  }
  Instruction* from = isa<LoadInst>(access) ? first : group.members.back().access;
  return all_of(make_range(std::next(from->getIterator()), access.getIterator()),
                [&](Instruction& other) {
                  if (isa<StoreInst>(access))
                    return mayPassAll(group, other);
                  // Earlier stores may have been moved down to this one.
                  const AccessGroup* passed = groupOf.lookup(&other);
                  return passed ? mayPassAll(*passed, access) : mayPass(access, other);
                });
}

} // namespace

std::int64_t AccessGroup::lowestOffset() const {
  return min_element(members, [](const Member& left,
                                 const Member& right) { return left.offset < right.offset; })
      ->offset;
}

bool isScattered(Shape pointer, std::int64_t size) {
  return !pointer.hasStride() || std::abs(pointer.stride) > kMostFields * size;
}

std::list<AccessGroup> groupAccesses(BasicBlock& block, const Shapes& shapes) {
  std::list<AccessGroup> groups;
  DenseMap<const Value*, SmallVector<AccessGroup*>> groupsAt;
  Membership groupOf;
  for (Instruction& access : block) {
    if (!isa<LoadInst, StoreInst>(access))
      continue;
    const Place place = placeOf(access);
    const bool isRun = isScattered(shapes.of(place.base), place.size);
    const std::int64_t stride = isRun ? kRunBytes : shapes.of(place.base).stride;
    if (stride == 0 || stride % place.size != 0 || !isPowerOf2_64(place.size) ||
        !access.getDataLayout().typeSizeEqualsStoreSize(getLoadStoreType(&access)))
      continue;
    SmallVector<AccessGroup*>& candidates = groupsAt[place.base];
    const auto recent = reverse(ArrayRef(candidates).take_back(kMostCandidates));
    const auto found = find_if(
        recent, [&](const AccessGroup* group) { return canJoin(*group, access, place, groupOf); });
    AccessGroup* group =
        found != recent.end()
            ? *found
            : candidates.emplace_back(&groups.emplace_back(place.base, place.size, stride));
    group->isRun = isRun;
    group->members.push_back({&access, place.offset});
    groupOf[&access] = group;
  }
  groups.remove_if([](const AccessGroup& group) {
    return group.isRun ? group.members.size() < std::max(group.fields(), 2U)
                       : group.fields() > kMostFieldsPerMember * (group.members.size() + 1);
  });
  return groups;
}

} // namespace cw::cpu::vector
