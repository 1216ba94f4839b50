#include "runtime/vulkan/hazards.hpp"

namespace cw::runtime::vulkan {
namespace {

constexpr std::uint64_t kRead = 1;
constexpr std::uint64_t kWritten = 2;

std::uint64_t startOf(const MemoryAccess& access) {
  return access.memory->address() + access.offset;
}

} // namespace

const char* Hazards::find(const Work& work) const {
  if (touchedAnything_ || (work.touchesAnything && touchedSomething_))
    return "a pointer of unknown origin";
  const char* found = nullptr;
  for (const MemoryAccess& access : work.accesses) {
    for (const RangeMap::Run& run : touched_.runs(startOf(access), startOf(access) + access.size)) {
      if (run.value == kWritten && access.read)
        return "read after write";
      if (run.value != 0 && access.written)
        found = run.value == kWritten ? "write after write" : "write after read";
    }
  }
  return found;
}

const char* Hazards::add(const Work& work) {
  const char* hazard = find(work);
  if (hazard)
    *this = {};
  touchedSomething_ = true;
  touchedAnything_ = work.touchesAnything;
  // No write since the barrier overlaps these, so only this work's own could be hidden by a read.
  for (const bool writes : {false, true})
    for (const MemoryAccess& access : work.accesses)
      if (writes ? access.written : access.read)
        touched_.assign(
            {startOf(access), startOf(access) + access.size, writes ? kWritten : kRead});
  return hazard;
}

} // namespace cw::runtime::vulkan
