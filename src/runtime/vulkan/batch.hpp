// One command buffer, and all that must last until the device has run it.
#pragma once

#include "runtime/stream.hpp"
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

  /// Does nothing if it has begun already.
  void begin();
  void submit(VkSemaphore semaphore, std::uint64_t value);
  /// Called when the device has run it. It may then begin again.
  void retire(Clock& clock);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] VkCommandBuffer commands() const { return commands_; }

  /// Orders all earlier commands, and their writes, before those of `stages`.
  void barrier(VkPipelineStageFlags stages, VkAccessFlags accesses);
  void bind(VkPipeline pipeline);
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
  Context& context_;
  Heap& staging_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  bool hasBegun_ = false;
  VkPipeline bound_ = VK_NULL_HANDLE;
  Owned<VkQueryPool> queries_;
  std::vector<std::int64_t*> times_;
  std::int64_t submittedAt_ = 0;
  std::vector<std::unique_ptr<Slice>> staged_;
  std::uint64_t stagedBytes_ = 0;
  std::vector<std::function<void()>> actions_;
};

} // namespace cw::runtime::vulkan
