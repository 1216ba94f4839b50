// A texture's levels follow one another in one allocation.
#include "api/metal/resources.hpp"

#include <algorithm>
#include <bit>

namespace cw::metal {
namespace {

using runtime::ImageLevel;
using runtime::Texels;

constexpr std::uint64_t kLargestSide = 16384;
constexpr std::uint64_t kMostLayers = 2048;

ir::ImageFormat formatOf(MTL::PixelFormat format) {
  switch (format) {
#define MTL_FORMAT(name, value, channels, fields, encoding)                                        \
  case MTL::PixelFormat##name:                                                                     \
    return {ir::Channels::channels, ir::Fields::fields, ir::Encoding::encoding};
#include <Metal/MTLPixelFormats.def>
  default:
    misuse("there is no pixel format {}", static_cast<std::uint64_t>(format));
  }
}

std::uint64_t facesOf(MTL::TextureType type) {
  return type == MTL::TextureTypeCube || type == MTL::TextureTypeCubeArray ? 6 : 1;
}

std::vector<Texels> sizesOf(const MTL::TextureDescriptor* descriptor) {
  if (!descriptor)
    misuse("a TextureDescriptor is null");
  const MTL::TextureType type = descriptor->textureType();
  const bool isVolume = type == MTL::TextureType3D;
  Texels size{descriptor->width(), descriptor->height(),
              isVolume ? descriptor->depth() : descriptor->arrayLength()};
  const std::uint64_t widest = type == MTL::TextureTypeTextureBuffer ? 1 << 28 : kLargestSide;
  if (std::ranges::min(size) == 0 || size[0] > widest || size[1] > kLargestSide ||
      size[2] > kMostLayers)
    misuse("a texture cannot be {}x{}x{}", size[0], size[1], size[2]);
  if (descriptor->sampleCount() != 1)
    misuse("a texture can have only one sample");
  const std::uint64_t levels = descriptor->mipmapLevelCount();
  if (levels == 0 || levels > 64 ||
      std::max({size[0], size[1], isVolume ? size[2] : 1}) >> (levels - 1) == 0)
    misuse("a texture of this size cannot have {} levels", levels);
  size[2] *= facesOf(type);
  std::vector<Texels> sizes;
  while (sizes.size() < levels) {
    sizes.push_back(size);
    for (unsigned axis = 0; axis < (isVolume ? 3 : 2); ++axis)
      size[axis] = std::max<std::uint64_t>(size[axis] / 2, 1);
  }
  return sizes;
}

std::uint64_t bytesOf(const Texels& size, MTL::PixelFormat format) {
  return size[0] * size[1] * size[2] * formatOf(format).texelBytes();
}

/// The host's side of a copy. Metal ignores the pitches that a region does not need.
runtime::Place hostPlace(const void* bytes, const MTL::Size& size, runtime::Pitch pitch) {
  return {bytes, 0, {size.height > 1 ? pitch.row : 0, size.depth > 1 ? pitch.slice : 0}};
}

/// The mean of the texels of `from` that lie under one of the next level.
Bytes average(const Bytes& from, const Texels& size, const Texels& next, const Texels& at,
              ir::ImageFormat format) {
  std::array<float, 4> sum{};
  for (unsigned corner = 0; corner < 8; ++corner) {
    std::uint64_t index = 0;
    for (const unsigned axis : {2, 1, 0})
      index = index * size[axis] +
              (size[axis] == next[axis] ? at[axis] : 2 * at[axis] + (corner >> axis & 1));
    const runtime::Colour colour = runtime::decodeTexel(&from[index * format.texelBytes()], format);
    for (unsigned channel = 0; channel < 4; ++channel)
      sum[channel] += std::bit_cast<float>(colour[channel]) / 8;
  }
  return runtime::encodeTexel(std::bit_cast<runtime::Colour>(sum), format);
}

} // namespace

Texture::Texture(StoragePtr storage, MTL::TextureType type, MTL::PixelFormat format,
                 MTL::TextureUsage usage, std::vector<ImageLevel> levels)
    : type(type), format(format), uses(usage), image(formatOf(format), std::move(levels)) {
  device_ = &storage->device;
  storage_ = std::move(storage);
}

runtime::Place Texture::placeOf(const MTL::Region& region, std::uint64_t level,
                                std::uint64_t slice) const {
  if (level >= image.levels().size())
    misuse("the texture has no level {}", level);
  const auto& [texels, size, pitch] = image.levels()[level];
  const Texels first{region.origin.x, region.origin.y, region.origin.z + slice};
  const Texels count{region.size.width, region.size.height, region.size.depth};
  for (unsigned axis = 0; axis < 3; ++axis)
    if (first[axis] > size[axis] || count[axis] > size[axis] - first[axis])
      misuse("the region leaves the texture, which is {}x{}x{}", size[0], size[1], size[2]);
  return {texels,
          first[0] * image.format().texelBytes() + first[1] * pitch.row + first[2] * pitch.slice,
          pitch};
}

void generateMipmaps(const Texture& texture, runtime::Queue& queue) {
  const ir::ImageFormat format = texture.image.format();
  if (format.isInteger())
    misuse("the levels of a texture of integers cannot be generated");
  const auto extentOf = [&](const Texels& size) {
    return texture.extentOf({size[0], size[1], size[2]});
  };
  const std::vector<ImageLevel>& levels = texture.image.levels();
  Bytes texels(bytesOf(levels[0].size, texture.format));
  queue.copy({levels[0].texels, 0, levels[0].pitch}, texels.data(), extentOf(levels[0].size))
      ->wait();
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const auto& [memory, size, pitch] = levels[level];
    Bytes next;
    for (std::uint64_t index = 0; index < size[0] * size[1] * size[2]; ++index)
      std::ranges::copy(
          average(texels, levels[level - 1].size, size,
                  {index % size[0], index / size[0] % size[1], index / size[0] / size[1]}, format),
          std::back_inserter(next));
    texels = std::move(next);
    queue.copy(texels.data(), {memory, 0, pitch}, extentOf(size))->wait();
  }
}

} // namespace cw::metal

