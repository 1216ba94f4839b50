#include "runtime/vulkan/pipelines.hpp"

#include "support/digest.hpp"
#include "support/disk_cache.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <atomic>

namespace cw::runtime::vulkan {
namespace {

std::uint64_t newNumber() {
  static std::atomic<std::uint64_t> count;
  return ++count;
}

} // namespace

Pipelines::Pipelines(const Context& context, const ir::KernelInfo& kernel, spirv::Shader shader)
    : context_(context), kernel_(kernel), number_(newNumber()), shader_(std::move(shader)) {
  {
    const trace::Span span(trace::Chain::Compile, "shader module", kernel.name);
    module_ = CW_VULKAN_CREATE(context, ShaderModule,
                               {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                .codeSize = std::span(shader_.code).size_bytes(),
                                .pCode = shader_.code.data()});
  }
  trace::Span span(trace::Chain::Compile, "pipeline layout", kernel.name);
  span.note("descriptor set layouts", "none: buffers are passed by address");
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  context.adapter.target.pushConstantBytes};
  layout_ = CW_VULKAN_CREATE(context, PipelineLayout,
                             {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                              .pushConstantRangeCount = 1,
                              .pPushConstantRanges = &range});
}

VkPipeline Pipelines::pipeline(const ir::GroupSize& group, std::uint64_t dynamicLocalBytes) const {
  const std::uint64_t dynamic =
      (dynamicLocalBytes + spirv::kLocalGranule - 1) / spirv::kLocalGranule * spirv::kLocalGranule;
  // The runtime has checked what the source declares, but not what emulating sub-groups adds.
  const DeviceProperties& device = context_.adapter.properties;
  if (const std::uint64_t total = shader_.traits.staticLocalBytes + dynamic;
      total > device.localBytes)
    throw Error(ErrorKind::Unsupported,
                fmt::format("kernel '{}' needs {} bytes of work-group memory with its sub-groups "
                            "and barriers emulated, and {} has {}",
                            kernel_.name, total, device.id, device.localBytes));
  const Shape shape{group[0], group[1], group[2],
                    std::max<std::uint32_t>(dynamic, spirv::kLocalGranule)};
  const std::scoped_lock lock(mutex_);
  Owned<VkPipeline>& known = pipelines_[shape];
  if (!known)
    known = buildThroughDiskCache(shape);
  return known.get();
}

Owned<VkPipeline> Pipelines::buildThroughDiskCache(const Shape& shape) const {
  trace::Span span(trace::Chain::Compile, "compute pipeline", kernel_.name);
  const std::string key =
      fmt::format("pipeline\n{}\n{}\n{}", context_.adapter.key,
                  digest(std::as_bytes(std::span(shader_.code))), fmt::join(shape, " "));
  Bytes data = diskCache().get(key).value_or(Bytes());
  span.note("pipeline cache", data.empty() ? "miss" : "hit");
  const auto cache = CW_VULKAN_CREATE(context_, PipelineCache,
                                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = data.size(),
                                       .pInitialData = data.data()});
  Owned<VkPipeline> built = build(shape, cache.get());
  const auto read = [&](std::size_t size, void* bytes) {
    return context_.vk.vkGetPipelineCacheData(context_.device, cache.get(), &size, bytes) ==
                   VK_SUCCESS
               ? size
               : 0;
  };
  if (data.empty()) {
    data.resize(read(0, nullptr));
    if (!data.empty() && read(data.size(), data.data()) == data.size())
      diskCache().put(key, data);
  }
  return built;
}

Owned<VkPipeline> Pipelines::build(const Shape& shape, VkPipelineCache cache) const {
  std::array<VkSpecializationMapEntry, std::tuple_size_v<Shape>> entries{};
  for (std::uint32_t id = 0; id < entries.size(); ++id)
    entries.at(id) = {id, id * std::uint32_t{sizeof id}, sizeof id};
  const VkSpecializationInfo constants{entries.size(), entries.data(), sizeof shape, shape.data()};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroups{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
      .requiredSubgroupSize = ir::kSubgroupSize};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .pNext = shader_.traits.needsSubgroupsOf32 ? &subgroups : nullptr,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module_.get(),
                .pName = kernel_.name.c_str(),
                .pSpecializationInfo = &constants},
      .layout = layout_.get()};
  VkPipeline built = VK_NULL_HANDLE;
  check(context_.vk.vkCreateComputePipelines(context_.device, cache, 1, &info, nullptr, &built),
        "vkCreateComputePipelines");
  return context_.own(built, context_.vk.vkDestroyPipeline);
}

} // namespace cw::runtime::vulkan
