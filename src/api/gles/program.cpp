// Linking, program binaries and pipelines. A program that draws links, and has no interfaces.
#include "api/gles/program.hpp"

#include "api/gles/entry.hpp"
#include "support/digest.hpp"
#include "support/source_texts.hpp"

#include <algorithm>
#include <sstream>

namespace cw::gles {
namespace {

GLuint createProgram(Context& c) {
  GLuint name = 0;
  c.shared->programs.create(1, &name);
  return name;
}

void attach(Context& c, Program& program, GLuint name) {
  Program& shader = shaderNamed(c, name);
  for (const std::shared_ptr<Program>& other : program.shaders)
    require(other->name != name && !(c.version.isEs && other->stage == shader.stage),
            GL_INVALID_OPERATION, "such a shader is already attached");
  program.shaders.push_back(c.shared->programs.find(name));
  ++shader.attachments;
}

void detach(Context& c, Program& program, GLuint name) {
  Program& shader = shaderNamed(c, name);
  require(std::erase(program.shaders, c.shared->programs.find(name)) != 0, GL_INVALID_OPERATION,
          "the shader is not attached");
  --shader.attachments;
  collect(c, shader);
}

void getAttached(Context& /*c*/, Program& program, GLsizei room, GLsizei* count, GLuint* names) {
  require(room >= 0, GL_INVALID_VALUE, "the count is negative");
  room = std::min(room, static_cast<GLsizei>(program.shaders.size()));
  std::transform(program.shaders.begin(), program.shaders.begin() + room, names, nameOf<Program>);
  if (count)
    *count = room;
}

void load(Context& c, Program& program, Binary binary) {
  try {
    const spirv::Shader shader = spirv::read(binary.words, binary.options);
    const runtime::Kernel kernel(runtime::Program(shader.program, c.queue.device()), "");
    auto executable = std::make_shared<Executable>(std::move(binary), shader, kernel);
    reflect(*executable);
    program.executable = std::move(executable);
    program.isReady = true;
  } catch (const Error& error) {
    program.log += error.what();
  }
}

void link(Context& c, Program& program) {
  program.isReady = false;
  program.log.clear();
  std::vector<frontend::glsl::Unit> units;
  for (const std::shared_ptr<Program>& shader : program.shaders) {
    if (!shader->isReady)
      program.log = "error: a shader is not compiled\n";
    if (shader->stage == GL_COMPUTE_SHADER)
      units.push_back(shader->compiled);
  }
  if (program.shaders.empty())
    program.log = "error: no shader is attached\n";
  if (!units.empty() && units.size() != program.shaders.size())
    program.log = "error: a compute shader cannot be linked with shaders of other stages\n";
  if (!program.log.empty())
    return;
  if (units.empty()) {
    program.isReady = true;
    program.executable.reset();
  } else if (const Binary& given = program.shaders.front()->binary; !given.words.empty()) {
    load(c, program, given);
  } else {
    frontend::glsl::Result linked = frontend::glsl::link(frontend::glsl::Stage::Compute, units);
    program.log = linked.log;
    if (linked.succeeded)
      load(c, program, {std::move(linked.words), {units.front().name}});
    if (program.isReady)
      rememberSource(program.executable->shader.program->digest, units.front().name,
                     units.front().text);
  }
}

/// A digest, a line with the entry point, a line with the constants, and the module. OpenGL lets a
/// driver refuse the binaries of any other, so the digest covers this build too.
std::string binaryOf(const Program& program) {
  if (!program.isReady || !program.executable)
    return {};
  const auto& [words, options] = program.executable->binary;
  std::string text = options.entryPoint + '\n';
  for (const auto& [id, bits] : options.constantBits)
    text += std::to_string(id) + ' ' + std::to_string(bits) + ' ';
  text.append("\n").append(asText(std::as_bytes(std::span(words))));
  return digest({buildId(), text}) + text;
}

void getBinary(Context& /*c*/, Program& program, GLsizei room, GLsizei* length, GLenum* format,
               void* to) {
  const std::string binary = binaryOf(program);
  require(!binary.empty() && std::cmp_less_equal(binary.size(), room), GL_INVALID_OPERATION,
          "the program has no compute shader, or its binary needs more room");
  binary.copy(static_cast<char*>(to), binary.size());
  *format = kBinaryFormat;
  if (length)
    *length = static_cast<GLsizei>(binary.size());
}

void setBinary(Context& c, Program& program, GLenum format, const void* bytes, GLsizei size) {
  require(size >= 0, GL_INVALID_VALUE, "the size is negative");
  program.isReady = false;
  program.log = "error: the binary is damaged, or is from another build of Crosswarp\n";
  if (format != kBinaryFormat)
    badEnum(format);
  const std::string_view all(static_cast<const char*>(bytes), size);
  const std::string_view text = all.substr(std::min(digest({}).size(), all.size()));
  if (!all.starts_with(digest({buildId(), text})))
    return;
  std::istringstream stream{std::string(text)};
  Binary binary{.options = {"<binary>"}};
  std::string constants;
  std::getline(std::getline(stream, binary.options.entryPoint), constants);
  std::istringstream numbers(constants);
  for (std::uint32_t id = 0; numbers >> id;)
    numbers >> binary.options.constantBits[id];
  for (std::uint32_t word = 0; stream.read(reinterpret_cast<char*>(&word), sizeof word);)
    binary.words.push_back(word);
  program.log.clear();
  load(c, program, std::move(binary));
}

void setParameter(Context& /*c*/, Program& program, GLenum name, GLint value) {
  if (name != GL_PROGRAM_SEPARABLE && name != GL_PROGRAM_BINARY_RETRIEVABLE_HINT)
    badEnum(name);
  require(value == GL_TRUE || value == GL_FALSE, GL_INVALID_VALUE, "the value is not a boolean");
  program.parameters[name] = value;
}

GLint propertyOf(Program& program, GLenum name) {
  switch (name) {
  case GL_DELETE_STATUS:
    return program.isDeleted;
  case GL_LINK_STATUS:
    return program.isReady;
  case GL_INFO_LOG_LENGTH:
    return static_cast<GLint>(program.log.empty() ? 0 : program.log.size() + 1);
  case GL_ATTACHED_SHADERS:
    return static_cast<GLint>(program.shaders.size());
  case GL_PROGRAM_BINARY_LENGTH:
    return static_cast<GLint>(binaryOf(program).size());
  case GL_ACTIVE_UNIFORMS:
    return interfaceProperty(program, GL_UNIFORM, GL_ACTIVE_RESOURCES);
  case GL_ACTIVE_UNIFORM_MAX_LENGTH:
    return interfaceProperty(program, GL_UNIFORM, GL_MAX_NAME_LENGTH);
  case GL_ACTIVE_UNIFORM_BLOCKS:
    return interfaceProperty(program, GL_UNIFORM_BLOCK, GL_ACTIVE_RESOURCES);
  case GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH:
    return interfaceProperty(program, GL_UNIFORM_BLOCK, GL_MAX_NAME_LENGTH);
  case GL_ACTIVE_ATOMIC_COUNTER_BUFFERS:
    return interfaceProperty(program, GL_ATOMIC_COUNTER_BUFFER, GL_ACTIVE_RESOURCES);
  case GL_VALIDATE_STATUS:
  case GL_PROGRAM_SEPARABLE:
  case GL_PROGRAM_BINARY_RETRIEVABLE_HINT:
  case GL_ACTIVE_ATTRIBUTES:
  case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH:
  case GL_TRANSFORM_FEEDBACK_VARYINGS:
  case GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH:
    return program.parameters[name];
  default:
    badEnum(name);
  }
}

void getProgram(Context& /*c*/, Program& program, GLenum name, GLint* to) {
  if (name != GL_COMPUTE_WORK_GROUP_SIZE) {
    *to = propertyOf(program, name);
    return;
  }
  require(program.isReady && program.executable, GL_INVALID_OPERATION,
          "the program has no linked compute shader");
  std::ranges::copy(program.executable->kernel.info().requiredGroupSize.value_or(ir::GroupSize{}),
                    to);
}

std::shared_ptr<Program> linkedOrNull(Context& c, GLuint name) {
  return name == 0 ? nullptr : c.shared->programs.find(linkedProgram(c, name).name);
}

void useProgram(Context& c, GLuint name) {
  if (const std::shared_ptr<Program> last = std::exchange(c.program, linkedOrNull(c, name)))
    collect(c, *last);
}

GLuint createShaderProgram(Context& c, GLenum stage, GLsizei count, const GLchar* const* strings) {
  const GLuint shader = createShader(c, stage);
  shaderSource(c, shaderNamed(c, shader), count, strings, nullptr);
  compileShader(c, shaderNamed(c, shader));
  Program& program = programNamed(c, createProgram(c));
  program.parameters[GL_PROGRAM_SEPARABLE] = GL_TRUE;
  attach(c, program, shader);
  link(c, program);
  program.log.insert(0, shaderNamed(c, shader).log);
  shaderNamed(c, shader).isDeleted = true;
  detach(c, program, shader);
  return program.name;
}

Pipeline& pipelineNamed(Context& c, GLuint name) {
  require(name != 0, GL_INVALID_OPERATION, "there is no such pipeline");
  return *c.pipelines.bind(name);
}

void useStages(Context& c, Pipeline& pipeline, GLbitfield stages, GLuint name) {
  const std::shared_ptr<Program> program = linkedOrNull(c, name);
  require(!program || program->parameters[GL_PROGRAM_SEPARABLE] != 0, GL_INVALID_OPERATION,
          "the program is not separable");
  if ((stages & GL_COMPUTE_SHADER_BIT) != 0)
    pipeline.compute = program && program->executable ? program : nullptr;
}

void getPipeline(Context& /*c*/, Pipeline& pipeline, GLenum name, GLint* to) {
  if (name == GL_ACTIVE_PROGRAM || name == GL_COMPUTE_SHADER)
    *to =
        static_cast<GLint>(nameOf(name == GL_ACTIVE_PROGRAM ? pipeline.active : pipeline.compute));
  else if (name == GL_VALIDATE_STATUS || name == GL_INFO_LOG_LENGTH ||
           std::ranges::count(kStages, name) != 0)
    *to = name == GL_VALIDATE_STATUS && pipeline.compute;
  else
    badEnum(name);
}

void deletePipelines(Context& c, GLsizei count, const GLuint* names) {
  c.pipelines.erase(count, names, [&](const auto& gone) { unbindIf(c.pipeline, gone); });
}

const Entries kEntries{
    CW_GL(glCreateProgram, createProgram),
    CW_GL(glCreateShaderProgramv, createShaderProgram),
    CW_GL(glAttachShader, via<programNamed, attach>),
    CW_GL(glDetachShader, via<programNamed, detach>),
    CW_GL(glGetAttachedShaders, via<programNamed, getAttached>),
    CW_GL(glLinkProgram, via<programNamed, link>),
    CW_GL(
        glValidateProgram,
        +[](Context& c, GLuint name) {
          programNamed(c, name).parameters[GL_VALIDATE_STATUS] = programNamed(c, name).isReady;
        }),
    CW_GL(glGetProgramBinary, via<programNamed, getBinary>),
    CW_GL(glProgramBinary, via<programNamed, setBinary>),
    CW_GL(glProgramParameteri, via<programNamed, setParameter>),
    CW_GL(glGetProgramiv, via<programNamed, getProgram>),
    CW_GL(glUseProgram, useProgram),
    CW_GL(glGenProgramPipelines, generate<&Context::pipelines>),
    CW_GL(glCreateProgramPipelines, create<&Context::pipelines>),
    CW_GL(glIsProgramPipeline, exists<&Context::pipelines>),
    CW_GL(glDeleteProgramPipelines, deletePipelines),
    CW_GL(
        glBindProgramPipeline,
        +[](Context& c, GLuint name) { c.pipeline = c.pipelines.bind(name); }),
    CW_GL(glUseProgramStages, via<pipelineNamed, useStages>),
    CW_GL(
        glActiveShaderProgram,
        +[](Context& c, GLuint name, GLuint program) {
          pipelineNamed(c, name).active = linkedOrNull(c, program);
        }),
    CW_GL(glGetProgramPipelineiv, via<pipelineNamed, getPipeline>),
    CW_GL(
        glValidateProgramPipeline, +[](Context& c, GLuint name) { pipelineNamed(c, name); }),
    CW_GL(
        glGetProgramPipelineInfoLog, +[](Context&, GLuint, GLsizei room, GLsizei* length,
                                         GLchar* to) { copyString("", room, length, to); }),
};

} // namespace
} // namespace cw::gles
