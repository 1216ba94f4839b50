#pragma once

#include "api/gles/objects.hpp"
#include "frontend/glsl/glsl.hpp"

#include <deque>
#include <mutex>

namespace cw::gles {

using frontend::glsl::kMaxBindings;
inline constexpr GLint kOffsetAlignment = 16;
inline constexpr GLint kMaxAttachments = 8;
inline constexpr GLint kMaxMessageLength = 4096;
inline constexpr GLint kMaxLoggedMessages = 128;
inline constexpr GLint kMaxDebugGroups = 64;
inline constexpr GLint kMaxLabelLength = 256;
inline constexpr GLint kMaxLocations = 65536;
/// glGetProgramBinary's. It is outside the range of OpenGL's registry.
inline constexpr GLenum kBinaryFormat = 0x43570001;

struct Program;

struct Pipeline : Object {
  std::shared_ptr<Program> compute;
  std::shared_ptr<Program> active;
};

/// What the contexts of one share group have in common. Each call holds the mutex.
struct Shared {
  std::recursive_mutex mutex;
  Names<Buffer> buffers;
  Names<Texture> textures;
  Names<Texture> renderbuffers;
  Names<Sampler> samplers;
  Names<Program> programs; ///< And shaders.
  std::map<GLsync, std::unique_ptr<Fence>> fences;
};

struct Message {
  GLenum source;
  GLenum type;
  GLuint id;
  GLenum severity;
  std::string text;
};

/// One call of glDebugMessageControl.
struct MessageRule {
  Message pattern;
  std::vector<GLuint> ids;
  bool enables;
};

struct Debug {
  GLDEBUGPROC callback = nullptr;
  const void* callbackData = nullptr;
  std::deque<Message> log;
  std::vector<MessageRule> rules;
  std::vector<std::pair<Message, std::vector<MessageRule>>> groups;
};

struct Version {
  bool isEs = false;
  int major = 0;
  int minor = 0;
};

struct Context {
  Context(runtime::Device& device, std::shared_ptr<Shared> shared, Version version, bool isDebug);

  runtime::Queue queue;
  std::shared_ptr<Shared> shared;
  Version version;
  GLenum error = GL_NO_ERROR;
  std::map<GLenum, Values> state; ///< The limits, and all state that is only numbers.
  std::map<GLenum, std::string> strings;
  Debug debug;

  std::map<GLenum, std::shared_ptr<Buffer>> buffers;
  std::map<std::pair<GLenum, GLuint>, BufferRange> ranges;
  GLuint activeUnit = 0;
  std::map<std::pair<GLenum, GLuint>, std::shared_ptr<Texture>> textures; ///< By target and unit.
  std::map<GLenum, std::shared_ptr<Texture>> defaultTextures;
  std::array<std::shared_ptr<Sampler>, kMaxBindings> samplers;
  std::array<ImageUnit, kMaxBindings> images;
  runtime::Image blankImage;
  std::shared_ptr<Program> program;
  std::shared_ptr<Pipeline> pipeline;
  std::shared_ptr<Texture> renderbuffer;
  std::shared_ptr<Framebuffer> drawFramebuffer;
  std::shared_ptr<Framebuffer> readFramebuffer;
  Framebuffer drawSurface; ///< Those of the name 0.
  Framebuffer readSurface;
  std::map<GLenum, std::shared_ptr<Query>> activeQueries;

  Names<Framebuffer> framebuffers;
  Names<Pipeline> pipelines;
  Names<Query> queries;
  Names<Object> vertexArrays;

  [[nodiscard]] GLint integer(GLenum name) const { return static_cast<GLint>(state.at(name)[0]); }

  /// Sends a message through KHR_debug.
  void say(Message message);

  /// `contents` may be null.
  runtime::Buffer allocate(std::uint64_t size, const void* contents = nullptr);
  /// The caller may reuse its memory as soon as this returns.
  void upload(const runtime::Place& from, const runtime::Place& to, const runtime::Extent& extent);
  Bytes download(const runtime::Buffer& buffer);
  /// Any size of `pattern` will do, if it divides the buffer's.
  void fill(const runtime::Buffer& buffer, ByteView pattern);
};

/// Of this thread, or null.
Context*& currentContext();

/// Whether `event` ended within the time.
bool waitFor(runtime::Event& event, std::uint64_t nanoseconds);

/// As every query of a string does.
void copyString(std::string_view text, GLsizei room, GLsizei* length, GLchar* to);

/// Gives a value as a query of type T does.
template <class T>
void copyValues(const Values& values, T* to, bool isColour = false) {
  for (const double value : values) {
    if constexpr (std::is_same_v<T, GLboolean>)
      *to++ = value != 0;
    else if constexpr (std::is_floating_point_v<T>)
      *to++ = static_cast<T>(value);
    else
      *to++ = static_cast<T>(__builtin_llround(isColour ? value * INT32_MAX : value));
  }
}

template <class... T>
Values valuesOf(T... values) {
  return {static_cast<double>(values)...};
}

Buffer& boundBuffer(Context& c, GLenum target);
std::shared_ptr<Texture> textureAt(Context& c, GLenum target, GLuint unit);
/// A face names its cube.
Texture& boundTexture(Context& c, GLenum target);
Texture& namedTexture(Context& c, GLuint name);

} // namespace cw::gles
