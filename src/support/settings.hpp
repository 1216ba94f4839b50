// The CROSSWARP_* environment variables. Nothing else in the core reads the environment for them.
#pragma once

#include <span>
#include <string>

namespace cw {

/// A setting that is unset is empty. settings.cpp documents each.
struct Settings {
  std::string device;
  std::string cpu;
  std::string coarsen;
  std::string cacheDir; ///< With the default filled in. Empty if the user has no home.
  std::string compileCap;
  std::string trace;
  std::string check;
  std::string suppress;
  std::string checkLog;
  std::string systemGl;
  std::string dump;
};

struct SettingInfo {
  const char* name;
  const char* values;
  const char* meaning;
  std::string Settings::* field;
};

/// Every setting, for help texts.
std::span<const SettingInfo> settingTable();

/// The environment as it was at the first call.
const Settings& settings();

} // namespace cw
