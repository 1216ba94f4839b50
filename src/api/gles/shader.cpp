#include "api/gles/entry.hpp"
#include "api/gles/program.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::gles {
namespace {

namespace glsl = frontend::glsl;

void shaderBinary(Context& c, GLsizei count, const GLuint* names, GLenum format, const void* bytes,
                  GLsizei size) {
  if (format != GL_SHADER_BINARY_FORMAT_SPIR_V)
    badEnum(format);
  require(count >= 0 && size >= 0, GL_INVALID_VALUE, "a count is negative");
  for (const GLuint name : std::span(names, count)) {
    Program& shader = shaderNamed(c, name);
    const std::string label = fmt::format("<shader {}>", name);
    try {
      shader.binary = {
          spirv::validate({static_cast<const std::byte*>(bytes), static_cast<std::size_t>(size)},
                          label),
          {label}};
    } catch (const Error& error) {
      throw Failure{GL_INVALID_VALUE, error.what()};
    }
    shader.isReady = false;
  }
}

void specialise(Context& /*c*/, Program& shader, const GLchar* entry, GLuint count,
                const GLuint* ids, const GLuint* values) {
  require(!shader.binary.words.empty() && !shader.isReady, GL_INVALID_OPERATION,
          "the shader is not SPIR-V, or is already specialised");
  spirv::Options options{shader.binary.options.name, entry};
  for (GLuint index = 0; index < count; ++index)
    options.constantBits[ids[index]] = values[index];
  try {
    if (shader.stage == GL_COMPUTE_SHADER)
      spirv::read(shader.binary.words, options);
  } catch (const Error& error) {
    shader.log = error.what();
    throw Failure{GL_INVALID_VALUE, shader.log};
  }
  shader.binary.options = std::move(options);
  shader.isReady = true;
}

void getShader(Context& /*c*/, Program& shader, GLenum name, GLint* to) {
  const auto lengthOf = [](const std::string& text) { return text.empty() ? 0 : text.size() + 1; };
  const std::map<GLenum, std::size_t> all{{GL_SHADER_TYPE, shader.stage},
                                          {GL_DELETE_STATUS, shader.isDeleted},
                                          {GL_COMPILE_STATUS, shader.isReady},
                                          {GL_INFO_LOG_LENGTH, lengthOf(shader.log)},
                                          {GL_SHADER_SOURCE_LENGTH, lengthOf(shader.source)},
                                          {GL_SPIR_V_BINARY, !shader.binary.words.empty()}};
  if (!all.contains(name))
    badEnum(name);
  *to = static_cast<GLint>(all.at(name));
}

template <std::string Program::* kText>
void getText(Context& /*c*/, Program& object, GLsizei room, GLsizei* length, GLchar* to) {
  copyString(object.*kText, room, length, to);
}

template <auto kFind>
void remove(Context& c, GLuint name) {
  if (name == 0)
    return;
  Program& object = kFind(c, name);
  object.isDeleted = true;
  collect(c, object);
}

template <bool kIsShader>
GLboolean isKind(Context& c, GLuint name) {
  const std::shared_ptr<Program> found = c.shared->programs.find(name);
  return found && (found->stage != 0) == kIsShader;
}

/// Every precision is computed in 32 bits.
void getPrecision(Context& /*c*/, GLenum /*stage*/, GLenum kind, GLint* range, GLint* precision) {
  if (kind < GL_LOW_FLOAT || kind > GL_HIGH_INT)
    badEnum(kind);
  const bool isFloat = kind <= GL_HIGH_FLOAT;
  range[0] = isFloat ? 127 : 31;
  range[1] = isFloat ? 127 : 30;
  *precision = isFloat ? 23 : 0;
}

const Entries kEntries{
    CW_GL(glCreateShader, createShader),
    CW_GL(glShaderSource, via<shaderNamed, shaderSource>),
    CW_GL(glCompileShader, via<shaderNamed, compileShader>),
    CW_GL(glShaderBinary, shaderBinary),
    CW_GL(glSpecializeShader, via<shaderNamed, specialise>),
    CW_GL(glGetShaderiv, via<shaderNamed, getShader>),
    CW_GL(glGetShaderSource, via<shaderNamed, getText<&Program::source>>),
    CW_GL(glGetShaderInfoLog, via<shaderNamed, getText<&Program::log>>),
    CW_GL(glGetProgramInfoLog, via<programNamed, getText<&Program::log>>),
    CW_GL(glDeleteShader, remove<shaderNamed>),
    CW_GL(glDeleteProgram, remove<programNamed>),
    CW_GL(glIsShader, isKind<true>),
    CW_GL(glIsProgram, isKind<false>),
    CW_GL(glGetShaderPrecisionFormat, getPrecision),
    CW_GL(
        glReleaseShaderCompiler, +[](Context&) {}),
};

} // namespace

GLuint createShader(Context& c, GLenum stage) {
  if (std::ranges::count(kStages, stage) == 0)
    badEnum(stage);
  GLuint name = 0;
  c.shared->programs.create(1, &name);
  c.shared->programs.at(name).stage = stage;
  return name;
}

void shaderSource(Context& /*c*/, Program& shader, GLsizei count, const GLchar* const* strings,
                  const GLint* lengths) {
  require(count >= 0 && strings, GL_INVALID_VALUE,
          "the count is negative, or there are no strings");
  std::string source;
  for (GLsizei index = 0; index < count; ++index) {
    require(strings[index], GL_INVALID_OPERATION, "a string is null");
    const std::string_view part = lengths && lengths[index] >= 0
                                      ? std::string_view(strings[index], lengths[index])
                                      : strings[index];
    source += part.substr(0, part.find('\0'));
  }
  shader.source = std::move(source);
  shader.binary = {};
}

void compileShader(Context& /*c*/, Program& shader) {
  require(shader.binary.words.empty(), GL_INVALID_OPERATION, "the shader is SPIR-V");
  shader.compiled = {fmt::format("<shader {}>", shader.name), shader.source};
  const glsl::Result result = glsl::check(
      static_cast<glsl::Stage>(std::ranges::find(kStages, shader.stage) - kStages.begin()),
      shader.compiled);
  shader.isReady = result.succeeded;
  shader.log = result.log;
}

Program& shaderNamed(Context& c, GLuint name) {
  Program& found = c.shared->programs.at(name, GL_INVALID_VALUE);
  require(found.stage != 0, GL_INVALID_OPERATION, "this is a program, not a shader");
  return found;
}

Program& programNamed(Context& c, GLuint name) {
  Program& found = c.shared->programs.at(name, GL_INVALID_VALUE);
  require(found.stage == 0, GL_INVALID_OPERATION, "this is a shader, not a program");
  return found;
}

Program& linkedProgram(Context& c, GLuint name) {
  Program& found = programNamed(c, name);
  require(found.isReady, GL_INVALID_OPERATION, "the program is not linked");
  return found;
}

void collect(Context& c, const Program& object) {
  const GLuint name = object.name;
  if (object.isDeleted && object.attachments == 0 && &object != c.program.get())
    c.shared->programs.erase(1, &name, [&](const std::shared_ptr<Program>& gone) {
      for (const std::shared_ptr<Program>& shader : std::exchange(gone->shaders, {})) {
        --shader->attachments;
        collect(c, *shader);
      }
    });
}

} // namespace cw::gles
