#include "runtime/region.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace cw::runtime {
namespace {

std::uint64_t multiplyAdd(std::uint64_t count, std::uint64_t step, std::uint64_t base) {
  std::uint64_t result = 0;
  if (__builtin_mul_overflow(count, step, &result) || __builtin_add_overflow(result, base, &result))
    throw Error(ErrorKind::InvalidArgument, "the region to copy is larger than the address space");
  return result;
}

/// Visits the rows of a box in order of address.
class RowCursor {
public:
  RowCursor(const Extent& extent, std::uint64_t offset, const Pitch& pitch)
      : extent_(extent), offset_(offset), pitch_(pitch) {}

  [[nodiscard]] bool done() const { return slice_ == extent_.depth; }
  [[nodiscard]] std::uint64_t start() const {
    return offset_ + slice_ * pitch_.slice + row_ * pitch_.row;
  }

  void next() {
    if (++row_ == extent_.height) {
      row_ = 0;
      ++slice_;
    }
  }

private:
  Extent extent_;
  std::uint64_t offset_;
  Pitch pitch_;
  std::uint64_t row_ = 0;
  std::uint64_t slice_ = 0;
};

} // namespace

Pitch resolvePitch(Pitch pitch, const Extent& extent) {
  if (pitch.row == 0)
    pitch.row = extent.width;
  const std::uint64_t packedSlice = multiplyAdd(extent.height, pitch.row, 0);
  if (pitch.slice == 0)
    pitch.slice = packedSlice;
  if (pitch.row < extent.width || pitch.slice < packedSlice)
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("pitches of {} and {} bytes are too small for {} rows of {} bytes",
                            pitch.row, pitch.slice, extent.height, extent.width));
  return pitch;
}

std::uint64_t spanOf(const Extent& extent, const Pitch& pitch) {
  return multiplyAdd(extent.depth - 1, pitch.slice,
                     multiplyAdd(extent.height - 1, pitch.row, extent.width));
}

bool boxesOverlap(const Extent& extent, std::uint64_t firstOffset, const Pitch& firstPitch,
                  std::uint64_t secondOffset, const Pitch& secondPitch) {
  if (extent.empty())
    return false;
  RowCursor first(extent, firstOffset, firstPitch);
  RowCursor second(extent, secondOffset, secondPitch);
  while (!first.done() && !second.done()) {
    if (first.start() + extent.width <= second.start())
      first.next();
    else if (second.start() + extent.width <= first.start())
      second.next();
    else
      return true;
  }
  return false;
}

} // namespace cw::runtime
