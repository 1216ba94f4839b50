// Prefetches for a loop whose accesses leap by a page or so, as in a grid-stride loop or a walk
// down tiles. The processor follows no such stride, and looks too few iterations ahead to overlap
// their misses.
//
// Needs: narrowed addresses and normalised control flow.
//
//   %i = phi [%first, %i + 65536]         %ahead = in early iterations ? 0 : 4 * 65536
//   %x = load %p + %i             →       prefetch %p + %i + %ahead
//                                         %x = load %p + %i
//
// What the last iterations ask for is wasted, and many loops are short. Hence the late start.
#include "backend/cpu/vector/access_groups.hpp"
#include "backend/cpu/vector/pack_builder.hpp"
#include "ir/loop_analyses.hpp"
#include "ir/operations.hpp"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <cmath>
#include <functional>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr std::int64_t kLineBytes = 64;
constexpr std::uint64_t kShortestLeap = 2048;
/// A loop with such steps soon leaves a core's caches.
constexpr std::uint64_t kLongLeap = 256 << 10;

// Costs are in instructions.
constexpr double kMissCost = 800;
/// With less work for each line, prefetching slows a loop whose data is cached.
constexpr double kLeastCostPerLine = 8;
constexpr double kTurnCost = 3; ///< Of one lane's atomic operation or scattered access.
constexpr double kInnerIterations = 8;
constexpr double kMostIterationsAhead = 4;

struct Leap {
  Instruction* access;
  Value* base;
  std::int64_t offset; ///< Of the first byte that the pack touches.
  std::int64_t lines;
  const SCEV* step;

  [[nodiscard]] bool isLong() const {
    const auto* constant = dyn_cast<SCEVConstant>(step);
    return constant && constant->getAPInt().abs().uge(kLongLeap);
  }
};

class Prefetcher {
public:
  Prefetcher(Function& kernel, const Shapes& shapes, const Packing& packing, const Machine& machine)
      : shapes_(shapes), packing_(packing), analyses_(kernel),
        registers_(std::max(1U, packing.lanes / machine.nativeLanes())) {}

