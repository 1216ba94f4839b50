// Finds the loads, or the stores, of a block that together cover one stretch of memory.
#pragma once

#include "backend/cpu/vector/shapes.hpp"

#include <list>

namespace cw::cpu::vector {

/// Accesses of one size to the fields of a record, with one record for each lane. Loads may all be
/// done at the first of them, and stores at the last. A contiguous access is a group of one.
struct AccessGroup {
  struct Member {
    llvm::Instruction* access;
    std::int64_t offset; ///< From `base`.
  };

  llvm::Value* base = nullptr;
  std::int64_t size = 0;
  std::int64_t stride = 0;              ///< A multiple of `size`, which may be negative.
  llvm::SmallVector<Member, 4> members; ///< In the order of the block.

  [[nodiscard]] unsigned fields() const { return std::abs(stride) / size; }
  [[nodiscard]] std::int64_t lowestOffset() const;
};

/// Leaves out the accesses that are better done lane by lane.
std::list<AccessGroup> groupAccesses(llvm::BasicBlock& block, const Shapes& shapes);

} // namespace cw::cpu::vector
