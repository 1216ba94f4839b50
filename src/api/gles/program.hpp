// Shaders and programs, which share one set of names.
#pragma once

#include "api/gles/context.hpp"

namespace cw::gles {

namespace spirv = frontend::spirv;

/// An entry of one of a program's interfaces.
struct Resource {
  std::string name;
  std::map<GLenum, GLint> properties;
  std::vector<GLint> variables; ///< Of a block, or of a buffer of counters.
  std::size_t parameter = 0;
};

/// What a uniform's location stands for.
struct Slot {
  std::size_t parameter = 0;
  std::uint64_t offset = 0;
  const spirv::Type* type = nullptr; ///< Null if the uniform is not active.
  GLint rest = 1;                    ///< This element of an array, and those after it.
  bool isArray = false;
};

/// What the program has set for one parameter of the shader.
struct Setting {
  GLuint binding = 0; ///< Or the unit.
  Bytes bytes;
  runtime::Buffer uploaded; ///< `bytes`, unless they have changed since.
};

/// A module, and how to read it.
struct Binary {
  spirv::Words words;
  spirv::Options options;
};

/// The result of linking a compute shader.
struct Executable {
  Binary binary;
  spirv::Shader shader;
  runtime::Kernel kernel;
  std::vector<Setting> settings;
  std::map<GLenum, std::vector<Resource>> interfaces;
  std::map<GLint, Slot> slots;
};

struct Program : Object {
  GLenum stage = 0;     ///< Of a shader.
  bool isReady = false; ///< Compiled, or linked.
  bool isDeleted = false;
  std::string log;

  std::string source;
  frontend::glsl::Unit compiled;
  Binary binary; ///< Of a shader that is given as SPIR-V.
  unsigned attachments = 0;

  std::vector<std::shared_ptr<Program>> shaders;
  std::map<GLenum, GLint> parameters;
  /// Null for a program that draws. A link that fails leaves it to a context that is using it.
  std::shared_ptr<Executable> executable;
};

GLuint createShader(Context& c, GLenum stage);
void shaderSource(Context& c, Program& shader, GLsizei count, const GLchar* const* strings,
                  const GLint* lengths);
void compileShader(Context& c, Program& shader);

Program& shaderNamed(Context& c, GLuint name);
Program& programNamed(Context& c, GLuint name);
/// Throws unless the program is linked.
Program& linkedProgram(Context& c, GLuint name);
/// Removes the name of a shader or program that was deleted, once nothing holds it.
void collect(Context& c, const Program& object);

/// Fills in the interfaces, the slots and the settings. Throws ErrorKind::InvalidSource.
void reflect(Executable& executable);
const TextureTarget& targetOf(const spirv::Type& image);

/// Of all of an interface, as glGetProgramInterfaceiv gives it.
GLint interfaceProperty(const Program& program, GLenum interface, GLenum name);

/// One texel, which reads as (0, 0, 0, 1).
runtime::Image blankImage(Context& c);
/// What a shader is given for the texture at `unit`.
std::pair<runtime::Image, runtime::Sampler> sampledImage(Context& c, GLenum target, GLuint unit);
runtime::Image storageImage(Context& c, GLuint unit);

} // namespace cw::gles
