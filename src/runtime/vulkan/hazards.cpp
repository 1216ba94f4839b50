#include "runtime/vulkan/hazards.hpp"

#include <algorithm>

namespace cw::runtime::vulkan {
namespace {

/// With more, comparing them would cost more than a barrier does.
constexpr std::size_t kMaxRanges = 256;

} // namespace

Hazards::Range Hazards::rangeOf(const MemoryAccess& access) {
  const std::uint64_t begin = access.memory->address() + access.offset;
  return {begin, begin + access.size, access.written};
}

const char* Hazards::find(const Work& work) const {
  if (touchedAnything_ || (work.touchesAnything && touchedSomething_))
    return "a pointer of unknown origin";
  if (touched_.size() == kMaxRanges)
    return "too many ranges to compare";
  const char* found = nullptr;
  for (const MemoryAccess& access : work.accesses) {
    const Range range = rangeOf(access);
    for (const Range& earlier : touched_) {
      if (std::max(range.begin, earlier.begin) >= std::min(range.end, earlier.end))
        continue;
      if (earlier.written && access.read)
        return "read after write";
      if (access.written)
        found = earlier.written ? "write after write" : "write after read";
    }
  }
  return found;
}

const char* Hazards::add(const Work& work) {
  const char* hazard = find(work);
  if (hazard)
    clear();
  touchedSomething_ = true;
  touchedAnything_ = work.touchesAnything;
  for (const MemoryAccess& access : work.accesses)
    if ((access.read || access.written) && touched_.size() < kMaxRanges &&
        std::ranges::find(touched_, rangeOf(access)) == touched_.end())
      touched_.push_back(rangeOf(access));
  return hazard;
}

void Hazards::clear() {
  touched_.clear();
  touchedSomething_ = touchedAnything_ = false;
}

} // namespace cw::runtime::vulkan
