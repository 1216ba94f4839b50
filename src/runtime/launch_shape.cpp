#include "runtime/launch_shape.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::runtime {
namespace {

using Reason = LaunchError::Reason;

/// Back ends may assume that ids and their products fit a signed 64-bit integer with room to spare.
constexpr std::uint64_t kMaxWorkItems = std::uint64_t{1} << 62;

template <class Size>
std::string format(const Size& size, std::uint32_t dimensions) {
  return fmt::format("{}", fmt::join(size.begin(), size.begin() + dimensions, " x "));
}

void checkGrid(const LaunchShape& shape) {
  if (shape.dimensions < 1 || shape.dimensions > 3)
    throw LaunchError(Reason::Dimensions,
                      fmt::format("a grid has 1 to 3 dimensions, not {}", shape.dimensions));
  std::uint64_t items = 1;
  for (unsigned i = 0; i < 3; ++i) {
    if (__builtin_mul_overflow(items, shape.size[i], &items) || items > kMaxWorkItems)
      throw LaunchError(Reason::GridSize, fmt::format("a grid of {} work-items is too large",
                                                      format(shape.size, shape.dimensions)));
    if (shape.offset[i] > UINT64_MAX - shape.size[i])
      throw LaunchError(Reason::GridOffset, "the grid's offset puts its ids beyond 64 bits");
  }
}

void checkGroup(const ir::Grid& grid, const ir::KernelInfo& kernel,
                const DeviceProperties& device) {
  const auto refuse = [&](Reason reason, const std::string& why) {
    throw LaunchError(reason, fmt::format("kernel '{}' cannot run in groups of {}: {}", kernel.name,
                                          format(grid.group, grid.dimensions), why));
  };
  if (kernel.requiredGroupSize && grid.group != *kernel.requiredGroupSize)
    refuse(Reason::GroupSize, "its source requires " + format(*kernel.requiredGroupSize, 3));
  const double items = 1.0 * grid.group[0] * grid.group[1] * grid.group[2];
  if (items == 0)
    refuse(Reason::GroupSize, "a group cannot be empty");
  for (unsigned i = 0; i < 3; ++i)
    if (grid.group[i] > device.maxGroupShape[i])
      refuse(Reason::GroupShape, fmt::format("a group on {} has at most {} work-items in "
                                             "dimension {}",
                                             device.id, device.maxGroupShape[i], i));
  if (items > device.maxGroupSize)
    refuse(Reason::GroupSize,
           fmt::format("a group on {} has at most {} work-items", device.id, device.maxGroupSize));
  for (unsigned i = 0; i < 3; ++i)
    if (!kernel.allowsRaggedGroups && grid.size[i] % grid.group[i] != 0)
      refuse(Reason::GroupSize,
             "they do not divide the grid of " + format(grid.size, grid.dimensions));
}

/// The largest divisor of `size` up to `limit`; one that wastes no lane if there is any.
std::uint32_t bestDivisor(std::uint64_t size, std::uint32_t limit, std::uint32_t multiple) {
  if (size <= limit)
    return std::max<std::uint32_t>(size, 1);
  const std::uint32_t step = size % multiple == 0 && limit >= multiple ? multiple : 1;
  std::uint32_t divisor = limit / step * step;
  while (size % divisor != 0)
    divisor -= step;
  return divisor;
}

ir::GroupSize chooseGroup(const ir::GridSize& size, const DeviceProperties& device) {
  std::uint32_t room = std::min(device.preferredGroupSize, device.maxGroupSize);
  ir::GroupSize group{};
  for (unsigned i = 0; i < 3; ++i) {
    group[i] = bestDivisor(size[i], std::min(room, device.maxGroupShape[i]),
                           i == 0 ? device.groupMultiple : 1);
    room /= group[i];
  }
  return group;
}

} // namespace

LaunchError::LaunchError(Reason reason, const std::string& message)
    : Error(ErrorKind::InvalidArgument, message), reason_(reason) {}

LaunchError::~LaunchError() = default;

ir::Grid resolveGrid(const LaunchShape& shape, const ir::KernelInfo& kernel,
                     const DeviceProperties& device) {
  checkGrid(shape);
  ir::Grid grid{.dimensions = shape.dimensions, .size = shape.size, .offset = shape.offset};
  if (shape.group)
    grid.group = *shape.group;
  else if (kernel.requiredGroupSize)
    grid.group = *kernel.requiredGroupSize;
  else
    grid.group = chooseGroup(shape.size, device);
  checkGroup(grid, kernel, device);
  return grid;
}

} // namespace cw::runtime
