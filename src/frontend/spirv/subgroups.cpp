// Sub-group operations, built from the kernel IR's ballot and shuffle. Any lanes may be inactive.
#include "frontend/spirv/translation.hpp"
#include "ir/kernel_info.hpp"

namespace cw::frontend::spirv {
using namespace spv;
using llvm::Value;
namespace {

Value* combine(Translation& t, Op op, Value* x, Value* y) {
  switch (op) {
  case OpGroupNonUniformIAdd:
    return t.b.CreateAdd(x, y);
  case OpGroupNonUniformFAdd:
    return t.b.CreateFAdd(x, y);
  case OpGroupNonUniformIMul:
    return t.b.CreateMul(x, y);
  case OpGroupNonUniformFMul:
    return t.b.CreateFMul(x, y);
  case OpGroupNonUniformBitwiseAnd:
  case OpGroupNonUniformLogicalAnd:
    return t.b.CreateAnd(x, y);
  case OpGroupNonUniformBitwiseOr:
  case OpGroupNonUniformLogicalOr:
    return t.b.CreateOr(x, y);
  case OpGroupNonUniformBitwiseXor:
  case OpGroupNonUniformLogicalXor:
    return t.b.CreateXor(x, y);
  default:
    constexpr std::array<llvm::Intrinsic::ID, 6> kBounds{
        llvm::Intrinsic::smin, llvm::Intrinsic::umin, llvm::Intrinsic::minnum,
        llvm::Intrinsic::smax, llvm::Intrinsic::umax, llvm::Intrinsic::maxnum};
    return t.b.CreateBinaryIntrinsic(kBounds.at(op - OpGroupNonUniformSMin), x, y);
  }
}

Value* identityOf(Op op, llvm::Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (op) {
  case OpGroupNonUniformIMul:
    return llvm::ConstantInt::get(type, 1);
  case OpGroupNonUniformFMul:
    return llvm::ConstantFP::get(type, 1);
  case OpGroupNonUniformSMin:
    return llvm::ConstantInt::get(type, llvm::APInt::getSignedMaxValue(bits));
  case OpGroupNonUniformSMax:
    return llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(bits));
  case OpGroupNonUniformFMin:
  case OpGroupNonUniformFMax:
    return llvm::ConstantFP::getInfinity(type, op == OpGroupNonUniformFMax);
  case OpGroupNonUniformUMin:
  case OpGroupNonUniformBitwiseAnd:
  case OpGroupNonUniformLogicalAnd:
    return llvm::Constant::getAllOnesValue(type);
  default:
    return llvm::Constant::getNullValue(type);
  }
}

class Subgroup {
public:
  explicit Subgroup(Translation& t)
      : t_(t), b_(t.b), active_(t.call(ir::Op::SubgroupActiveMask)), lane_(laneId(t)) {}

  /// `first` is the place of the first operand after the scope.
  Value* translate(const Inst& inst, std::size_t first) {
    const auto at = [&](std::size_t index) { return t_.value(inst[first + index]); };
    const auto word = [&](std::size_t index) {
      return b_.CreateZExtOrTrunc(t_.component(at(index), 0), b_.getInt32Ty());
    };
    llvm::Type* type = t_.lower(t_.type(inst[0]));
    switch (inst.op) {
    case OpGroupNonUniformElect:
      return b_.CreateICmpEQ(lane_, lowest(active_));
    case OpGroupNonUniformAll:
    case OpSubgroupAllKHR:
      return b_.CreateICmpEQ(ballot(at(0)), active_);
    case OpGroupNonUniformAny:
    case OpSubgroupAnyKHR:
      return b_.CreateIsNotNull(ballot(at(0)));
    case OpGroupNonUniformAllEqual:
    case OpSubgroupAllEqualKHR:
      return allEqual(at(0));
    case OpGroupNonUniformBroadcastFirst:
    case OpSubgroupFirstInvocationKHR:
      return shuffle(at(0), lowest(active_));
    case OpGroupNonUniformBallot:
    case OpSubgroupBallotKHR:
      return b_.CreateInsertElement(llvm::Constant::getNullValue(type), ballot(at(0)),
                                    std::uint64_t{0});
    case OpGroupNonUniformInverseBallot:
      return hasBit(word(0), lane_);
    case OpGroupNonUniformBallotBitExtract:
      return hasBit(word(0), word(1));
    case OpGroupNonUniformBallotBitCount:
      return countBits(word(1), inst[first]);
    case OpGroupNonUniformBallotFindLSB:
      return lowest(word(0));
    case OpGroupNonUniformBallotFindMSB:
      return b_.CreateSub(b_.getInt32(31),
                          b_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, word(0), b_.getFalse()));
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle:
    case OpSubgroupReadInvocationKHR:
      return shuffle(at(0), word(1));
    case OpGroupNonUniformShuffleXor:
      return shuffle(at(0), b_.CreateXor(lane_, word(1)));
    case OpGroupNonUniformShuffleUp:
      return shuffle(at(0), b_.CreateSub(lane_, word(1)));
    case OpGroupNonUniformShuffleDown:
      return shuffle(at(0), b_.CreateAdd(lane_, word(1)));
    case OpGroupNonUniformQuadBroadcast:
      return shuffle(at(0), b_.CreateOr(b_.CreateAnd(lane_, ~3U), word(1)));
    case OpGroupNonUniformQuadSwap:
      return shuffle(at(0), b_.CreateXor(lane_, b_.CreateAdd(word(1), b_.getInt32(1))));
    case OpGroupNonUniformRotateKHR: {
      const auto mask = static_cast<std::uint32_t>(clusterOf(inst, first + 2) - 1);
      Value* base = b_.CreateAnd(lane_, ~mask);
      return shuffle(at(0), b_.CreateOr(base, b_.CreateAnd(b_.CreateAdd(lane_, word(1)), mask)));
    }
    default:
      if (inst[first] > GroupOperationClusteredReduce)
        t_.refuse("partitioned sub-group operations are not supported");
      return scan(inst.op, inst[first], at(1), clusterOf(inst, first + 2));
    }
  }

private:
  unsigned clusterOf(const Inst& inst, std::size_t index) {
    return index < inst.size()
               ? std::min<std::uint64_t>(t_.constant(inst[index]), ir::kSubgroupSize)
               : ir::kSubgroupSize;
  }

