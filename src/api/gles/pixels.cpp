// Pixels that are laid out as the texels are go straight to or from the device. Others are
// converted on the host, one at a time.
#include "api/gles/pixels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace cw::gles {
namespace {

using runtime::Colour;

struct Arrangement {
  GLenum format;
  GLenum integerFormat;
  std::string_view components; ///< 0 is red, and 3 is alpha.
};

constexpr std::array<Arrangement, 12> kArrangements{{{GL_RED, GL_RED_INTEGER, "0"},
                                                     {GL_GREEN, GL_GREEN_INTEGER, "1"},
                                                     {GL_BLUE, GL_BLUE_INTEGER, "2"},
                                                     {GL_ALPHA, GL_ALPHA_INTEGER, "3"},
                                                     {GL_RG, GL_RG_INTEGER, "01"},
                                                     {GL_RGB, GL_RGB_INTEGER, "012"},
                                                     {GL_BGR, GL_BGR_INTEGER, "210"},
                                                     {GL_RGBA, GL_RGBA_INTEGER, "0123"},
                                                     {GL_BGRA, GL_BGRA_INTEGER, "2103"},
                                                     {GL_LUMINANCE, 0, "0"},
                                                     {GL_LUMINANCE_ALPHA, 0, "03"},
                                                     {GL_DEPTH_COMPONENT, 0, "0"}}};

struct Representation {
  enum class Kind : std::uint8_t { Unsigned, Signed, Float, FromTop };
  GLenum type;
  unsigned bytes; ///< Of a component, or of a packed pixel.
  Kind kind = Kind::Unsigned;
  std::array<unsigned, 4> widths{};       ///< Of a packed pixel's components.
  ir::Fields fields = ir::Fields::Bits32; ///< Of floats.
};
using enum Representation::Kind;

constexpr std::array<Representation, 16> kRepresentations{
    {{GL_UNSIGNED_BYTE, 1},
     {GL_BYTE, 1, Signed},
     {GL_UNSIGNED_SHORT, 2},
     {GL_SHORT, 2, Signed},
     {GL_UNSIGNED_INT, 4},
     {GL_INT, 4, Signed},
     {GL_FLOAT, 4, Float},
     {GL_HALF_FLOAT, 2, Float, {}, ir::Fields::Bits16},
     {GL_UNSIGNED_SHORT_5_6_5, 2, FromTop, {5, 6, 5}},
     {GL_UNSIGNED_SHORT_4_4_4_4, 2, FromTop, {4, 4, 4, 4}},
     {GL_UNSIGNED_SHORT_5_5_5_1, 2, FromTop, {5, 5, 5, 1}},
     {GL_UNSIGNED_INT_8_8_8_8, 4, FromTop, {8, 8, 8, 8}},
     {GL_UNSIGNED_INT_8_8_8_8_REV, 4, Unsigned, {8, 8, 8, 8}},
     {GL_UNSIGNED_INT_2_10_10_10_REV, 4, Unsigned, {10, 10, 10, 2}},
     {GL_UNSIGNED_INT_10F_11F_11F_REV, 4, Float, {11, 11, 10}, ir::Fields::Bits111110},
     {GL_UNSIGNED_INT_5_9_9_9_REV, 4, Float, {9, 9, 9}, ir::Fields::Bits9995}}};

/// Between one kind of pixel and one kind of texel. Neither direction changes an sRGB code.
class Codec {
public:
  Codec(const Format& texels, GLenum format, GLenum type)
      : stored_(texels.stored), how_(findRow(kRepresentations, &Representation::type, type)) {
    const Arrangement* integers = findRow(kArrangements, &Arrangement::integerFormat, format);
    const Arrangement* found =
        integers ? integers : findRow(kArrangements, &Arrangement::format, format);
    if (!found || !how_)
      badEnum(found ? type : format);
    components_ = found->components;
    require(stored_.isInteger() ? integers && how_->kind != Float : !integers, GL_INVALID_OPERATION,
            "only one of the pixels and the texels are integers");
    require(!isPacked() || components_.size() == (how_->widths[3] == 0 ? 3 : 4),
            GL_INVALID_OPERATION, "the type has another number of components than the format");
    if (stored_.encoding == ir::Encoding::Srgb)
      stored_.encoding = ir::Encoding::Unorm;
    isCopy_ = format == texels.format && type == texels.type && bytes() == stored_.texelBytes();
  }

