// Runs the commands of one MTL::CommandQueue, on that queue's thread.
#pragma once

#include "api/metal/resources.hpp"

namespace cw::metal {

/// What a command does with a resource.
struct Access {
  StoragePtr storage;
  bool writes = false;
  std::uint64_t offset = 0;
  std::uint64_t end = UINT64_MAX;
};

/// Commands always run in order. The checker is told only of the order that Metal promises: that
/// of a serial encoder, of barriers, fences and events, and of tracked resources within a queue.
class Executor {
public:
  explicit Executor(runtime::Device& device) : queue_(device) {}

  /// `host` is what the host had waited for when it committed the command buffer.
  void beginCommandBuffer(const check::Clock& host) { check::join(floor_, host); }
  void beginEncoder(bool isConcurrent);
  void endEncoder();

  /// `command` enqueues one command's work.
  void run(std::span<const Access> accesses, const std::function<void(runtime::Queue&)>& command);

  /// The rest of this encoder comes after what it has done so far.
  void barrier() { before_ = encoder_; }
  /// It comes after `clock` too.
  void waitInEncoder(const check::Clock& clock) { check::join(before_, clock); }
  /// So does everything that follows.
  void waitInQueue(const check::Clock& clock) { check::join(floor_, clock); }
  /// `clock` gets this encoder's commands when it ends.
  void signalAtEnd(check::Clock& clock) { fences_.push_back(&clock); }

  /// Returns when the host can see all results, with the clock of every command so far.
  const check::Clock& drain();

private:
  struct Span {
    std::uint64_t begin = UINT64_MAX;
    std::uint64_t end = 0;
  };
  /// The part of a mirrored buffer that has gone to the device, and the part that must come back.
  struct Moved {
    Span sent;
    Span written;
  };

  void send(const Access& access);
  check::Command placeOf(std::span<const Access> accesses);

  runtime::Queue queue_;
  std::map<StoragePtr, Moved> moved_;

  check::Clock floor_;   ///< Before everything from now on.
  check::Clock before_;  ///< Before the encoder's next command.
  check::Clock encoder_; ///< The encoder's commands.
  check::Clock all_;
  bool isConcurrent_ = false;
  std::vector<Access> tracked_;
  std::vector<check::Clock*> fences_;
};

} // namespace cw::metal
