// Texture objects, their bindings and their storage.
#include "api/gles/entry.hpp"
#include "api/gles/pixels.hpp"

#include <algorithm>
#include <bit>

namespace cw::gles {
namespace {

using Size = std::array<GLint, 3>;
constexpr GLint kFaces = 6;

const TextureTarget& rowOf(GLenum target) {
  if (target == GL_TEXTURE_2D_MULTISAMPLE || target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY)
    lack("multisample textures are not supported");
  const TextureTarget* row = findRow(kTextureTargets, &TextureTarget::target, target);
  if (!row)
    badEnum(target);
  return *row;
}

void activeTexture(Context& c, GLenum unit) {
  if (unit - GL_TEXTURE0 >= kMaxBindings)
    badEnum(unit);
  c.activeUnit = unit - GL_TEXTURE0;
}

void setTarget(Texture& texture, GLenum target) {
  require(texture.target == 0 || texture.target == target, GL_INVALID_OPERATION,
          "the texture has another target");
  if (std::exchange(texture.target, target) == 0 && target == GL_TEXTURE_RECTANGLE)
    texture.parameters = {{GL_TEXTURE_MIN_FILTER, {GL_LINEAR}},
                          {GL_TEXTURE_WRAP_S, {GL_CLAMP_TO_EDGE}},
                          {GL_TEXTURE_WRAP_T, {GL_CLAMP_TO_EDGE}}};
}

void bindTexture(Context& c, GLenum target, GLuint name) {
  rowOf(target);
  const std::shared_ptr<Texture> texture = c.shared->textures.bind(name, c.version.isEs);
  if (texture)
    setTarget(*texture, target);
  c.textures[{target, c.activeUnit}] = texture;
}

void createTextures(Context& c, GLenum target, GLsizei count, GLuint* names) {
  rowOf(target);
  c.shared->textures.generate(count, names);
  for (const GLuint name : std::span(names, count))
    setTarget(*c.shared->textures.bind(name), target);
}

void bindTextureUnit(Context& c, GLuint unit, GLuint name) {
  require(unit < kMaxBindings, GL_INVALID_OPERATION, "there is no such unit");
  if (name == 0)
    std::erase_if(c.textures, [&](const auto& entry) { return entry.first.second == unit; });
  else
    c.textures[{namedTexture(c, name).target, unit}] = c.shared->textures.find(name);
}

void bindTextures(Context& c, GLuint first, GLsizei count, const GLuint* names) {
  for (GLsizei index = 0; index < count; ++index)
    bindTextureUnit(c, first + index, names ? names[index] : 0);
}

void deleteTextures(Context& c, GLsizei count, const GLuint* names) {
  c.shared->textures.erase(count, names, [&](const std::shared_ptr<Texture>& texture) {
    std::erase_if(c.textures, [&](const auto& entry) { return entry.second == texture; });
    for (ImageUnit& unit : c.images)
      unbindIf(unit.texture, texture);
    for (const auto& framebuffer : {c.drawFramebuffer, c.readFramebuffer})
      if (framebuffer)
        std::erase_if(framebuffer->attachments,
                      [&](const auto& entry) { return entry.second.texture == texture; });
  });
}

void bindImage(Context& c, GLuint unit, GLuint name, GLint level, GLboolean isLayered, GLint layer,
               GLenum access, GLenum format) {
  require(unit < kMaxBindings && level >= 0 && layer >= 0, GL_INVALID_VALUE,
          "there is no such unit, level or layer");
  require(access >= GL_READ_ONLY && access <= GL_READ_WRITE, GL_INVALID_VALUE,
          "there is no such access");
  require(isImageFormat(format), GL_INVALID_VALUE, "an image cannot have this format");
  if (name != 0) {
    const Texture& texture = c.shared->textures.at(name, GL_INVALID_VALUE);
    require(!c.version.isEs || texture.immutableLevels != 0 || texture.target == GL_TEXTURE_BUFFER,
            GL_INVALID_OPERATION, "in OpenGL ES an image's texture must be made with glTexStorage");
  }
  c.images[unit] = {
      {c.shared->textures.find(name), level, layer, isLayered != GL_FALSE}, access, format};
}

void bindImages(Context& c, GLuint first, GLsizei count, const GLuint* names) {
  for (GLsizei index = 0; index < count; ++index) {
    const GLuint name = names ? names[index] : 0;
    const Format* format = name == 0 ? findFormat(GL_R8) : namedTexture(c, name).levels[0].format;
    require(format, GL_INVALID_OPERATION, "the texture has no storage");
    bindImage(c, first + index, name, 0, name != 0, 0, name == 0 ? GL_READ_ONLY : GL_READ_WRITE,
              format->internal);
  }
}

/// Checks the sizes of a level as they are given, and adds a cube's faces.
Size storedSize(const Texture& texture, Size size, unsigned dimensions) {
  if (rowOf(texture.target).dimensions != dimensions)
    badEnum(texture.target);
  require(texture.immutableLevels == 0, GL_INVALID_OPERATION, "the texture's storage is immutable");
  if (texture.target == GL_TEXTURE_CUBE_MAP)
    size[2] = kFaces;
  if (texture.target == GL_TEXTURE_CUBE_MAP || texture.target == GL_TEXTURE_CUBE_MAP_ARRAY)
    require(size[0] == size[1] && size[2] % kFaces == 0, GL_INVALID_VALUE,
            "a cube has six square faces");
  return size;
}

template <class... Sizes>
void storage(Context& c, Texture& texture, GLsizei count, GLenum internal, Sizes... sizes) {
  Size size{1, 1, 1};
  std::ranges::copy(std::array{sizes...}, size.begin());
  size = storedSize(texture, size, sizeof...(sizes));
  const Format* format = findFormat(internal);
  if (!format)
    badEnum(internal);
  require(count > 0 && std::ranges::min(size) > 0, GL_INVALID_VALUE, "a size is not positive");
  require(texture.name != 0, GL_INVALID_OPERATION, "no texture is bound");
  std::array<Level, kMaxLevels> levels{makeLevel(c, *format, size)};
  for (GLsizei index = 1; index < count; ++index) {
    const Size next = nextLevelSize(texture.target, size);
    require(std::exchange(size, next) != next, GL_INVALID_OPERATION,
            "there are too many levels for this size");
    levels[index] = makeLevel(c, *format, size);
  }
  texture.levels = std::move(levels);
  texture.immutableLevels = count;
  texture.views.clear();
}

void image(Context& c, GLenum target, GLint index, GLint internal, Size size, unsigned dimensions,
           GLint border, const Pixels& pixels) {
  if (target == GL_TEXTURE_CUBE_MAP)
    badEnum(target);
  Texture& texture = boundTexture(c, target);
  const Size stored = storedSize(texture, size, dimensions);
  const Format& format = chooseFormat(c, internal, pixels.type);
  require(border == 0, GL_INVALID_VALUE, "the border must be 0");
  Level level = texture.level(index);
  if (level.format != &format || Box::of(level).size != stored)
    level = makeLevel(c, format, stored);
  if (pixels.format != GL_DEPTH_STENCIL || pixels.data)
    writePixels(c, level, {{0, 0, faceOf(target)}, size}, pixels);
  if (texture.levels[index].texels.allocation() != level.texels.allocation())
    texture.views.clear();
  texture.levels[index] = level;
}

void image1D(Context& c, GLenum target, GLint level, GLint internal, GLsizei width, GLint border,
             GLenum format, GLenum type, const void* data) {
  image(c, target, level, internal, {width, 1, 1}, 1, border, {format, type, data});
}

void image2D(Context& c, GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height,
             GLint border, GLenum format, GLenum type, const void* data) {
  image(c, target, level, internal, {width, height, 1}, 2, border, {format, type, data});
}

void image3D(Context& c, GLenum target, GLint level, GLint internal, GLsizei width, GLsizei height,
             GLsizei depth, GLint border, GLenum format, GLenum type, const void* data) {
  image(c, target, level, internal, {width, height, depth}, 3, border, {format, type, data, true});
}

void bufferRange(Context& c, Texture& texture, GLenum internal, GLuint name, GLintptr offset,
                 GLsizeiptr size) {
  if (texture.target != GL_TEXTURE_BUFFER)
    badEnum(texture.target);
  if (name != 0)
    require(offset >= 0 && size >= 0 && offset % kOffsetAlignment == 0 &&
                std::uint64_t(offset) + size <= c.shared->buffers.at(name).data.size(),
            GL_INVALID_VALUE, "the range is not aligned, or leaves the buffer");
  texture.levels[0].format = &bufferFormat(internal);
  texture.source = {c.shared->buffers.find(name), offset, size};
  texture.views.clear();
}

void wholeBuffer(Context& c, Texture& texture, GLenum internal, GLuint name) {
  bufferRange(c, texture, internal, name, 0, 0);
}

void view(Context& c, GLuint name, GLenum target, GLuint original, GLenum internal,
          GLuint firstLevel, GLuint levels, GLuint firstLayer, GLuint layers) {
  const Texture& source = c.shared->textures.at(original, GL_INVALID_VALUE);
  const Format* format = findFormat(internal);
  require(name != 0 && std::cmp_less(firstLevel, std::max(source.immutableLevels, 1)),
          GL_INVALID_VALUE, "there is no such texture or level");
  require(source.immutableLevels != 0 && !c.shared->textures.find(name) && format &&
              format->stored.texelBytes() == source.levels[0].format->stored.texelBytes(),
          GL_INVALID_OPERATION,
          "a view needs a new name, immutable storage and texels of the same size");
  const bool isArray =
      target == GL_TEXTURE_1D_ARRAY || (rowOf(target).dimensions == 3 && target != GL_TEXTURE_3D);
  Texture made;
  made.name = name;
  setTarget(made, target);
  made.immutableLevels = static_cast<GLint>(std::min(levels, source.immutableLevels - firstLevel));
  for (GLint index = 0; index < made.immutableLevels; ++index) {
    made.levels[index] = layersOf(source.target, source.levels[firstLevel + index],
                                  source.target == GL_TEXTURE_3D ? 0 : firstLayer,
                                  isArray || target == GL_TEXTURE_CUBE_MAP ? layers
                                  : target == GL_TEXTURE_3D                ? UINT32_MAX
                                                                           : 1);
    made.levels[index].format = format;
  }
  require(made.levels[0].texels.size() != 0, GL_INVALID_VALUE, "there is no such layer");
  *c.shared->textures.bind(name) = std::move(made);
}

#define CW_BOTH(bound, direct, ...)                                                                \
  CW_GL(bound, via<boundTexture, __VA_ARGS__>), CW_GL(direct, via<namedTexture, __VA_ARGS__>)
const Entries kEntries{
    CW_GL(glGenTextures, generate<&Shared::textures>),
    CW_GL(glCreateTextures, createTextures),
    CW_GL(glIsTexture, exists<&Shared::textures>),
    CW_GL(glDeleteTextures, deleteTextures),
    CW_GL(glActiveTexture, activeTexture),
    CW_GL(glBindTexture, bindTexture),
    CW_GL(glBindTextureUnit, bindTextureUnit),
    CW_GL(glBindTextures, bindTextures),
    CW_GL(glBindImageTexture, bindImage),
    CW_GL(glBindImageTextures, bindImages),
    CW_GL(glTexImage1D, image1D),
    CW_GL(glTexImage2D, image2D),
    CW_GL(glTexImage3D, image3D),
    CW_GL(glTextureView, view),
    CW_BOTH(glTexStorage1D, glTextureStorage1D, storage<GLsizei>),
    CW_BOTH(glTexStorage2D, glTextureStorage2D, storage<GLsizei, GLsizei>),
    CW_BOTH(glTexStorage3D, glTextureStorage3D, storage<GLsizei, GLsizei, GLsizei>),
    CW_BOTH(glTexBuffer, glTextureBuffer, wholeBuffer),
    CW_BOTH(glTexBufferRange, glTextureBufferRange, bufferRange),
};

} // namespace

Size nextLevelSize(GLenum target, Size size) {
  const unsigned axes = target == GL_TEXTURE_3D ? 3 : target == GL_TEXTURE_1D_ARRAY ? 1 : 2;
  for (unsigned axis = 0; axis < axes && target != GL_TEXTURE_RECTANGLE; ++axis)
    size[axis] = std::max(size[axis] / 2, 1);
  return size;
}

Level layersOf(GLenum target, Level level, std::uint64_t first, std::uint64_t count) {
  std::uint64_t& layers = level.size[target == GL_TEXTURE_1D_ARRAY ? 1 : 2];
  if (first >= layers)
    return {};
  const std::uint64_t bytes = level.texels.size() / layers;
  layers = std::min(count, layers - first);
  level.texels = level.texels.slice(first * bytes, layers * bytes);
  return level;
}

Level Texture::level(GLint index) const {
  require(index >= 0 && index < kMaxLevels, GL_INVALID_VALUE, "there is no such level");
  Level found = levels[index];
  if (target == GL_TEXTURE_BUFFER && found.format) {
    found.texels = source.data();
    found.size = {
        std::min(found.texels.size() / found.format->stored.texelBytes(), runtime::kMaxImageExtent),
        1, 1};
  }
  return found;
}

std::shared_ptr<Texture> textureAt(Context& c, GLenum target, GLuint unit) {
  if (const auto found = c.textures.find({target, unit});
      found != c.textures.end() && found->second)
    return found->second;
  std::shared_ptr<Texture>& unnamed = c.defaultTextures[rowOf(target).target];
  if (!unnamed)
    setTarget(*(unnamed = std::make_shared<Texture>()), target);
  return unnamed;
}

Texture& boundTexture(Context& c, GLenum target) {
  return *textureAt(c, isCubeFace(target) ? GL_TEXTURE_CUBE_MAP : target, c.activeUnit);
}

Texture& namedTexture(Context& c, GLuint name) {
  return c.shared->textures.at(name);
}

} // namespace cw::gles
