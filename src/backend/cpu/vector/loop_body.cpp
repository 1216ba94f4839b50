#include "backend/cpu/vector/loop_body.hpp"

#include "backend/cpu/vector/shapes.hpp"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

namespace cw::cpu::vector {
using namespace llvm;

bool needsVector(const Shapes& shapes, const Instruction& value) {
  return shapes.of(&value).kind == Shape::Kind::Varying && !value.getType()->isPointerTy() &&
         !isNarrowOffset(value);
}

LoopBody::LoopBody(const Shapes& shapes) {
  const LoopInfo& loops = shapes.order().loops();
  unsigned deepest = 0;
  for (const BasicBlock* block : shapes.order().blocks())
    deepest = std::max(deepest, loops.getLoopDepth(block));

  DenseMap<const Value*, unsigned> stepOf;
  std::vector<unsigned> chain;
  SmallVector<const PHINode*> carried;
  for (const BasicBlock* block : shapes.order().blocks()) {
    if (loops.getLoopDepth(block) != deepest)
      continue;
    for (const Instruction& value : *block) {
      Type* type = value.getType();
      if (!needsVector(shapes, value) || !type->isSized())
        continue;
      const unsigned index = steps_.size();
      Step step{.words = value.getDataLayout().getTypeSizeInBits(type) / 32.0};
      unsigned length = 0;
      for (const Value* operand : value.operand_values())
        if (const auto earlier = stepOf.find(operand); earlier != stepOf.end()) {
          step.reads.push_back(earlier->second);
          steps_[earlier->second].uses.push_back(index);
          length = std::max(length, chain[earlier->second]);
        }
      if (const auto* phi = dyn_cast<PHINode>(&value); phi && loops.isLoopHeader(block)) {
        carried.push_back(phi);
      } else {
        operations_ += std::max(step.words, 1.0);
        longestChain_ = std::max(longestChain_, ++length);
      }
      stepOf[&value] = index;
      chain.push_back(length);
      steps_.push_back(std::move(step));
    }
  }
  for (const PHINode* phi : carried)
    for (const Value* incoming : phi->incoming_values())
      if (const auto last = stepOf.find(incoming); last != stepOf.end())
        steps_[last->second].uses.push_back(steps_.size());
}

double LoopBody::parallelism() const {
  return operations_ / longestChain_;
}

/// The best that an allocator can do is to give up the value whose next use is the furthest away.
double LoopBody::spillShare(double words) const {
  SmallVector<unsigned, 32> held;
  std::vector<bool> isStored(steps_.size());
  double moves = 0;
  for (unsigned now = 0; now < steps_.size(); ++now) {
    for (const unsigned read : steps_[now].reads)
      if (!is_contained(held, read)) {
        moves += steps_[read].words;
        held.push_back(read);
      }
    held.push_back(now);
    const auto nextUse = [&](unsigned step) { return upper_bound(steps_[step].uses, now); };
    erase_if(held, [&](unsigned step) { return nextUse(step) == steps_[step].uses.end(); });
    sort(held, [&](unsigned a, unsigned b) {
      return std::pair(*nextUse(a), a) < std::pair(*nextUse(b), b);
    });
    double used = 0;
    for (const unsigned step : held)
      used += steps_[step].words;
    while (!held.empty() && used > words) {
      const unsigned spilt = held.pop_back_val();
      used -= steps_[spilt].words;
      moves += isStored[spilt] ? 0 : steps_[spilt].words;
      isStored[spilt] = true;
    }
  }
  return moves / std::max(operations_, 1.0);
}

} // namespace cw::cpu::vector
