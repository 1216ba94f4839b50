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

bool isOnePart(const ir::Grid& grid) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](unsigned dimension) {
    return grid.size[dimension] % grid.group[dimension] == 0 &&
           grid.groupCount(dimension) <= kMaxGroupCount[dimension];
  });
}

std::string symbolFor(std::string_view prefix, std::string_view name) {
  std::string symbol(prefix);
  for (const char letter : name)
    symbol += llvm::isAlnum(letter) || letter == '_' ? std::string{letter}
                                                     : '$' + llvm::toHex(std::string{letter});
  return symbol;
}

} // namespace cw::ptx
