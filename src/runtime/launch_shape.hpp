// From the launch that a user asks for to a grid that the device accepts.
#pragma once

#include "ir/launch.hpp"
#include "runtime/device.hpp"
#include "support/error.hpp"

#include <optional>

namespace cw::runtime {

/// Unused dimensions have size 1 and offset 0. A launch with a size of 0 does nothing.
struct LaunchShape {
  std::uint32_t dimensions = 1;
  ir::GridSize size{1, 1, 1}; ///< In work-items.
  ir::GridSize offset{0, 0, 0};
  std::optional<ir::GroupSize> group; ///< If absent, the kernel's required size, or one is chosen.
  std::uint32_t maxThreads = UINT32_MAX; ///< Of the CPU that work on it at once.
};

/// A launch that is refused. The reason is for APIs that have a code for each.
class LaunchError : public Error {
public:
  enum class Reason : std::uint8_t {
    WrongDevice, ///< The program was not built for the queue's device.
    MissingArgument,
    Dimensions,
    GridSize,
    GridOffset,
    GroupShape,  ///< One dimension of the group is beyond the device's limit.
    GroupSize,   ///< Zero, too large in all, not the required size, or not dividing the grid.
    LocalMemory, ///< More work-group memory than the device has.
  };

  LaunchError(Reason reason, const std::string& message);
  LaunchError(const LaunchError&) = default;
  LaunchError& operator=(const LaunchError&) = default;
  ~LaunchError() override;

  [[nodiscard]] Reason reason() const { return reason_; }

private:
  Reason reason_;
};

/// Checks `shape` and settles its group size. Throws LaunchError.
ir::Grid resolveGrid(const LaunchShape& shape, const ir::KernelInfo& kernel,
                     const DeviceProperties& device);

} // namespace cw::runtime
