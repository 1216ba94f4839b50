// Chooses how many work-items make a pack. A pack of several registers hides the latency of long
// chains and shares its scalar work among more lanes, for as long as its busy values fit in
// registers. Where nearly every access would be a gather, scalar code is faster, and so are the
// source's own vectors where they fill a register.
#include "backend/cpu/vector/access_groups.hpp"
#include "backend/cpu/vector/loop_body.hpp"
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cmath>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

// Costs are in instructions.
constexpr double kGatherCostPerLane = 2.5;
constexpr double kRunCostPerLane = 0.8;
constexpr double kIterations = 8;
/// The share of a divergent loop's lanes that are active.
constexpr double kDivergentOccupancy = 0.5;
/// Vector instructions, beyond which wider packs cost more to compile than they are likely to save.
constexpr unsigned kWideningBudget = 6000;
/// Values that are live at once are rarely all busy, so a few may spill.
constexpr double kRegisterOverbooking = 1.5;
/// Independent operations that keep the vector units busy: four units, with a latency of two.
constexpr double kOperationsInFlight = 8;
/// Spills and reloads for each operation, which the load and store units take in their stride.
constexpr double kCheapSpillShare = 0.2;
/// A value that a loop only reads can stay in memory, as an operand, at little cost.
constexpr double kInvariantShare = 0.1;
/// A scalar instruction beside vector ones, which have other units.
constexpr double kScalarCost = 0.5;
/// Turning each work-item's vector into one vector for each component, or back.
constexpr double kTransposeCost = 3;
/// An operation on components is this much dearer if they spill, and else this much cheaper, as it
/// seldom waits for the one before.
constexpr double kSpillCost = 2;

bool isScalarFaster(const Shapes& shapes, unsigned lanes) {
  double scalar = 0;
  double vector = 0;
  for (BasicBlock* block : shapes.order().blocks()) {
    const Loop* loop = shapes.order().loops().getLoopFor(block);
    const double weight = std::pow(kIterations, loop ? loop->getLoopDepth() : 0);
    const double occupancy = loop && shapes.isDivergent(*loop) ? kDivergentOccupancy : 1;
    SmallPtrSet<const Instruction*, 16> inRuns;
    for (const AccessGroup& group : groupAccesses(*block, shapes))
      for (const AccessGroup::Member& member : group.members)
        if (group.isRun)
          inRuns.insert(member.access);
    for (Instruction& instruction : *block) {
      if (isa<PHINode, GetElementPtrInst>(instruction) || isNarrowOffset(instruction))
        continue;
      const Use* address = addressOf(instruction);
      const bool gathers = address && !shapes.of(*address).hasStride();
      scalar += weight * lanes;
      const double perLane = inRuns.contains(&instruction) ? kRunCostPerLane : kGatherCostPerLane;
      vector += weight * (gathers ? perLane * lanes : 1) / occupancy;
    }
  }
  return scalar < vector;
}

/// The most 32-bit words of one work-item's varying values that are live at once in the deepest
/// loops.
double wordsLive(const Shapes& shapes) {
  const LoopInfo& loops = shapes.order().loops();
  DenseMap<const Value*, unsigned> position;
  DenseMap<const Loop*, unsigned> endOf;
  SmallVector<unsigned, 0> depth;
  for (BasicBlock* block : shapes.order().blocks()) {
    for (const Instruction& instruction : *block) {
      position[&instruction] = depth.size();
      depth.push_back(loops.getLoopDepth(block));
    }
    for (const Loop* loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop())
      endOf[loop] = depth.size() - 1;
  }
  const unsigned deepest = *max_element(depth);
  std::vector<double> change(depth.size() + 1);
  for (BasicBlock* block : shapes.order().blocks()) {
    for (const Instruction& value : *block) {
      if (!needsVector(shapes, value) || value.getType()->isIntegerTy(1))
        continue;
      unsigned last = position[&value];
      for (const Use& use : value.uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        if (const auto* phi = dyn_cast<PHINode>(user))
          user = phi->getIncomingBlock(use)->getTerminator();
        last = std::max(last, position[user]);
        for (const Loop* loop = loops.getLoopFor(user->getParent()); loop && !loop->contains(block);
             loop = loop->getParentLoop())
          last = std::max(last, endOf[loop]);
      }
      const bool isInvariant = loops.getLoopDepth(block) < deepest;
      const double words = value.getDataLayout().getTypeSizeInBits(value.getType()) / 32.0 *
                           (isInvariant ? kInvariantShare : 1);
      change[position[&value]] += words;
      change[last] -= words;
    }
  }
  double live = 0;
  double most = 0;
  for (const auto& [step, level] : zip(change, depth)) {
    live += step;
    most = level == deepest ? std::max(most, live) : most;
  }
  return most;
}

