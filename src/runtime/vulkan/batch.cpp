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
    : context_(context), staging_(staging),
      pool_(CW_VULKAN_CREATE(context, CommandPool,
                             {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                              .queueFamilyIndex = context.adapter.queueFamily})) {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .commandBufferCount = 1};
  check(context.vk.vkAllocateCommandBuffers(context.device, &info, &commands_),
        "vkAllocateCommandBuffers");
}

void Batch::begin() {
  if (hasBegun_)
    return;
  check(context_.vk.vkResetCommandPool(context_.device, pool_.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(context_.vk.vkBeginCommandBuffer(commands_, &info), "vkBeginCommandBuffer");
  bound_ = VK_NULL_HANDLE;
  works = 0;
  writesHostMemory = false;
  hasBegun_ = true;
}

void Batch::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask =
                                   VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = accesses};
  context_.vk.vkCmdPipelineBarrier(
      commands_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, stages, 0,
      1, &memory, 0, nullptr, 0, nullptr);
}

void Batch::bind(VkPipeline pipeline) {
  if (std::exchange(bound_, pipeline) != pipeline)
    context_.vk.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

void Batch::stamp(std::int64_t& time) {
  constexpr std::uint32_t kQueries = 2 * (kMaxWorks + 1);
  if (!queries_)
    queries_ = CW_VULKAN_CREATE(context_, QueryPool,
                                {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                 .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                 .queryCount = kQueries});
  context_.vk.vkCmdResetQueryPool(commands_, queries_.get(), times_.size(), 1);
  context_.vk.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                  times_.size());
  times_.push_back(&time);
}

const Slice& Batch::stage(std::uint64_t bytes) {
  staged_.push_back(staging_.allocate(bytes));
  stagedBytes_ += bytes;
  return *staged_.back();
}

void Batch::submit(VkSemaphore semaphore, std::uint64_t value) {
  trace::Span span(trace::Chain::Submit, "vkQueueSubmit", context_.adapter.properties.id);
  span.note("commands", std::to_string(works));
  // This holds up no later command of the device's.
  if (writesHostMemory || !staged_.empty())
    barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  hasBegun_ = false;
  check(context_.vk.vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkTimelineSemaphoreSubmitInfo timeline{.sType =
                                                   VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               .signalSemaphoreValueCount = 1,
                                               .pSignalSemaphoreValues = &value};
  submittedAt_ = trace::now();
  context_.submit({.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                   .pNext = &timeline,
                   .commandBufferCount = 1,
                   .pCommandBuffers = &commands_,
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
}

} // namespace cw::runtime::vulkan
