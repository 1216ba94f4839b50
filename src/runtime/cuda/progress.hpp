// Follows how far the GPU has got in one stream, and does what the host must do at each point.
//
// Recording an event and asking about it cost about as much as a launch, so only some work is
// followed by one. The rest is known to be complete at the next event, or when the stream is idle.
#pragma once

#include "runtime/cuda/gpu.hpp"
#include "runtime/stream.hpp"

#include <array>
#include <deque>

namespace cw::runtime::cuda {

/// A point in a stream.
struct Checkpoint {
  Ticket ticket = 0; ///< The last work that lies wholly before it.
  /// Runs on the host when it is reached, before `ticket` counts as complete.
  std::function<void()> then;
  /// Pinned memory, which is held until then.
  std::unique_ptr<Memory> staging;
  std::uint64_t stagedBytes = 0;
  /// The host memory that `then` writes lies within this.
  ByteView written;
  /// The work to give the time since Progress::startTiming().
  Work* timed = nullptr;
};

/// Its owner serialises the calls, and holds a Context::Scope during them.
class Progress {
public:
  explicit Progress(Gpu& gpu);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  [[nodiscard]] const Driver& driver() const { return context_.driver; }
  [[nodiscard]] StreamHandle stream() const { return stream_; }
  [[nodiscard]] Ticket completed() const { return completed_; }

  void noteSubmitted(Ticket ticket) { submitted_ = ticket; }
  /// How much work has been submitted since the last checkpoint, and is not known to be complete.
  [[nodiscard]] Ticket unmarked() const { return submitted_ - std::max(marked_, completed_); }

  void startTiming();
  void add(Checkpoint checkpoint);

  /// Passes the checkpoints that have been reached.
  void poll();

  /// Blocks until the next checkpoint is reached, or all work if there is none, and passes it.
  /// `lock` is released meanwhile, if there is one.
  void waitForNext(std::unique_lock<std::mutex>* lock = nullptr);

  /// Blocks until the stream is idle, and passes every checkpoint.
  void drain();

  [[nodiscard]] std::uint64_t stagedBytes() const { return stagedBytes_; }
  [[nodiscard]] bool willWrite(ByteView host) const;

private:
  struct Entry {
    Checkpoint checkpoint;
    EventHandle start;
    EventHandle event;
  };

  EventHandle record(bool timed);
  void passFirst();
  [[nodiscard]] Result waitUntilIdle(std::unique_lock<std::mutex>* lock);
  void checkWait(Result result);
  [[nodiscard]] bool isDone(Result answer);

  Context& context_;
  StreamHandle stream_ = nullptr;
  std::unique_ptr<Memory> beacon_; ///< Pinned. The GPU counts the waits that it has reached in it.
  std::uint32_t waits_ = 0;
  std::deque<Entry> entries_;
  std::uint64_t passed_ = 0; ///< The number of entries that have gone.
  std::uint64_t stagedBytes_ = 0;
  EventHandle start_ = nullptr;
  std::vector<EventHandle> events_;
  std::array<std::vector<EventHandle>, 2> spareEvents_; ///< Untimed, and timed.

  Ticket submitted_ = 0;
  Ticket marked_ = 0;
  Ticket completed_ = 0;
};

} // namespace cw::runtime::cuda
