// A sub-device is its parent with a limit on the threads that run one kernel. Only the CPU has
// them.
#include "api/opencl/device.hpp"
#include "api/opencl/entry.hpp"

namespace cw::opencl {
namespace {

using Partition = std::vector<cl_device_partition_property>;

/// Gives the compute units of each part, and the whole list with its terminator.
std::pair<std::vector<cl_uint>, Partition> parse(const cl_device_partition_property* list,
                                                 cl_uint units) {
  if (list[0] == CL_DEVICE_PARTITION_EQUALLY) {
    require(list[1] > 0 && list[2] == 0, CL_INVALID_VALUE);
    require(list[1] <= units, CL_DEVICE_PARTITION_FAILED);
    return {std::vector<cl_uint>(units / list[1], list[1]), Partition(list, list + 3)};
  }
  require(list[0] == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE);
  std::vector<cl_uint> parts;
  for (const auto* count = list + 1; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++count) {
    require(*count > 0 && *count <= units, CL_INVALID_DEVICE_PARTITION_COUNT);
    parts.push_back(*count);
    units -= *count;
  }
  require(!parts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT);
  Partition partition(list, list + parts.size() + 2);
  partition.push_back(0);
  return {parts, partition};
}

void createSubDevices(Device& device, const cl_device_partition_property* list, cl_uint capacity,
                      cl_device_id* handles, cl_uint* count) {
  require(list && device.maxSubDevices() != 0, CL_INVALID_VALUE);
  const auto [parts, partition] = parse(list, device.computeUnits());
  if (handles) {
    require(capacity >= parts.size(), CL_INVALID_VALUE);
    for (const cl_uint units : parts)
      *handles++ = make<Device>(device, units, partition)->share();
  }
  if (count)
    *count = parts.size();
}

/// Only sub-devices count their references.
template <void (*kChange)(Device&)>
void ifSubDevice(Device& device) {
  if (device.parent())
    kChange(device);
}

} // namespace

void addSubDeviceCalls(cl_icd_dispatch& table) {
  table.clCreateSubDevices = entry<createSubDevices>;
  table.clRetainDevice = table.clRetainDeviceEXT = entry<ifSubDevice<retain<Device>>>;
  table.clReleaseDevice = table.clReleaseDeviceEXT = entry<ifSubDevice<release<Device>>>;
}

} // namespace cw::opencl
