// The shape of a launch, and the facts about it that a variant of a kernel may rely on.
#pragma once

#include "ir/kernel_info.hpp"

#include <cstdint>
#include <map>
#include <optional>

namespace cw::ir {

/// Unused dimensions have size 1 and offset 0. The last group of a dimension may be ragged.
struct Grid {
  std::uint32_t dimensions = 1;
  GridSize size{1, 1, 1}; ///< In work-items.
  GridSize offset{0, 0, 0};
  GroupSize group{1, 1, 1};

  [[nodiscard]] std::uint64_t groupCount(unsigned dimension) const {
    return (size[dimension] + group[dimension] - 1) / group[dimension];
  }
};

/// Offsets into such a buffer fit 32 signed bits, with room to spare for a vector's lanes.
inline constexpr std::uint64_t kSmallBufferBytes = (std::uint64_t{1} << 31) - (1 << 26);

inline constexpr std::uint64_t kTallGridRows = 32;

/// How a GPU's threads are given the work of several work-items, along one dimension.
struct Coarsening {
  enum class Kind : std::uint8_t {
    None,
    Items,      ///< A group gets fewer threads. Each runs work-items that lie evenly apart in it.
    Groups,     ///< A thread runs the same work-item of consecutive groups.
    Neighbours, ///< A thread runs consecutive work-items, and so a block runs several groups.
    Packed,     ///< A thread runs one work-item, but a block holds several tiny groups.
  };

  Kind kind = Kind::None;
  std::uint32_t dimension = 0;
  std::uint32_t factor = 1;
  /// The first and last groups run alone, so that the others need no test for the grid's edges.
  bool sparesEdges = false;
  /// The work-group memory that one group's arguments take, rounded up to kLocalAlignment.
  std::uint32_t dynamicLocalBytes = 0;

  explicit operator bool() const { return kind != Kind::None; }
  bool operator==(const Coarsening&) const = default;
};

/// The defaults promise nothing, and describe the generic variant.
struct LaunchFacts {
  /// Every group has this size: none is ragged.
  std::optional<GroupSize> groupSize;
  std::optional<GridSize> gridSize;
  /// A power of two, at most 64, that divides the grid's first dimension.
  std::uint32_t rowMultiple = 1;
  /// The grid's offset is zero, and it has at most 2^30 work-items in each dimension.
  bool smallGrid = false;
  /// Its second dimension is at least kTallGridRows.
  bool tallGrid = false;
  /// Every buffer argument lies in an allocation of at most kSmallBufferBytes.
  bool smallBuffers = false;
  /// No buffer argument that is written overlaps another, and none escapes.
  bool disjointBuffers = false;
  /// A power of two, at most 64, that divides the address of every buffer argument.
  std::uint32_t bufferAlignment = 1;
  /// The values of integer scalar arguments, by position.
  std::map<std::uint32_t, std::uint64_t> scalars;
  /// A choice, and not a fact. It needs both sizes and a small grid. Only GPUs are given one.
  Coarsening coarsening;

  bool operator==(const LaunchFacts&) const = default;
};

} // namespace cw::ir
