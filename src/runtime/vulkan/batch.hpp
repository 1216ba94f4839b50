// One submission, and all that must last until the device has run it.
//
// A program that waits after each launch mostly repeats its launches. So a batch that is given the
// same dispatch alone twice keeps it in a second command buffer, and from then on submits that.
#pragma once

#include "runtime/stream.hpp"
#include "runtime/vulkan/command_buffer.hpp"
#include "runtime/vulkan/heap.hpp"

namespace cw::runtime::vulkan {

/// Converts a device's timestamps to the clock of trace::now().
class Clock {
public:
  explicit Clock(const Adapter& adapter) : adapter_(adapter) {}

  /// `ticks` are in order, and were all taken between the host's times `after` and `before`.
  std::vector<std::int64_t> convert(std::span<const std::uint64_t> ticks, std::int64_t after,
                                    std::int64_t before);

private:
  const Adapter& adapter_;
  // The last timestamp, and the time that it was given.
  std::uint64_t tick_ = 0;
  std::int64_t time_ = 0;
};

class Batch {
public:
  static constexpr std::uint32_t kMaxWorks = 256;

  Batch(Context& context, Heap& staging);

  /// Does ahead of time what the first command would need.
  void prepare() { commands_.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT); }
  void submit(VkSemaphore semaphore, std::uint64_t value);
  /// Called when the device has run it. It may then take new commands.
  void retire(Clock& clock);

  [[nodiscard]] const Context& context() const { return context_; }
  /// For any command but a dispatch.
  [[nodiscard]] CommandBuffer& commands();

  void dispatch(Dispatch dispatch);
  /// `time` gets the moment at which all earlier commands had ended.
  void stamp(std::int64_t& time);
  /// Host memory that the device can reach until the batch retires.
  const Slice& stage(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t stagedBytes() const { return stagedBytes_; }
  void onRetirement(std::function<void()> action) { actions_.push_back(std::move(action)); }

  Ticket lastTicket = 0; ///< Of the last work that ends in this batch or before it.
  std::uint32_t works = 0;
  bool writesHostMemory = false; ///< Whether the host may see some of it, besides staging.

private:
  struct Repeated {
    Dispatch dispatch;
    bool facesHost;
    bool isKept = false;
  };

  /// Gives the command buffer to submit.
  VkCommandBuffer finish();

  Context& context_;
  Heap& staging_;
  CommandBuffer commands_;
  bool isEmpty_ = true;
  std::optional<Dispatch> lone_; ///< The only command so far, which is not yet recorded.
  std::optional<Repeated> repeated_;
  std::optional<CommandBuffer> kept_;
  Owned<VkQueryPool> queries_;
  std::vector<std::int64_t*> times_;
  std::int64_t submittedAt_ = 0;
  std::vector<std::unique_ptr<Slice>> staged_;
  std::uint64_t stagedBytes_ = 0;
  std::vector<std::function<void()>> actions_;
};

} // namespace cw::runtime::vulkan
