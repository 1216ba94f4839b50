#include "check/byte_set.hpp"

#include <bit>

namespace cw::check {

void ByteSet::addApart(std::uint64_t offset, std::uint64_t count) {
  if (empty()) {
    span_ = {offset, offset + count};
    return;
  }
  if (bits_.empty()) {
    firstWord_ = span_.begin / 64;
    setBits(span_.begin, span_.end - span_.begin);
  }
  setBits(offset, count);
  span_ = {std::min(span_.begin, offset), std::max(span_.end, offset + count)};
}

void ByteSet::setBits(std::uint64_t offset, std::uint64_t count) {
  if (offset / 64 < firstWord_) {
    const std::uint64_t more =
        std::clamp<std::uint64_t>(bits_.size(), firstWord_ - (offset / 64), firstWord_);
    bits_.insert(bits_.begin(), more, 0);
    firstWord_ -= more;
  }
  if (const std::uint64_t last = ((offset + count - 1) / 64) - firstWord_; last >= bits_.size())
    bits_.resize(last + 1);
  forEachWord(offset, count,
              [&](std::uint64_t word, std::uint64_t mask) { bits_[word - firstWord_] |= mask; });
}

void ByteSet::compact() {
  ByteSet whole;
  whole.span_ = span_;
  if (covers(whole))
    *this = std::move(whole);
  bits_.shrink_to_fit();
}

bool ByteSet::covers(const ByteSet& other) const {
  const auto [begin, end] = other.span_;
  bool hasAll = span_.begin <= begin && end <= span_.end;
  if (hasAll && !bits_.empty())
    forEachWord(begin, end - begin, [&](std::uint64_t word, std::uint64_t mask) {
      hasAll &= (other.bitsOf(word, mask) & ~bitsOf(word, mask)) == 0;
    });
  return hasAll;
}

std::optional<ByteSet::Range> ByteSet::overlap(const ByteSet& other) const {
  const Range both{std::max(span_.begin, other.span_.begin), std::min(span_.end, other.span_.end)};
  if (both.begin >= both.end)
    return std::nullopt;
  if (bits_.empty() && other.bits_.empty())
    return both;
  std::optional<Range> found;
  forEachWord(both.begin, both.end - both.begin, [&](std::uint64_t word, std::uint64_t mask) {
    if (const std::uint64_t common = bitsOf(word, mask) & other.bitsOf(word, mask))
      found = Range{found ? found->begin : (64 * word) + std::countr_zero(common),
                    (64 * word) + std::bit_width(common)};
  });
  return found;
}

} // namespace cw::check
