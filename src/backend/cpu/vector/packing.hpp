// How a group is cut into packs: the work-items that run together as the lanes of a vector.
#pragma once

#include "ir/kernel_info.hpp"

#include <optional>

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
} // namespace llvm

namespace cw::cpu::vector {

/// A pack is a run of work-items along x. After widening, cw.local_id is that of its first lane.
struct Packing {
  unsigned lanes = 1;
  /// The group counts as one long row, and cw.local_id(0) is the position in it.
  bool flat = false;
  std::optional<ir::GroupSize> groupSize;
  unsigned rowMultiple = 1;

  /// The number of work-items in a row (0), of rows in a plane (1) or of planes (2).
  llvm::Value* extent(llvm::IRBuilderBase& builder, unsigned dimension) const;
  llvm::Value* packsInGroup(llvm::IRBuilderBase& builder) const;

  [[nodiscard]] std::optional<unsigned> rowLength() const;
  /// Whether the last pack of a row may have idle lanes.
  [[nodiscard]] bool hasTail() const { return rowLength().value_or(rowMultiple) % lanes != 0; }
};

/// Rewrites cw.global_id in terms of cw.local_id and, if `packing` is flat, that in terms of the
/// position in the group.
void expandIds(llvm::Function& kernel, const Packing& packing);

} // namespace cw::cpu::vector
