// Widens a run: each lane reads or writes its 16 bytes at once, and shuffles within each 16 bytes
// of a register turn those into one vector for each field, or back.
//
//   lane 0: a0 b0 c0 d0                  a0 a1 a2 a3
//   lane 1: a1 b1 c1 d1 ..       ↔       b0 b1 b2 b3 ..
#include "backend/cpu/vector/shuffles.hpp"
#include "backend/cpu/vector/widen_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace cw::cpu::vector {
using namespace llvm;
using Values = PackBuilder::Values;
namespace {

class Run {
public:
  Run(PackBuilder& builder, const AccessGroup& group)
      : builder_(builder), group_(group), first_(*group.members[0].access), fields_(group.fields()),
        addresses_(addressesOf(builder, group.base, group.lowestOffset())),
        element_(getLoadStoreType(&first_)) {
    if (!element_->isFloatTy() && !element_->isDoubleTy())
      element_ = builder.getIntNTy(group.size * 8);
  }

  /// Idle lanes repeat the load of an active one.
  Values load() {
    Value* lanes = addresses_.lanes;
    if (!builder_.isFull())
      lanes = builder_.either(
          builder_.all(builder_.mask), [&] { return Values{lanes}; },
          [&] {
            Value* active =
                builder_.CreateVectorSplat(builder_.lanes, builder_.lastActiveOf(lanes));
            return Values{builder_.CreateSelect(builder_.mask, lanes, active)};
          })[0];
    Values rows;
    for (unsigned row = 0; row < fields_; ++row) {
      Values pieces;
      for (unsigned lane = row; lane < builder_.lanes; lane += fields_) {
        LoadInst* piece = builder_.CreateAlignedLoad(FixedVectorType::get(element_, fields_),
                                                     pointerOf(lanes, lane), Align(1));
        copyAliasScopes(*piece, first_);
        pieces.push_back(piece);
      }
      rows.push_back(pieces.size() == 1 ? pieces[0] : concatenateVectors(builder_, pieces));
    }
    const Values fields = transposeSquares(builder_, rows);
    Values results;
    for (const AccessGroup::Member& member : group_.members)
      results.push_back(builder_.CreateBitOrPointerCast(fields[fieldOf(member)],
                                                        builder_.widen(member.access->getType())));
    return results;
  }

  /// Every lane is active.
  void store() {
    Values fields(fields_);
    for (const AccessGroup::Member& member : group_.members)
      fields[fieldOf(member)] = builder_.CreateBitOrPointerCast(
          builder_.vectorOf(member.access->getOperand(0)), builder_.widen(element_));
    const Values rows = transposeSquares(builder_, fields);
    for (unsigned lane = 0; lane < builder_.lanes; ++lane) {
      Value* piece = builder_.CreateShuffleVector(
          rows[lane % fields_], createSequentialMask(lane / fields_ * fields_, fields_, 0));
      copyAliasScopes(
          *builder_.CreateAlignedStore(piece, pointerOf(addresses_.lanes, lane), Align(1)), first_);
    }
  }

private:
  [[nodiscard]] unsigned fieldOf(const AccessGroup::Member& member) const {
    return (member.offset - group_.lowestOffset()) / group_.size;
  }

  Value* pointerOf(Value* lanes, unsigned lane) {
    return addresses_.pointers(builder_, builder_.CreateExtractElement(lanes, lane));
  }

  PackBuilder& builder_;
  const AccessGroup& group_;
  Instruction& first_;
  unsigned fields_;
  Addresses addresses_;
  Type* element_;
};

} // namespace

Values widenRun(PackBuilder& builder, const AccessGroup& group, function_ref<Values()> apart) {
  if (builder.lanes < group.fields())
    return apart();
  Run run(builder, group);
  if (isa<LoadInst>(group.members[0].access))
    return run.load();
  return builder.either(
      builder.isFull() ? builder.getTrue() : builder.all(builder.mask),
      [&] {
        run.store();
        return Values();
      },
      apart);
}

} // namespace cw::cpu::vector
