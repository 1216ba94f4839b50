// Host memory that can appear at a second address: the one that a driver gives it on importing it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cw::runtime::vulkan {

class HostPages {
public:
  /// Throws ErrorKind::OutOfMemory.
  explicit HostPages(std::size_t bytes);
  ~HostPages();
  HostPages(const HostPages&) = delete;
  HostPages& operator=(const HostPages&) = delete;

  [[nodiscard]] std::byte* start() const { return start_; }

  /// Returns `address`, where the pages now are too, or start() if that is taken. Call it once.
  std::byte* alsoAt(std::uint64_t address);

private:
  std::size_t bytes_;
  std::byte* start_;
  void* second_ = nullptr;
};

} // namespace cw::runtime::vulkan
