#include "check/shadow.hpp"

#include <algorithm>
#include <bit>

namespace cw::check {
namespace {

template <class Visit>
void forEachWord(std::uint64_t offset, std::uint64_t count, const Visit& visit) {
  for (const std::uint64_t end = offset + count; offset < end; offset = (offset | 63) + 1) {
    const std::uint64_t length = std::min(end - offset, 64 - (offset % 64));
    visit(offset / 64, ~std::uint64_t{0} >> (64 - length) << (offset % 64));
  }
}

} // namespace

void WrittenBytes::mark(std::uint64_t offset, std::uint64_t count) {
  complete_ |= count == size_;
  if (complete_) {
    bits_ = {};
    return;
  }
  if (bits_.empty())
    bits_.resize((size_ / 64) + 1);
  forEachWord(offset, count, [&](std::uint64_t word, std::uint64_t mask) { bits_[word] |= mask; });
}

std::uint64_t WrittenBytes::missing(std::uint64_t offset, std::uint64_t count) const {
  if (bits_.empty())
    return complete_ ? 0 : count;
  std::uint64_t total = 0;
  forEachWord(offset, count, [&](std::uint64_t word, std::uint64_t mask) {
    if (const std::uint64_t unset = mask & ~bits_[word])
      total += std::popcount(unset);
  });
  return total;
}

} // namespace cw::check
