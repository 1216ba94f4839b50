// What is the same in every copy is computed once, and the rest is repeated instruction by
// instruction, so that the copies' loads are in flight together:
//
//   %w = load %weight                    %w = load %weight
//   %x = load %in[%index]         →      %x.0 = load %in[0];   %x.1 = load %in[1]
//   %y = fmul %w, %x                     %y.0 = fmul %w, %x.0; %y.1 = fmul %w, %x.1
//
// Where the copies may branch differently, the smallest part of the function around the branch that
// has one entry and one exit is a *serial region*: the copies go through it one after another. That
// would tear a barrier or a sub-group operation apart, so one in there declines the function.
#include "ir/interleave.hpp"

#include "ir/operations.hpp"
#include "support/error.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace cw::ir {
using namespace llvm;
namespace {

/// The terminator of `entry`, and the blocks from there to just before `exit`.
struct Region {
  BasicBlock* entry;
  BasicBlock* exit;
  SetVector<BasicBlock*> inside;

  [[nodiscard]] bool holdsEndOf(BasicBlock* block) const {
    return block == entry || inside.contains(block);
  }
};

/// Finds the values that may differ between the copies, and the serial regions.
class Variance {
public:
  Variance(Function& body, Instruction& index) : dominators_(body), postDominators_(body) {
    values.insert(&index);
    const ReversePostOrderTraversal<Function*> order(&body);
    for (std::size_t known = 0; std::exchange(known, values.size()) != values.size();)
      for (BasicBlock* block : order)
        for (Instruction& instruction : *block)
          if (!values.contains(&instruction) && varies(instruction)) {
            values.insert(&instruction);
            if (instruction.isTerminator())
              add(regionAround(block));
          }
  }

  SmallPtrSet<const Value*, 32> values;
  std::vector<Region> regions;

private:
  [[nodiscard]] bool varies(const Instruction& instruction) const {
    return isa<AllocaInst, AtomicRMWInst>(instruction) ||
           any_of(instruction.operand_values(),
                  [&](const Value* operand) { return values.contains(operand); });
  }

  template <class Node>
  static BasicBlock* parentOf(const Node* node) {
    if (!node->getIDom() || !node->getIDom()->getBlock())
      declineCoarsening("a loop never ends");
    return node->getIDom()->getBlock();
  }

  Region regionAround(BasicBlock* branch) const {
    Region region{branch, parentOf(postDominators_[branch])};
    for (;;) {
      region.inside.clear();
      SmallVector<BasicBlock*> pending(successors(region.entry));
      while (!pending.empty())
        if (BasicBlock* next = pending.pop_back_val();
            next != region.exit && region.inside.insert(next))
          append_range(pending, successors(next));

      BasicBlock* entry =
          region.inside.contains(region.entry) ? parentOf(dominators_[region.entry]) : region.entry;
      for (BasicBlock* block : region.inside)
        for (BasicBlock* from : predecessors(block))
          if (!region.holdsEndOf(from))
            entry = dominators_.findNearestCommonDominator(entry, from);
      if (entry == region.entry) {
        if (!isClosed(region))
          declineCoarsening("its control flow is irreducible");
        return region;
      }
      region.entry = entry;
      region.exit =
          postDominators_.findNearestCommonDominator(region.exit, parentOf(postDominators_[entry]));
      if (!region.exit)
        declineCoarsening("a loop never ends");
    }
  }

  static bool isClosed(const Region& region) {
    return all_of(region.inside, [&](BasicBlock* block) {
      return all_of(predecessors(block), [&](BasicBlock* from) { return region.holdsEndOf(from); });
    });
  }

