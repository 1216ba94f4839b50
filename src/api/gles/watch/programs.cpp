// No query says whether a program writes a block or an image, so its source is compiled again here.
#include "api/gles/watch/hooks.hpp"
#include "frontend/glsl/glsl.hpp"
#include "support/digest.hpp"

#include <algorithm>

namespace cw::gles::watch {
namespace {

namespace glsl = frontend::glsl;
using Stages = std::map<GLenum, std::vector<glsl::Unit>>;

GLint shaderProperty(GLuint shader, GLenum name) {
  GLint value = 0;
  CW_DRIVER(glGetShaderiv)(shader, name, &value);
  return value;
}

std::optional<ShaderUses> usesOf(const Stages& stages) {
  ShaderUses all;
  for (const auto& [stage, units] : stages) {
    const glsl::Result linked = glsl::link(
        static_cast<glsl::Stage>(std::ranges::find(kStages, stage) - kStages.begin()), units);
    if (!linked.succeeded)
      return std::nullopt;
    for (const auto& [name, writes] : frontend::spirv::resourceUses(linked.words))
      all[name] |= writes;
  }
  return all;
}

void link(Watcher& w, GLuint program) {
  if (CW_DRIVER(glIsProgram)(program) == GL_FALSE)
    return;
  GLint count = 0;
  CW_DRIVER(glGetProgramiv)(program, GL_ATTACHED_SHADERS, &count);
  std::vector<GLuint> shaders(count);
  CW_DRIVER(glGetAttachedShaders)(program, count, nullptr, shaders.data());
  Stages stages;
  for (const GLuint shader : shaders) {
    std::string text(shaderProperty(shader, GL_SHADER_SOURCE_LENGTH) + 1, '\0');
    GLsizei length = 0;
    CW_DRIVER(glGetShaderSource)(shader, static_cast<GLsizei>(text.size()), &length, text.data());
    stages[shaderProperty(shader, GL_SHADER_TYPE)].push_back(
        {"<shader " + std::to_string(shader) + '>', text.substr(0, length)});
  }
  w.group->programs[program] = usesOf(stages);
}

std::string keyOf(const void* binary, GLsizei size) {
  return digest(
      {static_cast<const std::byte*>(binary), static_cast<std::size_t>(std::max(size, 0))});
}

void getBinary(Watcher& w, GLuint program, GLsizei room, const GLsizei* /*length*/,
               const GLenum* /*format*/, const void* binary) {
  GLint size = 0;
  CW_DRIVER(glGetProgramiv)(program, GL_PROGRAM_BINARY_LENGTH, &size);
  w.group->binaries[keyOf(binary, std::min(size, room))] = w.group->programs[program];
}

void setBinary(Watcher& w, GLuint program, GLenum /*format*/, const void* binary, GLsizei size) {
  w.group->programs[program] = w.group->binaries[keyOf(binary, size)];
}

GLuint createShaderProgram(GLenum stage, GLsizei count, const GLchar* const* strings) {
  const GLuint program = CW_DRIVER(glCreateShaderProgramv)(stage, count, strings);
  if (program != 0)
    watch({"glCreateShaderProgramv"}, [&](Watcher& w) {
      glsl::Unit unit{"<shader>"};
      for (const GLchar* part : std::span(strings, count))
        unit.text += part;
      w.group->programs[program] = usesOf({{stage, {unit}}});
    });
  return program;
}

const std::array kHooks{
    CW_AFTER(glLinkProgram, link),
    CW_AFTER(glGetProgramBinary, getBinary),
    CW_AFTER(glProgramBinary, setBinary),
    Hook{"glCreateShaderProgramv", reinterpret_cast<void*>(createShaderProgram)},
};

} // namespace

std::span<const Hook> programHooks() {
  return kHooks;
}

} // namespace cw::gles::watch