  [[nodiscard]] bool isCopy() const { return isCopy_; }
  [[nodiscard]] unsigned bytes() const {
    return how_->bytes * (isPacked() ? 1 : components_.size());
  }

  [[nodiscard]] Bytes toTexel(const std::byte* pixel) const {
    Colour colour{0, 0, 0, stored_.isInteger() ? 1 : std::bit_cast<std::uint32_t>(1.0F)};
    const Colour floats = how_->kind == Float ? runtime::decodeTexel(pixel, asFloats()) : Colour{};
    for (unsigned index = 0; index < components_.size(); ++index) {
      const auto [offset, shift, width] = fieldOf(index);
      std::uint64_t word = 0;
      std::memcpy(&word, pixel + offset, how_->bytes);
      word <<= 64 - shift - width;
      const auto value = how_->kind == Signed
                             ? static_cast<double>(static_cast<std::int64_t>(word) >> (64 - width))
                             : static_cast<double>(word >> (64 - width));
      colour[components_[index] - '0'] =
          how_->kind == Float ? floats[index]
          : stored_.isInteger()
              ? static_cast<std::int64_t>(std::clamp<double>(value, isSigned() ? INT32_MIN : 0,
                                                             isSigned() ? INT32_MAX : UINT32_MAX))
              : std::bit_cast<std::uint32_t>(
                    static_cast<float>(std::max(value / greatest(width), -1.0)));
    }
    return runtime::encodeTexel(colour, stored_);
  }

  void toPixel(const std::byte* texel, std::byte* pixel) const {
    const Colour colour = runtime::decodeTexel(texel, stored_);
    Colour floats{};
    std::fill_n(pixel, bytes(), std::byte{});
    for (unsigned index = 0; index < components_.size(); ++index) {
      const std::uint32_t bits = floats[index] = colour[components_[index] - '0'];
      const auto [offset, shift, width] = fieldOf(index);
      const double most = greatest(width);
      const double value = !stored_.isInteger()
                               ? std::rint(std::fmax(std::bit_cast<float>(bits), -1) * most)
                           : isSigned() ? static_cast<double>(static_cast<std::int32_t>(bits))
                                        : bits;
      const auto field =
          static_cast<std::int64_t>(std::clamp(value, how_->kind == Signed ? -most - 1 : 0, most));
      for (unsigned byte = 0; byte < how_->bytes; ++byte)
        pixel[offset + byte] |= static_cast<std::byte>(field << shift >> (8 * byte));
    }
    if (how_->kind == Float)
      std::ranges::copy(runtime::encodeTexel(floats, asFloats()), pixel);
  }

private:
  [[nodiscard]] bool isPacked() const { return how_->widths[0] != 0; }
  [[nodiscard]] bool isSigned() const { return stored_.encoding == ir::Encoding::Sint; }

  [[nodiscard]] double greatest(unsigned width) const {
    return static_cast<double>((std::uint64_t{1} << (width - (how_->kind == Signed ? 1 : 0))) - 1);
  }

  [[nodiscard]] ir::ImageFormat asFloats() const {
    return {static_cast<ir::Channels>(components_.size() - 1), how_->fields, ir::Encoding::Float};
  }

  /// The offset in bytes, and the shift and the width in bits.
  [[nodiscard]] std::array<unsigned, 3> fieldOf(unsigned index) const {
    if (!isPacked())
      return {index * how_->bytes, 0, 8 * how_->bytes};
    unsigned before = 0;
    for (unsigned earlier = 0; earlier < index; ++earlier)
      before += how_->widths[earlier];
    const unsigned width = how_->widths[index];
    return {0, how_->kind == FromTop ? (8 * how_->bytes) - before - width : before, width};
  }

