// An argument buffer is a plain struct, with an address or a handle for each resource.
#include "api/metal/library.hpp"
#include "api/metal/resources.hpp"

namespace cw::metal {
namespace {

struct ArgumentEncoder final : MTL::ArgumentEncoder {
  ArgumentEncoder(const Function& function, std::uint64_t index) {
    device_ = function.device();
    const std::vector<std::uint64_t> pairs =
        frontend::metal::numbersOfAttribute(function.info, fmt::format("ids_{}", index));
    if (pairs.empty())
      misuse("buffer {} of kernel '{}' is not an argument buffer", index, function.info.name);
    for (std::size_t at = 0; at + 1 < pairs.size(); at += 2)
      offsets[pairs[at]] = pairs[at + 1];
    for (const ir::ArgumentInfo& argument : function.info.arguments)
      if (argument.kind == ir::ArgumentKind::Buffer && argument.binding == index)
        type = argument.type;
  }

  [[nodiscard]] std::byte* placeOf(std::uint64_t id) const {
    if (!target)
      misuse("setArgumentBuffer must come before its members are set");
    if (!offsets.contains(id))
      misuse("the argument buffer has no member with id {}", id);
    return target->host + start + offsets.at(id);
  }

  void write(std::uint64_t id, std::uint64_t handle) const {
    guarded(nullptr, [&] {
      std::byte* place = placeOf(id);
      if (offsets.at(id) + sizeof handle > type.size)
        misuse("the member with id {} is not a resource", id);
      std::memcpy(place, &handle, sizeof handle);
    });
  }

  std::map<std::uint64_t, std::uint64_t> offsets;
  ir::DataType type;
  StoragePtr target;
  std::uint64_t start = 0;
};

} // namespace

CW_OWN(ArgumentEncoder, ArgumentEncoder)

} // namespace cw::metal

namespace MTL {
using cw::metal::guarded;
using cw::metal::own;

ArgumentEncoder* Function::newArgumentEncoder(NS::UInteger bufferIndex) {
  return guarded(nullptr, [&]() -> ArgumentEncoder* {
    return new cw::metal::ArgumentEncoder(own(this), bufferIndex);
  });
}

NS::UInteger ArgumentEncoder::encodedLength() const {
  return own(this).type.size;
}

NS::UInteger ArgumentEncoder::alignment() const {
  return own(this).type.alignment;
}

void ArgumentEncoder::setArgumentBuffer(const Buffer* buffer, NS::UInteger offset,
                                        NS::UInteger element) {
  guarded(nullptr, [&] {
    own(this).target = nullptr;
    own(this).start =
        own(buffer).part(offset + element * encodedLength(), encodedLength()).offset();
    if (!buffer->storage()->host)
      cw::metal::misuse("the host cannot encode arguments in a private buffer");
    own(this).target = buffer->storage();
  });
}

void* ArgumentEncoder::constantData(NS::UInteger id) {
  return guarded(nullptr, [&] { return own(this).placeOf(id); });
}

void ArgumentEncoder::setBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger id) {
  own(this).write(id, buffer ? buffer->gpuAddress() + offset : 0);
}

void ArgumentEncoder::setTexture(const Texture* texture, NS::UInteger id) {
  own(this).write(id, texture ? texture->gpuResourceID()._impl : 0);
}

void ArgumentEncoder::setSamplerState(const SamplerState* sampler, NS::UInteger id) {
  own(this).write(id, sampler ? sampler->gpuResourceID()._impl : 0);
}

} // namespace MTL