  bool run() {
    // All are found first, as the shapes know nothing of new instructions.
    SmallVector<std::tuple<Loop*, SmallVector<Leap>, double>> chosen;
    for (Loop* loop : analyses_.loops.getLoopsInPreorder()) {
      SmallVector<Leap> leaps = leapsOf(*loop);
      if (leaps.empty())
        continue;
      const double cost = costOf(*loop);
      const std::int64_t lines = sum_of(map_range(leaps, std::mem_fn(&Leap::lines)));
      if (cost >= kLeastCostPerLine * static_cast<double>(lines) ||
          all_of(leaps, std::mem_fn(&Leap::isLong)))
        chosen.emplace_back(loop, std::move(leaps), cost * packsAtEachBarrier(*loop));
    }
    for (const auto& [loop, leaps, cost] : chosen) {
      const auto iterations =
          static_cast<unsigned>(std::min(std::ceil(kMissCost / cost), kMostIterationsAhead));
      Value* hasStarted = hasRun(*loop, 2 * iterations);
      for (const Leap& leap : leaps)
        prefetch(*loop, leap, iterations, hasStarted);
    }
    return !chosen.empty();
  }

private:
  /// Null unless `pointer` leaps in each iteration. A step that is not constant is taken to.
  const SCEV* stepOf(Value* pointer, const Loop& loop) {
    ScalarEvolution& evolution = analyses_.evolution;
    Value* root = nullptr;
    Value* offset = narrowOffsetOf(pointer, root);
    const auto* walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(offset ? offset : pointer));
    if (!walk || walk->getLoop() != &loop || !walk->isAffine() ||
        (offset && !loop.isLoopInvariant(root)))
      return nullptr;
    const SCEV* step = walk->getStepRecurrence(evolution);
    if (const auto* constant = dyn_cast<SCEVConstant>(step))
      return constant->getAPInt().abs().uge(kShortestLeap) ? step : nullptr;
    const bool isUnfit = SCEVExprContains(step, [&](const SCEV* part) {
      const auto* leaf = dyn_cast<SCEVUnknown>(part);
      return isa<SCEVUDivExpr, SCEVAddRecExpr>(part) ||
             (leaf && !shapes_.of(leaf->getValue()).isUniform());
    });
    return isUnfit ? nullptr : step;
  }

  SmallVector<Leap> leapsOf(const Loop& loop) {
    SmallVector<Leap> leaps;
    for (BasicBlock* block : loop.blocks()) {
      if (analyses_.loops.getLoopFor(block) != &loop)
        continue;
      for (const AccessGroup& group : groupAccesses(*block, shapes_)) {
        Instruction* first = group.members[0].access;
        if (group.isRun || group.stride <= 0 ||
            getLoadStoreAddressSpace(first) != static_cast<unsigned>(ir::AddressSpace::Global))
          continue;
        const Leap leap{first, group.base, group.lowestOffset(),
                        divideCeilSigned(group.stride * packing_.lanes, kLineBytes),
                        stepOf(group.base, loop)};
        const auto sharesLines = [&](const Leap& other) {
          return other.base == leap.base && std::abs(other.offset - leap.offset) < kLineBytes;
        };
        if (leap.step && none_of(leaps, sharesLines))
          leaps.push_back(leap);
      }
    }
    return leaps;
  }

  /// Of one pack's iteration.
  [[nodiscard]] double costOf(const Loop& loop) const {
    double cost = 0;
    for (BasicBlock* block : loop.blocks()) {
      const double weight =
          std::pow(kInnerIterations, analyses_.loops.getLoopDepth(block) - loop.getLoopDepth());
      for (Instruction& instruction : *block) {
        const Use* address = addressOf(instruction);
        if (address && (instruction.isAtomic() || !shapes_.of(*address).hasStride()))
          cost += weight * kTurnCost * packing_.lanes;
        else if (address || !shapes_.of(&instruction).hasStride())
          cost += weight * registers_;
      }
    }
    return cost;
  }

  /// Between two iterations of one pack in a loop with a barrier, all the others have theirs.
  [[nodiscard]] double packsAtEachBarrier(const Loop& loop) const {
    constexpr double kUsualGroup = 256;
    const bool waits = any_of(loop.blocks(), [](const BasicBlock* block) {
      return any_of(*block,
                    [](const Value& value) { return ir::operationOf(value) == ir::Op::Barrier; });
    });
    const std::optional<ir::GroupSize>& size = packing_.groupSize;
    const double items = size ? (*size)[0] * (*size)[1] * (*size)[2] : kUsualGroup;
    return waits ? std::ceil(items / packing_.lanes) : 1;
  }

  static Value* hasRun(const Loop& loop, unsigned iterations) {
    IRBuilder<> builder(loop.getHeader(), loop.getHeader()->getFirstNonPHIIt());
    PHINode* count = builder.CreatePHI(builder.getInt32Ty(), 2);
    count->addIncoming(builder.getInt32(0), loop.getLoopPreheader());
    count->addIncoming(builder.CreateAdd(count, builder.getInt32(1)), loop.getLoopLatch());
    return builder.CreateICmpUGE(count, builder.getInt32(iterations));
  }

  void prefetch(const Loop& loop, const Leap& leap, unsigned iterations, Value* hasStarted) {
    ScalarEvolution& evolution = analyses_.evolution;
    IRBuilder<> builder(leap.access);
    Type* type = builder.getInt64Ty();
    Value* distance =
        SCEVExpander(evolution, "")
            .expandCodeFor(evolution.getMulExpr(evolution.getNoopOrSignExtend(leap.step, type),
                                                evolution.getConstant(type, iterations)),
                           type, loop.getLoopPreheader()->getTerminator());
    Value* start = builder.CreatePtrAdd(
        leap.base, builder.CreateSelect(hasStarted, distance, builder.getInt64(0)));
    for (std::int64_t line = 0; line < leap.lines; ++line)
      builder.CreateIntrinsic(
          Intrinsic::prefetch, start->getType(),
          {builder.CreatePtrAdd(start, builder.getInt64(leap.offset + (line * kLineBytes))),
           /*write*/ builder.getInt32(0), /*second cache*/ builder.getInt32(2),
           /*data*/ builder.getInt32(1)});
  }

  const Shapes& shapes_;
  const Packing& packing_;
  ir::LoopAnalyses analyses_;
  unsigned registers_;
};

} // namespace

bool prefetchStrides(Function& kernel, const Shapes& shapes, const Packing& packing,
                     const Machine& machine) {
  return !shapes.order().loops().empty() && Prefetcher(kernel, shapes, packing, machine).run();
}

bool widenPrefetch(PackBuilder& builder, Instruction& instruction) {
  if (!isPrefetch(instruction))
    return false;
  if (builder.shapes.of(instruction.getOperand(0)).hasStride())
    builder.cloneOnBases(instruction);
  return true;
}

} // namespace cw::cpu::vector
