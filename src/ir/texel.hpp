// Between a texel's bits and its colour, for the host and for devlib/image.
//
// Each function is inlined where a kernel uses an image. One sequence serves all formats, so that
// it is short when the format is unknown, and what depends only on the format folds when it is not.
#pragma once

#include "ir/image_format.hpp"

#ifdef __NVPTX__
#define CW_DEVICE_CONSTANT [[clang::address_space(4)]]
#else
#define CW_DEVICE_CONSTANT
#endif

namespace cw::ir::texel {

/// A texel's bits from the lowest, or red, green, blue and alpha as integers or the bits of floats.
using Words [[clang::ext_vector_type(4)]] = unsigned;
using Integers [[clang::ext_vector_type(4)]] = int;
using Floats [[clang::ext_vector_type(4)]] = float;
using Halves [[clang::ext_vector_type(4)]] = _Float16;
using Shorts [[clang::ext_vector_type(4)]] = unsigned short;

[[gnu::always_inline]] inline Floats asFloats(Words words) {
  return __builtin_bit_cast(Floats, words);
}

[[gnu::always_inline]] inline Words asWords(auto vector) {
  return __builtin_bit_cast(Words, vector);
}

/// Of a NaN, `low`.
template <class Vector>
[[gnu::always_inline]] inline Vector clamp(Vector value, Vector low, Vector high) {
  value = value > low ? value : low;
  return value < high ? value : high;
}

/// The linear value of each sRGB code and of each point half-way between two.
struct SrgbTable {
  float values[511];
};

consteval SrgbTable makeSrgbTable() {
  SrgbTable table{};
  for (int i = 0; i <= 510; ++i) {
    const double code = i / 510.0;
    const double square = (code + 0.055) * (code + 0.055) / (1.055 * 1.055);
    double root = 1; // The fifth, by Newton's method.
    for (int step = 0; step < 20; ++step)
      root = (4 * root + square / (root * root * root * root)) / 5;
    table.values[i] = static_cast<float>(code <= 0.04045 ? code / 12.92 : square * root);
  }
  return table;
}

inline constexpr SrgbTable CW_DEVICE_CONSTANT kSrgb = makeSrgbTable();

[[gnu::always_inline]] inline unsigned toSrgb(float linear) {
  unsigned code = 0;
#pragma nounroll
  for (unsigned step = 128; step != 0; step /= 2)
    code += linear >= kSrgb.values[2 * (code + step) - 1] ? step : 0;
  return code;
}

struct Layout {
  Words width;
  Words offset;

  [[gnu::always_inline]] explicit Layout(Fields fields) {
    const auto pick = [&](Handle bytes) {
      return static_cast<unsigned>(bytes >> (8 * static_cast<unsigned>(fields))) & 255;
    };
    width = Words{pick(0x090b0a0505201008), pick(0x090b0a0506201008), pick(0x090a0a0505201008),
                  pick(0x0501020101201008)};
    offset = Words{0, width.x, width.x + width.y, width.x + width.y + width.z};
  }

