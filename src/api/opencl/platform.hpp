#pragma once

#include "api/opencl/device.hpp"

namespace cw::opencl {

inline constexpr cl_version kVersion = CL_MAKE_VERSION(3, 0, 0);
inline constexpr const char* kVersionText = "OpenCL 3.0 Crosswarp " CROSSWARP_VERSION;
inline constexpr const char* kProfile = "FULL_PROFILE";

/// There is one, and neither it nor its devices are ever destroyed.
class Platform final : public ObjectOf<Platform, cl_platform_id, CL_INVALID_PLATFORM> {
public:
  static Platform& instance();

  /// Null stands for the default platform, which is this one.
  static Platform& from(cl_platform_id handle) {
    return handle ? ObjectOf::from(handle) : instance();
  }

  /// Best first, and perhaps none. Throws if `type` is not a device type.
  static Devices devicesOfType(cl_device_type type);
};

} // namespace cw::opencl
