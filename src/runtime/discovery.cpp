#include "runtime/discovery.hpp"

#include "runtime/drivers.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <mutex>

namespace cw::runtime {
namespace {

struct Driver {
  std::string_view kind;
  FoundDevices (*find)(); ///< Null if this build has no back end for the kind.
};

/// The GPU drivers, best first.
constexpr std::array kDrivers{
    Driver{"cuda", findCudaDevices},

    Driver{"vulkan", findVulkanDevices},
};

const FoundDevices& devicesOf(const Driver& driver) {
  static std::mutex mutex;
  static std::map<std::string_view, FoundDevices> found;
  const std::scoped_lock lock(mutex);
  if (!found.contains(driver.kind))
    found[driver.kind] =
        driver.find ? driver.find() : FoundDevices{.whyNone = "this build does not support it"};
  return found[driver.kind];
}

std::vector<Device*> devicesOfKind(std::string_view kind) {
  if (kind == "cpu")
    return {&cpuDevice(settings().cpu)};
  std::vector<Device*> devices;
  for (const auto& device : devicesOf(*std::ranges::find(kDrivers, kind, &Driver::kind)).devices)
    devices.push_back(device.get());
  return devices;
}

std::vector<Device*> hardwareFirst(const std::vector<Device*>& devices) {
  std::vector<Device*> ordered;
  for (const bool software : {false, true})
    for (Device* device : devices)
      if (device->properties().isSoftware == software)
        ordered.push_back(device);
  return ordered;
}

struct DeviceName {
  std::string_view kind;
  std::optional<std::size_t> number;
};

DeviceName parseName(std::string_view name) {
  DeviceName parsed{name.substr(0, name.find(':'))};
  bool valid = parsed.kind == "cpu" || std::ranges::count(kDrivers, parsed.kind, &Driver::kind);
  if (parsed.kind != name) {
    const std::string_view digits = name.substr(parsed.kind.size() + 1);
    const char* end = std::to_address(digits.end());
    const auto result =
        std::from_chars(std::to_address(digits.begin()), end, parsed.number.emplace());
    valid &= result.ec == std::errc() && result.ptr == end;
  }
  if (!valid)
    throw Error(
        ErrorKind::InvalidArgument,
        fmt::format("'{}' is not a device: use cpu, vulkan or cuda, with an optional :N", name));
  return parsed;
}

} // namespace

const std::vector<Device*>& visibleDevices() {
  static const std::vector<Device*> kVisible = [] {
    if (settings().device.empty())
      return allDevices();
    try {
      return std::vector{&findDevice(settings().device)};
    } catch (const Error& error) {
      throw Error(error.kind(),
                  fmt::format("with CROSSWARP_DEVICE={}: {}", settings().device, error.what()));
    }
  }();
  return kVisible;
}

std::vector<Device*> allDevices() {
  std::vector<Device*> devices;
  for (const Driver& driver : kDrivers)
    std::ranges::copy(devicesOfKind(driver.kind), std::back_inserter(devices));
  devices.push_back(&cpuDevice(settings().cpu));
  return hardwareFirst(devices);
}

Device& findDevice(std::string_view name) {
  if (name.empty())
    return *visibleDevices().front();
  const auto [kind, number] = parseName(name);
  std::vector<Device*> devices = devicesOfKind(kind);
  if (devices.empty())
    throw Error(ErrorKind::Unsupported,
                fmt::format("there is no {} device: {}", kind,
                            devicesOf(*std::ranges::find(kDrivers, kind, &Driver::kind)).whyNone));
  if (!number)
    devices = hardwareFirst(devices);
  if (number >= devices.size())
    throw Error(ErrorKind::Unsupported, fmt::format("there is no device {}: the last is {}", name,
                                                    devices.back()->properties().id));
  return *devices[number.value_or(0)];
}

Device& cpuDevice(std::string_view target) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<Device>, std::less<>> devices;
  const std::scoped_lock lock(mutex);
  if (const auto known = devices.find(target); known != devices.end())
    return *known->second;
  // The default target also has a name, and both give the same device.
  const std::shared_ptr<Device> made = makeCpuDevice(target);
  const auto device = devices.try_emplace(made->properties().driver, made).first->second;
  return *devices.try_emplace(std::string(target), device).first->second;
}

} // namespace cw::runtime
