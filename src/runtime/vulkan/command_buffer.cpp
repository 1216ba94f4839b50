#include "runtime/vulkan/command_buffer.hpp"

#include <span>
#include <utility>

namespace cw::runtime::vulkan {

CommandBuffer::CommandBuffer(const Context& context)
    : context_(&context),
      pool_(CW_VULKAN_CREATE(context, CommandPool,
                             {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                              .queueFamilyIndex = context.adapter.queueFamily})) {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .commandBufferCount = 1};
  check(context.vk.vkAllocateCommandBuffers(context.device, &info, &handle_),
        "vkAllocateCommandBuffers");
}

void CommandBuffer::begin(VkCommandBufferUsageFlags usage) {
  if (isRecording_)
    return;
  check(context_->vk.vkResetCommandPool(context_->device, pool_.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = usage};
  check(context_->vk.vkBeginCommandBuffer(handle_, &info), "vkBeginCommandBuffer");
  bound_ = VK_NULL_HANDLE;
  isRecording_ = true;
}

void CommandBuffer::end() {
  isRecording_ = false;
  check(context_->vk.vkEndCommandBuffer(handle_), "vkEndCommandBuffer");
}

void CommandBuffer::barrier(VkPipelineStageFlags stages, VkAccessFlags accesses) {
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask =
                                   VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = accesses};
  context_->vk.vkCmdPipelineBarrier(
      handle_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, stages, 0, 1,
      &memory, 0, nullptr, 0, nullptr);
}

void CommandBuffer::dispatch(const Dispatch& dispatch) {
  const DeviceFunctions& vk = context_->vk;
  if (std::exchange(bound_, dispatch.pipeline) != dispatch.pipeline)
    vk.vkCmdBindPipeline(handle_, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.pipeline);
  if (const std::span parameters(dispatch.parameters); !parameters.empty())
    vk.vkCmdPushConstants(handle_, dispatch.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          parameters.size_bytes(), parameters.data());
  vk.vkCmdDispatch(handle_, dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
}

} // namespace cw::runtime::vulkan
