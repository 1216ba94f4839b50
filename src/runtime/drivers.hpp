// How each kind of device joins the runtime. discovery.cpp lists these in a table, and calls each
// at most once.
#pragma once

#include "runtime/device.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cw::runtime {

struct FoundDevices {
  std::vector<std::unique_ptr<Device>> devices; ///< Their ids are "KIND:0", "KIND:1" and so on.
  std::string whyNone; ///< For a user who asks for one: "libcuda.so.1 was not found".
};

std::unique_ptr<Device> makeCpuDevice(std::string_view target);

// Neither creates a context, and neither throws when the driver is missing or too old.
FoundDevices findCudaDevices();
FoundDevices findVulkanDevices();

} // namespace cw::runtime
