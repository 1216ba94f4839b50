#include "runtime/discovery.hpp"
#include "support/error.hpp"
#include "support/settings.hpp"
#include "tools/commands.hpp"

#include <fmt/core.h>

#include <array>

namespace cw::tools {
namespace {

struct Remedy {
  std::string_view kind;
  std::string_view needs;
};

constexpr std::array kRemedies{
    Remedy{"cuda", "an NVIDIA GPU of sm_70 or later, and NVIDIA's driver 525 or later. In a "
                   "container, pass the GPU in: docker run --gpus all"},
    Remedy{"vulkan", "Vulkan's loader and a driver for Vulkan 1.2. On Debian: apt install "
                     "libvulkan1 mesa-vulkan-drivers"},
};

/// On standard error, so that each line of the output is a device.
void explainAbsences() {
  std::fflush(stdout);
  if (!settings().device.empty()) {
    fmt::print(stderr, "\nOther devices are hidden, since the settings choose {}.\n",
               settings().device);
    return;
  }
  for (const Remedy& remedy : kRemedies) {
    try {
      runtime::findDevice(remedy.kind);
    } catch (const Error& absence) {
      fmt::print(stderr, "\n{}\n  It needs {}\n", absence.what(), remedy.needs);
    }
  }
}

} // namespace

void listDevices() {
  constexpr double kGibibyte = 1 << 30;
  for (const runtime::Device* device : runtime::visibleDevices()) {
    const runtime::DeviceProperties& properties = device->properties();
    fmt::print("{:<9} {} ({}), {} compute unit{}, {:.1f} GiB\n", properties.id, properties.model,
               properties.driver, properties.computeUnits, properties.computeUnits == 1 ? "" : "s",
               static_cast<double>(properties.memoryBytes) / kGibibyte);
  }
  explainAbsences();
}

} // namespace cw::tools