  void add(Region region) {
    values.insert(region.entry->getTerminator());
    for (BasicBlock* block : region.inside)
      for (const Instruction& instruction : *block) {
        if (const std::optional<Op> op = operationOf(instruction);
            op && (op == Op::Barrier || isSubgroupOperation(*op)))
          declineCoarsening("the merged work-items may not reach a barrier or a sub-group "
                            "operation together");
        values.insert(&instruction);
      }
    for (const PHINode& phi : region.exit->phis()) {
      SmallPtrSet<const Value*, 2> arriving;
      for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks()))
        if (region.holdsEndOf(from))
          arriving.insert(value);
      if (arriving.size() > 1)
        values.insert(&phi);
    }
    std::erase_if(regions, [&](const Region& earlier) {
      const auto isHeld = [&](BasicBlock* block) { return region.inside.contains(block); };
      if (region.holdsEndOf(earlier.entry) && all_of(earlier.inside, isHeld))
        return true;
      if (region.holdsEndOf(earlier.entry) || earlier.holdsEndOf(region.entry))
        declineCoarsening("its branches and loops do not nest");
      return false;
    });
    regions.push_back(std::move(region));
  }

  DominatorTree dominators_;
  PostDominatorTree postDominators_;
};

/// Gives each region a first and a last block of its own, which become the ends of `inside`.
void enclose(std::vector<Region>& regions) {
  for (Region& region : regions) {
    SetVector<BasicBlock*> blocks;
    blocks.insert(region.entry->splitBasicBlock(region.entry->getTerminator()));
    blocks.insert_range(region.inside);
    region.inside = std::move(blocks);
  }
  for (Region& region : regions) {
    SetVector<BasicBlock*> leaving;
    for (BasicBlock* from : predecessors(region.exit))
      if (region.inside.contains(from))
        leaving.insert(from);
    region.inside.insert(SplitBlockPredecessors(region.exit, leaving.getArrayRef(), ".left"));
  }
}

} // namespace

void declineCoarsening(std::string_view reason) {
  throw Error(ErrorKind::Unsupported, "it cannot be coarsened: " + std::string(reason));
}

void interleaveCopies(Function& body, Instruction& index, unsigned copies) {
  EliminateUnreachableBlocks(body);
  Variance variance(body, index);
  enclose(variance.regions);
  SmallPtrSet<const BasicBlock*, 32> serial;
  for (const Region& region : variance.regions)
    serial.insert_range(region.inside);
  SmallVector<Instruction*> repeated;
  for (BasicBlock& block : body)
    for (Instruction& instruction : block)
      if (!serial.contains(&block) && variance.values.contains(&instruction) &&
          &instruction != &index)
        repeated.push_back(&instruction);

  // The original is the last copy, so whatever follows a region keeps its predecessor.
  SmallVector<BasicBlock*> before;
  for (const Region& region : variance.regions)
    before.push_back(region.entry);
  for (unsigned copy = 0; copy + 1 < copies; ++copy) {
    ValueToValueMapTy map;
    map[&index] = ConstantInt::get(index.getType(), copy);
    SmallVector<Instruction*> clones;
    for (Instruction* original : repeated) {
      clones.push_back(original->clone());
      clones.back()->insertBefore(original->getIterator());
      map[original] = clones.back();
    }
    SmallVector<BasicBlock*> blocks;
    for (const Region& region : variance.regions)
      for (BasicBlock* block : region.inside)
        map[block] = blocks.emplace_back(CloneBasicBlock(block, map, "", &body));
    remapInstructionsInBlocks(blocks, map);
    for (Instruction* clone : clones)
      for (Use& operand : clone->operands())
        if (Value* own = map.lookup(operand))
          operand = own;
    for (auto [region, previous] : zip(variance.regions, before)) {
      previous->getTerminator()->setSuccessor(0, cast<BasicBlock>(map[region.inside.front()]));
      previous = cast<BasicBlock>(map[region.inside.back()]);
      previous->getTerminator()->setSuccessor(0, region.inside.front());
    }
  }
  index.replaceAllUsesWith(ConstantInt::get(index.getType(), copies - 1));
  index.eraseFromParent();
}

} // namespace cw::ir
