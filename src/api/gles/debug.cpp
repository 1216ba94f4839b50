// KHR_debug: messages, groups and labels.
#include "api/gles/entry.hpp"
#include "api/gles/program.hpp"

#include <algorithm>

namespace cw::gles {
namespace {

std::string textOf(GLsizei length, const GLchar* text, GLsizei limit) {
  std::string made = !text ? "" : length < 0 ? std::string(text) : std::string(text, length);
  require(std::cmp_less(made.size(), limit), GL_INVALID_VALUE, "the text is too long");
  return made;
}

void validate(const Message& message, bool isPattern) {
  const auto check = [&](GLenum value, bool isKnown) {
    if (!isKnown && !(isPattern && value == GL_DONT_CARE))
      badEnum(value);
  };
  const auto [source, type, severity] = std::tuple(message.source, message.type, message.severity);
  check(source,
        isPattern ? source >= GL_DEBUG_SOURCE_API && source <= GL_DEBUG_SOURCE_OTHER
                  : source == GL_DEBUG_SOURCE_THIRD_PARTY || source == GL_DEBUG_SOURCE_APPLICATION);
  check(type, (type >= GL_DEBUG_TYPE_ERROR && type <= GL_DEBUG_TYPE_OTHER) ||
                  (type >= GL_DEBUG_TYPE_MARKER && type <= GL_DEBUG_TYPE_POP_GROUP));
  check(severity, (severity >= GL_DEBUG_SEVERITY_HIGH && severity <= GL_DEBUG_SEVERITY_LOW) ||
                      severity == GL_DEBUG_SEVERITY_NOTIFICATION);
}

void control(Context& c, GLenum source, GLenum type, GLenum severity, GLsizei count,
             const GLuint* ids, GLboolean enables) {
  const Message pattern{source, type, 0, severity};
  validate(pattern, true);
  require(count >= 0, GL_INVALID_VALUE, "the count is negative");
  require(count == 0 ||
              (source != GL_DONT_CARE && type != GL_DONT_CARE && severity == GL_DONT_CARE),
          GL_INVALID_OPERATION, "ids need a source and a type, and no severity");
  c.debug.rules.push_back({pattern, {ids, ids + count}, enables != GL_FALSE});
}

void insert(Context& c, GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
            const GLchar* text) {
  Message message{source, type, id, severity, textOf(length, text, kMaxMessageLength)};
  validate(message, false);
  c.say(std::move(message));
}

GLuint getLog(Context& c, GLuint count, GLsizei room, GLenum* sources, GLenum* types, GLuint* ids,
              GLenum* severities, GLsizei* lengths, GLchar* texts) {
  require(!texts || room >= 0, GL_INVALID_VALUE, "the size is negative");
  GLuint taken = 0;
  for (; taken < count && !c.debug.log.empty(); ++taken, c.debug.log.pop_front()) {
    const Message& message = c.debug.log.front();
    const auto length = static_cast<GLsizei>(message.text.size() + 1);
    if (texts && room < length)
      break;
    room -= length;
    if (texts)
      texts = std::copy_n(message.text.c_str(), length, texts);
    const auto give = [&](auto* list, auto value) {
      if (list)
        list[taken] = value;
    };
    give(sources, message.source);
    give(types, message.type);
    give(ids, message.id);
    give(severities, message.severity);
    give(lengths, length);
  }
  return taken;
}

void pushGroup(Context& c, GLenum source, GLuint id, GLsizei length, const GLchar* text) {
  const Message message{source, GL_DEBUG_TYPE_PUSH_GROUP, id, GL_DEBUG_SEVERITY_NOTIFICATION,
                        textOf(length, text, kMaxMessageLength)};
  validate(message, false);
  require(c.debug.groups.size() + 1 < kMaxDebugGroups, GL_STACK_OVERFLOW,
          "there are too many groups");
  c.debug.groups.emplace_back(message, c.debug.rules);
  c.say(message);
}

void popGroup(Context& c) {
  require(!c.debug.groups.empty(), GL_STACK_UNDERFLOW, "there is no group");
  auto [message, rules] = std::move(c.debug.groups.back());
  c.debug.groups.pop_back();
  c.debug.rules = std::move(rules);
  message.type = GL_DEBUG_TYPE_POP_GROUP;
  c.say(std::move(message));
}

Object& objectOf(Context& c, GLenum kind, GLuint name) {
  constexpr GLenum kCode = GL_INVALID_VALUE;
  switch (kind) {
  case GL_BUFFER:
    return c.shared->buffers.at(name, kCode);
  case GL_SHADER:
  case GL_PROGRAM:
    return c.shared->programs.at(name, kCode);
  case GL_TEXTURE:
    return c.shared->textures.at(name, kCode);
  case GL_RENDERBUFFER:
    return c.shared->renderbuffers.at(name, kCode);
  case GL_SAMPLER:
    return c.shared->samplers.at(name, kCode);
  case GL_QUERY:
    return c.queries.at(name, kCode);
  case GL_PROGRAM_PIPELINE:
    return c.pipelines.at(name, kCode);
  case GL_FRAMEBUFFER:
    return c.framebuffers.at(name, kCode);
  case GL_VERTEX_ARRAY:
    return c.vertexArrays.at(name, kCode);
  default:
    badEnum(kind);
  }
}

Object& fenceAt(Context& c, const void* pointer) {
  const auto found = c.shared->fences.find(static_cast<GLsync>(const_cast<void*>(pointer)));
  require(found != c.shared->fences.end(), GL_INVALID_VALUE, "there is no such sync object");
  return *found->second;
}

void getLabel(const Object& object, GLsizei room, GLsizei* length, GLchar* to) {
  copyString(object.label, room, length, to);
  if (!to && length)
    *length = static_cast<GLsizei>(object.label.size());
}

void getPointer(Context& c, GLenum name, void** to) {
  if (name != GL_DEBUG_CALLBACK_FUNCTION && name != GL_DEBUG_CALLBACK_USER_PARAM)
    badEnum(name);
  *to = name == GL_DEBUG_CALLBACK_FUNCTION ? reinterpret_cast<void*>(c.debug.callback)
                                           : const_cast<void*>(c.debug.callbackData);
}

const Entries kEntries{
    CW_GL(
        glGetError, +[](Context& c) -> GLenum { return std::exchange(c.error, GL_NO_ERROR); }),
    CW_GL(
        glGetGraphicsResetStatus, +[](Context&) -> GLenum { return GL_NO_ERROR; }),
    CW_GL(
        glDebugMessageCallback,
        +[](Context& c, GLDEBUGPROC callback, const void* data) {
          c.debug.callback = callback;
          c.debug.callbackData = data;
        }),
    CW_GL(glDebugMessageControl, control),
    CW_GL(glDebugMessageInsert, insert),
    CW_GL(glGetDebugMessageLog, getLog),
    CW_GL(glPushDebugGroup, pushGroup),
    CW_GL(glPopDebugGroup, popGroup),
    CW_GL(glGetPointerv, getPointer),
    CW_GL(
        glObjectLabel,
        +[](Context& c, GLenum kind, GLuint name, GLsizei length, const GLchar* text) {
          objectOf(c, kind, name).label = textOf(length, text, kMaxLabelLength);
        }),
    CW_GL(
        glObjectPtrLabel,
        +[](Context& c, const void* fence, GLsizei length, const GLchar* text) {
          fenceAt(c, fence).label = textOf(length, text, kMaxLabelLength);
        }),
    CW_GL(
        glGetObjectLabel, +[](Context& c, GLenum kind, GLuint name, GLsizei room, GLsizei* length,
                              GLchar* to) { getLabel(objectOf(c, kind, name), room, length, to); }),
    CW_GL(
        glGetObjectPtrLabel, +[](Context& c, const void* fence, GLsizei room, GLsizei* length,
                                 GLchar* to) { getLabel(fenceAt(c, fence), room, length, to); }),
};

} // namespace

void Context::say(Message message) {
  bool isOn = message.severity != GL_DEBUG_SEVERITY_LOW;
  const auto fits = [](GLenum pattern, GLenum value) {
    return pattern == GL_DONT_CARE || pattern == value;
  };
  for (const auto& [pattern, ids, enables] : debug.rules)
    if (fits(pattern.source, message.source) && fits(pattern.type, message.type) &&
        fits(pattern.severity, message.severity) &&
        (ids.empty() || std::ranges::count(ids, message.id) != 0))
      isOn = enables;
  if (!isOn || integer(GL_DEBUG_OUTPUT) == 0)
    return;
  message.text.resize(std::min<std::size_t>(message.text.size(), kMaxMessageLength - 1));
  if (debug.callback)
    debug.callback(message.source, message.type, message.id, message.severity,
                   static_cast<GLsizei>(message.text.size()), message.text.c_str(),
                   debug.callbackData);
  else if (debug.log.size() < kMaxLoggedMessages)
    debug.log.push_back(std::move(message));
}

} // namespace cw::gles