  ir::ImageFormat stored_;
  const Representation* how_;
  std::string_view components_;
  bool isCopy_ = false;
};

/// Where the pixels of `box` are, by the state for packing or for unpacking.
runtime::Place placeOf(Context& c, const Box& box, const Pixels& pixels, unsigned bytes,
                       bool packs) {
  const auto state = [&](GLenum unpack, GLenum pack, std::uint64_t otherwise = 0) {
    const std::uint64_t value = c.integer(packs ? pack : unpack);
    return value == 0 ? otherwise : value;
  };
  const std::uint64_t alignment = state(GL_UNPACK_ALIGNMENT, GL_PACK_ALIGNMENT);
  const std::uint64_t width = state(GL_UNPACK_ROW_LENGTH, GL_PACK_ROW_LENGTH, box.size[0]);
  const std::uint64_t row = (width * bytes + alignment - 1) / alignment * alignment;
  const std::uint64_t slice =
      row * (pixels.isVolume ? state(GL_UNPACK_IMAGE_HEIGHT, GL_PACK_IMAGE_HEIGHT, box.size[1])
                             : box.size[1]);
  const std::uint64_t offset =
      (state(GL_UNPACK_SKIP_PIXELS, GL_PACK_SKIP_PIXELS) * bytes) +
      (state(GL_UNPACK_SKIP_ROWS, GL_PACK_SKIP_ROWS) * row) +
      (pixels.isVolume ? state(GL_UNPACK_SKIP_IMAGES, GL_PACK_SKIP_IMAGES) * slice : 0);
  const std::uint64_t end = offset + ((box.size[2] - 1) * slice) + ((box.size[1] - 1) * row) +
                            (std::uint64_t{bytes} * box.size[0]);
  const std::shared_ptr<Buffer>& buffer =
      c.buffers[packs ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER];
  require(buffer || end <= pixels.room, GL_INVALID_OPERATION,
          "the pixels need more room than is given");
  if (!buffer)
    return {pixels.data, offset, {row, slice}};
  return {buffer->range(reinterpret_cast<GLintptr>(pixels.data), static_cast<GLsizeiptr>(end),
                        GL_INVALID_OPERATION),
          offset,
          {row, slice}};
}

/// Calls `convert` with each pixel's place and its index.
void forEachPixel(std::byte* first, const runtime::Pitch& pitch, const Box& box, unsigned bytes,
                  auto convert) {
  std::size_t index = 0;
  for (GLint z = 0; z < box.size[2]; ++z)
    for (GLint y = 0; y < box.size[1]; ++y)
      for (std::size_t x = 0; std::cmp_less(x, box.size[0]); ++x)
        convert(first + (z * pitch.slice) + (y * pitch.row) + (x * bytes), index++);
}

} // namespace

Box Box::of(const Level& level) {
  const auto& [width, height, depth] = level.size;
  return {
      .size = {static_cast<GLint>(width), static_cast<GLint>(height), static_cast<GLint>(depth)}};
}

runtime::Place placeOf(const Level& level, const Box& box) {
  require(level.format, GL_INVALID_OPERATION, "the texture has no such level");
  for (unsigned axis = 0; axis < 3; ++axis)
    require(box.at[axis] >= 0 && box.size[axis] >= 0 &&
                std::uint64_t(box.at[axis]) + box.size[axis] <= level.size[axis],
            GL_INVALID_VALUE, "the region leaves the texture");
  const std::uint64_t bytes = level.format->stored.texelBytes();
  const runtime::Pitch pitch{bytes * level.size[0], bytes * level.size[0] * level.size[1]};
  return {level.texels, (box.at[0] * bytes) + (box.at[1] * pitch.row) + (box.at[2] * pitch.slice),
          pitch};
}

runtime::Extent extentOf(const Level& level, const Box& box) {
  return {std::uint64_t{level.format->stored.texelBytes()} * box.size[0],
          std::uint64_t(box.size[1]), std::uint64_t(box.size[2])};
}

