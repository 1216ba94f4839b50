// Which devices there are. A driver is opened only when a device of its kind is asked for.
#pragma once

#include "runtime/device.hpp"

#include <string_view>
#include <vector>

namespace cw::runtime {

/// The devices that CROSSWARP_DEVICE lets programs see, best first. Never empty: throws if the
/// settings are wrong or name a device that is absent.
const std::vector<Device*>& visibleDevices();

/// Every device, best first, whatever CROSSWARP_DEVICE says.
std::vector<Device*> allDevices();

/// The device that "cpu", "vulkan" or "cuda", with an optional ":N", names, whatever
/// CROSSWARP_DEVICE says. With no number, the best of its kind. If `name` is empty, the first
/// visible device. Throws ErrorKind::InvalidArgument for a wrong name, and ErrorKind::Unsupported,
/// with the reason, for a device that is absent.
Device& findDevice(std::string_view name);

/// The CPU with the instruction set or executor that a value of CROSSWARP_CPU names. Throws if the
/// host lacks it.
Device& cpuDevice(std::string_view target);

} // namespace cw::runtime
