#include "runtime/discovery.hpp"
#include "tools/commands.hpp"

#include <fmt/core.h>

namespace cw::tools {

void listDevices() {
  constexpr double kGibibyte = 1 << 30;
  for (const runtime::Device* device : runtime::visibleDevices()) {
    const runtime::DeviceProperties& properties = device->properties();
    fmt::print("{:<9} {} ({}), {} compute unit{}, {:.1f} GiB\n", properties.id, properties.model,
               properties.driver, properties.computeUnits, properties.computeUnits == 1 ? "" : "s",
               static_cast<double>(properties.memoryBytes) / kGibibyte);
  }
}

} // namespace cw::tools
