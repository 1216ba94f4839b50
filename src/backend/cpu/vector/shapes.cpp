// Finds shapes by iterating to a fixed point, starting from the hope that everything is uniform.
#include "backend/cpu/vector/shapes.hpp"

#include "backend/cpu/vector/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

namespace cw::cpu::vector {
using namespace llvm;
using namespace PatternMatch;
using ir::Op;
using Kind = Shape::Kind;
namespace {

/// Keeps a pack's extent within what ir::kSmallBufferBytes leaves spare.
constexpr std::int64_t kLargestStride = 1 << 18;
constexpr unsigned kDeepestAscent = 6;

Shape merge(Shape left, Shape right) {
  if (left.kind == Kind::Unknown || right.kind == Kind::Unknown)
    return left.kind == Kind::Unknown ? right : left;
  if (!left.hasStride() || !right.hasStride())
    return Shape::varying();
  if (left.stride == right.stride)
    return {std::max(left.kind, right.kind), left.stride};
  if (left.stride == 0 || right.stride == 0)
    return {Kind::Likely, left.stride + right.stride};
  return Shape::varying();
}

/// The shape of a choice that each lane makes for itself between values like `merged`.
Shape chosenByLane(Shape merged) {
  return merged.hasStride() && merged.stride != 0 ? Shape{Kind::Likely, merged.stride}
                                                  : Shape::varying();
}

bool canHaveStride(const Type* type) {
  return type->isPointerTy() || (type->isIntegerTy() && type->getIntegerBitWidth() >= 8 &&
                                 type->getIntegerBitWidth() <= 64);
}

} // namespace

bool isLaneId(const Value& value) {
  return ir::operationOf(value) == Op::LocalId &&
         ir::constantOperand(cast<CallInst>(value), 0) == 0;
}

bool isNarrowOffset(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName() == kOffsetFunction;
}

bool isPrefetch(const Value& value) {
  return match(&value, m_Intrinsic<Intrinsic::prefetch>());
}

Use* addressOf(Instruction& instruction) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return &instruction.getOperandUse(0);
  return isa<StoreInst>(instruction) ? &instruction.getOperandUse(1) : nullptr;
}

Shapes::Shapes(Function& kernel, unsigned lanes) : order_(kernel), lanes_(lanes) {
  for (const Loop* loop : order_.loops().getLoopsInPreorder())
    if (!loop->getLoopPreheader() || !loop->getLoopLatch() ||
        (!loop->getUniqueExitBlock() && !loop->hasNoExitBlocks()))
      throw Declined{"a loop that has no normal form"};
  solve();
}

Shapes::Shapes(Function& kernel) : Shapes(kernel, 0) {}

Shape Shapes::of(const Value* value) const {
  return isa<Instruction>(value) ? shapes_.lookup(value) : Shape::uniform();
}

bool Shapes::isPartial(const BasicBlock* block) const {
  for (const Loop* loop = order_.loops().getLoopFor(block); loop; loop = loop->getParentLoop())
    if (isDivergent(*loop))
      return true;
  return partial_.contains(block);
}

void Shapes::solve() {
  for (bool changed = true; std::exchange(changed, false);) {
    for (BasicBlock* block : order_.blocks()) {
      for (const Instruction& instruction : *block) {
        const Shape old = of(&instruction);
        if (old.kind == Kind::Varying || instruction.getType()->isVoidTy())
          continue;
        Shape shape = merge(old, infer(instruction));
        if (!shape.isUniform() && (lanes_ == 0 || !canHaveStride(instruction.getType())))
          shape = Shape::varying();
        changed |= shape != old;
        shapes_[&instruction] = shape;
      }
      const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (branch && branch->isConditional() && !of(branch->getCondition()).isUniform() &&
          diverging_.insert(block).second)
        findJoins(*block);
    }
  }
}

