// Writing, reading, copying and clearing the texels of a texture, and the queries of its levels.
#include "api/gles/entry.hpp"
#include "api/gles/pixels.hpp"

#include <algorithm>
#include <bit>

namespace cw::gles {
namespace {

template <auto kFind>
void subImage3D(Context& c, GLuint key, GLint level, GLint x, GLint y, GLint z, GLsizei width,
                GLsizei height, GLsizei depth, GLenum format, GLenum type, const void* data) {
  writePixels(c, kFind(c, key).level(level), {{x, y, z}, {width, height, depth}},
              {format, type, data, true});
}

template <auto kFind>
void subImage2D(Context& c, GLuint key, GLint level, GLint x, GLint y, GLsizei width,
                GLsizei height, GLenum format, GLenum type, const void* data) {
  writePixels(c, kFind(c, key).level(level),
              {{x, y, kFind == boundTexture ? faceOf(key) : 0}, {width, height, 1}},
              {format, type, data});
}

template <auto kFind>
void subImage1D(Context& c, GLuint key, GLint level, GLint x, GLsizei width, GLenum format,
                GLenum type, const void* data) {
  subImage2D<kFind>(c, key, level, x, 0, width, 1, format, type, data);
}

template <auto kFind>
void getImage(Context& c, GLuint key, GLint index, GLenum format, GLenum type, GLsizei room,
              void* data) {
  Level level = kFind(c, key).level(index);
  if (kFind == boundTexture && isCubeFace(key))
    level = layersOf(key, level, faceOf(key), 1);
  if (level.format)
    readPixels(c, level, Box::of(level),
               {format, type, data, level.size[2] > 1, static_cast<std::uint64_t>(room)});
}

void getTexImage(Context& c, GLenum target, GLint level, GLenum format, GLenum type, void* data) {
  getImage<boundTexture>(c, target, level, format, type, -1, data);
}

void getSubImage(Context& c, Texture& texture, GLint level, GLint x, GLint y, GLint z,
                 GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                 GLsizei room, void* data) {
  const Box box{{x, y, z}, {width, height, depth}};
  placeOf(texture.level(level), box);
  readPixels(c, texture.level(level), box,
             {format, type, data, true, static_cast<std::uint64_t>(room)});
}

void clearSubImage(Context& c, Texture& texture, GLint index, GLint x, GLint y, GLint z,
                   GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                   const void* pixel) {
  const Level level = texture.level(index);
  require(level.format, GL_INVALID_OPERATION, "the texture has no such level");
  fillBox(c, level, {{x, y, z}, {width, height, depth}},
          texelOf(*level.format, format, type, pixel));
}

void clearImage(Context& c, Texture& texture, GLint level, GLenum format, GLenum type,
                const void* pixel) {
  const auto [width, height, depth] = Box::of(texture.level(level)).size;
  clearSubImage(c, texture, level, 0, 0, 0, width, height, depth, format, type, pixel);
}

void copyImage(Context& c, GLuint source, GLenum sourceTarget, GLint sourceLevel, GLint x, GLint y,
               GLint z, GLuint name, GLenum target, GLint level, GLint toX, GLint toY, GLint toZ,
               GLsizei width, GLsizei height, GLsizei depth) {
  const auto find = [&](GLuint key, GLenum kind, GLint index) {
    const Texture& texture =
        (kind == GL_RENDERBUFFER ? c.shared->renderbuffers : c.shared->textures)
            .at(key, GL_INVALID_VALUE);
    if (texture.target != kind)
      badEnum(kind);
    return texture.level(index);
  };
  const Level from = find(source, sourceTarget, sourceLevel);
  const Level to = find(name, target, level);
  const Box box{{x, y, z}, {width, height, depth}};
  const runtime::Place read = placeOf(from, box);
  const runtime::Place written = placeOf(to, {{toX, toY, toZ}, box.size});
  require(from.format->stored.texelBytes() == to.format->stored.texelBytes(), GL_INVALID_OPERATION,
          "the texels differ in size");
  if (!extentOf(from, box).empty())
    c.queue.copy(read, written, extentOf(from, box));
}

/// A box filter, on the host.
Bytes shrink(const Level& large, ByteView texels, const Level& small) {
  const ir::ImageFormat format = large.format->stored;
  Bytes made;
  for (std::uint64_t index = 0; index < small.size[0] * small.size[1] * small.size[2]; ++index) {
    const runtime::Texels at{index % small.size[0], index / small.size[0] % small.size[1],
                             index / small.size[0] / small.size[1]};
    std::array<float, 4> mean{};
    for (unsigned corner = 0; corner < 8; ++corner) {
      std::uint64_t source = 0;
      for (const unsigned axis : {2, 1, 0})
        source = (source * large.size[axis]) + (large.size[axis] == small.size[axis]
                                                    ? at[axis]
                                                    : (2 * at[axis]) + (corner >> axis & 1));
      const runtime::Colour colour =
          runtime::decodeTexel(&texels[source * format.texelBytes()], format);
      for (unsigned component = 0; component < 4; ++component)
        mean[component] += std::bit_cast<float>(colour[component]) / 8;
    }
    std::ranges::copy(runtime::encodeTexel(std::bit_cast<runtime::Colour>(mean), format),
                      std::back_inserter(made));
  }
  return made;
}

void generateMipmap(Context& c, Texture& texture) {
  auto index = static_cast<GLint>(texture.enumOf(GL_TEXTURE_BASE_LEVEL));
  const GLint last =
      std::min(static_cast<GLint>(texture.enumOf(GL_TEXTURE_MAX_LEVEL)),
               (texture.immutableLevels != 0 ? texture.immutableLevels : kMaxLevels) - 1);
  const Level base = texture.level(index);
  require(base.texels && !base.format->stored.isInteger(), GL_INVALID_OPERATION,
          "the base level cannot be filtered");
  for (Bytes texels = c.download(base.texels); index < last; ++index) {
    const Level& large = texture.levels[index];
    const std::array<GLint, 3> size = nextLevelSize(texture.target, Box::of(large).size);
    if (size == Box::of(large).size)
      break;
    Level& small = texture.levels[index + 1];
    if (texture.immutableLevels == 0)
      small = makeLevel(c, *base.format, size);
    texels = shrink(large, texels, small);
    c.upload(texels.data(), small.texels, {texels.size()});
  }
  texture.views.clear();
}

template <class T>
void getLevelParameter(Context& /*c*/, Texture& texture, GLint index, GLenum name, T* to) {
  constexpr std::array<GLenum, 6> kTypes{
      GL_UNSIGNED_NORMALIZED, GL_SIGNED_NORMALIZED, GL_UNSIGNED_INT, GL_INT, GL_FLOAT,
      GL_UNSIGNED_NORMALIZED};
  const Level level = texture.level(index);
  const Format& format = level.format ? *level.format : *findFormat(GL_RGBA8);
  const bool isDepth = format.format == GL_DEPTH_COMPONENT;
  const GLenum type = kTypes[static_cast<unsigned>(format.stored.encoding)];
  std::map<GLenum, std::uint64_t> all{
      {GL_TEXTURE_WIDTH, level.size[0]},
      {GL_TEXTURE_HEIGHT, level.size[1]},
      {GL_TEXTURE_DEPTH, texture.target == GL_TEXTURE_CUBE_MAP ? level.size[2] / 6 : level.size[2]},
      {GL_TEXTURE_INTERNAL_FORMAT, level.format ? format.internal : GL_RGBA},
      {GL_TEXTURE_DEPTH_SIZE, isDepth ? 8 * format.stored.texelBytes() : 0},
      {GL_TEXTURE_DEPTH_TYPE, isDepth ? type : GL_NONE},
      {GL_TEXTURE_STENCIL_SIZE, 0},
      {GL_TEXTURE_SHARED_SIZE, format.internal == GL_RGB9_E5 ? 5 : 0},
      {GL_TEXTURE_COMPRESSED, GL_FALSE},
      {GL_TEXTURE_SAMPLES, 0},
      {GL_TEXTURE_FIXED_SAMPLE_LOCATIONS, GL_TRUE},
      {GL_TEXTURE_BUFFER_DATA_STORE_BINDING, nameOf(texture.source.buffer)},
      {GL_TEXTURE_BUFFER_OFFSET, texture.source.offset},
      {GL_TEXTURE_BUFFER_SIZE, texture.source.data().size()}};
  for (unsigned component = 0; component < 4; ++component) {
    const GLint bits = level.format ? bitsOf(format)[component] : 0;
    all[GL_TEXTURE_RED_SIZE + component] = bits;
    all[GL_TEXTURE_RED_TYPE + component] = bits == 0 ? GL_NONE : type;
  }
  if (!all.contains(name))
    badEnum(name);
  *to = static_cast<T>(all[name]);
}

void pixelStore(Context& c, GLenum name, GLint value) {
  if (!(name >= GL_UNPACK_SWAP_BYTES && name <= GL_UNPACK_ALIGNMENT) &&
      !(name >= GL_PACK_SWAP_BYTES && name <= GL_PACK_ALIGNMENT) &&
      !(name >= GL_PACK_SKIP_IMAGES && name <= GL_UNPACK_IMAGE_HEIGHT))
    badEnum(name);
  if ((name == GL_PACK_SWAP_BYTES || name == GL_UNPACK_SWAP_BYTES) && value != 0)
    lack("swapping bytes is not supported");
  const bool isAlignment = name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT;
  require(value >= 0 && (!isAlignment || (value <= 8 && std::has_single_bit<unsigned>(value))),
          GL_INVALID_VALUE, "the value is negative, or no alignment");
  c.state[name] = valuesOf(value);
}

#define CW_BOTH(bound, direct, ...)                                                                \
  CW_GL(bound, via<boundTexture, __VA_ARGS__>), CW_GL(direct, via<namedTexture, __VA_ARGS__>)
const Entries kEntries{
    CW_GL(glTexSubImage1D, subImage1D<boundTexture>),
    CW_GL(glTexSubImage2D, subImage2D<boundTexture>),
    CW_GL(glTexSubImage3D, subImage3D<boundTexture>),
    CW_GL(glTextureSubImage1D, subImage1D<namedTexture>),
    CW_GL(glTextureSubImage2D, subImage2D<namedTexture>),
    CW_GL(glTextureSubImage3D, subImage3D<namedTexture>),
    CW_GL(glGetTexImage, getTexImage),
    CW_GL(glGetnTexImage, getImage<boundTexture>),
    CW_GL(glGetTextureImage, getImage<namedTexture>),
    CW_GL(glGetTextureSubImage, via<namedTexture, getSubImage>),
    CW_GL(glClearTexImage, via<namedTexture, clearImage>),
    CW_GL(glClearTexSubImage, via<namedTexture, clearSubImage>),
    CW_GL(glCopyImageSubData, copyImage),
    CW_GL(glPixelStorei, pixelStore),
    CW_GL(
        glPixelStoref, +[](Context& c, GLenum name,
                           GLfloat value) { pixelStore(c, name, static_cast<GLint>(value)); }),
    CW_BOTH(glGenerateMipmap, glGenerateTextureMipmap, generateMipmap),
    CW_BOTH(glGetTexLevelParameteriv, glGetTextureLevelParameteriv, getLevelParameter<GLint>),
    CW_BOTH(glGetTexLevelParameterfv, glGetTextureLevelParameterfv, getLevelParameter<GLfloat>),
};

} // namespace
} // namespace cw::gles
