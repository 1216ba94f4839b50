#include "api/metal/command_buffer.hpp"
#include "api/metal/library.hpp"

namespace cw::metal {
namespace {

using ir::ArgumentKind;

constexpr std::uint64_t kMostInlineBytes = 4096;

/// What setBuffer or setBytes has put at an index.
struct Bound {
  StoragePtr storage;
  std::uint64_t offset = 0;
  Bytes bytes;
};

struct Dispatch {
  runtime::Kernel kernel;
  std::vector<Access> accesses;
};

struct ComputeEncoder final : MTL::ComputeCommandEncoder, Encoder {
  ComputeEncoder(CommandBuffer& commands, MTL::DispatchType type)
      : Encoder(commands, this, type == MTL::DispatchTypeConcurrent), type(type) {
    device_ = commands.device();
  }

  /// The pipeline's kernel, with all that is bound now.
  Dispatch prepare(const MTL::Size& group) {
    if (!pipeline)
      misuse("a dispatch comes before setComputePipelineState");
    const ir::KernelInfo& general = pipeline->info();
    const std::uint64_t most = pipeline->mostThreads();
    if (std::max({group.width, group.height, group.depth}) > most ||
        group.width * group.height * group.depth - 1 >= most)
      misuse("a threadgroup of kernel '{}' cannot be {}x{}x{}: it has from 1 to {} threads",
             general.name, group.width, group.height, group.depth, most);
    std::set<std::string> values;
    for (const ir::ArgumentInfo& argument : general.arguments)
      if (const auto bound = buffers.find(argument.binding.value_or(0));
          argument.kind == ArgumentKind::Buffer && bound != buffers.end() &&
          !bound->second.bytes.empty() && !argument.written)
        values.insert(argument.name);

    Dispatch dispatch{pipeline->kernel(values), used};
    for (const StoragePtr& storage : commands->resident())
      dispatch.accesses.push_back({storage, /*writes=*/true});
    if (dispatch.kernel.info().touchesUnknownMemory) {
      std::vector<runtime::Buffer> reachable;
      reachable.reserve(dispatch.accesses.size());
      for (const Access& access : dispatch.accesses)
        reachable.push_back(access.storage->memory);
      dispatch.kernel.setIndirect(std::move(reachable));
    } else {
      dispatch.accesses.clear();
    }
    for (std::size_t index = 0; index < dispatch.kernel.info().arguments.size(); ++index)
      bind(dispatch, index);
    if (dispatch.kernel.localBytes() > device_->maxThreadgroupMemoryLength() + slack(general))
      misuse("kernel '{}' is given {} bytes of threadgroup memory, and the limit is {}",
             general.name, dispatch.kernel.localBytes(), device_->maxThreadgroupMemoryLength());
    return dispatch;
  }

  /// Our alignment of each share of threadgroup memory is not the program's fault.
  static std::uint64_t slack(const ir::KernelInfo& kernel) {
    return ir::kLocalAlignment *
           std::ranges::count(kernel.arguments, ArgumentKind::Local, &ir::ArgumentInfo::kind);
  }

  void bind(Dispatch& dispatch, std::size_t index) {
    runtime::Kernel& kernel = dispatch.kernel;
    const ir::ArgumentInfo& argument = kernel.info().arguments[index];
    // What the kernel never uses need not be bound, nor every element of an array.
    const auto find = [&](const auto& table, const char* attribute) {
      const auto found = table.find(argument.binding.value_or(0));
      if (found == table.end() && (argument.read || argument.written) &&
          !argument.name.ends_with(']'))
        misuse("nothing is bound to [[{}({})]], '{}' of kernel '{}'", attribute,
               argument.binding.value_or(0), argument.name, kernel.info().name);
      return found == table.end() ? decltype(found->second){} : found->second;
    };
    switch (argument.kind) {
    case ArgumentKind::Value: {
      Bytes bytes = find(buffers, "buffer").bytes;
      bytes.resize(argument.size);
      return kernel.setValue(index, bytes);
    }
    case ArgumentKind::Buffer:
      return kernel.setBuffer(index, bufferOf(find(buffers, "buffer"), argument.written, dispatch));
    case ArgumentKind::Local:
      return kernel.setLocal(index, std::max<std::uint64_t>(find(lengths, "threadgroup"), 1));
    case ArgumentKind::Sampler:
      return kernel.setSampler(index, ir::Sampler::of(find(samplers, "sampler")));
    case ArgumentKind::Image:
      if (const NS::SharedPtr<Texture> texture = find(textures, "texture")) {
        dispatch.accesses.push_back({texture->storage(), argument.written});
        return kernel.setImage(index, texture->image);
      }
      const std::uint32_t zero = 0;
      return kernel.setImage(index, runtime::Image({}, {1, 1, 1}, {.contents = &zero}));
    }
  }

  runtime::Buffer bufferOf(const Bound& bound, bool writes, Dispatch& dispatch) {
    if (!bound.bytes.empty())
      return runtime::Buffer(bound.bytes.size(),
                             {.device = &own(device_).device, .contents = bound.bytes.data()});
    if (!bound.storage || bound.offset == bound.storage->memory.size())
      return {};
    dispatch.accesses.push_back({bound.storage, writes, bound.offset});
    return bound.storage->memory.slice(bound.offset, bound.storage->memory.size() - bound.offset);
  }

