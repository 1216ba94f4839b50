// Asks for loops of a few known iterations to be unrolled completely, as kernels that were tuned
// with NVIDIA's compiler expect. Above all, a private array stays in registers only if every loop
// that indexes it is gone.
//
//   for (i = 0; i < 8; ++i) sums[i] += ..;   →   !llvm.loop !{!"llvm.loop.unroll.full"}
#include "backend/ptx/passes.hpp"
#include "ir/loop_analyses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cw::ptx {
using namespace llvm;
namespace {

/// In instructions that unrolling does not fold away.
constexpr std::uint64_t kMostWork = 500;
constexpr std::uint64_t kMostWorkForRegisters = 6000;
constexpr std::uint64_t kMostIterations = 64;
constexpr std::uint64_t kRegisterBytes = 1024;

bool isRegisterArray(const Value* pointer) {
  const auto* array = dyn_cast<AllocaInst>(getUnderlyingObject(pointer));
  return array &&
         array->getAllocationSize(array->getDataLayout())->getFixedValue() <= kRegisterBytes;
}

std::uint64_t workOf(const Instruction& instruction) {
  if (const Value* pointer = getLoadStorePointerOperand(&instruction))
    return isRegisterArray(pointer) ? 0 : 1;
  if (isa<PHINode, GetElementPtrInst, CastInst, BranchInst, ICmpInst>(instruction))
    return 0;
  return instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv ? 8 : 1;
}

class Planner {
public:
  Planner(const LoopInfo& loops, ScalarEvolution& evolution)
      : loops_(loops), evolution_(evolution) {}

  /// Returns the work of `loop` once it is unrolled, or nothing if it stays a loop.
  std::optional<std::uint64_t> plan(Loop& loop) {
    std::uint64_t work = 0;
    bool isStraight = true;
    for (Loop* inner : loop) {
      const std::optional<std::uint64_t> part = plan(*inner);
      isStraight &= part.has_value();
      work += part.value_or(0);
    }
    bool indexesArray = false;
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) {
        if (loops_.getLoopFor(block) == &loop && !isIndexArithmetic(instruction))
          work += workOf(instruction);
        Value* pointer = getLoadStorePointerOperand(&instruction);
        indexesArray |=
            pointer && isRegisterArray(pointer) && stepsIn(evolution_.getSCEV(pointer), loop);
      }
    const std::uint64_t count = evolution_.getSmallConstantTripCount(&loop);
    // A loop that tests first is counted as one iteration longer.
    if (!isStraight || count == 0 || count > kMostIterations + 1 ||
        work * count > (indexesArray ? kMostWorkForRegisters : kMostWork) ||
        (hasUnrollTransformation(&loop) & TM_Disable) ||
        findOptionMDForLoop(&loop, "llvm.loop.unroll.count"))
      return std::nullopt;
    LLVMContext& context = loop.getHeader()->getContext();
    MDNode* request = MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"));
    loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, request));
    return work * (count - !loop.isLoopExiting(loop.getLoopLatch()));
  }

private:
  static bool stepsIn(const SCEV* value, const Loop& loop) {
    return SCEVExprContains(value, [&](const SCEV* part) {
      const auto* steps = dyn_cast<SCEVAddRecExpr>(part);
      return steps && steps->getLoop() == &loop;
    });
  }

  /// It becomes a constant, or the offset of an access.
  bool isIndexArithmetic(Instruction& instruction) {
    return instruction.getType()->isIntegerTy() &&
           isa<SCEVAddRecExpr, SCEVConstant>(evolution_.getSCEV(&instruction));
  }

  const LoopInfo& loops_;
  ScalarEvolution& evolution_;
};

} // namespace

void unrollFully(Function& kernel) {
  ir::LoopAnalyses analyses(kernel);
  for (Loop* loop : analyses.loops)
    Planner(analyses.loops, analyses.evolution).plan(*loop);
}

} // namespace cw::ptx
