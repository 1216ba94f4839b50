// The device's side of a queue. A stream sees only work that is valid, whose dependencies on other
// queues have completed and whose data is on the device. It needs no thread and calls nothing back:
// the queue asks it how far it has got.
#pragma once

#include "runtime/device.hpp"
#include "runtime/region.hpp"
#include "support/error.hpp"

#include <optional>
#include <variant>
#include <vector>

namespace cw::runtime {

/// Does nothing, and completes when all earlier work has.
struct MarkerWork {};

struct LaunchWork {
  const ir::KernelInfo* info = nullptr;
  const LoadedKernel* kernel = nullptr;
  ir::Grid grid;                         ///< Never empty.
  Bytes arguments;                       ///< The argument block, with this device's addresses.
  std::uint64_t dynamicLocalBytes = 0;   ///< What the Local arguments' offsets point into.
  std::uint32_t maxThreads = UINT32_MAX; ///< On the CPU.
};

/// At least one side is on the device, and no byte is on both sides.
struct CopyWork {
  struct Side {
    const Memory* memory = nullptr; ///< Null if this side is `host`.
    std::uint64_t offset = 0;       ///< Into `memory`; of any alignment.
    std::byte* host = nullptr;
    Pitch pitch; ///< Never 0.
  };

  Side from;
  Side to;
  Extent extent; ///< Never empty. A contiguous copy has one row.
};

struct FillWork {
  const Memory* memory = nullptr;
  std::uint64_t offset = 0; ///< A multiple of the pattern's size.
  std::uint64_t size = 0;   ///< The same, and never 0.
  Bytes pattern;            ///< Its size is a power of two, at most 128.
};

/// A range that a piece of work may touch.
struct MemoryAccess {
  const Memory* memory = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool read = false;
  bool written = false;
};

/// Counts the work submitted to one stream, from 1.
using Ticket = std::uint64_t;

struct Work {
  std::variant<MarkerWork, LaunchWork, CopyWork, FillWork> action;
  std::vector<MemoryAccess> accesses;
  bool touchesAnything = false; ///< It may read and write beyond `accesses`.
  bool timed = false;           ///< `start` and `end` are wanted.
  Ticket ticket = 0;            ///< One more than that of the last work that submit() accepted.

  // The stream sets these before it reports the ticket as complete.
  std::int64_t start = 0; ///< On the clock of trace::now().
  std::int64_t end = 0;
  std::optional<Error> error; ///< This work failed, but the stream goes on.
};

/// The error with which `action` fails, if it does.
template <class Action>
std::optional<Error> attempt(const Action& action) {
  try {
    action();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorKind::OutOfMemory, "the host is out of memory");
  }
}

/// Work has the effects that it would have if it ran in order. That holds for host memory too: a
/// copy from the host sees what an earlier copy to the host wrote there.
///
/// Calls of submit() never overlap each other. The other three come from any thread at any time,
/// and a thread in wait() must not hold up submit(). When one of them throws, the device is lost
/// and all unfinished work fails with that error. A stream is destroyed only when it is idle or
/// lost.
class Stream {
public:
  Stream() = default;
  virtual ~Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// May hold `work` back to form a batch. `work`, and all that it points to, stays alive until it
  /// is reported as complete. If this throws, the work fails and its ticket is used again.
  virtual void submit(Work& work) = 0;

  /// Starts what was held back.
  virtual void flush() = 0;

  /// The ticket up to which all work is complete: its writes are visible to the host and to other
  /// streams, and its printf output is written. Does not block.
  [[nodiscard]] virtual Ticket poll() = 0;

  /// Starts the work up to `ticket`, and returns when that is complete in the same sense.
  virtual void wait(Ticket ticket) = 0;
};

} // namespace cw::runtime
