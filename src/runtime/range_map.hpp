#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace cw::runtime {

/// A value for each offset from 0 up, stored as runs.
class RangeMap {
public:
  struct Run {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t value;

    bool operator==(const Run&) const = default;
  };

  explicit RangeMap(std::uint64_t value) : starts_{{0, value}} {}

  /// The runs that cover [begin, end), cut to it. Neighbours differ in value.
  [[nodiscard]] std::vector<Run> runs(std::uint64_t begin, std::uint64_t end) const;

  void assign(const Run& run);

private:
  std::map<std::uint64_t, std::uint64_t> starts_;
};

} // namespace cw::runtime
