// Gives every loop one header, one continue target and one merge block, and every branch a merge
// block that post-dominates its arms but for break, continue and return. No code is copied.
//
// Where several edges must meet in one block although they lead to different places, they set a
// selector, and that block switches on it. This one device serves irreducible loops, jumps out of
// nested loops and gotos between arms. Control flow that is structured already needs no selector.
//
//   a: br %p, x, b                 a: br %p, a1, b       a1: sel = x; br m
//   b: br %q, x, y        →        b: br %q, b1, y       b1: sel = x; br m
//   x: br z    y: br z             y: sel = z; br m      m: switch sel, x, z
//
// Loops are found first, outermost first, as strongly connected components. Without their back
// edges the graph is acyclic, and each arm of a branch is the set of blocks that its edge
// dominates.
#include "backend/spirv/control_flow.hpp"
#include "backend/spirv/instructions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/CFG.h>

namespace cw::spirv {
using namespace llvm;
namespace {

using Blocks = SmallSetVector<BasicBlock*, 8>;
using Edge = std::pair<BasicBlock*, BasicBlock*>;
using Edges = SmallSetVector<Edge, 8>;

/// The blocks of `region` that `start` reaches through `next`, and that are not yet `seen`, in
/// post-order.
template <typename Next>
void visit(BasicBlock* start, const Blocks& region, Next next, SmallPtrSetImpl<BasicBlock*>& seen,
           Blocks& order) {
  if (!region.contains(start) || !seen.insert(start).second)
    return;
  for (BasicBlock* block : next(start))
    visit(block, region, next, seen, order);
  order.insert(start);
}

/// The strongly connected components of `region` that hold a cycle, by Kosaraju's algorithm.
SmallVector<Blocks, 0> cyclesOf(const Blocks& region) {
  SmallPtrSet<BasicBlock*, 32> seen;
  Blocks order;
  for (BasicBlock* block : region)
    visit(block, region, [](BasicBlock* from) { return successors(from); }, seen, order);
  seen.clear();
  SmallVector<Blocks, 0> cycles;
  for (BasicBlock* block : reverse(order)) {
    Blocks component;
    visit(block, region, [](BasicBlock* to) { return predecessors(to); }, seen, component);
    if (component.size() > 1 || (!component.empty() && is_contained(successors(block), block)))
      cycles.push_back(std::move(component));
  }
  return cycles;
}

bool onlyReturns(const BasicBlock* block) {
  return isa<ReturnInst>(block->front());
}

class Structurer {
public:
  explicit Structurer(Function& function)
      : function_(function), surgery_(function), builder_(function.getContext()) {}

  Constructs run() && {
    separateReturns();
    const auto all = make_pointer_range(function_);
    structureLoops(Blocks(all.begin(), all.end()));
    structureRegion(&function_.front(), nullptr, {});
    surgery_.finish();
    return std::move(constructs_);
  }

private:
  /// Where one successor of a branch leads.
  struct Arm {
    BasicBlock* entry;
    std::size_t size; ///< 0 if the entry is shared with other paths.
    Edges exits;      ///< Other than breaks.
  };

  BasicBlock* createBlock() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  /// Puts a new block on an edge.
  BasicBlock* split(Edge edge) {
    BasicBlock* block = createBlock();
    BranchInst::Create(edge.second, block);
    edge.first->getTerminator()->replaceSuccessorWith(edge.second, block);
    return block;
  }

  /// A return may stand anywhere, so it need not be a place where paths meet.
  void separateReturns() {
    for (ReturnInst* shared : collect<ReturnInst>(function_)) {
      BasicBlock* block = shared->getParent();
      const Blocks sources(pred_begin(block), pred_end(block));
      if (!onlyReturns(block) || sources.empty())
        continue;
      for (BasicBlock* source : drop_begin(sources)) {
        BasicBlock* own = createBlock();
        ReturnInst::Create(function_.getContext(), own);
        source->getTerminator()->replaceSuccessorWith(block, own);
      }
    }
  }

  /// Leads `edges` through one new block, which passes each on to its old target.
  BasicBlock* funnel(const Edges& edges) {
    Blocks targets;
    for (const Edge& edge : edges)
      targets.insert(edge.second);
    BasicBlock* join = createBlock();
    builder_.SetInsertPoint(join);
    if (targets.size() > 1) {
      dispatch(edges, targets, join);
      return join;
    }
    if (targets.empty())
      builder_.CreateUnreachable();
    else
      builder_.CreateBr(targets.front());
    for (const auto& [source, target] : edges)
      source->getTerminator()->replaceSuccessorWith(target, join);
    return join;
  }

  void dispatch(const Edges& edges, const Blocks& targets, BasicBlock* join) {
    const bool twoWay = targets.size() == 2;
    IntegerType* type = builder_.getIntNTy(twoWay ? 1 : 32);
    AllocaInst* selector = surgery_.createVariable(type);
    Value* selected = builder_.CreateLoad(type, selector);
    if (twoWay) {
      builder_.CreateCondBr(selected, targets[1], targets[0]);
    } else {
      SwitchInst* choice = builder_.CreateSwitch(selected, targets[0]);
      for (unsigned index = 1; index < targets.size(); ++index)
        choice->addCase(ConstantInt::get(type, index), targets[index]);
    }
    for (const Edge& edge : edges) {
      Instruction* jump = split(edge)->getTerminator();
      jump->setSuccessor(0, join);
      builder_.SetInsertPoint(jump);
      builder_.CreateStore(ConstantInt::get(type, find(targets, edge.second) - targets.begin()),
                           selector);
    }
  }

