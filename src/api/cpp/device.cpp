#include "api/cpp/state.hpp"
#include "runtime/discovery.hpp"

#include <map>
#include <mutex>

namespace crosswarp {
namespace {

detail::DeviceState* stateOf(cw::runtime::Device& core) {
  static std::mutex mutex;
  static std::map<cw::runtime::Device*, detail::DeviceState> states;
  const std::scoped_lock lock(mutex);
  return &states.try_emplace(&core, core).first->second;
}

} // namespace

Error::~Error() = default;

Device::Device() : Device(std::string_view()) {}

Device::Device(std::string_view name)
    : state_(detail::translating([&] { return stateOf(cw::runtime::findDevice(name)); })) {}

std::vector<Device> Device::all() {
  std::vector<Device> devices;
  for (cw::runtime::Device* core : detail::translating(cw::runtime::visibleDevices))
    devices.push_back(Device(stateOf(*core)));
  return devices;
}

std::string Device::name() const {
  return state_->core.properties().name();
}

} // namespace crosswarp
