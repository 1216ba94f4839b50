#pragma once

#include "runtime/buffer.hpp"
#include "runtime/event.hpp"
#include "runtime/kernel.hpp"
#include "runtime/launch_shape.hpp"
#include "runtime/region.hpp"

#include <memory>

namespace cw::runtime {

inline constexpr std::size_t kMaxPatternBytes = 128;

/// One side of a copy: where its first byte is, and how its rows and slices are spaced. Host memory
/// must stay valid until the copy has ended.
struct Place {
  Place(Buffer buffer, std::uint64_t offset = 0, Pitch pitch = {}) // NOLINT(*-explicit-*)
      : buffer(std::move(buffer)), offset(offset), pitch(pitch) {}
  Place(const void* host, std::uint64_t offset = 0, Pitch pitch = {}) // NOLINT(*-explicit-*)
      : host(static_cast<std::byte*>(const_cast<void*>(host))), offset(offset), pitch(pitch) {}

  Buffer buffer;
  std::byte* host = nullptr;
  std::uint64_t offset;
  Pitch pitch;
};

enum class MapAccess : std::uint8_t {
  Read,
  ReadWrite,
  Overwrite, ///< The host will write every byte, so the old contents are not fetched.
};

struct Mapping {
  Buffer buffer;
  MapAccess access = MapAccess::Read;
  std::byte* pointer = nullptr; ///< Usable once `ready` is complete, and until it is unmapped.
  EventPtr ready;
};

/// Runs commands on one device, in order and asynchronously. Any thread may use it.
///
/// A command that is wrong throws at once and enqueues nothing. One that fails later fails its
/// event and every command that names that event in its wait list; the queue goes on with the
/// others.
class Queue {
public:
  explicit Queue(Device& device, bool profiling = false);
  /// Does not wait. Commands that are unfinished still run.
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  [[nodiscard]] Device& device() const;

  /// Applies to the commands enqueued from now on.
  void setProfiling(bool profiling);
  /// A command then follows only its wait list and the barriers before it.
  void setOutOfOrder(bool outOfOrder);

  /// Throws LaunchError. The first launch of a kernel compiles it, and throws if that fails.
  EventPtr launch(const Kernel& kernel, const LaunchShape& shape, WaitList after = {});

  /// At least one side is a buffer. `{bytes}` is the extent of a plain copy. Throws
  /// ErrorKind::InvalidArgument if a box leaves its buffer or the two overlap.
  EventPtr copy(const Place& from, const Place& to, const Extent& extent, WaitList after = {});

  /// The pattern's size is a power of two, at most 128, that divides the buffer's offset and size.
  EventPtr fill(const Buffer& buffer, ByteView pattern, WaitList after = {});

  /// Shows all of `buffer` to the host. This copies nothing if the device works in host memory.
  Mapping map(const Buffer& buffer, MapAccess access, WaitList after = {});
  EventPtr unmap(const Mapping& mapping, WaitList after = {});

  /// Brings buffers to this device before they are needed, with or without their contents.
  EventPtr migrate(std::span<const Buffer> buffers, bool keepContents, WaitList after = {});

  /// Does nothing. Out of order, it follows every earlier command only if `after` is empty.
  EventPtr marker(WaitList after = {});
  /// A marker that later commands follow even if the queue is out of order.
  EventPtr barrier(WaitList after = {});

  /// Starts the commands that the device holds back to form a batch. They would start soon anyway.
  void flush();

  /// Waits for every command enqueued so far. Then throws the first error of a command that the
  /// device itself failed since the last call, if there is one.
  void finish();

private:
  std::shared_ptr<Timeline> timeline_;
};

} // namespace cw::runtime
