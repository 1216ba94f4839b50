// A Vulkan command buffer, with a pool of its own.
#pragma once

#include "runtime/vulkan/context.hpp"

#include <array>
#include <vector>

namespace cw::runtime::vulkan {

/// All that decides what one dispatch does.
struct Dispatch {
  std::uint64_t owner; ///< Pipelines::number(), since a new pipeline may get an old one's handle.
  VkPipeline pipeline;
  VkPipelineLayout layout;
  std::vector<std::uint64_t> parameters;
  std::array<std::uint32_t, 3> groups;

  bool operator==(const Dispatch&) const = default;
};

class CommandBuffer {
public:
  explicit CommandBuffer(const Context& context);

  /// Forgets the commands of an ended recording. Does nothing during one.
  void begin(VkCommandBufferUsageFlags usage);
  void end();

  [[nodiscard]] VkCommandBuffer handle() const { return handle_; }

  /// Orders all earlier commands, and their writes, before those of `stages`.
  void barrier(VkPipelineStageFlags stages, VkAccessFlags accesses);
  void dispatch(const Dispatch& dispatch);

private:
  const Context* context_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer handle_ = VK_NULL_HANDLE;
  bool isRecording_ = false;
  VkPipeline bound_ = VK_NULL_HANDLE;
};

} // namespace cw::runtime::vulkan