/// Sends a label down each edge. A block that receives two is a join, and sends its own.
void Shapes::findJoins(BasicBlock& branching) {
  std::map<unsigned, unsigned> pending;
  unsigned labels = 0;
  const auto send = [&](BasicBlock* from, BasicBlock* to, unsigned label) {
    BasicBlock* target = order_.forwardTarget(from, to);
    if (!target)
      return;
    const auto [entry, isFirst] = pending.try_emplace(order_.indexOf(target), label);
    if (!isFirst && entry->second != label) {
      joins_.insert(target);
      entry->second = labels++;
    }
  };
  for (BasicBlock* successor : successors(&branching))
    send(&branching, successor, labels++);
  while (pending.size() > 1) {
    const auto [index, label] = *pending.begin();
    pending.erase(pending.begin());
    BasicBlock* block = order_.blocks()[index];
    partial_.insert(block);
    for (BasicBlock* successor : successors(block))
      send(block, successor, label);
  }
}

std::optional<Shape> Shapes::sourceShape(const Instruction& instruction) const {
  const std::optional<Op> op = ir::operationOf(instruction);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || op == Op::Printf)
    return Shape::varying();
  if (lanes_ == 0) {
    const bool differs = isa<AllocaInst>(instruction) || op == Op::LocalId ||
                         instruction.isAtomic() || instruction.isVolatile();
    return differs ? std::optional(Shape::varying()) : std::nullopt;
  }
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    return Shape{Kind::Affine, laneDistanceOf(*variable)};
  if (isLaneId(instruction))
    return Shape{Kind::Affine, 1};
  const auto uniform = [&](unsigned index) {
    return of(instruction.getOperand(index)).isUniform();
  };
  if (op == Op::SubgroupBallot)
    return uniform(0) ? Shape::uniform() : Shape::varying();
  if (op == Op::SubgroupShuffle)
    return uniform(1) || uniform(2) ? Shape::uniform() : Shape::varying();
  return std::nullopt;
}

Shape Shapes::infer(const Instruction& instruction) const {
  if (const std::optional<Shape> source = sourceShape(instruction))
    return *source;
  if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    Shape merged;
    for (const Value* incoming : phi->incoming_values())
      if (!isa<UndefValue>(incoming))
        merged = merge(merged, of(incoming));
    if (merged.kind == Kind::Unknown)
      merged = Shape::uniform();
    return isJoin(phi->getParent()) ? chosenByLane(merged) : merged;
  }
  if (all_of(instruction.operand_values(), [&](const Value* used) { return of(used).isUniform(); }))
    return Shape::uniform();
  if (lanes_ == 0 || !canHaveStride(instruction.getType()))
    return Shape::varying();
  return linearShape(instruction).value_or(guess(instruction));
}

std::optional<Shape> Shapes::linearShape(const Instruction& instruction) const {
  Kind kind = Kind::Affine;
  for (const Value* operand : instruction.operand_values()) {
    if (!of(operand).hasStride())
      return std::nullopt;
    kind = std::max(kind, of(operand).kind);
  }
  const auto stride = [&](unsigned index) {
    return static_cast<std::uint64_t>(of(instruction.getOperand(index)).stride);
  };
  const APInt* number = nullptr;
  std::uint64_t result = 0;
  if (match(&instruction, m_AddLike(m_Value(), m_Value()))) {
    result = stride(0) + stride(1);
  } else if (match(&instruction, m_Sub(m_Value(), m_Value()))) {
    result = stride(0) - stride(1);
  } else if (match(&instruction, m_Xor(m_Value(), m_AllOnes()))) {
    result = -stride(0);
  } else if (match(&instruction, m_Mul(m_Value(), m_APInt(number)))) {
    result = stride(0) * number->getZExtValue();
  } else if (match(&instruction, m_Shl(m_Value(), m_APInt(number))) && number->ult(64)) {
    result = stride(0) << number->getZExtValue();
  } else if (isa<ZExtInst, SExtInst>(instruction)) {
    result = stride(0);
    kind = extendsExactly(instruction) ? kind : Kind::Likely;
  } else if (isa<TruncInst, AddrSpaceCastInst>(instruction) || isNarrowOffset(instruction) ||
             (isa<PtrToIntInst>(instruction) ||
              (isa<IntToPtrInst>(instruction) &&
               instruction.getOperand(0)->getType()->isIntegerTy(64)))) {
    result = stride(0);
  } else if (isa<FreezeInst>(instruction) && kind == Kind::Affine) {
    result = stride(0);
  } else if (isa<SelectInst>(instruction) && stride(1) == stride(2)) {
    result = stride(1);
  } else if (isa<GetElementPtrInst>(instruction)) {
    result = stride(0);
    for (auto step = gep_type_begin(instruction); step != gep_type_end(instruction); ++step) {
      const std::int64_t index = of(step.getOperand()).stride;
      if (index != 0 && !step.getOperand()->getType()->isIntegerTy(64))
        return std::nullopt;
      if (index != 0)
        result += index * step.getSequentialElementStride(instruction.getDataLayout());
    }
  } else if (!isa<BinaryOperator>(instruction) || instruction.isIntDivRem() ||
             instruction.isShift() || stride(0) != 0 || stride(1) != 0) {
    return std::nullopt;
  }
  const std::int64_t exact =
      SignExtend64(result, instruction.getDataLayout().getTypeSizeInBits(instruction.getType()));
  // Addresses in private memory are the only ones whose lanes are far apart by design.
  if (!instruction.getType()->isPointerTy() && (exact < -kLargestStride || exact > kLargestStride))
    return std::nullopt;
  return Shape{kind, exact};
}

