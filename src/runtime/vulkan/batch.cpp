#include "runtime/vulkan/batch.hpp"

#include "support/trace.hpp"

#include <algorithm>
#include <utility>

namespace cw::runtime::vulkan {

/// The device's clock gives the intervals. They are moved only as far as the host's times demand.
std::vector<std::int64_t> Clock::convert(std::span<const std::uint64_t> ticks, std::int64_t after,
                                         std::int64_t before) {
  const auto between = [&](std::uint64_t from, std::uint64_t to) {
    const auto spare = 64 - adapter_.timestampBits;
    const auto elapsed = static_cast<std::int64_t>((to - from) << spare) >> spare;
    return static_cast<std::int64_t>(static_cast<double>(std::max<std::int64_t>(elapsed, 0)) *
                                     adapter_.nanosecondsPerTick);
  };
  const std::int64_t expected = time_ == 0 ? after : time_ + between(tick_, ticks.front());
  const std::int64_t first =
      std::max(after, std::min(expected, before - between(ticks.front(), ticks.back())));
  std::vector<std::int64_t> times;
  for (const std::uint64_t tick : ticks)
    times.push_back(first + between(ticks.front(), tick));
  tick_ = ticks.back();
  time_ = times.back();
  return times;
}

Batch::Batch(Context& context, Heap& staging)
    : context_(context), staging_(staging), commands_(context) {}

CommandBuffer& Batch::commands() {
  prepare();
  isEmpty_ = false;
  if (const std::optional<Dispatch> first = std::exchange(lone_, std::nullopt))
    commands_.dispatch(*first);
  return commands_;
}

void Batch::dispatch(Dispatch dispatch) {
  if (std::exchange(isEmpty_, false))
    lone_ = std::move(dispatch);
  else
    commands().dispatch(dispatch);
}

void Batch::stamp(std::int64_t& time) {
  constexpr std::uint32_t kQueries = 2 * (kMaxWorks + 1);
  if (!queries_)
    queries_ = CW_VULKAN_CREATE(context_, QueryPool,
                                {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                 .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                 .queryCount = kQueries});
  VkCommandBuffer handle = commands().handle();
  context_.vk.vkCmdResetQueryPool(handle, queries_.get(), times_.size(), 1);
  context_.vk.vkCmdWriteTimestamp(handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                  times_.size());
  times_.push_back(&time);
}

const Slice& Batch::stage(std::uint64_t bytes) {
  staged_.push_back(staging_.allocate(bytes));
  stagedBytes_ += bytes;
  return *staged_.back();
}

VkCommandBuffer Batch::finish() {
  const bool facesHost = writesHostMemory || !staged_.empty();
  const auto end = [&](CommandBuffer& buffer) {
    // This holds up no later command of the device's.
    if (facesHost)
      buffer.barrier(VK_PIPELINE_STAGE_HOST_BIT,
                     VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    buffer.end();
  };
  if (!repeated_ || lone_ != repeated_->dispatch || facesHost != repeated_->facesHost) {
    if (lone_)
      repeated_ = {*lone_, facesHost};
    end(commands());
    return commands_.handle();
  }
  if (!kept_)
    kept_.emplace(context_);
  if (!std::exchange(repeated_->isKept, true)) {
    kept_->begin(0);
    kept_->dispatch(repeated_->dispatch);
    end(*kept_);
  }
  return kept_->handle();
}

void Batch::submit(VkSemaphore semaphore, std::uint64_t value) {
  trace::Span span(trace::Chain::Submit, "vkQueueSubmit", context_.adapter.properties.id);
  span.note("commands", std::to_string(works));
  VkCommandBuffer commands = finish();
  const VkTimelineSemaphoreSubmitInfo timeline{.sType =
                                                   VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .signalSemaphoreValueCount = 1,
                                               .pSignalSemaphoreValues = &value};
  submittedAt_ = trace::now();
  context_.submit({.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                   .pNext = &timeline,
                   .commandBufferCount = 1,
                   .pCommandBuffers = &commands,
                   .signalSemaphoreCount = 1,
                   .pSignalSemaphores = &semaphore});
}

void Batch::retire(Clock& clock) {
  if (!times_.empty()) {
    std::vector<std::uint64_t> ticks(times_.size());
    check(context_.vk.vkGetQueryPoolResults(
              context_.device, queries_.get(), 0, ticks.size(), std::span(ticks).size_bytes(),
              ticks.data(), sizeof ticks[0], VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "vkGetQueryPoolResults");
    const std::vector<std::int64_t> times = clock.convert(ticks, submittedAt_, trace::now());
    for (std::size_t index = 0; index < times.size(); ++index)
      *times_[index] = times[index];
  }
  for (const auto& action : actions_)
    action();
  times_.clear();
  actions_.clear();
  staged_.clear();
  stagedBytes_ = 0;
  works = 0;
  writesHostMemory = false;
  isEmpty_ = true;
  lone_.reset();
}

} // namespace cw::runtime::vulkan