  MTL::DispatchType type;
  NS::SharedPtr<Pipeline> pipeline;
  std::map<std::uint64_t, Bound> buffers;
  std::map<std::uint64_t, NS::SharedPtr<Texture>> textures;
  std::map<std::uint64_t, ir::Handle> samplers;
  std::map<std::uint64_t, std::uint64_t> lengths;
  std::vector<Access> used; ///< Through argument buffers.
};

runtime::LaunchShape shapeOf(const MTL::Size& threads, const MTL::Size& group) {
  if (std::max({threads.width, threads.height, threads.depth}) > UINT32_MAX)
    misuse("a grid has at most {} threads along each side", UINT32_MAX);
  const auto side = [](NS::UInteger size) { return static_cast<std::uint32_t>(size); };
  return {.dimensions = 3,
          .size = {threads.width, threads.height, threads.depth},
          .group = ir::GroupSize{side(group.width), side(group.height), side(group.depth)}};
}

MTL::Size threadsOf(const MTL::Size& groups, const MTL::Size& group) {
  const auto side = [](std::uint64_t count, std::uint64_t size) {
    return std::min(count, std::uint64_t{1} << 33) * size;
  };
  return {side(groups.width, group.width), side(groups.height, group.height),
          side(groups.depth, group.depth)};
}

} // namespace

CW_OWN(ComputeCommandEncoder, ComputeEncoder)

} // namespace cw::metal

namespace MTL {
using cw::metal::own;

ComputeCommandEncoder* CommandBuffer::computeCommandEncoder(DispatchType type) {
  return (new cw::metal::ComputeEncoder(own(this), type))->autorelease();
}

DispatchType ComputeCommandEncoder::dispatchType() const {
  return own(this).type;
}

void ComputeCommandEncoder::setComputePipelineState(const ComputePipelineState* pipeline) {
  own(this).encode([&] { own(this).pipeline = NS::RetainPtr(&own(pipeline)); });
}

void ComputeCommandEncoder::setBuffer(const Buffer* buffer, NS::UInteger offset,
                                      NS::UInteger index) {
  own(this).buffers[index] = {buffer ? buffer->storage() : nullptr, offset};
}

void ComputeCommandEncoder::setBufferOffset(NS::UInteger offset, NS::UInteger index) {
  own(this).buffers[index].offset = offset;
}

void ComputeCommandEncoder::setBytes(const void* bytes, NS::UInteger length, NS::UInteger index) {
  own(this).encode([&] {
    if (length > cw::metal::kMostInlineBytes || (!bytes && length > 0))
      cw::metal::misuse("setBytes takes up to {} bytes, not at null", cw::metal::kMostInlineBytes);
    own(this).buffers[index] = {.bytes =
                                    cw::copyOf({static_cast<const std::byte*>(bytes), length})};
  });
}

void ComputeCommandEncoder::setTexture(const Texture* texture, NS::UInteger index) {
  if (texture)
    own(this).textures[index] = NS::RetainPtr(&own(texture));
  else
    own(this).textures.erase(index);
}

void ComputeCommandEncoder::setSamplerState(const SamplerState* sampler, NS::UInteger index) {
  if (sampler)
    own(this).samplers[index] = sampler->gpuResourceID()._impl;
  else
    own(this).samplers.erase(index);
}

void ComputeCommandEncoder::setThreadgroupMemoryLength(NS::UInteger length, NS::UInteger index) {
  own(this).lengths[index] = length;
}

void ComputeCommandEncoder::useResource(const Resource* resource, ResourceUsage usage) {
  if (resource)
    own(this).used.push_back({resource->storage(), (usage & ResourceUsageWrite) != 0});
}

void ComputeCommandEncoder::useHeap(const Heap* heap) {
  own(this).encode([&] {
    for (const cw::metal::StoragePtr& storage : own(heap).members.live())
      own(this).used.push_back({storage, /*writes=*/true});
  });
}

void ComputeCommandEncoder::dispatchThreads(Size threads, Size group) {
  own(this).encode([&] {
    cw::metal::Dispatch dispatch = own(this).prepare(group);
    own(this).commands->addCommand(
        std::move(dispatch.accesses),
        [kernel = std::move(dispatch.kernel), shape = cw::metal::shapeOf(threads, group)](
            cw::runtime::Queue& queue) { queue.launch(kernel, shape); });
  });
}

void ComputeCommandEncoder::dispatchThreadgroups(Size groups, Size group) {
  dispatchThreads(cw::metal::threadsOf(groups, group), group);
}

void ComputeCommandEncoder::dispatchThreadgroups(const Buffer* groups, NS::UInteger offset,
                                                 Size group) {
  own(this).encode([&] {
    std::array<std::uint32_t, 3> counts{};
    cw::metal::Dispatch dispatch = own(this).prepare(group);
    const cw::runtime::Buffer source = own(groups).part(offset, sizeof counts);
    dispatch.accesses.push_back({groups->storage(), false, offset, offset + sizeof counts});
    own(this).commands->addCommand(
        std::move(dispatch.accesses),
        [=, kernel = std::move(dispatch.kernel)](cw::runtime::Queue& queue) mutable {
          queue.copy(source, counts.data(), {sizeof counts})->wait();
          queue.launch(kernel,
                       cw::metal::shapeOf(
                           cw::metal::threadsOf({counts[0], counts[1], counts[2]}, group), group));
        });
  });
}

void ComputeCommandEncoder::memoryBarrier(BarrierScope /*scope*/) {
  own(this).encode([&] { own(this).commands->add(&cw::metal::Executor::barrier); });
}

} // namespace MTL
