// Texels, and their conversion from and to a program's pixels.
#pragma once

#include "api/gles/context.hpp"

namespace cw::gles {

/// Null if there is no such sized format.
const Format* findFormat(GLenum internal);
/// For glTexImage, which also takes formats without a size.
const Format& chooseFormat(const Context& c, GLenum internal, GLenum type);
/// One that a buffer may hold. Throws for any other.
const Format& bufferFormat(GLenum internal);
bool isImageFormat(GLenum internal);
/// Of red, green, blue and alpha.
std::array<GLint, 4> bitsOf(const Format& format);

struct Box {
  std::array<GLint, 3> at{};
  std::array<GLint, 3> size{1, 1, 1};

  static Box of(const Level& level);
};

/// Throws unless `box` lies inside the level.
runtime::Place placeOf(const Level& level, const Box& box);
runtime::Extent extentOf(const Level& level, const Box& box);

/// A program's memory, or an offset into the pixel buffer that is bound.
struct Pixels {
  GLenum format;
  GLenum type;
  const void* data;
  bool isVolume = false; ///< The packing state for images applies.
  std::uint64_t room = UINT64_MAX;
};

void writePixels(Context& c, const Level& level, const Box& box, const Pixels& pixels);
/// Leaves the pixels alone where `box` lies outside the level.
void readPixels(Context& c, const Level& level, const Box& box, const Pixels& pixels);

/// Zero if `pixel` is null.
Bytes texelOf(const Format& target, GLenum format, GLenum type, const void* pixel);
void fillBox(Context& c, const Level& level, const Box& box, ByteView texel);

/// Of the read buffer, or null.
const Format* readFormat(Context& c);

/// A level of zeros.
Level makeLevel(Context& c, const Format& format, const std::array<GLint, 3>& size);
/// The same as `size` if that is the last level's.
std::array<GLint, 3> nextLevelSize(GLenum target, std::array<GLint, 3> size);
/// Those of the layers, faces or slices that exist.
Level layersOf(GLenum target, Level level, std::uint64_t first, std::uint64_t count);

constexpr GLint faceOf(GLenum target) {
  return isCubeFace(target) ? static_cast<GLint>(target - GL_TEXTURE_CUBE_MAP_POSITIVE_X) : 0;
}

} // namespace cw::gles
