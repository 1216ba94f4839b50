#pragma once

#include "api/opencl/object.hpp"
#include "frontend/opencl/extensions.hpp"
#include "runtime/device.hpp"

#include <span>
#include <vector>

namespace cw::opencl {

inline constexpr cl_uint kMaxDimensions = 3;
/// An out-of-order queue allows any order, and ours keeps the one that it was given.
inline constexpr cl_command_queue_properties kSupportedQueueFlags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

class Device final : public ObjectOf<Device, cl_device_id, CL_INVALID_DEVICE> {
public:
  /// It is never destroyed.
  explicit Device(runtime::Device& core)
      : core_(core), computeUnits_(core.properties().computeUnits) {
    retain();
  }

  /// A sub-device.
  Device(Device& parent, cl_uint computeUnits, std::vector<cl_device_partition_property> partition)
      : core_(parent.core_), computeUnits_(computeUnits), parent_(parent),
        partition_(std::move(partition)) {}

  [[nodiscard]] cl_uint computeUnits() const { return computeUnits_; }
  [[nodiscard]] const Ref<Device>& parent() const { return parent_; }
  [[nodiscard]] const auto& partition() const { return partition_; }
  [[nodiscard]] cl_uint maxSubDevices() const {
    return type() == CL_DEVICE_TYPE_CPU && computeUnits_ > 1 ? computeUnits_ : 0;
  }

  [[nodiscard]] runtime::Device& core() const { return core_; }
  [[nodiscard]] const runtime::DeviceProperties& properties() const { return core_.properties(); }

  [[nodiscard]] cl_device_type type() const {
    return properties().kind == runtime::DeviceKind::Cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  }

  /// Whether it has shared virtual memory, and whether that is all of the host's.
  [[nodiscard]] bool sharesMemory() const { return properties().sharesAddresses; }
  [[nodiscard]] bool sharesAllMemory() const { return core_.usesHostMemory(); }

private:
  runtime::Device& core_;
  cl_uint computeUnits_;
  Ref<Device> parent_;
  std::vector<cl_device_partition_property> partition_{0};
};

bool offers(const runtime::DeviceProperties& device, const frontend::opencl::Extension& extension);

using Devices = std::vector<Device*>;

/// The position of `device`. Throws CL_INVALID_DEVICE if it has none.
std::size_t indexOf(const Devices& devices, const Device& device);

/// The devices that `handles` name, each of which must be in `allowed`; with no handles, `allowed`.
Devices selectDevices(std::span<const cl_device_id> handles, const Devices& allowed);

} // namespace cw::opencl
