// Packs run along the grid's first dimension. If memory is contiguous along another, as where
// get_global_id(0) is the row, this exchanges the two, and the launch does the same to its grid.
//
//   a[cw.global_id(0) * n + cw.global_id(1)]      →      a[cw.global_id(1) * n + cw.global_id(0)]
//
// Needs: everything inlined, and not yet specialised.
#include "backend/cpu/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

namespace cw::cpu {
using namespace llvm;
using namespace PatternMatch;
using ir::Op;
namespace {

constexpr double kIterations = 8;
/// In bytes between neighbouring work-items. Beyond it an access is a gather or a scatter.
constexpr double kNear = 64;
constexpr double kFar = 1e9;
/// A shorter side of a group would leave too many lanes idle.
constexpr std::uint32_t kShortestSide = 8;

/// Estimates how much a value changes from one work-item to the next along a dimension.
class Distances {
public:
  explicit Distances(unsigned dimension) : dimension_(dimension) {}

  [[nodiscard]] double of(const Value* value) const { return known_.lookup(value); }

  /// Operands come first, but for those of a loop's back edge.
  void visit(const Instruction& value) { known_[&value] = std::min(estimate(value), kFar); }

private:
  [[nodiscard]] double estimate(const Instruction& value) const {
    if (const std::optional<Op> op = ir::operationOf(value);
        op == Op::GlobalId || op == Op::LocalId)
      return ir::constantOperand(cast<CallInst>(value), 0) == dimension_ ? 1 : 0;
    double most = 0;
    for (const Value* operand : drop_begin(value.operand_values(), isa<SelectInst>(value) ? 1 : 0))
      most = std::max(most, of(operand));
    const APInt* number = nullptr;
    if (match(&value, m_c_Mul(m_Value(), m_APInt(number))))
      return most * std::abs(number->signedRoundToDouble());
    if (match(&value, m_Shl(m_Value(), m_APInt(number))))
      return std::ldexp(most, number->getLimitedValue(64));
    if (const auto* step = dyn_cast<GEPOperator>(&value)) {
      double sum = of(step->getPointerOperand());
      for (auto index = gep_type_begin(step); index != gep_type_end(step); ++index)
        if (index.isSequential())
          sum += of(index.getOperand()) *
                 index.getSequentialElementStride(value.getDataLayout()).getFixedValue();
      return sum;
    }
    const bool scatters = isa<LoadInst>(value) || value.getOpcode() == Instruction::Mul;
    return isa<AllocaInst>(value) || (scatters && most != 0) ? kFar : most;
  }

  unsigned dimension_;
  DenseMap<const Value*, double> known_;
};

double costAlong(Function& kernel, const LoopInfo& loops, unsigned dimension) {
  Distances distances(dimension);
  double cost = 0;
  for (const BasicBlock* block : ReversePostOrderTraversal(&kernel))
    for (const Instruction& instruction : *block) {
      distances.visit(instruction);
      if (const Value* pointer = getLoadStorePointerOperand(&instruction);
          pointer && distances.of(pointer) > kNear &&
          !isa<AllocaInst>(getUnderlyingObject(pointer)))
        cost += std::pow(kIterations, loops.getLoopDepth(block));
    }
  return cost;
}

bool isLongEnough(const ir::KernelInfo& kernel, const ir::LaunchFacts& facts, unsigned dimension) {
  if (!isRegrouped(kernel))
    return facts.groupSize && (*facts.groupSize)[dimension] >= kShortestSide;
  return facts.gridSize ? (*facts.gridSize)[dimension] >= ir::kTallGridRows
                        : dimension == 1 && facts.tallGrid;
}

} // namespace

unsigned chooseRowDimension(Function& kernel, const ir::KernelInfo& info,
                            const ir::LaunchFacts& facts) {
  // These rely on which work-items, or groups, come together or first.
  if (info.usesSubgroups || info.communicates || info.prints ||
      (!isLongEnough(info, facts, 1) && !isLongEnough(info, facts, 2)) ||
      any_of(instructions(kernel), [](const Instruction& each) { return each.isVolatile(); }))
    return 0;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  unsigned best = 0;
  double least = costAlong(kernel, loops, 0) / 2;
  for (const unsigned dimension : {1, 2}) {
    if (!isLongEnough(info, facts, dimension))
      continue;
    if (const double cost = costAlong(kernel, loops, dimension); cost < least) {
      least = cost;
      best = dimension;
    }
  }
  return best;
}

void turnGrid(Function& kernel, unsigned dimension, ir::KernelInfo& info, ir::LaunchFacts& facts) {
  for (Instruction& instruction : instructions(kernel)) {
    const std::optional<Op> op = ir::operationOf(instruction);
    if (!op || ir::signatureOf(*op).drop_front() != "K")
      continue;
    if (const unsigned asked = ir::constantOperand(cast<CallInst>(instruction), 0);
        asked == 0 || asked == dimension)
      instruction.setOperand(
          0, ConstantInt::get(instruction.getOperand(0)->getType(), dimension - asked));
  }
  const auto turn = [&](auto& size) {
    if (size)
      std::swap((*size)[0], (*size)[dimension]);
  };
  turn(info.requiredGroupSize);
  turn(facts.groupSize);
  turn(facts.gridSize);
  facts.rowMultiple =
      facts.gridSize && isRegrouped(info) ? 1U << countr_zero((*facts.gridSize)[0] | kMaxLanes) : 1;
}

} // namespace cw::cpu
