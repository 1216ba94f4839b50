// What a function reads memory for: to wait, to decide, or to no end.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class LoadInst;
class Value;
} // namespace llvm

namespace cw::check {

/// A wait is a loop that cannot end unless memory changes: no counter, clock or cursor of its own
/// has a part in leaving it.
struct Waits {
  struct Wait {
    llvm::BasicBlock* header;
    const llvm::Instruction* place; ///< A read that it waits on, or else its branch.
  };

  llvm::SmallVector<Wait> loops;
  llvm::DenseSet<const llvm::BasicBlock*> blocks;
  llvm::DenseSet<const llvm::Instruction*> awaitedReads;
  llvm::DenseSet<const llvm::Instruction*> loopEndingReads; ///< Of any loop, wait or not.
};

Waits findWaits(llvm::Function& function);

/// Whether it is compared with something that is not itself a volatile read, as a flag would be.
bool isTested(const llvm::LoadInst& load);

/// The first guess of a compare-and-swap loop may be stale, so it is read as good as atomically.
bool isFirstGuess(const llvm::LoadInst& load);

/// A bit for each component of a vector that has a use; for any other value, all or none. Front
/// ends load a whole vector or struct where the source needs one part.
std::uint32_t usedComponents(const llvm::LoadInst& load);

/// Whether it is a private variable that is only written, as the unused part of a copied struct is.
bool isNeverRead(const llvm::Value& pointer);

} // namespace cw::check