  void structureLoops(const Blocks& region) {
    for (Blocks& cycle : cyclesOf(region))
      structureLoop(cycle);
  }

  void structureLoop(Blocks& body) {
    Edges exits;
    Blocks entries;
    for (BasicBlock* block : body) {
      for (BasicBlock* next : successors(block))
        if (!body.contains(next))
          exits.insert({block, next});
      if (any_of(predecessors(block), [&](BasicBlock* from) { return !body.contains(from); }))
        entries.insert(block);
    }
    Edges toEntries;
    for (BasicBlock* entry : entries)
      for (BasicBlock* from : predecessors(entry))
        toEntries.insert({from, entry});

    BasicBlock* merge = funnel(exits);
    BasicBlock* top = funnel(toEntries);
    Edges entering;
    Edges repeating;
    for (BasicBlock* from : predecessors(top)) {
      BasicBlock* origin = entries.size() > 1 ? from->getUniquePredecessor() : from;
      (body.contains(origin) ? repeating : entering).insert({from, top});
    }
    BasicBlock* header = funnel(entering);
    BasicBlock* continueTarget = funnel(repeating);
    continueTarget->getTerminator()->setSuccessor(0, header);
    constructs_[header] = {merge, continueTarget};
    structureLoops(body);
  }

  void place(BasicBlock* block) {
    if (last_)
      block->moveAfter(last_);
    last_ = block;
  }

  /// Structures the blocks from `block` up to `stop`, inside `loop`.
  void structureRegion(BasicBlock* block, BasicBlock* stop, Construct loop) {
    while (block && block != stop && block != loop.merge && block != loop.continueTarget) {
      place(block);
      if (const Construct inner = constructs_.lookup(block); inner.continueTarget) {
        structureRegion(block->getSingleSuccessor(), inner.continueTarget, inner);
        place(inner.continueTarget);
        block = inner.merge;
      } else if (BasicBlock* next = block->getUniqueSuccessor()) {
        block->getTerminator()->eraseFromParent();
        BranchInst::Create(next, block);
        block = next;
      } else {
        block = succ_empty(block) ? nullptr : structureBranch(block, stop, loop);
      }
    }
  }

  Arm findArm(BasicBlock* branch, BasicBlock* entry, BasicBlock* stop, Construct loop) const {
    Blocks inside;
    Edges edges;
    DenseMap<BasicBlock*, unsigned> arrivals;
    const auto follow = [&](BasicBlock* from, BasicBlock* to) {
      edges.insert({from, to});
      const unsigned backEdges = constructs_.lookup(to).continueTarget ? 1 : 0;
      if (to != stop && to != loop.merge && to != loop.continueTarget &&
          to->hasNPredecessors(++arrivals[to] + backEdges))
        inside.insert(to);
    };
    for (BasicBlock* next : successors(branch))
      if (next == entry)
        follow(branch, entry);
    for (std::size_t index = 0; index < inside.size(); ++index)
      for (BasicBlock* next : successors(inside[index]))
        follow(inside[index], next);
    edges.remove_if([&](const Edge& edge) {
      return inside.contains(edge.second) || edge.second == loop.merge;
    });
    return {entry, inside.size(), std::move(edges)};
  }

  /// Returns the merge block, from which the region goes on.
  BasicBlock* structureBranch(BasicBlock* branch, BasicBlock* stop, Construct loop) {
    SmallVector<Arm, 2> arms;
    for (BasicBlock* entry : Blocks(succ_begin(branch), succ_end(branch))) {
      // A branch may not break or continue by itself: an arm must do it.
      if (entry == loop.merge || entry == loop.continueTarget)
        entry = split({branch, entry});
      arms.push_back(findArm(branch, entry, stop, loop));
    }
    BasicBlock* merge = funnel(edgesToMerge(branch, arms, loop));
    constructs_[branch] = {merge};
    for (BasicBlock* entry : Blocks(succ_begin(branch), succ_end(branch)))
      structureRegion(entry, merge, loop);
    return merge;
  }

  static Edges edgesToMerge(BasicBlock* branch, ArrayRef<Arm> arms, Construct loop) {
    Edges edges;
    const auto goesOn = [](const Arm& arm) { return !arm.exits.empty(); };
    if (count_if(arms, goesOn) <= 1) {
      // All other arms break or return, so this one need not be nested.
      const Arm& rest = *max_element(arms, [&](const Arm& a, const Arm& b) {
        return std::pair(goesOn(a), a.size) < std::pair(goesOn(b), b.size);
      });
      edges.insert({branch, rest.entry});
      return edges;
    }
    for (const Arm& arm : arms)
      edges.insert_range(arm.exits);
    // Where all paths meet at the continue target, they reconverge at a merge block before it.
    const auto continues = [&](const Edge& edge) { return edge.second == loop.continueTarget; };
    if (!all_of(edges, continues))
      edges.remove_if(continues);
    return edges;
  }

  Function& function_;
  EdgeSurgery surgery_;
  Builder builder_;
  Constructs constructs_;
  BasicBlock* last_ = nullptr;
};

} // namespace

Constructs structureControlFlow(Function& function) {
  return Structurer(function).run();
}

} // namespace cw::spirv
