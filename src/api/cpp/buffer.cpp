#include "api/cpp/state.hpp"

#include <fmt/format.h>

namespace crosswarp::detail {
namespace {

cw::runtime::Buffer allocate(DeviceState& device, std::size_t count, std::size_t size,
                             const void* contents) {
  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes))
    throw Error(fmt::format("cannot allocate {} elements of {} bytes", count, size));
  if (bytes == 0)
    return {};
  cw::runtime::Buffer buffer(bytes, {.device = &device.core, .contents = contents});
  if (!contents)
    device.setUp.fill(buffer, std::array{std::byte{}})->wait();
  return buffer;
}

} // namespace

UntypedBuffer::UntypedBuffer(const Device& device, ElementType type, std::size_t count,
                             const void* contents)
    : state_(std::make_shared<BufferState>(BufferState{
          translating([&] { return allocate(Access::state(device), count, type.size, contents); }),
          type})) {}

UntypedBuffer UntypedBuffer::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first)
    throw Error(fmt::format("{} elements from element {} do not lie inside a buffer of {}", count,
                            first, size()));
  const auto& [core, type] = Access::state(*this);
  return Access::make<UntypedBuffer>(BufferState{
      count == 0 ? cw::runtime::Buffer() : core.slice(first * type.size, count * type.size), type});
}

std::size_t UntypedBuffer::size() const {
  const auto& [core, type] = Access::state(*this);
  return core.size() / type.size;
}

} // namespace crosswarp::detail
