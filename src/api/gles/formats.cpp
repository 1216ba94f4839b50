// Each internal format, and how it is stored. The device has no texels of three or six bytes.
#include "api/gles/pixels.hpp"

namespace cw::gles {
namespace {

using enum ir::Channels;
using enum ir::Fields;
using enum ir::Encoding;

#define CW_FAMILY(suffix, integer, type, fields, encoding)                                         \
  Format{GL_R##suffix, GL_RED##integer, type, {R, fields, encoding}},                              \
      Format{GL_RG##suffix, GL_RG##integer, type, {RG, fields, encoding}},                         \
      Format{GL_RGB##suffix,                                                                       \
             GL_RGB##integer,                                                                      \
             type,                                                                                 \
             {(fields) == Bits32 ? RGB : RGBX, fields, encoding}},                                 \
      Format {                                                                                     \
    GL_RGBA##suffix, GL_RGBA##integer, type, {                                                     \
      RGBA, fields, encoding                                                                       \
    }                                                                                              \
  }
constexpr std::array kFormats{
    CW_FAMILY(8, , GL_UNSIGNED_BYTE, Bits8, Unorm),
    CW_FAMILY(16, , GL_UNSIGNED_SHORT, Bits16, Unorm),
    CW_FAMILY(16F, , GL_HALF_FLOAT, Bits16, Float),
    CW_FAMILY(32F, , GL_FLOAT, Bits32, Float),
    CW_FAMILY(8I, _INTEGER, GL_BYTE, Bits8, Sint),
    CW_FAMILY(8UI, _INTEGER, GL_UNSIGNED_BYTE, Bits8, Uint),
    CW_FAMILY(16I, _INTEGER, GL_SHORT, Bits16, Sint),
    CW_FAMILY(16UI, _INTEGER, GL_UNSIGNED_SHORT, Bits16, Uint),
    CW_FAMILY(32I, _INTEGER, GL_INT, Bits32, Sint),
    CW_FAMILY(32UI, _INTEGER, GL_UNSIGNED_INT, Bits32, Uint),
    // Those from here on cannot be in a buffer.
    CW_FAMILY(8_SNORM, , GL_BYTE, Bits8, Snorm),
    CW_FAMILY(16_SNORM, , GL_SHORT, Bits16, Snorm),
    Format{GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, {RGBA, Bits1010102, Unorm}},
    Format{
        GL_RGB10_A2UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT_2_10_10_10_REV, {RGBA, Bits1010102, Uint}},
    Format{GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV, {RGB, Bits111110, Float}},
    // Nor can these be images.
    Format{GL_RGB9_E5, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, {RGB, Bits9995, Float}},
    Format{GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, {BGR, Bits565, Unorm}},
    Format{GL_RGBA4, GL_RGBA, GL_UNSIGNED_BYTE, {RGBA, Bits8, Unorm}},
    Format{GL_RGB5_A1, GL_RGBA, GL_UNSIGNED_BYTE, {RGBA, Bits8, Unorm}},
    Format{GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE, {RGBX, Bits8, Srgb}},
    Format{GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, {RGBA, Bits8, Srgb}},
    Format{GL_ALPHA8, GL_ALPHA, GL_UNSIGNED_BYTE, {A, Bits8, Unorm}},
    Format{GL_LUMINANCE8, GL_LUMINANCE, GL_UNSIGNED_BYTE, {L, Bits8, Unorm}},
    Format{GL_LUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE, {LA, Bits8, Unorm}},
    Format{GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, {Depth, Bits16, Unorm}},
    Format{GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_FLOAT, {Depth, Bits32, Float}},
    Format{GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT, GL_FLOAT, {Depth, Bits32, Float}},
    Format{GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, {Depth, Bits32, Float}},
    Format{GL_DEPTH24_STENCIL8, GL_DEPTH_COMPONENT, GL_FLOAT, {Depth, Bits32, Float}},
    Format{GL_DEPTH32F_STENCIL8, GL_DEPTH_COMPONENT, GL_FLOAT, {Depth, Bits32, Float}},
};
#undef CW_FAMILY

} // namespace

const Format* findFormat(GLenum internal) {
  return findRow(kFormats, &Format::internal, internal);
}

const Format& chooseFormat(const Context& c, GLenum internal, GLenum type) {
  const Format* chosen = findFormat(internal);
  if (internal == GL_DEPTH_COMPONENT || internal == GL_DEPTH_STENCIL)
    chosen = findFormat(GL_DEPTH_COMPONENT24);
  if (internal == GL_SRGB || internal == GL_SRGB_ALPHA)
    chosen = findFormat(internal + 1);
  // In OpenGL ES the pixels' type decides.
  for (const Format& format : kFormats)
    if (!chosen && c.version.isEs && format.format == internal && format.type == type)
      chosen = &format;
  chosen = chosen ? chosen : findRow(kFormats, &Format::format, internal);
  require(chosen, GL_INVALID_VALUE, "there is no such internal format, or it is compressed");
  return *chosen;
}

const Format& bufferFormat(GLenum internal) {
  const Format* format = findFormat(internal);
  if (!format || format >= findFormat(GL_R8_SNORM) || format->stored.channels == RGBX)
    badEnum(internal);
  return *format;
}

bool isImageFormat(GLenum internal) {
  const Format* format = findFormat(internal);
  return internal == GL_R11F_G11F_B10F ||
         (format && format < findFormat(GL_RGB9_E5) && format->stored.channels != RGBX &&
          format->stored.channels != RGB);
}

std::array<GLint, 4> bitsOf(const Format& format) {
  constexpr std::array<std::array<GLint, 4>, 8> kWidths{{{8, 8, 8, 8},
                                                         {16, 16, 16, 16},
                                                         {32, 32, 32, 32},
                                                         {5, 6, 5},
                                                         {5, 5, 5, 1},
                                                         {10, 10, 10, 2},
                                                         {11, 11, 10},
                                                         {9, 9, 9}}};
  std::array<GLint, 4> bits = kWidths[static_cast<unsigned>(format.stored.fields)];
  const unsigned count = format.stored.channels == Depth  ? 0
                         : format.stored.channels == RGBX ? 3
                                                          : format.stored.fieldCount();
  std::fill(bits.begin() + count, bits.end(), 0);
  return bits;
}

} // namespace cw::gles
