#include "runtime/cpu/host.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

namespace cw::runtime {
namespace {

namespace fs = std::filesystem;

/// Room for the 8,192 processors that Linux can be built for.
using Affinity = std::array<cpu_set_t, 8>;

Affinity processAffinity() {
  Affinity mask{};
  ::sched_getaffinity(::getpid(), sizeof mask, mask.data());
  return mask;
}

/// The first two numbers in a file. One that is missing, or is "max", gives 0.
std::array<std::int64_t, 2> numbersIn(const fs::path& file) {
  std::array<std::int64_t, 2> numbers{};
  std::ifstream(file) >> numbers[0] >> numbers[1];
  return numbers;
}

template <class T>
void tighten(std::optional<T>& limit, std::int64_t amount, std::int64_t unit = 1) {
  if (amount <= 0 || unit <= 0)
    return;
  const auto value = static_cast<T>(((amount - 1) / unit) + 1);
  limit = std::min(limit.value_or(value), value);
}

/// `controllers` is a list such as "cpu,cpuacct", and is empty in version 2.
void applyGroup(const fs::path& group, const std::string& controllers, CgroupLimits& limits) {
  const std::string list = ',' + controllers + ',';
  if (controllers.empty()) {
    const auto [quota, period] = numbersIn(group / "cpu.max");
    tighten(limits.processors, quota, period);
    tighten(limits.memoryBytes, numbersIn(group / "memory.max")[0]);
  }
  if (list.find(",cpu,") != std::string::npos)
    tighten(limits.processors, numbersIn(group / "cpu.cfs_quota_us")[0],
            numbersIn(group / "cpu.cfs_period_us")[0]);
  if (list.find(",memory,") != std::string::npos)
    tighten(limits.memoryBytes, numbersIn(group / "memory.limit_in_bytes")[0]);
}

/// Reads only the first processor's entry, as the kernel takes time over each.
void readProcessor(Host& host) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    const std::string value = colon == std::string::npos ? "" : line.substr(colon + 2);
    if (line.starts_with("model name"))
      host.model = value.substr(0, value.find_last_not_of(' ') + 1);
    else if (line.starts_with("vendor_id"))
      host.vendor = value;
    else if (line.starts_with("cpu MHz"))
      host.megahertz = std::strtoul(value.c_str(), nullptr, 10);
  }
}

Host inspectHost() {
  Host host;
  readProcessor(host);
  const Affinity mask = processAffinity();
  const unsigned allowed = std::max(CPU_COUNT_S(sizeof mask, mask.data()), 1);
  const std::uint64_t installed = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  const CgroupLimits limits = readCgroupLimits("/");
  host.threads = std::min(allowed, limits.processors.value_or(allowed));
  host.memoryBytes = std::min(installed, limits.memoryBytes.value_or(installed));
  host.cacheBytes =
      std::max({::sysconf(_SC_LEVEL2_CACHE_SIZE), ::sysconf(_SC_LEVEL3_CACHE_SIZE), 0L});
  return host;
}

} // namespace

CgroupLimits readCgroupLimits(const fs::path& root) {
  CgroupLimits limits;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    // In a container the mount may be the group itself, and the path then leads nowhere.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    applyGroup(group, controllers, limits);
    for (const fs::path& part : fs::path(path).relative_path())
      applyGroup(group /= part, controllers, limits);
  }
  return limits;
}

const Host& host() {
  static const Host kHost = inspectHost();
  return kHost;
}

void adoptProcessAffinity() {
  const Affinity mask = processAffinity();
  ::sched_setaffinity(0, sizeof mask, mask.data());
}

} // namespace cw::runtime
