// What the commands since the last pipeline barrier have touched.
#pragma once

#include "runtime/stream.hpp"

namespace cw::runtime::vulkan {

class Hazards {
public:
  /// Adds `work`. If it needs a barrier first, returns why, and forgets all that came before.
  const char* add(const Work& work);
  void clear();

private:
  /// Of device addresses.
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    bool written;

    bool operator==(const Range&) const = default;
  };

  static Range rangeOf(const MemoryAccess& access);
  [[nodiscard]] const char* find(const Work& work) const;

  std::vector<Range> touched_;
  bool touchedSomething_ = false;
  bool touchedAnything_ = false;
};

} // namespace cw::runtime::vulkan
