#include "backend/ptx/launch.hpp"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace cw::ptx {
namespace {

/// Calls `next` with each stretch of equal groups along `dimension` stored in `part`.
template <typename Next>
void forEachStretch(const ir::Grid& grid, unsigned dimension, GridPart& part, const Next& next) {
  const auto visit = [&](std::uint64_t first, std::uint64_t count, std::uint64_t groupSize) {
    part.parameter.firstGroup[dimension] = first;
    part.groupCount[dimension] = count;
    part.group[dimension] = groupSize;
    next();
  };
  const std::uint64_t whole = grid.size[dimension] / grid.group[dimension];
  for (std::uint64_t first = 0; first < whole; first += kMaxGroupCount[dimension])
    visit(first, std::min(whole - first, kMaxGroupCount[dimension]), grid.group[dimension]);
  if (const std::uint64_t ragged = grid.size[dimension] % grid.group[dimension])
    visit(whole, 1, ragged);
}

} // namespace

void forEachPart(const ir::Grid& grid, const std::function<void(const GridPart&)>& launch) {
  GridPart part{};
  part.parameter = {.size = grid.size,
                    .offset = grid.offset,
                    .groupCount = {grid.groupCount(0), grid.groupCount(1), grid.groupCount(2)},
                    .enqueuedGroup = {grid.group[0], grid.group[1], grid.group[2]},
                    .dimensions = grid.dimensions};
  forEachStretch(grid, 2, part, [&] {
    forEachStretch(grid, 1, part, [&] { forEachStretch(grid, 0, part, [&] { launch(part); }); });
  });
}

std::string entryName(const ir::KernelInfo& kernel) {
  // The prefix keeps clear of PTX's reserved words and of the functions that the driver supplies.
  std::string name = "cw_" + kernel.name;
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  return name;
}

} // namespace cw::ptx
