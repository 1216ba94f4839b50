// How a kernel from ptx::compile is called. Its parameters are its arguments, each as the argument
// block holds it, and then a GridParameter.
#pragma once

#include "ir/launch.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <string>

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

/// The kernel's name in the PTX.
std::string entryName(const ir::KernelInfo& kernel);

} // namespace cw::ptx
