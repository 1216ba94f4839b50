// What this process may use of the machine.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cw::runtime {

struct CgroupLimits {
  std::optional<unsigned> processors; ///< The quota, rounded up.
  std::optional<std::uint64_t> memoryBytes;
};

/// The tightest limits of this process's control groups and their ancestors, of version 1 or 2.
/// `root` holds proc/ and sys/.
CgroupLimits readCgroupLimits(const std::filesystem::path& root);

struct Host {
  std::string model; ///< Linux gives none on AArch64.
  std::string vendor = "unknown";
  std::uint32_t megahertz = 0;
  unsigned threads = 1; ///< The processors in the affinity mask, or the quota if that is less.
  std::uint64_t memoryBytes = 0;
  std::uint64_t cacheBytes = 0;
};

/// As it was at the first call.
const Host& host();

/// Lets this thread run wherever the process may, even if the thread that started it was pinned.
void adoptProcessAffinity();

} // namespace cw::runtime
