// The objects that a program names.
#pragma once

#include "api/gles/gl.hpp"
#include "runtime/queue.hpp"

#include <map>

namespace cw::gles {

/// A GL error. Entry points catch it, and record it in the context.
struct Failure {
  GLenum code;
  std::string message;
  bool isLack = false; ///< The call is valid, but not supported.
};

inline void require(bool holds, GLenum code, const char* problem) {
  if (!holds)
    throw Failure{code, problem};
}

[[noreturn]] void badEnum(GLenum value);
[[noreturn]] void lack(const std::string& what);

struct Object {
  GLuint name = 0;
  std::string label;
};

/// A name that is generated has no object until it is first bound.
template <class T>
class Names {
public:
  void generate(GLsizei count, GLuint* names) {
    require(count >= 0, GL_INVALID_VALUE, "the count is negative");
    for (GLuint& name : std::span(names, count)) {
      while (!objects_.try_emplace(++last_).second) {
      }
      name = last_;
    }
  }

  /// Null for the name 0. OpenGL ES lets a program make up a name.
  std::shared_ptr<T> bind(GLuint name, bool mayBeNew = false) {
    if (name == 0)
      return nullptr;
    require(mayBeNew || objects_.contains(name), GL_INVALID_OPERATION,
            "the name was not generated");
    std::shared_ptr<T>& object = objects_[name];
    if (!object)
      (object = std::make_shared<T>())->name = name;
    return object;
  }

  void create(GLsizei count, GLuint* names) {
    generate(count, names);
    for (const GLuint name : std::span(names, count))
      bind(name);
  }

  [[nodiscard]] std::shared_ptr<T> find(GLuint name) const {
    const auto found = objects_.find(name);
    return found == objects_.end() ? nullptr : found->second;
  }

  [[nodiscard]] T& at(GLuint name, GLenum code = GL_INVALID_OPERATION) const {
    require(find(name) != nullptr, code, "there is no such object");
    return *find(name);
  }

  /// `unbind` is called for each object that goes.
  void erase(GLsizei count, const GLuint* names, auto unbind) {
    require(count >= 0, GL_INVALID_VALUE, "the count is negative");
    for (const GLuint name : std::span(names, count))
      if (const auto node = objects_.extract(name); node && node.mapped())
        unbind(node.mapped());
  }

private:
  std::map<GLuint, std::shared_ptr<T>> objects_;
  GLuint last_ = 0;
};

template <class T>
GLuint nameOf(const std::shared_ptr<T>& object) {
  return object ? object->name : 0;
}

template <class T>
void unbindIf(std::shared_ptr<T>& binding, const std::shared_ptr<T>& object) {
  if (binding == object)
    binding.reset();
}

struct Buffer : Object {
  runtime::Buffer data; ///< Null if it is empty.
  GLenum usage = GL_STATIC_DRAW;
  bool isImmutable = false;
  GLbitfield flags = 0;
  GLbitfield access = 0; ///< Not 0 while it is mapped.
  runtime::Mapping mapping;

  /// Throws unless the range lies inside, and the device may use it now.
  [[nodiscard]] runtime::Buffer range(GLintptr offset, GLsizeiptr size,
                                      GLenum code = GL_INVALID_VALUE) const;
};

struct BufferRange {
  std::shared_ptr<Buffer> buffer;
  GLintptr offset = 0;
  GLsizeiptr size = 0; ///< 0 for all of it.

  /// As much of it as exists now.
  [[nodiscard]] runtime::Buffer data() const;
};

/// State as glGet gives it. A double holds every value that is needed.
using Values = std::vector<double>;

/// The parameters of a sampler or a texture that differ from their defaults.
struct Sampler : Object {
  std::map<GLenum, Values> parameters;

  [[nodiscard]] const Values& get(GLenum parameter) const;
  [[nodiscard]] GLenum enumOf(GLenum parameter) const {
    return static_cast<GLenum>(get(parameter)[0]);
  }
};

struct Format {
  GLenum internal;
  GLenum format; ///< With `type`, the pixels that are most like it.
  GLenum type;
  ir::ImageFormat stored;
};

/// Tightly packed. A cube's faces lie along z, and the layers of a 1D array along y.
struct Level {
  const Format* format = nullptr;
  runtime::Texels size{};
  runtime::Buffer texels; ///< Null if it is empty.
};

inline constexpr GLint kMaxLevels = 16;
inline constexpr GLint kMaxTextureSize = 1 << (kMaxLevels - 1);

/// Also a renderbuffer.
struct Texture : Sampler {
  GLenum target = 0;
  std::array<Level, kMaxLevels> levels;
  GLint immutableLevels = 0;
  BufferRange source; ///< Of a buffer texture.
  /// The last that shaders were given. Making one costs a transfer to the device.
  std::vector<std::pair<runtime::Image, runtime::Colour>> views;

  /// Throws if there cannot be such a level.
  [[nodiscard]] Level level(GLint index) const;
};

struct Attachment {
  std::shared_ptr<Texture> texture;
  GLint level = 0;
  GLint layer = 0;
  bool isLayered = false;
};

struct ImageUnit : Attachment {
  GLenum access = GL_READ_ONLY;
  GLenum format = GL_R8;
};

struct Framebuffer : Object {
  std::map<GLenum, Attachment> attachments;
  std::vector<GLenum> drawBuffers{GL_COLOR_ATTACHMENT0};
  GLenum readBuffer = GL_COLOR_ATTACHMENT0;
  std::map<GLenum, GLint> parameters;
};

struct Query : Object {
  GLenum target = 0;
  runtime::EventPtr begin;
  runtime::EventPtr end;
};

struct Fence : Object {
  runtime::EventPtr event;
};

} // namespace cw::gles
