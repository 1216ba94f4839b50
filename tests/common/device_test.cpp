#include "common/device_test.hpp"

#include <algorithm>

namespace cw::test {

std::string deviceLabel(const testing::TestParamInfo<runtime::Device*>& info) {
  const runtime::DeviceProperties& device = info.param->properties();
  std::string label = device.id;
  if (device.kind == runtime::DeviceKind::Cpu)
    label += '_' + device.driver;
  std::ranges::replace(label, ':', '_');
  return label;
}

} // namespace cw::test
