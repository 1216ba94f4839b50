// A queue with CUDA's rules: the legacy stream orders itself against the blocking ones, and a
// stream that is capturing adds its work to a graph.
#pragma once

#include "api/cuda/graph.hpp"

namespace cw::cudart {

struct Capture {
  std::shared_ptr<Graph> graph;
  Stream* origin;
  unsigned long long id;
  bool isInvalid = false;
  bool hasEnded = false;
};

/// Where a stream or an event stands in a capture.
struct CapturePoint {
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> after;

  [[nodiscard]] bool isActive() const { return capture && !capture->hasEnded; }
};

class Stream : public std::enable_shared_from_this<Stream> {
public:
  using Command = std::function<runtime::EventPtr(runtime::Queue&, runtime::WaitList)>;

  Stream(Context& context, unsigned flags)
      : context(context), flags(flags), queue_(context.device) {}

  /// Does `action` now, or adds it to the graph that is being captured.
  void submit(Action action);

  runtime::EventPtr enqueue(const Command& command);
  runtime::EventPtr mark(bool timed = false);
  /// Later work waits for `event`.
  void waitFor(runtime::EventPtr event);
  /// Runs `task` in its turn, on a thread of its own and without the lock.
  void runOnHost(std::function<void()> task);

  void synchronise();
  /// The same, ignoring failures.
  void drain();
  [[nodiscard]] bool isIdle() const;
  /// For what cannot be captured.
  void refuseIfCapturing() const;

  Context& context;
  const unsigned flags;
  CapturePoint point;
  runtime::Buffer gridBarrier; ///< Made for the first cooperative launch.

private:
  void followLegacyRules();

  runtime::Queue queue_;
  runtime::EventPtr last_;
  std::vector<runtime::EventPtr> awaited_;
  runtime::EventPtr lastSeenOfLegacy_;
  runtime::EventPtr lastSeenByLegacy_;
};

std::shared_ptr<Stream> createStream(Context& context, unsigned flags);
std::shared_ptr<Stream> streamOf(cudaStream_t handle);
void forgetStreams(const Context& context);

Action hostCall(cudaHostFn_t function, void* data);
Action eventRecord(cudaEvent_t handle);
Action eventWait(cudaEvent_t handle);

} // namespace cw::cudart
