// Sends the launches of a tight loop to the GPU several at a time.
//
// A launch takes the driver 3.5 µs. Setting a node of a graph takes it 0.3 µs, and the GPU also
// goes from one node to the next sooner. So a stream has one graph, a chain, whose nodes are set
// afresh for each batch. Launches are held back only while they come quickly, with no wait between
// them, and only those of a kernel that the same burst has already run: the GPU then has work
// meanwhile.
#pragma once

#include "runtime/cuda/cuda_kernel.hpp"

#include <chrono>

namespace cw::runtime::cuda {

/// Its owner serialises the calls.
class Burst {
public:
  static constexpr std::size_t kBatchSize = 8;

  explicit Burst(Gpu& gpu) : gpu_(gpu), context_(gpu.context) {}
  ~Burst();
  Burst(const Burst&) = delete;
  Burst& operator=(const Burst&) = delete;

  /// Is told of all work. Returns true if it keeps this for release().
  bool hold(Work& work);

  /// `work` has gone straight to the stream. The driver's first graph takes it 0.5 ms, which is
  /// better spent at a process's first launch than in its first loop. Needs a Context::Scope.
  void noteLaunched(const Work& work);

  /// The program has control again, so the time until its next work is its own.
  void noteReturn() { returned_ = Clock::now(); }

  /// The program waits.
  void end();

  /// The device is lost, and the work that is held may go at any time.
  void abandon() {
    held_.clear();
    hasFailed_ = true;
  }

  [[nodiscard]] bool isFull() const { return held_.size() == kBatchSize; }
  [[nodiscard]] const Work* lastHeld() const { return held_.empty() ? nullptr : held_.back(); }

  /// Launches what is held. A launch that fails gets its error. Needs a Context::Scope.
  void release(StreamHandle stream);

private:
  using Clock = std::chrono::steady_clock;

  struct Node {
    NodeHandle handle = nullptr;
    std::shared_ptr<OpaqueModule> module; ///< Its function must stay loaded.
  };

  void buildGraph(const Work& model);
  void launchGraph(StreamHandle stream);

  Gpu& gpu_;
  const Context& context_;
  Clock::time_point returned_;
  std::uint64_t length_ = 0;
  std::vector<const CudaKernel*> kernels_; ///< Those that this burst has run, the latest last.
  std::vector<Work*> held_;

  GraphHandle graph_ = nullptr;
  std::shared_ptr<OpaqueModule> first_; ///< What the graph itself names.
  ExecutableHandle executable_ = nullptr;
  std::array<Node, kBatchSize> nodes_;
  bool hasFailed_ = false;
};

} // namespace cw::runtime::cuda
