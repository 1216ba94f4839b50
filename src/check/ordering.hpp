// The happens-before order between work-items, beyond what one group's barriers give.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace cw::check {

/// Counts the barriers, fences and releases of a launch.
using Time = std::uint32_t;

/// A set of statements such as "what these work-items did before that time has happened". Sets
/// share their parts, so a release or an acquire costs the same however long the history. Zero is
/// empty.
using Knowledge = std::uint32_t;

/// Stands for sets that there was no room to keep. It covers nothing by itself.
inline constexpr Knowledge kForgotten = 1;

class History {
public:
  static constexpr std::size_t kSizeWhenEmpty = kForgotten + 1;

  /// Adds the accesses to `spaces` that were made before `time` by `count` work-items from `first`,
  /// or by those of them that are in `lanes`.
  Knowledge with(Knowledge known, std::uint32_t first, std::uint32_t count, Time time,
                 std::uint8_t spaces, std::uint32_t lanes = ~0U);
  Knowledge merge(Knowledge left, Knowledge right);

  /// Whether `known` has what `item` did to `space` at `time`.
  bool covers(Knowledge known, std::uint32_t item, Time time, std::uint8_t space);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  /// With room to grow, and for the indices.
  [[nodiscard]] std::size_t memoryUsed() const { return 2 * sizeof(Node) * size(); }
  /// Forgets the sets made since size() was `size`.
  void truncate(std::size_t size);

private:
  struct Node {
    Knowledge left = 0;
    Knowledge right = 0;
    Time newest = 0; ///< Of this statement and all below it.
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t lanes = 0;
    Time time = 0;
    std::uint8_t spaces = 0;
    std::uint64_t visited = 0;

    [[nodiscard]] bool covers(std::uint32_t item, Time at, std::uint8_t space) const {
      return at < time && (spaces & space) != 0 && item - first < count &&
             (lanes >> ((item - first) % 32) & 1) != 0;
    }
  };

  /// The statements of a large set, by the run of 32 work-items that they speak of.
  using Index = std::unordered_map<std::uint32_t, std::vector<Knowledge>>;
  void buildIndex(Knowledge known);

  std::vector<Node> nodes_{kSizeWhenEmpty};
  std::unordered_map<Knowledge, Index> indices_;
  std::size_t indexed_ = 0; ///< The statements that were put in those.
  std::vector<Knowledge> work_;
  std::uint64_t searches_ = 0;
};

} // namespace cw::check