  [[nodiscard, gnu::always_inline]] Words mask() const { return ~Words(0) >> (32 - width); }
};

/// For each of red, green, blue and alpha, the field that holds it, or 4. The tables have a digit
/// for each Channels, from the right.
[[gnu::always_inline]] inline Words fieldsOf(Channels channels) {
  const auto pick = [&](Handle digits) {
    return static_cast<unsigned>(digits >> (4 * static_cast<unsigned>(channels))) & 7;
  };
  return Words{pick(0x000000431220000), pick(0x410004422111114), pick(0x420004413002244),
               pick(0x441041000343444)};
}

[[gnu::always_inline]] inline Floats fromFloatFields(Words field, Fields fields) {
  if (fields == Fields::Bits32)
    return asFloats(field);
  if (fields == Fields::Bits9995)
    return __builtin_convertvector(field, Floats) * asFloats(Words(field.w + 127 - 24) << 23);
  if (fields == Fields::Bits111110)
    field <<= Words{4, 4, 5, 0};
  return __builtin_convertvector(__builtin_bit_cast(Halves, __builtin_convertvector(field, Shorts)),
                                 Floats);
}

[[gnu::always_inline]] inline Words toFloatFields(Floats value, Fields fields) {
  if (fields == Fields::Bits32)
    return asWords(value);
  if (fields == Fields::Bits9995) {
    value = clamp<Floats>(value, 0, 65408);
    const float greatest = __builtin_fmaxf(__builtin_fmaxf(value.x, value.y), value.z);
    const unsigned most = __builtin_bit_cast(unsigned, greatest) + (1U << 14); // Rounded.
    const unsigned exponent = __builtin_elementwise_max(most >> 23, 111U) - 111;
    Words field = __builtin_convertvector(
        __builtin_convertvector(value * asFloats(Words(151 - exponent) << 23) + 0.5F, Integers),
        Words);
    field.w = exponent;
    return field;
  }
  const Words half = __builtin_convertvector(
      __builtin_bit_cast(Shorts, __builtin_convertvector(value, Halves)), Words);
  if (fields == Fields::Bits16)
    return half;
  return (value < 0 ? Words(0) : half & 0x7fff) >> Words{4, 4, 5, 0};
}

[[gnu::always_inline]] inline unsigned one(ImageFormat format) {
  return format.isInteger() ? 1 : 0x3f800000;
}

[[gnu::always_inline]] inline Words decode(Words bits, ImageFormat format) {
  const Layout layout(format.fields);
  const Words word = format.fields == Fields::Bits32   ? bits
                     : format.fields == Fields::Bits16 ? bits.xxyy
                                                       : bits.xxxx;
  const Words raised = word << (32 - layout.width - layout.offset % 32);
  const bool isSigned = format.encoding == Encoding::Snorm || format.encoding == Encoding::Sint;
  Words field = isSigned ? asWords(__builtin_bit_cast(Integers, raised) >>
                                   __builtin_bit_cast(Integers, 32 - layout.width))
                         : raised >> (32 - layout.width);

  if (format.encoding == Encoding::Float) {
    field = asWords(fromFloatFields(field, format.fields));
  } else if (!format.isInteger()) {
    const Floats scale = 1 / __builtin_convertvector(layout.mask() >> isSigned, Floats);
    Floats value = __builtin_convertvector(__builtin_bit_cast(Integers, field), Floats) * scale;
    if (isSigned)
      value = value < -1 ? Floats(-1) : value;
    if (format.encoding == Encoding::Srgb)
      for (unsigned i = 0; i < 3; ++i)
        value[i] = kSrgb.values[2 * field[i]];
    field = asWords(value);
  }

  const Words source = fieldsOf(format.channels);
  Words colour{0, 0, 0, one(format)};
  for (unsigned i = 0; i < 4; ++i)
    colour = source == i ? Words(field[i]) : colour;
  return colour;
}

/// Values saturate, and round to nearest.
[[gnu::always_inline]] inline Words encode(Words colour, ImageFormat format) {
  const Layout layout(format.fields);
  const Words source = fieldsOf(format.channels);
  Words field = 0;
  for (int i = 3; i >= 0; --i)
    field = Words{0, 1, 2, 3} == source[i] ? Words(colour[i]) : field;

  const Words mask = layout.mask();
  const Floats value = asFloats(field);
  if (format.encoding == Encoding::Float) {
    field = toFloatFields(value, format.fields);
  } else if (format.encoding == Encoding::Uint) {
    field = __builtin_elementwise_min(field, mask);
  } else if (format.encoding == Encoding::Sint) {
    const auto high = __builtin_bit_cast(Integers, mask >> 1);
    field = asWords(clamp(__builtin_bit_cast(Integers, field), ~high, high));
  } else {
    const bool isSigned = format.encoding == Encoding::Snorm;
    // NOLINTNEXTLINE(misc-redundant-expression): a NaN becomes 0
    const Floats unit = isSigned ? clamp<Floats>(value == value ? value : Floats(0), -1, 1)
                                 : clamp<Floats>(value, 0, 1);
    field = asWords(__builtin_convertvector(
        __builtin_elementwise_rint(unit * __builtin_convertvector(mask >> isSigned, Floats)),
        Integers));
    if (format.encoding == Encoding::Srgb)
      for (unsigned i = 0; i < 3; ++i)
        field[i] = toSrgb(value[i]);
  }

  if (format.fields == Fields::Bits32)
    return field;
  field = (field & mask) << layout.offset % 32;
  const unsigned low = field.x | field.y;
  const unsigned high = field.z | field.w;
  return Words{format.fields == Fields::Bits16 ? low : low | high, high, 0, 0};
}

} // namespace cw::ir::texel
