// What the checker remembers about each byte of memory.
#pragma once

#include "check/ordering.hpp"

#include <array>
#include <deque>
#include <memory>
#include <span>

namespace cw::check {

/// A past access to some bytes of one word.
struct Record {
  std::uint32_t item;
  Time time;
  std::uint32_t site : 25;
  std::uint32_t bytes : 4; ///< A bit for each. None if the record is unused.
  std::uint32_t writes : 1;
  std::uint32_t isAtomic : 1;
  std::uint32_t afterFence : 1; ///< Its work-item had made a fence since its last barrier.
};

/// The accesses that may still race, for each 32-bit word of one object. It takes 13 bytes for each
/// byte of the pages that are touched, and more only for words that need over four records.
class Shadow {
public:
  explicit Shadow(std::uint64_t bytes) : pages_((bytes / kWordsPerPage / 4) + 1) {}

  struct Cell {
    std::array<Record, 4> records; ///< Those in use come first.
    std::uint32_t overflow;        ///< One more than the index of the list that replaces them.
  };

  Cell& cellOf(std::uint64_t word) {
    std::unique_ptr<Page>& page = pages_[word / kWordsPerPage];
    if (!page)
      page = std::make_unique<Page>();
    return (*page)[word % kWordsPerPage];
  }

  std::span<Record> recordsOf(Cell& cell) {
    return cell.overflow == 0 ? std::span<Record>(cell.records) : overflows_[cell.overflow - 1];
  }

  /// Returns the same records, with more room if `allowance` has the bytes for that.
  std::span<Record> grow(Cell& cell, std::int64_t& allowance);

private:
  static constexpr std::uint64_t kWordsPerPage = 64;
  using Page = std::array<Cell, kWordsPerPage>;

  std::vector<std::unique_ptr<Page>> pages_;
  std::deque<std::vector<Record>> overflows_;
};

/// Which bytes of one object have been written.
class WrittenBytes {
public:
  explicit WrittenBytes(std::uint64_t size) : size_(size), unwritten_(size) {}

  void mark(std::uint64_t offset, std::uint64_t count);
  /// How many of those bytes have not been.
  [[nodiscard]] std::uint64_t missing(std::uint64_t offset, std::uint64_t count) const;
  [[nodiscard]] bool isComplete() const { return unwritten_ == 0; }

private:
  std::uint64_t size_;
  std::uint64_t unwritten_;
  std::vector<std::uint64_t> bits_; ///< Empty if none has been, or all.
};

} // namespace cw::check