/// The widest of what an instruction gives and takes.
Type* widestType(const Instruction& instruction) {
  Type* widest = instruction.getType();
  for (const Value* operand : instruction.operand_values())
    if (operand->getType()->getPrimitiveSizeInBits() > widest->getPrimitiveSizeInBits())
      widest = operand->getType();
  return widest;
}

unsigned usableLanes(const Packing& packing, const Machine& machine) {
  return std::min(packing.rowLength().value_or(UINT_MAX), machine.nativeLanes());
}

} // namespace

bool hasWideVectors(const Function& kernel, const Packing& packing, const Machine& machine) {
  return any_of(instructions(kernel), [&](const Instruction& instruction) {
    const auto* type = dyn_cast<FixedVectorType>(instruction.getType());
    return type && 2 * type->getPrimitiveSizeInBits() >= 32 * usableLanes(packing, machine);
  });
}

bool prefersOwnVectors(const Shapes& shapes, const Packing& packing, const Machine& machine) {
  // A kernel that tells no work-item from another is a task, launched once.
  if (none_of(instructions(shapes.order().blocks()[0]->getParent()),
              [&](const Instruction& value) { return shapes.of(&value) == Shape::varying(); }))
    return true;
  const bool spills = wordsLive(shapes) > kRegisterOverbooking * machine.registers;
  const unsigned lanes = usableLanes(packing, machine);
  double own = 0;
  double split = 0;
  for (BasicBlock* block : shapes.order().blocks()) {
    const double weight = std::pow(kIterations, shapes.order().loops().getLoopDepth(block));
    for (Instruction& instruction : *block) {
      if (isa<PHINode, GetElementPtrInst>(instruction))
        continue;
      const auto* type = dyn_cast<FixedVectorType>(widestType(instruction));
      const double bits = type ? type->getPrimitiveSizeInBits().getFixedValue() : 32;
      own += weight * (type ? std::ceil(bits / machine.vectorBits) : kScalarCost);
      if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
        continue;
      const bool varies = any_of(instruction.operand_values(), [&](const Value* operand) {
        return !shapes.of(operand).isUniform();
      });
      const double factor = !varies                          ? 1
                            : type && addressOf(instruction) ? kTransposeCost
                            : spills                         ? kSpillCost
                                                             : 1 / kSpillCost;
      split +=
          weight * factor * std::max<double>(bits / 32, type ? type->getNumElements() : 1) / lanes;
    }
  }
  return own < split;
}

unsigned chooseLanes(const Shapes& shapes, const Packing& packing, const Machine& machine) {
  const unsigned native = machine.nativeLanes();
  if (isScalarFaster(shapes, native))
    return 1;
  const unsigned size = shapes.order().blocks()[0]->getParent()->getInstructionCount();
  const double words = wordsLive(shapes);
  const bool hasLoops = !shapes.order().loops().empty();
  // Many values may be live and yet seldom used. Spilling those is worth it to overlap long chains.
  const auto fits = [&](unsigned registers) {
    if (registers * words <= kRegisterOverbooking * machine.registers)
      return true;
    const LoopBody body(shapes);
    return hasLoops && registers * body.parallelism() < 2 * kOperationsInFlight &&
           body.spillShare(static_cast<double>(machine.registers) / registers) <= kCheapSpillShare;
  };
  unsigned registers = hasLoops ? 4 : 2;
  while (registers > 1 && (registers * size > kWideningBudget || !fits(registers)))
    registers /= 2;

  unsigned lanes = registers * native;
  const std::optional<unsigned> row = packing.rowLength();
  // A wider pack is not worth a mask, if that is dear, nor many idle lanes.
  const auto wasteful = [&] {
    if (row.value_or(packing.rowMultiple) % lanes == 0)
      return false;
    return row ? 4 * alignTo(*row, lanes) > 5 * alignTo(*row, native)
               : !machine.hasMaskRegisters && packing.rowMultiple >= native;
  };
  while (lanes > native && wasteful())
    lanes /= 2;
  return row ? std::min<unsigned>(lanes, PowerOf2Ceil(*row)) : lanes;
}

} // namespace cw::cpu::vector
