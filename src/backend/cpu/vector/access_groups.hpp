// Finds the loads, or the stores, of a block that together cover one stretch of memory.
#pragma once

#include "backend/cpu/vector/shapes.hpp"

#include <list>

namespace cw::cpu::vector {

inline constexpr std::int64_t kRunBytes = 16;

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
  /// The lanes' records lie anywhere. Each is kRunBytes, as `stride` says, and has no gap.
  bool isRun = false;

  [[nodiscard]] unsigned fields() const { return std::abs(stride) / size; }
  [[nodiscard]] std::int64_t lowestOffset() const;
};

/// Whether the lanes of a pointer to elements of `size` bytes are too far apart to share a vector.
bool isScattered(Shape pointer, std::int64_t size);

/// Leaves out the accesses that are better done lane by lane.
std::list<AccessGroup> groupAccesses(llvm::BasicBlock& block, const Shapes& shapes);

} // namespace cw::cpu::vector
