#include "backend/spirv/shuffle_runs.hpp"

#include "ir/operations.hpp"

#include <llvm/IR/Function.h>

namespace cw::spirv {
using namespace llvm;
namespace {

// A run costs work-group memory, which a short one does not repay.
constexpr unsigned kFewestFollowers = 8;

bool canJoin(const ShuffleRun& run, const Instruction& first, Value* value) {
  const auto* source = dyn_cast<Instruction>(value);
  return run.values.contains(value) ||
         (run.values.size() < kMostRunValues &&
          (!source || source->getParent() != first.getParent() || source->comesBefore(&first)));
}

} // namespace

MapVector<Instruction*, ShuffleRun> findShuffleRuns(Function& kernel) {
  MapVector<Instruction*, ShuffleRun> runs;
  for (BasicBlock& block : kernel) {
    Instruction* first = nullptr;
    for (Instruction& instruction : block) {
      const std::optional<ir::Op> op = ir::operationOf(instruction);
      if (op == ir::Op::SubgroupShuffle) {
        Value* value = instruction.getOperand(1);
        if (first && canJoin(runs[first], *first, value))
          runs[first].followers.push_back(&instruction);
        else
          first = &instruction;
        runs[first].values.insert(value);
      } else if (op && (op == ir::Op::Barrier || ir::isSubgroupOperation(*op))) {
        first = nullptr;
      }
    }
  }
  runs.remove_if(
      [](const auto& entry) { return entry.second.followers.size() < kFewestFollowers; });
  return runs;
}

} // namespace cw::spirv
