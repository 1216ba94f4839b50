// A variant on the device: one shader, and a pipeline for each shape of group that it is run in.
#pragma once

#include "backend/spirv/shader.hpp"
#include "runtime/vulkan/context.hpp"

#include <map>

namespace cw::runtime::vulkan {

class Pipelines final : public LoadedKernel {
public:
  Pipelines(const Context& context, const ir::KernelInfo& kernel, spirv::Shader shader);

  /// No other in the process ever has it.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[nodiscard]] const spirv::Shader& shader() const { return shader_; }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }

  /// Builds it on first use.
  VkPipeline pipeline(const ir::GroupSize& group, std::uint64_t dynamicLocalBytes) const;

  /// The device's copy of the shader's constants, if it has any.
  std::unique_ptr<Memory> constants;

private:
  /// The values of the shader's specialisation constants, by id.
  using Shape = std::array<std::uint32_t, spirv::kDynamicLocalBytesId + 1>;

  [[nodiscard]] Owned<VkPipeline> build(const Shape& shape, VkPipelineCache cache) const;
  [[nodiscard]] Owned<VkPipeline> buildThroughDiskCache(const Shape& shape) const;

  const Context& context_;
  const ir::KernelInfo& kernel_;
  std::uint64_t number_;
  spirv::Shader shader_;
  Owned<VkShaderModule> module_;
  Owned<VkPipelineLayout> layout_;
  mutable std::mutex mutex_;
  mutable std::map<Shape, Owned<VkPipeline>> pipelines_;
};

} // namespace cw::runtime::vulkan
