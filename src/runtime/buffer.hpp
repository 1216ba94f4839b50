// Memory is one table of address ranges. An allocation has a copy on each device that has used it,
// and its contents move to a device when a command there needs them. A Buffer is a view of one.
#pragma once

#include "runtime/device.hpp"

#include <cstdint>
#include <functional>
#include <memory>

namespace cw::runtime {

class Allocation;

struct BufferOptions {
  /// Where to allocate at once, so that a lack of memory is reported now. If null, each device
  /// allocates when a command for it is enqueued.
  Device* device = nullptr;
  /// Copied before the constructor returns. Without it or `hostMemory`, the contents are undefined.
  const void* contents = nullptr;
  /// The caller's memory, which gives the contents. The CPU works in it, and mapping returns it. It
  /// must outlive the allocation.
  void* hostMemory = nullptr;
  /// With `device`: the host may use the memory in place, through hostPointer().
  Sharing sharing = Sharing::None;
  /// Kernels must not write to it. Only the checker enforces that.
  bool isReadOnly = false;
  /// With a cuda `device`: the caller's memory on it, which gives the contents and is used in
  /// place. It must outlive the allocation.
  std::uint64_t deviceMemory = 0;
};

/// Copies share the allocation, which lives until the last of them and the last command that uses
/// it are gone.
class Buffer {
public:
  /// The null buffer. A kernel sees it as a null pointer.
  Buffer() = default;

  /// Throws ErrorKind::InvalidArgument if `size` is 0, and ErrorKind::OutOfMemory.
  explicit Buffer(std::uint64_t size, const BufferOptions& options = {});

  /// The view from `address` on `device` to the end of the allocation that holds it, or null.
  static Buffer containing(const Device& device, std::uint64_t address);

  /// A part of this view. Throws ErrorKind::InvalidArgument if it does not lie inside.
  [[nodiscard]] Buffer slice(std::uint64_t offset, std::uint64_t size) const;

  /// Its address on `device`, where it is allocated if need be. This moves no contents.
  [[nodiscard]] std::uint64_t address(Device& device) const;

  /// Where the host finds it, if it was made with Sharing for `device`.
  [[nodiscard]] std::byte* hostPointer(Device& device) const;

  [[nodiscard]] bool overlaps(const Buffer& other) const;

  /// `callback` runs, on any thread, once the allocation is freed. The last one added runs first.
  void onRelease(std::function<void()> callback) const;

  explicit operator bool() const { return allocation_ != nullptr; }
  [[nodiscard]] Allocation* allocation() const { return allocation_.get(); }
  [[nodiscard]] std::uint64_t offset() const { return offset_; } ///< Into the allocation.
  [[nodiscard]] std::uint64_t size() const { return size_; }

private:
  std::shared_ptr<Allocation> allocation_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
};

} // namespace cw::runtime