  Value* ballot(Value* vote) { return t_.call(ir::Op::SubgroupBallot, {active_, vote}); }

  Value* lowest(Value* mask) {
    return b_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, mask, b_.getFalse());
  }

  Value* hasBit(Value* mask, Value* index) {
    return b_.CreateIsNotNull(b_.CreateAnd(b_.CreateLShr(mask, b_.CreateAnd(index, 31)), 1));
  }

  Value* countBits(Value* mask, std::uint32_t operation) {
    if (operation != GroupOperationReduce) {
      Value* next =
          b_.CreateShl(b_.getInt32(operation == GroupOperationInclusiveScan ? 2 : 1), lane_);
      mask = b_.CreateAnd(mask, b_.CreateSub(next, b_.getInt32(1)));
    }
    return b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, mask);
  }

  Value* shuffle(Value* value, Value* lane) {
    llvm::Type* type = value->getType();
    if (type->isVectorTy() || type->isAggregateType())
      return t_.compose(type,
                        [&](unsigned index) { return shuffle(t_.component(value, index), lane); });
    const unsigned bits = type->getScalarSizeInBits();
    if (bits == 64)
      return b_.CreateBitCast(
          shuffle(b_.CreateBitCast(value, llvm::FixedVectorType::get(b_.getInt32Ty(), 2)), lane),
          type);
    Value* word = b_.CreateZExt(b_.CreateBitCast(value, b_.getIntNTy(bits)), b_.getInt32Ty());
    word = t_.call(ir::Op::SubgroupShuffle, {active_, word, lane});
    return b_.CreateBitCast(b_.CreateTrunc(word, b_.getIntNTy(bits)), type);
  }

  Value* allEqual(Value* value) {
    Value* first = shuffle(value, lowest(active_));
    Value* same = value->getType()->isFPOrFPVectorTy() ? b_.CreateFCmpOEQ(value, first)
                                                       : b_.CreateICmpEQ(value, first);
    Value* all = b_.getTrue();
    for (unsigned index = 0; index < countOf(same->getType()); ++index)
      all = b_.CreateAnd(t_.component(same, index), all);
    return b_.CreateICmpEQ(ballot(all), active_);
  }

  /// Each active lane holds the total of its aligned block of lanes. A step doubles the blocks, and
  /// takes the other half's total from any lane that is active there.
  Value* scan(Op op, std::uint32_t operation, Value* value, unsigned cluster) {
    Value* total = value;
    Value* prefix =
        operation == GroupOperationExclusiveScan ? identityOf(op, value->getType()) : value;
    for (unsigned width = 1; width < cluster; width *= 2) {
      Value* start = b_.CreateAnd(b_.CreateXor(lane_, width), ~(width - 1));
      Value* others = b_.CreateAnd(active_, b_.CreateShl(b_.getInt32((1U << width) - 1), start));
      Value* other = shuffle(total, lowest(others));
      Value* exists = b_.CreateIsNotNull(others);
      Value* precedes = b_.CreateAnd(exists, b_.CreateIsNotNull(b_.CreateAnd(lane_, width)));
      prefix = b_.CreateSelect(precedes, combine(t_, op, other, prefix), prefix);
      total = b_.CreateSelect(exists, combine(t_, op, other, total), total);
    }
    return operation == GroupOperationReduce || operation == GroupOperationClusteredReduce ? total
                                                                                           : prefix;
  }

  Translation& t_;
  llvm::IRBuilder<>& b_;
  Value* active_;
  Value* lane_;
};

} // namespace

bool translateSubgroup(Translation& t, const Inst& inst) {
  const bool hasScope =
      (inst.op >= OpGroupNonUniformElect && inst.op <= OpGroupNonUniformQuadSwap) ||
      inst.op == OpGroupNonUniformRotateKHR;
  if (!hasScope && (inst.op < OpSubgroupBallotKHR || inst.op > OpSubgroupReadInvocationKHR))
    return false;
  if (hasScope && t.constant(inst[2]) != ScopeSubgroup)
    t.refuse(inst.name() + " is supported only for a sub-group");
  t.b.getFastMathFlags().clear(); // All lanes must round a total alike.
  t.define(inst, Subgroup(t).translate(inst, hasScope ? 3 : 2));
  return true;
}

} // namespace cw::frontend::spirv