bool Shapes::extendsExactly(const Instruction& extension) const {
  const Value* operand = extension.getOperand(0);
  return (of(operand).hasStride() && of(operand).stride == 0) ||
         (isa<ZExtInst>(extension) && ascends(operand, kDeepestAscent));
}

/// Whether the lanes up to an active one rise without wrapping, as unsigned numbers.
bool Shapes::ascends(const Value* value, unsigned depth) const {
  if (of(value).isUniform() || isLaneId(*value))
    return true;
  const Value* left = nullptr;
  const Value* right = nullptr;
  return depth > 0 && of(value).isAffine() && of(value).stride > 0 &&
         match(value, m_CombineOr(m_NUWAddLike(m_Value(left), m_Value(right)),
                                  m_CombineOr(m_NUWMul(m_Value(left), m_Value(right)),
                                              m_NUWShl(m_Value(left), m_Value(right))))) &&
         ascends(left, depth - 1) && ascends(right, depth - 1);
}

/// What index arithmetic usually does to a run of lanes. A wrong guess costs only time.
Shape Shapes::guess(const Instruction& instruction) const {
  const Value* left = nullptr;
  const Value* right = nullptr;
  if (match(&instruction, m_MaxOrMin(m_Value(left), m_Value(right))) ||
      match(&instruction, m_Select(m_Value(), m_Value(left), m_Value(right))))
    return chosenByLane(merge(of(left), of(right)));
  if (isa<FreezeInst>(instruction) || match(&instruction, m_Intrinsic<Intrinsic::abs>()))
    return chosenByLane(of(instruction.getOperand(0)));
  if (!match(&instruction, m_BinOp(m_Value(left), m_Value(right))))
    return Shape::varying();
  if (instruction.isCommutative() && of(right).stride != 0)
    std::swap(left, right);
  if (!of(left).hasStride() || !of(right).hasStride() || of(right).stride != 0)
    return Shape::varying();

  const Shape same{Kind::Likely, of(left).stride};
  const Shape level{Kind::Likely, 0};
  // The bits that change from lane to lane, and a constant operand's value.
  const std::uint64_t span = PowerOf2Ceil(std::abs(same.stride) * lanes_);
  const auto* constant = dyn_cast<ConstantInt>(right);
  const std::uint64_t number = constant ? constant->getZExtValue() : 0;
  const auto when = [&](bool holds, Shape shape) {
    return !constant || holds ? shape : Shape::varying();
  };
  if (same.stride == 0)
    return level;
  const std::uint64_t moving = span - (same.stride & -same.stride);
  switch (instruction.getOpcode()) {
  case Instruction::And:
    return constant && (number & moving) == 0 ? level : when((number & moving) == moving, same);
  case Instruction::Or:
  case Instruction::Xor:
    return when((number & moving) == 0, same);
  case Instruction::URem:
  case Instruction::SRem:
    return when(number >= span, same);
  case Instruction::UDiv:
  case Instruction::SDiv:
    return when(number >= span, level);
  case Instruction::LShr:
  case Instruction::AShr:
    if (constant && number < 63 && same.stride % (std::int64_t{1} << number) == 0)
      return {Kind::Likely, same.stride >> number};
    return when(number >= Log2_64(span), level);
  default:
    return Shape::varying();
  }
}

} // namespace cw::cpu::vector
