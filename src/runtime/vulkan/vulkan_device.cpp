// A Vulkan driver's GPU as a device.
#include "backend/spirv/compiler.hpp"
#include "ir/coarsening.hpp"
#include "runtime/drivers.hpp"
#include "runtime/vulkan/pipelines.hpp"
#include "runtime/vulkan/vulkan_stream.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace cw::runtime {
namespace vulkan {
namespace {

class VulkanDevice final : public Device {
public:
  explicit VulkanDevice(Adapter adapter)
      : Device(adapter.properties), adapter_(std::move(adapter)) {}

  void checkSupported(const ir::Program& program, const ir::KernelInfo& kernel) const override {
    spirv::checkSupported(program, kernel, adapter_.target);
  }

  /// Tiny groups leave most lanes idle, and a kernel that cannot tell is given larger ones.
  [[nodiscard]] ir::Grid regroup(const ir::KernelInfo& kernel,
                                 const ir::Grid& grid) const override {
    const std::uint32_t rows = grid.group[1] * grid.group[2];
    if (kernel.observesGroups || kernel.communicates || kernel.requiredGroupSize ||
        grid.group[0] * rows >= properties().groupMultiple)
      return grid;
    ir::Grid regrouped = grid;
    regrouped.group[0] =
        std::min<std::uint64_t>(grid.size[0], std::max(kSmallestGroupLimit / rows, grid.group[0]));
    return regrouped;
  }

  [[nodiscard]] ir::LaunchFacts usefulFacts(const ir::KernelInfo& /*kernel*/,
                                            ir::LaunchFacts facts) const override {
    facts.rowMultiple = 1;
    facts.smallBuffers = facts.tallGrid = false;
    facts.bufferAlignment = facts.bufferAlignment >= kWidestAccess ? kWidestAccess : 1;
    return facts;
  }

  [[nodiscard]] std::string compilerKey() const override { return adapter_.key; }

  Bytes compile(const ir::Program& program, const ir::KernelInfo& kernel,
                const ir::LaunchFacts& facts) override {
    const spirv::Shader shader = spirv::compile(program, kernel, facts, adapter_.target);
    // This fills the pipeline cache, so that a variant built in the background holds up no launch.
    // A software driver keeps nothing there, but a coarsened variant must be known to fit.
    if (facts.coarsening ||
        (facts.groupSize && !shader.traits.hasDynamicLocal && !properties().isSoftware))
      Pipelines(open().context, kernel, shader)
          .pipeline(*ir::dispatchedFacts(facts).groupSize,
                    ir::dispatchedLocalBytes(facts.coarsening));
    return serialise(shader);
  }

  std::unique_ptr<LoadedKernel> load(const ir::KernelInfo& kernel, const ir::LaunchFacts& /*facts*/,
                                     ByteView compiled) override {
    const trace::Span span(trace::Chain::Compile, "load", kernel.name);
    auto pipelines =
        std::make_unique<Pipelines>(open().context, kernel, spirv::deserialise(compiled));
    if (!pipelines->shader().constants.empty())
      pipelines->constants = uploadConstants(pipelines->shader());
    return pipelines;
  }

  std::unique_ptr<Memory> allocate(std::uint64_t bytes) override {
    return open().buffers.allocate(bytes);
  }

  /// It never moves.
  std::unique_ptr<Memory> allocateShared(std::uint64_t bytes, Sharing /*sharing*/) override {
    return open().staging.allocate(bytes, /*isShared=*/true);
  }

  std::unique_ptr<Stream> createStream() override {
    return makeStream(open().context, open().staging);
  }

private:
  /// Every driver takes groups of this many work-items.
  static constexpr std::uint32_t kSmallestGroupLimit = 128;
  static constexpr std::uint32_t kWidestAccess = 16;

  struct Open {
    Context context;
    Heap buffers{context, Heap::Use::Buffers};
    Heap staging{context, Heap::Use::Staging};
  };

  Open& open() {
    const std::scoped_lock lock(mutex_);
    if (!open_) {
      const trace::Span span(trace::Chain::Submit, "vkCreateDevice", properties().id);
      open_.reset(new Open{Context(adapter_)}); // NOLINT(modernize-make-unique): it cannot be moved
    }
    return *open_;
  }

  std::unique_ptr<Memory> uploadConstants(const spirv::Shader& shader) {
    Bytes bytes = shader.constants;
    std::unique_ptr<Memory> memory = allocate(bytes.size());
    for (const std::uint64_t place : shader.relocations) {
      std::uint64_t pointer = 0;
      std::memcpy(&pointer, &bytes[place], sizeof pointer);
      pointer += memory->address();
      std::memcpy(&bytes[place], &pointer, sizeof pointer);
    }
    const Pitch pitch{bytes.size(), bytes.size()};
    Work work{.action = CopyWork{{.host = bytes.data(), .pitch = pitch},
                                 {.memory = memory.get(), .pitch = pitch},
                                 {bytes.size()}},
              .ticket = 1};
    const std::unique_ptr<Stream> stream = createStream();
    stream->submit(work);
    stream->wait(work.ticket);
    if (work.error)
      throw Error(*work.error);
    return memory;
  }

  Adapter adapter_;
  std::mutex mutex_;
  std::unique_ptr<Open> open_;
};

} // namespace

FoundDevices findDevices(PFN_vkGetInstanceProcAddr loader) {
  FoundDevices found{.whyNone = "Vulkan's drivers found no GPU"};
  const auto instance = std::make_shared<const Instance>(loader);
  std::vector<Adapter> adapters;
  for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>(
           [&](auto... list) { instance->vkEnumeratePhysicalDevices(instance->handle, list...); }))
    if (const std::optional<Error> error =
            attempt([&] { adapters.push_back(describeAdapter(instance, handle)); }))
      found.whyNone = error->what();
  // Discrete cards, integrated ones, and then software.
  std::ranges::sort(adapters, {}, [](const Adapter& adapter) {
    const DeviceProperties& device = adapter.properties;
    return std::tie(device.isSoftware, device.unifiedMemory, device.model);
  });
  for (Adapter& adapter : adapters) {
    adapter.properties.id = fmt::format("vulkan:{}", found.devices.size());
    found.devices.push_back(std::make_unique<VulkanDevice>(std::move(adapter)));
  }
  return found;
}

} // namespace vulkan

FoundDevices findVulkanDevices() {
  try {
    return vulkan::findDevices(vulkan::systemLoader());
  } catch (const Error& error) {
    return {.whyNone = error.what()};
  }
}

} // namespace cw::runtime
