// Unrolls the loops in which each work-item walks along a row of its own. Every access there would
// be a gather or a scatter, but those of a few iterations together make a run (see
// access_groups.hpp).
//
//   for (j = 0; j < n; ++j)              for (j = 0; j + 4 <= n; j += 4)
//     sum += a[i * n + j];         →       sum += a[i * n + j], .. sum += a[i * n + j + 3];
#include "backend/cpu/vector/access_groups.hpp"
#include "backend/cpu/vector/passes.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// Of the unrolled body. In a longer one, the accesses are a small part of the work.
constexpr unsigned kMostInstructions = 400;

/// What an iteration usually adds to `value`. A cast that wraps would only spoil the run.
std::optional<std::int64_t> stepOf(const SCEV* value, const Loop& loop,
                                   ScalarEvolution& evolution) {
  const auto constant = [](const SCEV* number) -> std::optional<std::int64_t> {
    const auto* known = dyn_cast<SCEVConstant>(number);
    if (!known || !known->getAPInt().isSignedIntN(8))
      return std::nullopt;
    return known->getAPInt().getSExtValue();
  };
  if (evolution.isLoopInvariant(value, &loop))
    return 0;
  if (const auto* steps = dyn_cast<SCEVAddRecExpr>(value))
    return constant(steps->getStepRecurrence(evolution));
  if (const auto* cast = dyn_cast<SCEVIntegralCastExpr>(value))
    return stepOf(cast->getOperand(), loop, evolution);
  const bool multiplies = isa<SCEVMulExpr>(value) && value->operands().size() == 2;
  if (!multiplies && !isa<SCEVAddExpr>(value))
    return std::nullopt;
  std::optional<std::int64_t> total = multiplies ? constant(value->operands()[0]) : 0;
  for (const SCEV* operand : value->operands().drop_front(multiplies ? 1 : 0)) {
    const std::optional<std::int64_t> step = stepOf(operand, loop, evolution);
    if (!total || !step)
      return std::nullopt;
    total = multiplies ? *total * *step : *total + *step;
  }
  return total;
}

std::uint64_t sizeOf(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// The accesses of every iteration that go from one element to the next.
SmallVector<Instruction*> walkersOf(const Loop& loop, ir::LoopAnalyses& analyses) {
  SmallVector<Instruction*> walkers;
  if (!loop.isInnermost() || loop.getNumBlocks() != 1)
    return {};
  for (Instruction& instruction : *loop.getHeader()) {
    if (const auto* call = dyn_cast<CallInst>(&instruction); call && call->mayHaveSideEffects())
      return {};
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || sizeOf(instruction) >= kRunBytes || kRunBytes % sizeOf(instruction) != 0)
      continue;
    const auto step = stepOf(analyses.evolution.getSCEV(pointer), loop, analyses.evolution);
    if (step && static_cast<std::uint64_t>(std::abs(*step)) == sizeOf(instruction))
      walkers.push_back(&instruction);
  }
  return walkers;
}

} // namespace

bool mayWalkRows(Function& kernel) {
  ir::LoopAnalyses analyses(kernel);
  return any_of(analyses.loops.getLoopsInPreorder(),
                [&](const Loop* loop) { return !walkersOf(*loop, analyses).empty(); });
}

bool unrollRows(Function& kernel, unsigned lanes) {
  ir::LoopAnalyses analyses(kernel);
  SmallVector<std::pair<Loop*, unsigned>> chosen;
  {
    const Shapes shapes(kernel, lanes);
    for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
      unsigned count = 1;
      for (Instruction* access : walkersOf(*loop, analyses))
        if (isScattered(shapes.of(*addressOf(*access)), sizeOf(*access)))
          count = std::max<unsigned>(count, kRunBytes / sizeOf(*access));
      if (count > 1 && count <= lanes && !shapes.diverges(loop->getHeader()) &&
          count * loop->getHeader()->size() <= kMostInstructions)
        chosen.emplace_back(loop, count);
    }
  }
  const TargetTransformInfo costs(kernel.getDataLayout());
  OptimizationRemarkEmitter remarks(&kernel);
  for (const auto& [loop, count] : chosen) {
    formLCSSARecursively(*loop->getOutermostLoop(), analyses.dominators, &analyses.loops,
                         &analyses.evolution);
    UnrollLoopOptions options{};
    options.Count = count;
    options.Runtime = options.AllowExpensiveTripCount = true;
    UnrollLoop(loop, options, &analyses.loops, &analyses.evolution, &analyses.dominators,
               &analyses.assumptions, &costs, &remarks, /*PreserveLCSSA=*/true);
  }
  return !chosen.empty();
}

} // namespace cw::cpu::vector
