// What the commands since the last pipeline barrier have touched.
#pragma once

#include "runtime/range_map.hpp"
#include "runtime/stream.hpp"

namespace cw::runtime::vulkan {

class Hazards {
public:
  /// Adds `work`. If it needs a barrier first, returns why, and forgets all that came before.
  const char* add(const Work& work);

private:
  [[nodiscard]] const char* find(const Work& work) const;

  RangeMap touched_{0}; ///< By device address.
  bool touchedSomething_ = false;
  bool touchedAnything_ = false;
};

} // namespace cw::runtime::vulkan
