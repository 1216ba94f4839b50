#include "support/settings.hpp"

#include "support/error.hpp"

#include <array>
#include <cstdlib>

namespace cw {
namespace {

constexpr std::array kSettings{
    SettingInfo{"CROSSWARP_DEVICE", "cpu|vulkan|cuda[:N]",
                "The only device that programs see. Unset: all, best first.", &Settings::device},
    SettingInfo{"CROSSWARP_CPU", "avx512|avx2|sse4|neon|reference",
                "The cpu device's instruction set or executor. Unset: the host's widest.",
                &Settings::cpu},
    SettingInfo{"CROSSWARP_CACHE_DIR", "DIR",
                "Where compiled code is kept. Unset: $XDG_CACHE_HOME/crosswarp.",
                &Settings::cacheDir},
    SettingInfo{"CROSSWARP_TRACE", "FILE", "Write a trace that Perfetto opens.", &Settings::trace},
    SettingInfo{"CROSSWARP_CHECK", "1", "Reserved for the checker, and refused in this release.",
                &Settings::check},
    SettingInfo{"CROSSWARP_DUMP", "DIR", "Write the IR after each pass.", &Settings::dump},
};

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::string defaultCacheDir() {
  // The XDG specification says to ignore a relative path.
  if (const std::string caches = variable("XDG_CACHE_HOME"); caches.starts_with('/'))
    return caches + "/crosswarp";
  const std::string home = variable("HOME");
  return home.empty() ? "" : home + "/.cache/crosswarp";
}

Settings readEnvironment() {
  Settings result;
  for (const SettingInfo& setting : kSettings)
    result.*setting.field = variable(setting.name);
  if (result.cacheDir.empty())
    result.cacheDir = defaultCacheDir();
  return result;
}

} // namespace

std::span<const SettingInfo> settingTable() {
  return kSettings;
}

const Settings& settings() {
  static const Settings instance = readEnvironment();
  return instance;
}

void validate(const Settings& settings) {
  if (!settings.check.empty() && settings.check != "0")
    throw Error(ErrorKind::Unsupported, "CROSSWARP_CHECK is set, but this release of Crosswarp has "
                                        "no checker, so nothing would be checked; unset it");
}

} // namespace cw
