#include "runtime/image.hpp"

#include "ir/launch.hpp"
#include "ir/texel.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>

namespace cw::runtime {
namespace {

bool exists(ImageFormat format) {
  using enum ir::Fields;
  using enum ir::Encoding;
  const unsigned count = format.fieldCount();
  if (format.encoding == Srgb && ir::texel::fieldsOf(format.channels).w < 3)
    return false;
  switch (format.fields) {
  case Bits8:
    return count != 3 && format.encoding != Float;
  case Bits16:
    return count != 3 && format.encoding != Srgb;
  case Bits32:
    return format.isInteger() || format.encoding == Float;
  case Bits565:
    return count == 3 && format.encoding == Unorm;
  case Bits5551:
  case Bits1010102:
    return count >= 3 && format.encoding < Float;
  default:
    return count == 3 && format.encoding == Float;
  }
}

Extent extentOf(const Texels& size, ImageFormat format) {
  if (!exists(format))
    throw Error(ErrorKind::InvalidArgument, "there is no such image format");
  if (std::ranges::min(size) == 0 || std::ranges::max(size) > kMaxImageExtent)
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("an image cannot be {}: each size must be from 1 to {}",
                            fmt::join(size, "x"), kMaxImageExtent));
  return {size[0] * format.texelBytes(), size[1], size[2]};
}

void resolve(ImageLevel& level, ImageFormat format) {
  const Extent extent = extentOf(level.size, format);
  level.pitch = resolvePitch(level.pitch, extent);
  level.texels = level.texels.slice(0, spanOf(extent, level.pitch));
  const unsigned alignment = 1U << std::countr_zero(format.texelBytes());
  if ((level.texels.offset() | level.pitch.row | level.pitch.slice) % alignment != 0)
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("the offset and pitches of this image must be multiples of {} bytes",
                            alignment));
}

ImageLevel allocateLevel(ImageFormat format, const Texels& size, const BufferOptions& options) {
  const Extent extent = extentOf(size, format);
  return {Buffer(spanOf(extent, resolvePitch({}, extent)), options), size};
}

} // namespace

struct Image::State {
  ImageFormat format;
  std::vector<ImageLevel> levels;
  ImageSampling sampling;
  std::mutex mutex;
  std::map<const Device*, Buffer> descriptors;
};

Image::Image(ImageFormat format, std::vector<ImageLevel> levels, const ImageSampling& sampling) {
  if (levels.empty())
    throw Error(ErrorKind::InvalidArgument, "an image needs at least one level");
  for (ImageLevel& level : levels)
    resolve(level, format);
  state_ = std::make_shared<State>(format, std::move(levels), sampling);
}

Image::Image(ImageFormat format, const Texels& size, const BufferOptions& options)
    : Image(format, std::vector{allocateLevel(format, size, options)}) {}

ImageFormat Image::format() const {
  return state_->format;
}

const std::vector<ImageLevel>& Image::levels() const {
  return state_->levels;
}

ir::Handle Image::handle(Device& device) const {
  const bool isLarge = std::ranges::any_of(levels(), [](const ImageLevel& level) {
    return level.texels.size() > ir::kSmallBufferBytes;
  });
  return (descriptors(device).address(device) & ir::kDescriptorMask) | format().bits() |
         (isLarge ? ir::kLargeImageBit : 0);
}

Buffer Image::descriptors(Device& device) const {
  const std::scoped_lock lock(state_->mutex);
  Buffer& buffer = state_->descriptors[&device];
  if (buffer)
    return buffer;
  const auto& [sampler, border] = state_->sampling;
  std::vector<ir::ImageDescriptor> table;
  for (const auto& [texels, size, pitch] : levels())
    table.push_back({.texels = texels.address(device),
                     .rowPitch = pitch.row,
                     .slicePitch = pitch.slice,
                     .sampler = sampler.handle(),
                     .width = static_cast<int>(size[0]),
                     .height = static_cast<int>(size[1]),
                     .depth = static_cast<int>(size[2]),
                     .levels = static_cast<int>(levels().size() - table.size()),
                     .border = {border[0], border[1], border[2], border[3]}});
  buffer = Buffer(std::span(table).size_bytes(), {.device = &device, .contents = table.data()});
  return buffer;
}

Bytes encodeTexel(const Colour& colour, ImageFormat format) {
  const auto bits = ir::texel::encode(std::bit_cast<ir::texel::Words>(colour), format);
  return copyOf(std::as_bytes(std::span(&bits, 1)).first(format.texelBytes()));
}

Colour decodeTexel(const std::byte* texel, ImageFormat format) {
  ir::texel::Words bits = 0;
  std::memcpy(&bits, texel, format.texelBytes());
  return std::bit_cast<Colour>(ir::texel::decode(bits, format));
}

} // namespace cw::runtime
