#include "api/metal/command_buffer.hpp"

namespace cw::metal {
namespace {

/// One side of a copy.
struct Side {
  StoragePtr storage;
  runtime::Place place;

  [[nodiscard]] Access access(const runtime::Extent& extent, bool writes) const {
    const std::uint64_t first = place.buffer.offset() + place.offset;
    return {storage, writes, first,
            first + runtime::spanOf(extent, runtime::resolvePitch(place.pitch, extent))};
  }
};

/// Metal ignores the pitches that a region does not need.
Side sideOf(const MTL::Buffer* buffer, std::uint64_t offset, const MTL::Size& size = {1, 1, 1},
            runtime::Pitch pitch = {}) {
  const StoragePtr& storage = own(buffer).storage();
  return {storage,
          {storage->memory,
           offset,
           {size.height > 1 ? pitch.row : 0, size.depth > 1 ? pitch.slice : 0}}};
}

Side sideOf(const MTL::Texture* texture, const MTL::Region& region, std::uint64_t level,
            std::uint64_t slice) {
  return {own(texture).storage(), own(texture).placeOf(region, level, slice)};
}

struct BlitEncoder final : MTL::BlitCommandEncoder, Encoder {
  explicit BlitEncoder(CommandBuffer& commands) : Encoder(commands, this, /*isConcurrent=*/false) {
    device_ = commands.device();
  }

  void copy(const Side& from, const Side& to, const runtime::Extent& extent) const {
    if (!extent.empty())
      commands->addCommand(
          {from.access(extent, /*writes=*/false), to.access(extent, /*writes=*/true)},
          [=](runtime::Queue& queue) { queue.copy(from.place, to.place, extent); });
  }
};

} // namespace

CW_OWN(BlitCommandEncoder, BlitEncoder)

} // namespace cw::metal

namespace MTL {
using cw::metal::own;
using cw::metal::sideOf;

BlitCommandEncoder* CommandBuffer::blitCommandEncoder() {
  return (new cw::metal::BlitEncoder(own(this)))->autorelease();
}

void BlitCommandEncoder::fillBuffer(const Buffer* buffer, NS::Range range, std::uint8_t value) {
  own(this).encode([&] {
    if (range.length == 0)
      return;
    const cw::runtime::Buffer part = own(buffer).part(range.location, range.length);
    own(this).commands->addCommand(
        {{buffer->storage(), /*writes=*/true, range.location, range.location + range.length}},
        [=](cw::runtime::Queue& queue) { queue.fill(part, cw::Bytes{std::byte{value}}); });
  });
}

void BlitCommandEncoder::copyFromBuffer(const Buffer* from, N fromOffset, const Buffer* to,
                                        N toOffset, N size) {
  own(this).encode([&] { own(this).copy(sideOf(from, fromOffset), sideOf(to, toOffset), {size}); });
}

void BlitCommandEncoder::copyFromBuffer(const Buffer* from, N offset, N bytesPerRow,
                                        N bytesPerImage, Size size, const Texture* to, N slice,
                                        N level, Origin origin) {
  own(this).encode([&] {
    own(this).copy(sideOf(from, offset, size, {bytesPerRow, bytesPerImage}),
                   sideOf(to, {origin, size}, level, slice), own(to).extentOf(size));
  });
}

void BlitCommandEncoder::copyFromTexture(const Texture* from, N slice, N level, Origin origin,
                                         Size size, const Buffer* to, N offset, N bytesPerRow,
                                         N bytesPerImage) {
  own(this).encode([&] {
    own(this).copy(sideOf(from, {origin, size}, level, slice),
                   sideOf(to, offset, size, {bytesPerRow, bytesPerImage}),
                   own(from).extentOf(size));
  });
}

void BlitCommandEncoder::copyFromTexture(const Texture* from, N fromSlice, N fromLevel,
                                         Origin fromOrigin, Size size, const Texture* to, N toSlice,
                                         N toLevel, Origin toOrigin) {
  own(this).encode([&] {
    if (own(from).extentOf(size).width != own(to).extentOf(size).width)
      cw::metal::misuse("the pixels of two textures of a copy differ in size");
    own(this).copy(sideOf(from, {fromOrigin, size}, fromLevel, fromSlice),
                   sideOf(to, {toOrigin, size}, toLevel, toSlice), own(from).extentOf(size));
  });
}

void BlitCommandEncoder::copyFromTexture(const Texture* from, const Texture* to) {
  own(this).encode([&] {
    for (N level = 0; level < std::min(own(from).mipmapLevelCount(), own(to).mipmapLevelCount());
         ++level) {
      const auto [width, height, depth] = own(from).image.levels()[level].size;
      copyFromTexture(from, 0, level, {0, 0, 0}, {width, height, depth}, to, 0, level, {0, 0, 0});
    }
  });
}

void BlitCommandEncoder::generateMipmaps(const Texture* texture) {
  own(this).encode([&] {
    own(this).commands->addCommand(
        {{own(texture).storage(), /*writes=*/true}},
        [target = NS::RetainPtr(&own(texture))](cw::runtime::Queue& queue) {
          cw::metal::generateMipmaps(*target.get(), queue);
        });
  });
}

} // namespace MTL