namespace MTL {
using cw::metal::guarded;
using cw::metal::own;

TextureDescriptor* TextureDescriptor::texture2DDescriptor(PixelFormat format, NS::UInteger width,
                                                          NS::UInteger height, bool isMipmapped) {
  TextureDescriptor* descriptor = alloc()->autorelease();
  descriptor->pixelFormat_ = format;
  descriptor->width_ = width;
  descriptor->height_ = height;
  descriptor->mipmapLevelCount_ = isMipmapped ? std::bit_width(std::max(width, height)) : 1;
  return descriptor;
}

TextureDescriptor* TextureDescriptor::textureCubeDescriptor(PixelFormat format, NS::UInteger size,
                                                            bool isMipmapped) {
  TextureDescriptor* descriptor = texture2DDescriptor(format, size, size, isMipmapped);
  descriptor->textureType_ = TextureTypeCube;
  return descriptor;
}

TextureDescriptor* TextureDescriptor::textureBufferDescriptor(PixelFormat format,
                                                              NS::UInteger width,
                                                              ResourceOptions options,
                                                              TextureUsage usage) {
  TextureDescriptor* descriptor = texture2DDescriptor(format, width, 1, false);
  descriptor->textureType_ = TextureTypeTextureBuffer;
  descriptor->usage_ = usage;
  descriptor->setResourceOptions(options);
  return descriptor;
}

SizeAndAlign Device::heapTextureSizeAndAlign(const TextureDescriptor* descriptor) const {
  return guarded(nullptr, [&] {
    SizeAndAlign total{0, 256};
    for (const cw::runtime::Texels& size : cw::metal::sizesOf(descriptor))
      total.size += cw::metal::bytesOf(size, descriptor->pixelFormat());
    return total;
  });
}

Texture* Device::newTexture(const TextureDescriptor* descriptor) {
  return guarded(nullptr, [&]() -> Texture* {
    const std::uint64_t total = heapTextureSizeAndAlign(descriptor).size;
    if (total == 0)
      return nullptr;
    const auto storage =
        allocate(own(this), total, descriptor->resourceOptions(), /*forHost=*/false);
    std::vector<cw::runtime::ImageLevel> levels;
    std::uint64_t offset = 0;
    for (const cw::runtime::Texels& size : cw::metal::sizesOf(descriptor)) {
      levels.push_back({storage->memory.slice(offset, total - offset), size});
      offset += cw::metal::bytesOf(size, descriptor->pixelFormat());
    }
    return new cw::metal::Texture(storage, descriptor->textureType(), descriptor->pixelFormat(),
                                  descriptor->usage(), std::move(levels));
  });
}

Texture* Buffer::newTexture(const TextureDescriptor* descriptor, NS::UInteger offset,
                            NS::UInteger bytesPerRow) {
  return guarded(nullptr, [&]() -> Texture* {
    const cw::runtime::Texels size = cw::metal::sizesOf(descriptor).front();
    return new cw::metal::Texture(
        storage_, descriptor->textureType(), descriptor->pixelFormat(), descriptor->usage(),
        {{own(this).part(offset, length() - offset), size, {bytesPerRow}}});
  });
}

Texture* Texture::newTextureView(PixelFormat format) {
  return newTextureView(format, textureType(), {0, mipmapLevelCount()},
                        {0, arrayLength() * cw::metal::facesOf(textureType())});
}

Texture* Texture::newTextureView(PixelFormat format, TextureType type, NS::Range levels,
                                 NS::Range slices) {
  return guarded(nullptr, [&]() -> Texture* {
    const cw::metal::Texture& whole = own(this);
    if (cw::metal::formatOf(format).texelBytes() != whole.image.format().texelBytes())
      cw::metal::misuse("a view's pixels must have the size of the texture's");
    std::vector<cw::runtime::ImageLevel> parts;
    for (NS::UInteger level = levels.location; parts.size() < levels.length; ++level) {
      const std::uint64_t offset =
          whole.placeOf({0, 0, 0, 1, 1, slices.length}, level, slices.location).offset;
      auto& [texels, size, pitch] = parts.emplace_back(whole.image.levels()[level]);
      texels = texels.slice(offset, texels.size() - offset);
      size[2] = type == TextureType3D ? size[2] : slices.length;
    }
    return new cw::metal::Texture(storage_, type, format, usage(), std::move(parts));
  });
}

TextureType Texture::textureType() const {
  return own(this).type;
}
PixelFormat Texture::pixelFormat() const {
  return own(this).format;
}
TextureUsage Texture::usage() const {
  return own(this).uses;
}
NS::UInteger Texture::width() const {
  return own(this).image.levels()[0].size[0];
}
NS::UInteger Texture::height() const {
  return own(this).image.levels()[0].size[1];
}
NS::UInteger Texture::mipmapLevelCount() const {
  return own(this).image.levels().size();
}

NS::UInteger Texture::depth() const {
  return textureType() == TextureType3D ? own(this).image.levels()[0].size[2] : 1;
}

NS::UInteger Texture::arrayLength() const {
  return own(this).image.levels()[0].size[2] / depth() / cw::metal::facesOf(textureType());
}

ResourceID Texture::gpuResourceID() const {
  return guarded(nullptr,
                 [&] { return ResourceID{own(this).image.handle(storage_->device.device)}; });
}

void Texture::replaceRegion(Region region, NS::UInteger level, NS::UInteger slice,
                            const void* bytes, NS::UInteger bytesPerRow,
                            NS::UInteger bytesPerImage) {
  guarded(nullptr, [&] {
    own(device())
        .transfers
        .copy(cw::metal::hostPlace(bytes, region.size, {bytesPerRow, bytesPerImage}),
              own(this).placeOf(region, level, slice), own(this).extentOf(region.size))
        ->wait();
  });
}

void Texture::getBytes(void* bytes, NS::UInteger bytesPerRow, NS::UInteger bytesPerImage,
                       Region region, NS::UInteger level, NS::UInteger slice) {
  guarded(nullptr, [&] {
    own(device())
        .transfers
        .copy(own(this).placeOf(region, level, slice),
              cw::metal::hostPlace(bytes, region.size, {bytesPerRow, bytesPerImage}),
              own(this).extentOf(region.size))
        ->wait();
  });
}

} // namespace MTL
