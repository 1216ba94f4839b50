// How a kernel from ptx::compile is called. Its parameters are its arguments, each as the argument
// block holds it, and then a GridParameter unless it needs none.
#pragma once

#include "ir/launch.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace cw::ptx {

/// The most groups that the driver takes in one launch.
inline constexpr ir::GridSize kMaxGroupCount{0x7fffffff, 0xffff, 0xffff};

/// What a kernel may ask about its grid and the hardware's registers do not hold.
struct GridParameter {
  ir::GridSize size;
  ir::GridSize offset;
  ir::GridSize groupCount;
  ir::GridSize enqueuedGroup;
  ir::GridSize firstGroup; ///< Of this part of the grid.
  std::uint64_t dimensions;
  std::uint64_t log;    ///< The address of a Log, if the kernel uses one.
  std::uint64_t launch; ///< Marks this launch's entries in it. It grows, from 1.
};

/// The most work-group memory that a kernel gets without asking the driver for more.
inline constexpr std::uint32_t kPlainLocalBytes = 48 << 10;
/// The most that padding and the back end's own variables add to a kernel's work-group memory.
inline constexpr std::uint32_t kReservedLocalBytes = 1 << 10;

struct LaunchNeeds {
  /// The start of the work-group memory that is sized at launch holds this much of variables.
  std::uint32_t variableBytes = 0;
  bool usesLog = false;
  bool hasUnboundedStack = false; ///< It makes recursive calls.
};

/// A box of equal groups, which one call of the driver launches.
struct GridPart {
  std::array<std::uint32_t, 3> groupCount;
  ir::GroupSize group;
  GridParameter parameter;
};

/// Cuts `grid` into parts, in the order of their groups. There is one part unless the grid has
/// ragged groups or passes kMaxGroupCount.
void forEachPart(const ir::Grid& grid, const std::function<void(const GridPart&)>& launch);

bool isOnePart(const ir::Grid& grid);

/// A name that PTX accepts, and a different one for each `name`.
std::string symbolFor(std::string_view prefix, std::string_view name);

/// The kernel's name in the PTX. The prefix keeps clear of PTX's reserved words.
inline std::string entryName(const ir::KernelInfo& kernel) {
  return symbolFor("cw_", kernel.name);
}

} // namespace cw::ptx
