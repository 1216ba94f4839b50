// Boxes of bytes, for rectangular copies.
#pragma once

#include <cstdint>

namespace cw::runtime {

struct Extent {
  std::uint64_t width = 0; ///< In bytes.
  std::uint64_t height = 1;
  std::uint64_t depth = 1;

  [[nodiscard]] bool empty() const { return width == 0 || height == 0 || depth == 0; }
};

/// The bytes from one row to the next, and from one slice to the next. 0 means tightly packed.
struct Pitch {
  std::uint64_t row = 0;
  std::uint64_t slice = 0;
};

/// `pitch` with each 0 replaced. Throws ErrorKind::InvalidArgument if rows or slices would overlap.
Pitch resolvePitch(Pitch pitch, const Extent& extent);

/// The bytes from the first of a non-empty box to just past its last, given a resolved pitch.
/// Throws ErrorKind::InvalidArgument if that overflows.
std::uint64_t spanOf(const Extent& extent, const Pitch& pitch);

/// Whether two boxes in one allocation share a byte, given their offsets and resolved pitches.
bool boxesOverlap(const Extent& extent, std::uint64_t firstOffset, const Pitch& firstPitch,
                  std::uint64_t secondOffset, const Pitch& secondPitch);

} // namespace cw::runtime
