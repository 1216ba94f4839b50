// The form of control flow on which divergence is analysed, and an order of its blocks.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace cw::ir {

class PassRunner;

/// Leaves every function reducible, with two-way branches, at most one return and no `unreachable`.
/// Each loop gets a preheader, one latch and at most one exit block, whose phis are the only way in
/// which its values leave it.
void normaliseControlFlow(PassRunner& passes, llvm::Module& module);

/// Numbers the blocks of a normalised function so that every edge but a back edge goes forwards,
/// the blocks that one dominates directly follow it, and a loop's exit directly follows the loop.
class BlockOrder {
public:
  explicit BlockOrder(llvm::Function& function);

  [[nodiscard]] llvm::ArrayRef<llvm::BasicBlock*> blocks() const { return blocks_; }
  [[nodiscard]] unsigned indexOf(const llvm::BasicBlock* block) const { return index_.at(block); }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }

  /// The immediate dominator, where a whole loop counts as its header.
  [[nodiscard]] llvm::BasicBlock* parentOf(const llvm::BasicBlock* block) const;

  /// The loop whose exit block this is, or null.
  [[nodiscard]] llvm::Loop* loopLeftBy(const llvm::BasicBlock* block) const {
    return left_.lookup(block);
  }

  /// Null if it has none. LLVM's own answer walks the whole loop.
  [[nodiscard]] llvm::BasicBlock* exitOf(const llvm::Loop& loop) const {
    return exitOfHeader_.lookup(loop.getHeader());
  }

  /// Where work-items that take an edge are next seen outside the present iteration: the edge's own
  /// target or, for a back edge, the loop's exit. Null if the loop has none.
  [[nodiscard]] llvm::BasicBlock* forwardTarget(const llvm::BasicBlock* from,
                                                llvm::BasicBlock* to) const;

private:
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> index_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::Loop*> left_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> exitOfHeader_;
};

} // namespace cw::ir
