// What the handles of images and samplers mean. The host and devlib/image both compile this file,
// so it includes nothing.
#pragma once

namespace cw::ir {

using Handle = unsigned long;

/// A texel's fields, from its lowest bits. L gives red, green and blue, I all four, and X nothing.
enum class Channels : unsigned char {
  R,
  RG,
  RGB,
  RGBA,
  BGR,
  BGRA,
  ARGB,
  ABGR,
  A,
  RA,
  L,
  I,
  LA,
  RGBX,
  Depth, ///< Like R.
};

/// The width of each field, from the lowest. The last five are packed in one 16- or 32-bit word.
enum class Fields : unsigned char {
  Bits8,
  Bits16,
  Bits32,
  Bits565,
  Bits5551,
  Bits1010102,
  Bits111110, ///< Floats without a sign.
  Bits9995,   ///< Three fractions and the exponent that they share.
};

/// Uint and Sint are read and written as integers, and the others as floats.
enum class Encoding : unsigned char { Unorm, Snorm, Uint, Sint, Float, Srgb };

struct ImageFormat {
  Channels channels = Channels::RGBA;
  Fields fields = Fields::Bits8;
  Encoding encoding = Encoding::Unorm;

  [[nodiscard]] constexpr unsigned fieldCount() const {
    return (0x142112144434321UL >> (4 * static_cast<unsigned>(channels))) & 7;
  }

  [[nodiscard]] constexpr unsigned texelBytes() const {
    if (fields <= Fields::Bits32)
      return fieldCount() << static_cast<unsigned>(fields);
    return fields <= Fields::Bits5551 ? 2 : 4;
  }

  [[nodiscard]] constexpr bool isInteger() const {
    return encoding == Encoding::Uint || encoding == Encoding::Sint;
  }

  /// Its part of an image's handle.
  [[nodiscard]] constexpr Handle bits() const {
    return static_cast<Handle>(channels) << 48 | static_cast<Handle>(fields) << 52 |
           static_cast<Handle>(encoding) << 56;
  }

  static constexpr ImageFormat of(Handle image) {
    return {static_cast<Channels>(image >> 48 & 15), static_cast<Fields>(image >> 52 & 7),
            static_cast<Encoding>(image >> 56 & 7)};
  }

  bool operator==(const ImageFormat&) const = default;
};

// An image's handle is the address of its ImageDescriptor, to be sign-extended, with its format and
// a bit for an image whose offsets need more than 31 bits.
inline constexpr Handle kDescriptorMask = (Handle{1} << 48) - 1;
inline constexpr Handle kFormatMask = Handle{0xfff} << 48;
inline constexpr Handle kLargeImageBit = Handle{1} << 60;

/// One level of an image, in device memory. That of the next level follows it.
struct alignas(16) ImageDescriptor {
  Handle texels;
  Handle rowPitch;
  Handle slicePitch;
  Handle sampler;
  int width;
  int height;
  int depth;  ///< Or the number of layers.
  int levels; ///< This one and those that follow.
  unsigned border[4];
};

enum class ImageQuery : unsigned char { Width, Height, Depth, Levels, Channels, Fields, Encoding };

enum class Addressing : unsigned char { Border, Edge, Repeat, Mirror, MirrorOnce };
enum class Filter : unsigned char { Nearest, Linear };
enum class LevelFilter : unsigned char { None, Nearest, Linear };

enum class Border : unsigned char {
  Zero, ///< A texel of zero bits: its alpha is 1 if the format has none.
  TransparentBlack,
  OpaqueBlack,
  OpaqueWhite,
  OfImage,
};

/// Bits 0, 1 and 2 accept a reference that is less than, equal to and greater than the texel.
enum class Comparison : unsigned char {
  None = 0,
  Never = 8,
  Less,
  Equal,
  LessEqual,
  Greater,
  NotEqual,
  GreaterEqual,
  Always
};

/// Its handle is only its fields, four bits each in this order. That of the defaults is 0.
struct Sampler {
  bool normalised = false;
  Filter magnify = Filter::Nearest; ///< The only filter, unless a level of detail is given.
  Filter minify = Filter::Nearest;
  LevelFilter levelFilter = LevelFilter::None;
  Addressing addressing[3] = {};
  Border border = Border::Zero;
  Comparison comparison = Comparison::None;
  // The level of detail is clamped to these, in 64ths. The handle holds 12 bits of each.
  unsigned short minLevel = 0;
  unsigned short maxLevel = 4095;

  [[nodiscard]] constexpr Handle handle() const {
    const auto at = [](auto field, unsigned shift) { return static_cast<Handle>(field) << shift; };
    return at(normalised, 0) | at(magnify, 4) | at(minify, 8) | at(levelFilter, 12) |
           at(addressing[0], 16) | at(addressing[1], 20) | at(addressing[2], 24) | at(border, 28) |
           at(comparison, 32) | at(minLevel & 4095, 36) | at(~maxLevel & 4095, 48);
  }

  static constexpr Sampler of(Handle bits) {
    const auto at = [bits](unsigned shift) { return bits >> shift & 15; };
    return {at(0) != 0,
            static_cast<Filter>(at(4)),
            static_cast<Filter>(at(8)),
            static_cast<LevelFilter>(at(12)),
            {static_cast<Addressing>(at(16)), static_cast<Addressing>(at(20)),
             static_cast<Addressing>(at(24))},
            static_cast<Border>(at(28)),
            static_cast<Comparison>(at(32)),
            static_cast<unsigned short>(bits >> 36 & 4095),
            static_cast<unsigned short>(~bits >> 48 & 4095)};
  }
};

} // namespace cw::ir
