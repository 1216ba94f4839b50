// Partial linearisation, after Moll and Hack (PLDI 2018). Each step knows the later steps for which
// lanes may be waiting, and control always goes to the earliest of those.
//
//   A: br divergent, B, C          A → B → C → D, where B and C are skipped if they have no lane
//   B: br D     C: br D
#include "backend/cpu/vector/schedule.hpp"

#include "backend/cpu/vector/passes.hpp"

#include <llvm/IR/CFG.h>

#include <set>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

constexpr unsigned kNone = Step::kNone;

class Scheduler {
public:
  explicit Scheduler(const Shapes& shapes) : shapes_(shapes), order_(shapes.order()) {}

  std::vector<Step> run() {
    listSteps();
    waiting_.resize(steps_.size());
    mayBeEmpty_.resize(steps_.size());
    for (unsigned index = 0; index < steps_.size(); ++index) {
      findLanes(index);
      if (const Loop* loop = steps_[index].ends)
        steps_[index].target = steps_[index].next = {index_.at(loop->getHeader()), index + 1};
      else
        followBranch(index);
    }
    return std::move(steps_);
  }

private:
  void listSteps() {
    for (BasicBlock* block : order_.blocks()) {
      const BasicBlock* parent = order_.parentOf(block);
      if (const Loop* loop = order_.loopLeftBy(block)) {
        if (shapes_.isDivergent(*loop))
          steps_.push_back({.ends = loop, .parent = index_.at(loop->getHeader())});
        parent = loop->getLoopPreheader();
      }
      index_[block] = steps_.size();
      steps_.push_back({.block = block, .parent = parent ? index_.at(parent) : kNone});
    }
  }

  void findLanes(unsigned index) {
    Step& step = steps_[index];
    if (!step.block || step.parent == kNone)
      return;
    const Loop* loop = order_.loops().getLoopFor(step.block);
    if (loop && loop->getHeader() == step.block) {
      // Those who wait outside a loop are left alone until it is over.
      if (const BasicBlock* exit = order_.exitOf(*loop))
        waiting_[index_.at(exit)].merge(waiting_[index]);
      waiting_[index].clear();
      step.sameLanesAs = shapes_.isDivergent(*loop) ? kNone : step.parent;
    } else if (order_.loopLeftBy(step.block) || postDominatesParent(index)) {
      step.sameLanesAs = step.parent;
    } else if (waiting_[index].empty()) {
      step.sameLanesAs = loop ? index_.at(loop->getHeader()) : 0;
    } else if (mayBeEmpty_[index]) {
      step.skipTo = advance(waiting_[index], {});
    }
  }

  [[nodiscard]] bool postDominatesParent(unsigned index) const {
    for (unsigned between = steps_[index].parent; between < index; ++between)
      for (const unsigned target : steps_[between].target)
        if (target != kNone && (target > index || target <= steps_[index].parent))
          return false;
    return true;
  }

  void followBranch(unsigned index) {
    Step& step = steps_[index];
    const Loop* loop = order_.loops().getLoopFor(step.block);
    for (const auto& [edge, successor] : enumerate(successors(step.block))) {
      step.target[edge] = index_.at(successor);
      if (!loop || (successor != loop->getHeader() && loop->contains(successor)))
        continue;
      if (shapes_.isDivergent(*loop))
        step.target[edge] = index_.at(order_.exitOf(*loop)) - 1;
      else if (!waiting_[index].empty() || shapes_.diverges(step.block))
        throw Declined{"an endless loop whose work-items part"};
    }
    if (shapes_.diverges(step.block)) {
      std::set<unsigned> waiting = waiting_[index];
      waiting.insert(step.target.begin(), step.target.end());
      step.next.fill(advance(std::move(waiting), {}));
      return;
    }
    for (unsigned edge = 0; edge < 2 && step.target[edge] != kNone; ++edge)
      step.next[edge] = step.target[edge] <= index ? step.target[edge]
                                                   : advance(waiting_[index], step.target[edge]);
  }

  /// `taken` is the target of a uniform edge, and so sure to have a lane.
  unsigned advance(std::set<unsigned> waiting, std::optional<unsigned> taken) {
    if (taken)
      waiting.insert(*taken);
    const unsigned next = waiting.extract(waiting.begin()).value();
    if (next != taken)
      mayBeEmpty_[next] = true;
    waiting_[next].merge(waiting);
    return next;
  }

  const Shapes& shapes_;
  const ir::BlockOrder& order_;
  std::vector<Step> steps_;
  DenseMap<const BasicBlock*, unsigned> index_;
  std::vector<std::set<unsigned>> waiting_;
  std::vector<bool> mayBeEmpty_;
};

} // namespace

std::vector<Step> scheduleBlocks(const Shapes& shapes) {
  return Scheduler(shapes).run();
}

} // namespace cw::cpu::vector
