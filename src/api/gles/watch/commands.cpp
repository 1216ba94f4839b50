// What each command uses, and the bit of glMemoryBarrier that the specification names for that use.
#include "api/gles/watch/hooks.hpp"
#include "check/report.hpp"
#include "support/settings.hpp"

namespace cw::gles::watch {
namespace {

constexpr GLbitfield kBufferBit = GL_BUFFER_UPDATE_BARRIER_BIT;
constexpr GLbitfield kTextureBit = GL_TEXTURE_UPDATE_BARRIER_BIT;

GLuint itself(GLuint name) {
  return name;
}

/// Our own driver counts its launches, and makes no draw.
bool countsOnSystem() {
  if (!settings().systemGl.empty())
    check::countLaunch(false);
  return !settings().systemGl.empty();
}

constexpr auto kDispatch = [](Watcher& w, auto...) {
  countsOnSystem();
  w.usePrograms(true);
};

void dispatchIndirect(Watcher& w, GLintptr offset) {
  w.use(Memory::ofBuffer(boundBuffer(GL_DISPATCH_INDIRECT_BUFFER), offset, 3 * sizeof(GLuint)),
        GL_COMMAND_BARRIER_BIT, "for its numbers of work groups");
  kDispatch(w);
}

constexpr unsigned kIndexed = 1;
constexpr unsigned kIndirect = 2;
constexpr unsigned kCounted = 4;

template <unsigned kForm>
constexpr auto kDraw = [](Watcher& w, auto...) {
  if (!countsOnSystem())
    return;
  w.useVertices();
  if ((kForm & kIndexed) != 0)
    w.useBound(GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BARRIER_BIT, "as indices");
  if ((kForm & kIndirect) != 0)
    w.useBound(GL_DRAW_INDIRECT_BUFFER, GL_COMMAND_BARRIER_BIT, "for its commands");
  if ((kForm & kCounted) != 0)
    w.useBound(GL_PARAMETER_BUFFER, GL_COMMAND_BARRIER_BIT, "for its number of commands");
  w.useAttachments(GL_DRAW_FRAMEBUFFER);
  w.usePrograms(false);
};

template <auto kName, bool kReplaces>
constexpr auto kRange = [](Watcher& w, GLuint key, GLintptr offset, GLsizeiptr size, auto...) {
  if (size > 0)
    w.use(Memory::ofBuffer(kName(key), offset, size), kBufferBit,
          kReplaces ? "by overwriting it" : "by reading it", kReplaces);
};

template <auto kName>
constexpr auto kClearRange = [](Watcher& w, GLuint key, GLenum, GLintptr offset, GLsizeiptr size,
                                auto...) { kRange<kName, true>(w, key, offset, size); };

template <auto kName>
constexpr auto kClearAll = [](Watcher& w, GLuint key, auto...) {
  w.use(Memory::ofBuffer(kName(key)), kBufferBit, "by overwriting it", true);
};

template <auto kName>
constexpr auto kCopy =
    [](Watcher& w, GLuint source, GLuint target, GLintptr from, GLintptr to, GLsizeiptr size) {
      kRange<kName, false>(w, source, from, size);
      kRange<kName, true>(w, target, to, size);
    };

template <auto kName>
constexpr auto kMapRange =
    [](Watcher& w, GLuint key, GLintptr offset, GLsizeiptr size, GLbitfield access) {
      const Memory memory = Memory::ofBuffer(kName(key), offset, size);
      constexpr GLbitfield kLasting = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT;
      w.use(memory, kBufferBit, "by mapping it");
      if ((access & (kLasting | GL_MAP_COHERENT_BIT)) == kLasting)
        w.group->mapped[memory.name] = memory;
    };

template <auto kName>
constexpr auto kMap = [](Watcher& w, GLuint key, GLenum) { kMapRange<kName>(w, key, 0, 0, 0); };
template <auto kName>
constexpr auto kUnmap = [](Watcher& w, GLuint key) { w.group->mapped.erase(kName(key)); };
template <auto kName>
constexpr auto kReplace =
    [](Watcher& w, GLuint key, auto...) { w.hazards.forget(false, kName(key)); };

/// The host's own reads cannot be seen, so the wait that must come before them stands for them.
constexpr auto kWait = [](Watcher& w, auto...) {
  for (const auto& [name, memory] : w.group->mapped)
    w.use(memory, GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT, "through a persistent mapping");
};

template <bool kIsTexture>
void remove(Watcher& w, GLsizei count, const GLuint* names) {
  for (const GLuint name : std::span(names, std::max(count, 0))) {
    w.hazards.forget(kIsTexture, name);
    (kIsTexture ? w.group->aliases : w.group->mapped).erase(name);
  }
}

template <auto kName, GLenum kPixels>
constexpr auto kTransfer = [](Watcher& w, GLuint key, GLint level, auto...) {
  w.use(Memory::ofLevel(kName(key), level), kTextureBit,
        kPixels == GL_PIXEL_PACK_BUFFER ? "by reading it" : "by overwriting it");
  w.useBound(kPixels, GL_PIXEL_BUFFER_BARRIER_BIT, "as its pixel buffer");
};

template <auto kName>
constexpr auto kUpload = kTransfer<kName, GL_PIXEL_UNPACK_BUFFER>;
template <auto kName>
constexpr auto kDownload = kTransfer<kName, GL_PIXEL_PACK_BUFFER>;

void clearTexture(Watcher& w, GLuint name, GLint level, GLenum /*format*/, GLenum /*type*/,
                  const void* /*pixel*/) {
  w.use(Memory::ofLevel(name, level), kTextureBit, "by overwriting it", true);
}

template <auto kName>
constexpr auto kCopyPixels = [](Watcher& w, GLuint key, GLint level, auto...) {
  kTransfer<kName, GL_NONE>(w, key, level);
  w.useAttachments(GL_READ_FRAMEBUFFER);
};

constexpr auto kCopyImage = [](Watcher& w, GLuint source, GLenum sourceKind, GLint sourceLevel,
                               GLint, GLint, GLint, GLuint target, GLenum kind, GLint level,
                               auto...) {
  w.use(Memory::ofLevel(sourceKind == GL_RENDERBUFFER ? 0 : source, sourceLevel), kTextureBit,
        "by reading it");
  w.use(Memory::ofLevel(kind == GL_RENDERBUFFER ? 0 : target, level), kTextureBit,
        "by overwriting it");
};

/// The specification names no bit for it.
template <auto kName>
constexpr auto kMipmap = [](Watcher& w, GLuint key) {
  w.use({true, kName(key)}, kTextureBit | GL_TEXTURE_FETCH_BARRIER_BIT, "to make its levels");
};

template <auto kName>
constexpr auto kShowBuffer = [](Watcher& w, GLuint key, GLenum, GLuint buffer, auto... range) {
  w.group->aliases[kName(key)] = Memory::ofBuffer(buffer, range...);
};

constexpr auto kView = [](Watcher& w, GLuint name, GLenum, GLuint original, GLenum, GLuint level,
                          GLuint, GLuint layer, GLuint) {
  w.group->aliases[name] =
      Memory::ofLevel(original, static_cast<GLint>(level), static_cast<GLint>(layer));
};

constexpr auto kClear = [](Watcher& w, auto...) { w.useAttachments(GL_DRAW_FRAMEBUFFER); };

constexpr auto kReadPixels = [](Watcher& w, auto...) {
  w.useAttachments(GL_READ_FRAMEBUFFER);
  w.useBound(GL_PIXEL_PACK_BUFFER, GL_PIXEL_BUFFER_BARRIER_BIT, "as its pixel buffer");
};

constexpr auto kBlit = [](Watcher& w, auto...) {
  w.useAttachments(GL_READ_FRAMEBUFFER);
  w.useAttachments(GL_DRAW_FRAMEBUFFER);
};

constexpr auto kQueryResult = [](Watcher& w, GLuint, GLenum, auto* offset) {
  w.use(Memory::ofBuffer(w.queryBuffer, reinterpret_cast<GLintptr>(offset), sizeof *offset),
        GL_QUERY_BUFFER_BARRIER_BIT, "for a query's result");
};

/// Not every context may be asked for this binding.
void bindBuffer(Watcher& w, GLenum target, GLuint name) {
  if (target == GL_QUERY_BUFFER)
    w.queryBuffer = name;
}

template <GLbitfield kAllowed>
void barrier(Watcher& w, GLbitfield bits) {
  w.hazards.barrier(w.call, bits, kAllowed);
}

#define CW_BUFFER(bound, direct, hook, ...)                                                        \
  CW_BEFORE(bound, hook<boundBuffer __VA_OPT__(, ) __VA_ARGS__>),                                  \
      CW_BEFORE(direct, hook<itself __VA_OPT__(, ) __VA_ARGS__>)
#define CW_TEXTURE(bound, direct, hook)                                                            \
  CW_BEFORE(bound, hook<boundTexture>), CW_BEFORE(direct, hook<itself>)
const std::array kHooks{
    CW_BEFORE(glMemoryBarrier, barrier<GL_ALL_BARRIER_BITS>),
    CW_BEFORE(glMemoryBarrierEXT, barrier<GL_ALL_BARRIER_BITS>),
    CW_BEFORE(glMemoryBarrierByRegion, barrier<kByRegionBits>),
    CW_BEFORE(glDispatchCompute, kDispatch),
    CW_BEFORE(glDispatchComputeGroupSizeARB, kDispatch),
    CW_BEFORE(glDispatchComputeIndirect, dispatchIndirect),
    CW_BEFORE(glDrawArrays, kDraw<0>),
    CW_BEFORE(glDrawArraysInstanced, kDraw<0>),
    CW_BEFORE_ALL(glDrawArraysInstancedBaseInstance, kDraw<0>),
    CW_BEFORE_ALL(glMultiDrawArrays, kDraw<0>),
    CW_BEFORE(glDrawTransformFeedback, kDraw<0>),
    CW_BEFORE(glDrawTransformFeedbackInstanced, kDraw<0>),
    CW_BEFORE(glDrawElements, kDraw<kIndexed>),
    CW_BEFORE(glDrawRangeElements, kDraw<kIndexed>),
    CW_BEFORE(glDrawElementsInstanced, kDraw<kIndexed>),
    CW_BEFORE_ALL(glDrawElementsBaseVertex, kDraw<kIndexed>),
    CW_BEFORE_ALL(glDrawRangeElementsBaseVertex, kDraw<kIndexed>),
    CW_BEFORE_ALL(glDrawElementsInstancedBaseVertex, kDraw<kIndexed>),
    CW_BEFORE(glDrawElementsInstancedBaseInstance, kDraw<kIndexed>),
    CW_BEFORE(glDrawElementsInstancedBaseVertexBaseInstance, kDraw<kIndexed>),
    CW_BEFORE_ALL(glMultiDrawElements, kDraw<kIndexed>),
    CW_BEFORE(glMultiDrawElementsBaseVertex, kDraw<kIndexed>),
    CW_BEFORE(glDrawArraysIndirect, kDraw<kIndirect>),
    CW_BEFORE_ALL(glMultiDrawArraysIndirect, kDraw<kIndirect>),
    CW_BEFORE(glDrawElementsIndirect, kDraw<kIndexed | kIndirect>),
    CW_BEFORE_ALL(glMultiDrawElementsIndirect, kDraw<kIndexed | kIndirect>),
    CW_BEFORE(glMultiDrawArraysIndirectCount, kDraw<kIndirect | kCounted>),
    CW_BEFORE(glMultiDrawElementsIndirectCount, kDraw<kIndexed | kIndirect | kCounted>),
    CW_BUFFER(glBufferData, glNamedBufferData, kReplace),
    CW_BUFFER(glBufferSubData, glNamedBufferSubData, kRange, true),
    CW_BUFFER(glGetBufferSubData, glGetNamedBufferSubData, kRange, false),
    CW_BUFFER(glClearBufferData, glClearNamedBufferData, kClearAll),
    CW_BUFFER(glClearBufferSubData, glClearNamedBufferSubData, kClearRange),
    CW_BUFFER(glCopyBufferSubData, glCopyNamedBufferSubData, kCopy),
    CW_BUFFER(glMapBuffer, glMapNamedBuffer, kMap),
    CW_BUFFER(glMapBufferRange, glMapNamedBufferRange, kMapRange),
    CW_BUFFER(glUnmapBuffer, glUnmapNamedBuffer, kUnmap),
    CW_BEFORE(glBindBuffer, bindBuffer),
    CW_BEFORE(glDeleteBuffers, remove<false>),
    CW_BEFORE(glDeleteTextures, remove<true>),
    CW_BEFORE(glFenceSync, kWait),
    CW_BEFORE(glFinish, kWait),
    CW_BEFORE(glTexImage1D, kUpload<boundTexture>),
    CW_BEFORE(glTexImage2D, kUpload<boundTexture>),
    CW_BEFORE(glTexImage3D, kUpload<boundTexture>),
    CW_TEXTURE(glTexSubImage1D, glTextureSubImage1D, kUpload),
    CW_TEXTURE(glTexSubImage2D, glTextureSubImage2D, kUpload),
    CW_TEXTURE(glTexSubImage3D, glTextureSubImage3D, kUpload),
    CW_TEXTURE(glCompressedTexSubImage2D, glCompressedTextureSubImage2D, kUpload),
    CW_TEXTURE(glGetTexImage, glGetTextureImage, kDownload),
    CW_TEXTURE(glGetnTexImage, glGetTextureSubImage, kDownload),
    CW_TEXTURE(glCopyTexSubImage2D, glCopyTextureSubImage2D, kCopyPixels),
    CW_TEXTURE(glCopyTexSubImage3D, glCopyTextureSubImage3D, kCopyPixels),
    CW_BEFORE(glCopyTexImage2D, kCopyPixels<boundTexture>),
    CW_TEXTURE(glGenerateMipmap, glGenerateTextureMipmap, kMipmap),
    CW_BEFORE_ALL(glClearTexImage, clearTexture),
    CW_BEFORE_ALL(glClearTexSubImage, kTransfer<itself, GL_NONE>),
    CW_BEFORE_ALL(glCopyImageSubData, kCopyImage),
    CW_BEFORE_ALL(glTexBuffer, kShowBuffer<boundTexture>),
    CW_BEFORE_ALL(glTexBufferRange, kShowBuffer<boundTexture>),
    CW_BEFORE(glTextureBuffer, kShowBuffer<itself>),
    CW_BEFORE(glTextureBufferRange, kShowBuffer<itself>),
    CW_BEFORE_ALL(glTextureView, kView),
    CW_BEFORE(glClear, kClear),
    CW_BEFORE(glClearBufferfv, kClear),
    CW_BEFORE(glClearBufferiv, kClear),
    CW_BEFORE(glClearBufferuiv, kClear),
    CW_BEFORE(glReadPixels, kReadPixels),
    CW_BEFORE(glReadnPixels, kReadPixels),
    CW_BEFORE(glBlitFramebuffer, kBlit),
    CW_BEFORE(glGetQueryObjectiv, kQueryResult),
    CW_BEFORE(glGetQueryObjectuiv, kQueryResult),
    CW_BEFORE(glGetQueryObjecti64v, kQueryResult),
    CW_BEFORE(glGetQueryObjectui64v, kQueryResult),
};

} // namespace

std::span<const Hook> commandHooks() {
  return kHooks;
}

} // namespace cw::gles::watch
