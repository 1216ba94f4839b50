#include "check/shadow.hpp"

#include "check/byte_set.hpp"

#include <bit>

namespace cw::check {

std::span<Record> Shadow::grow(Cell& cell, std::int64_t& allowance) {
  constexpr std::int64_t kBytesPerList = 48;
  if (allowance <= 0)
    return recordsOf(cell);
  if (cell.overflow == 0) {
    overflows_.emplace_back(cell.records.begin(), cell.records.end());
    cell.overflow = overflows_.size();
  }
  std::vector<Record>& records = overflows_[cell.overflow - 1];
  records.resize(2 * records.size());
  allowance -= kBytesPerList + std::ssize(std::as_bytes(std::span(records)));
  return records;
}

void WrittenBytes::mark(std::uint64_t offset, std::uint64_t count) {
  if (count == size_)
    unwritten_ = 0;
  if (unwritten_ != 0) {
    bits_.resize((size_ / 64) + 1);
    forEachWord(offset, count, [&](std::uint64_t word, std::uint64_t mask) {
      if (const std::uint64_t unset = mask & ~bits_[word])
        unwritten_ -= std::popcount(unset);
      bits_[word] |= mask;
    });
  }
  if (unwritten_ == 0)
    bits_ = std::vector<std::uint64_t>();
}

std::uint64_t WrittenBytes::missing(std::uint64_t offset, std::uint64_t count) const {
  if (bits_.empty())
    return isComplete() ? 0 : count;
  std::uint64_t total = 0;
  forEachWord(offset, count, [&](std::uint64_t word, std::uint64_t mask) {
    if (const std::uint64_t unset = mask & ~bits_[word])
      total += std::popcount(unset);
  });
  return total;
}

} // namespace cw::check
