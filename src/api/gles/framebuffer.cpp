// Framebuffers and renderbuffers, which can be cleared and read.
#include "api/gles/entry.hpp"
#include "api/gles/pixels.hpp"

#include <algorithm>
#include <bit>

namespace cw::gles {
namespace {

Framebuffer& bound(Context& c, GLenum target) {
  if (target == GL_READ_FRAMEBUFFER)
    return c.readFramebuffer ? *c.readFramebuffer : c.readSurface;
  if (target != GL_FRAMEBUFFER && target != GL_DRAW_FRAMEBUFFER)
    badEnum(target);
  return c.drawFramebuffer ? *c.drawFramebuffer : c.drawSurface;
}

Framebuffer& direct(Context& c, GLuint name) {
  return name == 0 ? c.drawSurface : c.framebuffers.at(name);
}

void bindFramebuffer(Context& c, GLenum target, GLuint name) {
  bound(c, target);
  if (target != GL_DRAW_FRAMEBUFFER)
    c.readFramebuffer = c.framebuffers.bind(name, c.version.isEs);
  if (target != GL_READ_FRAMEBUFFER)
    c.drawFramebuffer = c.framebuffers.bind(name, c.version.isEs);
}

void deleteFramebuffers(Context& c, GLsizei count, const GLuint* names) {
  c.framebuffers.erase(count, names, [&](const std::shared_ptr<Framebuffer>& framebuffer) {
    unbindIf(c.drawFramebuffer, framebuffer);
    unbindIf(c.readFramebuffer, framebuffer);
  });
}

bool isColour(GLenum point) {
  return point - GL_COLOR_ATTACHMENT0 < kMaxAttachments;
}

/// A pbuffer's one image is kept as the first colour.
GLenum pointOf(GLenum given) {
  if (given == GL_BACK || given == GL_FRONT || given == GL_BACK_LEFT || given == GL_FRONT_LEFT)
    return GL_COLOR_ATTACHMENT0;
  if (given == GL_DEPTH_STENCIL_ATTACHMENT)
    return GL_DEPTH_ATTACHMENT;
  if (!isColour(given) && given != GL_DEPTH_ATTACHMENT && given != GL_STENCIL_ATTACHMENT &&
      given != GL_NONE)
    badEnum(given);
  return given;
}

void attach(Framebuffer& framebuffer, GLenum point, const Names<Texture>& names, GLuint name,
            Attachment attachment) {
  require(framebuffer.name != 0, GL_INVALID_OPERATION, "no framebuffer is bound");
  if (name == 0) {
    framebuffer.attachments.erase(pointOf(point));
    return;
  }
  std::ignore = names.at(name).level(attachment.level);
  require(attachment.layer >= 0, GL_INVALID_VALUE, "the layer is negative");
  attachment.texture = names.find(name);
  framebuffer.attachments[pointOf(point)] = std::move(attachment);
}

void attachTexture(Context& c, Framebuffer& framebuffer, GLenum point, GLuint name, GLint level) {
  attach(framebuffer, point, c.shared->textures, name, {.level = level, .isLayered = true});
}

void attachLayer(Context& c, Framebuffer& framebuffer, GLenum point, GLuint name, GLint level,
                 GLint layer) {
  attach(framebuffer, point, c.shared->textures, name, {.level = level, .layer = layer});
}

void attachFace(Context& c, Framebuffer& framebuffer, GLenum point, GLenum target, GLuint name,
                GLint level) {
  require(name == 0 ||
              namedTexture(c, name).target == (isCubeFace(target) ? GL_TEXTURE_CUBE_MAP : target),
          GL_INVALID_OPERATION, "the texture has another target");
  attachLayer(c, framebuffer, point, name, level, faceOf(target));
}

void attachRenderbuffer(Context& c, Framebuffer& framebuffer, GLenum point, GLenum target,
                        GLuint name) {
  if (target != GL_RENDERBUFFER)
    badEnum(target);
  attach(framebuffer, point, c.shared->renderbuffers, name, {});
}

Level levelAt(const Framebuffer& framebuffer, GLenum point) {
  const auto found = framebuffer.attachments.find(point);
  if (found == framebuffer.attachments.end())
    return {};
  const auto& [texture, level, layer, isLayered] = found->second;
  return layersOf(texture->target, texture->level(level), layer, isLayered ? UINT32_MAX : 1);
}

GLenum status(Context& /*c*/, Framebuffer& framebuffer) {
  for (const auto& [point, attachment] : framebuffer.attachments)
    if (const Level level = levelAt(framebuffer, point);
        !level.texels || isColour(point) == (level.format->format == GL_DEPTH_COMPONENT))
      return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;
  if (!framebuffer.attachments.empty() || framebuffer.parameters[GL_FRAMEBUFFER_DEFAULT_WIDTH] != 0)
    return GL_FRAMEBUFFER_COMPLETE;
  return framebuffer.name == 0 ? GL_FRAMEBUFFER_UNDEFINED
                               : GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;
}

Framebuffer& complete(Context& c, Framebuffer& framebuffer) {
  require(status(c, framebuffer) == GL_FRAMEBUFFER_COMPLETE, GL_INVALID_FRAMEBUFFER_OPERATION,
          "the framebuffer is not complete");
  return framebuffer;
}

void drawBuffers(Context& /*c*/, Framebuffer& framebuffer, GLsizei count, const GLenum* points) {
  require(count >= 0 && count <= kMaxAttachments, GL_INVALID_VALUE,
          "there are not so many draw buffers");
  std::vector<GLenum> chosen(count);
  std::transform(points, points + count, chosen.begin(), pointOf);
  framebuffer.drawBuffers = std::move(chosen);
}

void drawBuffer(Context& c, Framebuffer& framebuffer, GLenum point) {
  drawBuffers(c, framebuffer, 1, &point);
}

void readBuffer(Context& /*c*/, Framebuffer& framebuffer, GLenum point) {
  framebuffer.readBuffer = pointOf(point);
}

void clearPoint(Context& c, const Framebuffer& framebuffer, GLenum point,
                const runtime::Colour& colour) {
  const Level level = levelAt(framebuffer, point);
  const Values& mask = c.state[isColour(point) ? GL_COLOR_WRITEMASK : GL_DEPTH_WRITEMASK];
  if (!level.texels || std::ranges::max(mask) == 0 || c.integer(GL_RASTERIZER_DISCARD) != 0)
    return;
  if (std::ranges::min(mask) == 0)
    lack("clearing only some components is not supported");
  Box box = Box::of(level);
  for (unsigned axis = 0; axis < 2 && c.integer(GL_SCISSOR_TEST) != 0; ++axis) {
    const Values& scissor = c.state[GL_SCISSOR_BOX];
    const auto clip = [&](double edge) {
      return static_cast<GLint>(std::clamp<double>(edge, 0, box.size[axis]));
    };
    box.at[axis] = clip(scissor[axis]);
    box.size[axis] = clip(scissor[axis] + scissor[axis + 2]) - box.at[axis];
  }
  ir::ImageFormat format = level.format->stored;
  if (format.encoding == ir::Encoding::Srgb && !c.version.isEs &&
      c.integer(GL_FRAMEBUFFER_SRGB) == 0)
    format.encoding = ir::Encoding::Unorm;
  fillBox(c, level, box, runtime::encodeTexel(colour, format));
}

/// Nothing could read a stencil, so none is kept.
template <class T>
void clearBuffer(Context& c, Framebuffer& framebuffer, GLenum kind, GLint index, const T* values) {
  if (kind != GL_COLOR && kind != (std::is_integral_v<T> ? GL_STENCIL : GL_DEPTH))
    badEnum(kind);
  require(index >= 0 && index < (kind == GL_COLOR ? kMaxAttachments : 1), GL_INVALID_VALUE,
          "there is no such draw buffer");
  complete(c, framebuffer);
  runtime::Colour colour{};
  std::transform(values, values + (kind == GL_COLOR ? 4 : 1), colour.begin(),
                 [](T value) { return std::bit_cast<std::uint32_t>(value); });
  if (kind == GL_DEPTH)
    clearPoint(c, framebuffer, GL_DEPTH_ATTACHMENT, colour);
  else if (kind == GL_COLOR && std::cmp_less(index, framebuffer.drawBuffers.size()))
    clearPoint(c, framebuffer, framebuffer.drawBuffers[index], colour);
}

void clear(Context& c, GLbitfield mask) {
  require((mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT)) == 0,
          GL_INVALID_VALUE, "the mask has an unknown bit");
  Framebuffer& framebuffer = complete(c, bound(c, GL_DRAW_FRAMEBUFFER));
  std::array<GLfloat, 4> values{};
  copyValues(c.state[GL_COLOR_CLEAR_VALUE], values.data());
  for (GLint index = 0; index < kMaxAttachments && (mask & GL_COLOR_BUFFER_BIT) != 0; ++index)
    clearBuffer(c, framebuffer, GL_COLOR, index, values.data());
  copyValues(c.state[GL_DEPTH_CLEAR_VALUE], values.data());
  if ((mask & GL_DEPTH_BUFFER_BIT) != 0)
    clearBuffer(c, framebuffer, GL_DEPTH, 0, values.data());
}

void read(Context& c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
          GLsizei room, void* data) {
  require(width >= 0 && height >= 0, GL_INVALID_VALUE, "a size is negative");
  const Framebuffer& framebuffer = complete(c, bound(c, GL_READ_FRAMEBUFFER));
  const Level level = levelAt(framebuffer, format == GL_DEPTH_COMPONENT ? GL_DEPTH_ATTACHMENT
                                                                        : framebuffer.readBuffer);
  require(level.format, GL_INVALID_OPERATION, "the read buffer has no image");
  readPixels(c, level, {{x, y, 0}, {width, height, 1}},
             {format, type, data, false, static_cast<std::uint64_t>(room)});
}

void getAttachment(Context& /*c*/, Framebuffer& framebuffer, GLenum point, GLenum name, GLint* to) {
  const Level level = levelAt(framebuffer, pointOf(point));
  const Attachment found = level.format ? framebuffer.attachments[pointOf(point)] : Attachment{};
  std::map<GLenum, GLuint> all{
      {GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, !found.texture          ? GL_NONE
                                              : framebuffer.name == 0 ? GL_FRAMEBUFFER_DEFAULT
                                              : found.texture->target == GL_RENDERBUFFER
                                                  ? GL_RENDERBUFFER
                                                  : GL_TEXTURE},
      {GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, nameOf(found.texture)},
      {GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL, found.level},
      {GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER, found.layer},
      {GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE, 0},
      {GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE,
       level.format && !isColour(pointOf(point)) ? 8 * level.format->stored.texelBytes() : 0}};
  for (unsigned component = 0; component < 4; ++component)
    all[GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + component] =
        level.format ? bitsOf(*level.format)[component] : 0;
  if (!all.contains(name))
    badEnum(name);
  *to = static_cast<GLint>(all[name]);
}

GLint& parameterOf(Framebuffer& framebuffer, GLenum name) {
  if (name < GL_FRAMEBUFFER_DEFAULT_WIDTH || name > GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS)
    badEnum(name);
  return framebuffer.parameters[name];
}

Texture& boundRenderbuffer(Context& c, GLenum target) {
  if (target != GL_RENDERBUFFER)
    badEnum(target);
  require(c.renderbuffer != nullptr, GL_INVALID_OPERATION, "no renderbuffer is bound");
  return *c.renderbuffer;
}

void bindRenderbuffer(Context& c, GLenum target, GLuint name) {
  if (target != GL_RENDERBUFFER)
    badEnum(target);
  c.renderbuffer = c.shared->renderbuffers.bind(name, c.version.isEs);
}

void deleteRenderbuffers(Context& c, GLsizei count, const GLuint* names) {
  c.shared->renderbuffers.erase(count, names,
                                [&](const auto& gone) { unbindIf(c.renderbuffer, gone); });
}

void renderbufferStorage(Context& c, Texture& renderbuffer, GLenum internal, GLsizei width,
                         GLsizei height) {
  renderbuffer.levels[0] =
      makeLevel(c, chooseFormat(c, internal, GL_UNSIGNED_BYTE), {width, height, 1});
  renderbuffer.target = GL_RENDERBUFFER;
}

void getRenderbuffer(Context& /*c*/, Texture& renderbuffer, GLenum name, GLint* to) {
  const Level& level = renderbuffer.levels[0];
  if (name == GL_RENDERBUFFER_WIDTH || name == GL_RENDERBUFFER_HEIGHT)
    *to = Box::of(level).size[name - GL_RENDERBUFFER_WIDTH];
  else if (name == GL_RENDERBUFFER_INTERNAL_FORMAT)
    *to = static_cast<GLint>(level.format ? level.format->internal : GL_RGBA);
  else
    badEnum(name);
}

template <auto kFunction, GLenum kTarget = GL_DRAW_FRAMEBUFFER, class... Arguments>
void onBound(Context& c, Arguments... arguments) {
  kFunction(c, bound(c, kTarget), arguments...);
}

#define CW_BOTH(name, function)                                                                    \
  CW_GL(gl##name, via<bound, function>), CW_GL(glNamed##name, via<direct, function>)
#define CW_CLEAR(suffix, T)                                                                        \
  CW_GL(glClearBuffer##suffix,                                                                     \
        onBound<clearBuffer<T>, GL_DRAW_FRAMEBUFFER, GLenum, GLint, const T*>),                    \
      CW_GL(glClearNamedFramebuffer##suffix, via<direct, clearBuffer<T>>)
const Entries kEntries{
    CW_GL(glGenFramebuffers, generate<&Context::framebuffers>),
    CW_GL(glCreateFramebuffers, create<&Context::framebuffers>),
    CW_GL(glIsFramebuffer, exists<&Context::framebuffers>),
    CW_GL(glDeleteFramebuffers, deleteFramebuffers),
    CW_GL(glBindFramebuffer, bindFramebuffer),
    CW_BOTH(FramebufferTexture, attachTexture),
    CW_BOTH(FramebufferTextureLayer, attachLayer),
    CW_BOTH(FramebufferRenderbuffer, attachRenderbuffer),
    CW_GL(glFramebufferTexture1D, via<bound, attachFace>),
    CW_GL(glFramebufferTexture2D, via<bound, attachFace>),
    CW_GL(glCheckFramebufferStatus, via<bound, status>),
    CW_GL(
        glCheckNamedFramebufferStatus,
        +[](Context& c, GLuint name, GLenum) { return status(c, direct(c, name)); }),
    CW_GL(glGetFramebufferAttachmentParameteriv, via<bound, getAttachment>),
    CW_GL(
        glFramebufferParameteri, +[](Context& c, GLenum target, GLenum name,
                                     GLint value) { parameterOf(bound(c, target), name) = value; }),
    CW_GL(
        glGetFramebufferParameteriv, +[](Context& c, GLenum target, GLenum name,
                                         GLint* to) { *to = parameterOf(bound(c, target), name); }),
    CW_GL(glDrawBuffers, onBound<drawBuffers, GL_DRAW_FRAMEBUFFER, GLsizei, const GLenum*>),
    CW_GL(glDrawBuffer, onBound<drawBuffer, GL_DRAW_FRAMEBUFFER, GLenum>),
    CW_GL(glReadBuffer, onBound<readBuffer, GL_READ_FRAMEBUFFER, GLenum>),
    CW_GL(glNamedFramebufferDrawBuffers, via<direct, drawBuffers>),
    CW_GL(glNamedFramebufferDrawBuffer, via<direct, drawBuffer>),
    CW_GL(glNamedFramebufferReadBuffer, via<direct, readBuffer>),
    CW_GL(glClear, clear),
    CW_CLEAR(fv, GLfloat),
    CW_CLEAR(iv, GLint),
    CW_CLEAR(uiv, GLuint),
    CW_GL(glReadnPixels, read),
    CW_GL(
        glReadPixels,
        +[](Context& c, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
            void* data) { read(c, x, y, width, height, format, type, -1, data); }),
    CW_GL(glGenRenderbuffers, generate<&Shared::renderbuffers>),
    CW_GL(glCreateRenderbuffers, create<&Shared::renderbuffers>),
    CW_GL(glIsRenderbuffer, exists<&Shared::renderbuffers>),
    CW_GL(glDeleteRenderbuffers, deleteRenderbuffers),
    CW_GL(glBindRenderbuffer, bindRenderbuffer),
    CW_GL(glRenderbufferStorage, via<boundRenderbuffer, renderbufferStorage>),
    CW_GL(glNamedRenderbufferStorage, via<named<&Shared::renderbuffers>, renderbufferStorage>),
    CW_GL(glGetRenderbufferParameteriv, via<boundRenderbuffer, getRenderbuffer>),
};

} // namespace

const Format* readFormat(Context& c) {
  const Framebuffer& framebuffer = bound(c, GL_READ_FRAMEBUFFER);
  return levelAt(framebuffer, framebuffer.readBuffer).format;
}

} // namespace cw::gles
