#pragma once

#include "backend/cpu/vector/packing.hpp"

#include <llvm/IR/IRBuilder.h>

namespace cw::cpu::vector {

/// A loop nest over the packs of a group. Its body is what `builder` writes until close().
class PackLoop {
public:
  PackLoop(llvm::IRBuilderBase& builder, const Packing& packing);
  void close();

  /// Of the pack's first work-item.
  [[nodiscard]] llvm::Value* localId(unsigned dimension) const { return levels_[dimension].id; }
  /// Counts the packs from zero.
  [[nodiscard]] llvm::Value* index() const { return index_; }

private:
  struct Level {
    llvm::PHINode* id = nullptr;
    llvm::Value* extent = nullptr;
    unsigned step = 1;
  };

  llvm::IRBuilderBase& builder_;
  std::array<Level, 3> levels_;
  llvm::Value* index_;
};

} // namespace cw::cpu::vector
