#include "support/settings.hpp"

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
    SettingInfo{"CROSSWARP_COARSEN", "off|SEED",
                "Never merge work-items on a GPU, or always. Unset: where timing favours it.",
                &Settings::coarsen},
    SettingInfo{"CROSSWARP_CACHE_DIR", "DIR",
                "Where compiled code is kept. Unset: $XDG_CACHE_HOME/crosswarp.",
                &Settings::cacheDir},
    SettingInfo{"CROSSWARP_COMPILE_CAP", "SECONDS[,MIB]|off",
                "What one step of compiling may take. Unset: 600,8192.", &Settings::compileCap},
    SettingInfo{"CROSSWARP_TRACE", "FILE", "Write a trace that Perfetto opens.", &Settings::trace},
    SettingInfo{"CROSSWARP_CHECK", "1", "Run under the checker, on cpu unless a device is named.",
                &Settings::check},
    SettingInfo{"CROSSWARP_SUPPRESS", "RULES", "Findings to leave out, a rule on each line.",
                &Settings::suppress},
    SettingInfo{"CROSSWARP_DUMP", "DIR", "Write the IR after each pass.", &Settings::dump},
    // With these `crosswarp check` speaks to its program. They are not for users.
    SettingInfo{"CROSSWARP_PRIVATE_CHECK_LOG", "FILE", "Collects the findings.",
                &Settings::checkLog},
    SettingInfo{"CROSSWARP_PRIVATE_SYSTEM_GL", "LIBRARIES", "The system's EGL drivers.",
                &Settings::systemGl},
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
  if (result.check == "0")
    result.check.clear();
  if (!result.check.empty() && result.device.empty())
    result.device = "cpu";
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

} // namespace cw
