// The bytes of one buffer that a command uses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace cw::check {

/// Calls `visit(word, mask)` for the words of a bitmap that hold `count` bits from `offset`.
template <class Visit>
void forEachWord(std::uint64_t offset, std::uint64_t count, const Visit& visit) {
  for (const std::uint64_t end = offset + count; offset < end; offset = (offset | 63) + 1) {
    const std::uint64_t length = std::min(end - offset, 64 - (offset % 64));
    visit(offset / 64, ~std::uint64_t{0} >> (64 - length) << (offset % 64));
  }
}

/// A range, until it has a gap, and then a bitmap.
class ByteSet {
public:
  struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  void add(std::uint64_t offset, std::uint64_t count) {
    if (bits_.empty() && offset <= span_.end && offset >= span_.begin)
      span_.end = std::max(span_.end, offset + count);
    else
      addApart(offset, count);
  }

  /// Gives up the bitmap if its gaps have been filled.
  void compact();

  [[nodiscard]] bool empty() const { return span_.begin == span_.end; }
  [[nodiscard]] Range span() const { return span_; }
  [[nodiscard]] std::uint64_t memoryUsed() const { return sizeof(std::uint64_t) * bits_.size(); }
  [[nodiscard]] bool covers(const ByteSet& other) const;
  /// From the first byte that both have to the last.
  [[nodiscard]] std::optional<Range> overlap(const ByteSet& other) const;

private:
  void addApart(std::uint64_t offset, std::uint64_t count);
  void setBits(std::uint64_t offset, std::uint64_t count);
  /// `mask` has the bytes of that word that lie in the span.
  [[nodiscard]] std::uint64_t bitsOf(std::uint64_t word, std::uint64_t mask) const {
    return bits_.empty() ? mask : bits_[word - firstWord_] & mask;
  }

  Range span_;
  std::uint64_t firstWord_ = 0;
  std::vector<std::uint64_t> bits_;
};

} // namespace cw::check