void writePixels(Context& c, const Level& level, const Box& box, const Pixels& pixels) {
  const runtime::Place to = placeOf(level, box);
  const runtime::Extent extent = extentOf(level, box);
  const Codec codec(*level.format, pixels.format, pixels.type);
  if (extent.empty() || (!pixels.data && !c.buffers[GL_PIXEL_UNPACK_BUFFER]))
    return;
  const runtime::Place from = placeOf(c, box, pixels, codec.bytes(), false);
  if (codec.isCopy()) {
    if (from.host)
      c.upload(from, to, extent);
    else
      c.queue.copy(from, to, extent);
    return;
  }
  Bytes staged = c.download(from.buffer);
  Bytes texels(extent.width * extent.height * extent.depth);
  forEachPixel((from.host ? from.host : staged.data()) + from.offset, from.pitch, box,
               codec.bytes(), [&](const std::byte* pixel, std::size_t index) {
                 const Bytes texel = codec.toTexel(pixel);
                 std::ranges::copy(texel, &texels[index * texel.size()]);
               });
  c.upload(texels.data(), to, extent);
}

void readPixels(Context& c, const Level& level, const Box& box, const Pixels& pixels) {
  const Codec codec(*level.format, pixels.format, pixels.type);
  Box inside;
  for (unsigned axis = 0; axis < 3; ++axis) {
    inside.at[axis] = std::max(box.at[axis], 0);
    const auto end = std::min<std::int64_t>(std::int64_t{box.at[axis]} + box.size[axis],
                                            Box::of(level).size[axis]);
    if (end <= inside.at[axis])
      return;
    inside.size[axis] = static_cast<GLint>(end - inside.at[axis]);
  }
  const runtime::Extent extent = extentOf(level, inside);
  runtime::Place to = placeOf(c, box, pixels, codec.bytes(), true);
  require(to.host || to.buffer, GL_INVALID_OPERATION, "there is nowhere to put the pixels");
  to.offset += (std::uint64_t{codec.bytes()} * (inside.at[0] - box.at[0])) +
               (to.pitch.row * (inside.at[1] - box.at[1]));
  Bytes texels(codec.isCopy() ? 0 : extent.width * extent.height * extent.depth);
  c.queue.copy(placeOf(level, inside), codec.isCopy() ? to : texels.data(), extent);
  if (to.host || !codec.isCopy())
    c.queue.finish();
  if (codec.isCopy())
    return;
  Bytes staged = c.download(to.buffer);
  forEachPixel((to.host ? to.host : staged.data()) + to.offset, to.pitch, inside, codec.bytes(),
               [&](std::byte* pixel, std::size_t index) {
                 codec.toPixel(&texels[index * level.format->stored.texelBytes()], pixel);
               });
  c.upload(staged.data(), to.buffer, {staged.size()});
}

Bytes texelOf(const Format& target, GLenum format, GLenum type, const void* pixel) {
  const Codec codec(target, format, type);
  return pixel ? codec.toTexel(static_cast<const std::byte*>(pixel))
               : Bytes(target.stored.texelBytes());
}

void fillBox(Context& c, const Level& level, const Box& box, ByteView texel) {
  const runtime::Place to = placeOf(level, box);
  const runtime::Extent extent = extentOf(level, box);
  const std::uint64_t bytes = extent.width * extent.height * extent.depth;
  const runtime::Buffer filled = bytes == level.texels.size() ? level.texels : c.allocate(bytes);
  c.fill(filled, texel);
  if (bytes != 0 && bytes != level.texels.size())
    c.queue.copy(filled, to, extent);
}

Level makeLevel(Context& c, const Format& format, const std::array<GLint, 3>& size) {
  require(std::ranges::min(size) >= 0 && std::ranges::max(size) <= kMaxTextureSize,
          GL_INVALID_VALUE, "a size is negative or too large");
  Level level{&format, {std::uint64_t(size[0]), std::uint64_t(size[1]), std::uint64_t(size[2])}};
  level.texels =
      c.allocate(format.stored.texelBytes() * level.size[0] * level.size[1] * level.size[2]);
  c.fill(level.texels, Bytes(1));
  return level;
}

} // namespace cw::gles
