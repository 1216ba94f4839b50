// The queries of a program's interfaces. The older ones are put in terms of the newer.
#include "api/gles/entry.hpp"
#include "api/gles/program.hpp"

#include <algorithm>
#include <charconv>

namespace cw::gles {
namespace {

std::span<const Resource> resourcesOf(const Program& program, GLenum interface) {
  if ((interface < GL_UNIFORM || interface > GL_TRANSFORM_FEEDBACK_VARYING) &&
      interface != GL_ATOMIC_COUNTER_BUFFER && interface != GL_TRANSFORM_FEEDBACK_BUFFER)
    badEnum(interface);
  if (!program.isReady || !program.executable)
    return {};
  return program.executable->interfaces[interface];
}

const Resource& resourceAt(const Program& program, GLenum interface, GLuint index) {
  require(index < resourcesOf(program, interface).size(), GL_INVALID_VALUE,
          "there is no resource with this index");
  return resourcesOf(program, interface)[index];
}

GLuint getIndex(Context& /*c*/, Program& program, GLenum interface, const GLchar* name) {
  if (interface == GL_ATOMIC_COUNTER_BUFFER)
    badEnum(interface);
  const std::span<const Resource> all = resourcesOf(program, interface);
  const auto found = std::ranges::find_if(all, [&](const Resource& resource) {
    return resource.name == name || resource.name == std::string(name) + "[0]";
  });
  return found == all.end() ? GL_INVALID_INDEX : found - all.begin();
}

void getName(Context& /*c*/, Program& program, GLenum interface, GLuint index, GLsizei room,
             GLsizei* length, GLchar* to) {
  if (interface == GL_ATOMIC_COUNTER_BUFFER)
    badEnum(interface);
  copyString(resourceAt(program, interface, index).name, room, length, to);
}

GLint getLocation(Context& c, Program& program, GLenum interface, const GLchar* given) {
  std::string name = given;
  GLuint index = getIndex(c, program, interface, given);
  GLuint element = 0;
  if (const std::size_t open = name.rfind('[');
      index == GL_INVALID_INDEX && open != std::string::npos && name[open + 1] != '0' &&
      std::string_view(std::from_chars(given + open + 1, given + name.size(), element).ptr) == "]")
    index = getIndex(c, program, interface, (name.substr(0, open) + "[0]").c_str());
  if (interface != GL_UNIFORM || index == GL_INVALID_INDEX)
    return -1;
  const std::map<GLenum, GLint>& properties = resourceAt(program, interface, index).properties;
  return properties.at(GL_LOCATION) < 0 ||
                 std::cmp_greater_equal(element, properties.at(GL_ARRAY_SIZE))
             ? -1
             : properties.at(GL_LOCATION) + static_cast<GLint>(element);
}

std::vector<GLint> propertyOf(const Program& program, GLenum interface, GLuint index, GLenum name) {
  const Resource& resource = resourceAt(program, interface, index);
  const bool isBuffer = resource.properties.contains(GL_BUFFER_DATA_SIZE);
  if (name == GL_NAME_LENGTH && interface != GL_ATOMIC_COUNTER_BUFFER)
    return {static_cast<GLint>(resource.name.size() + 1)};
  if (name == GL_BUFFER_BINDING && isBuffer)
    return {static_cast<GLint>(program.executable->settings[resource.parameter].binding)};
  if (name == GL_ACTIVE_VARIABLES && isBuffer)
    return resource.variables;
  if (name < GL_NAME_LENGTH || name > GL_LOCATION_INDEX)
    badEnum(name);
  require(resource.properties.contains(name), GL_INVALID_OPERATION,
          "the interface has no such property");
  return {resource.properties.at(name)};
}

void getProperties(Context& /*c*/, Program& program, GLenum interface, GLuint index, GLsizei count,
                   const GLenum* names, GLsizei room, GLsizei* length, GLint* to) {
  require(count > 0 && room >= 0, GL_INVALID_VALUE, "a count is too small");
  std::vector<GLint> all;
  for (const GLenum name : std::span(names, count))
    std::ranges::copy(propertyOf(program, interface, index, name), std::back_inserter(all));
  room = std::min(room, static_cast<GLsizei>(all.size()));
  std::copy_n(all.begin(), room, to);
  if (length)
    *length = room;
}

GLenum newerName(GLenum older) {
  constexpr std::array<std::pair<GLenum, GLenum>, 25> kNames{
      {{GL_UNIFORM_TYPE, GL_TYPE},
       {GL_UNIFORM_SIZE, GL_ARRAY_SIZE},
       {GL_UNIFORM_NAME_LENGTH, GL_NAME_LENGTH},
       {GL_UNIFORM_BLOCK_INDEX, GL_BLOCK_INDEX},
       {GL_UNIFORM_OFFSET, GL_OFFSET},
       {GL_UNIFORM_ARRAY_STRIDE, GL_ARRAY_STRIDE},
       {GL_UNIFORM_MATRIX_STRIDE, GL_MATRIX_STRIDE},
       {GL_UNIFORM_IS_ROW_MAJOR, GL_IS_ROW_MAJOR},
       {GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX, GL_ATOMIC_COUNTER_BUFFER_INDEX},
       {GL_UNIFORM_BLOCK_BINDING, GL_BUFFER_BINDING},
       {GL_UNIFORM_BLOCK_DATA_SIZE, GL_BUFFER_DATA_SIZE},
       {GL_UNIFORM_BLOCK_NAME_LENGTH, GL_NAME_LENGTH},
       {GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, GL_NUM_ACTIVE_VARIABLES},
       {GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, GL_ACTIVE_VARIABLES},
       {GL_UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER, GL_REFERENCED_BY_VERTEX_SHADER},
       {GL_UNIFORM_BLOCK_REFERENCED_BY_GEOMETRY_SHADER, GL_REFERENCED_BY_GEOMETRY_SHADER},
       {GL_UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER, GL_REFERENCED_BY_FRAGMENT_SHADER},
       {GL_UNIFORM_BLOCK_REFERENCED_BY_COMPUTE_SHADER, GL_REFERENCED_BY_COMPUTE_SHADER},
       {GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_BUFFER_BINDING},
       {GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE, GL_BUFFER_DATA_SIZE},
       {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS, GL_NUM_ACTIVE_VARIABLES},
       {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES, GL_ACTIVE_VARIABLES},
       {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_VERTEX_SHADER, GL_REFERENCED_BY_VERTEX_SHADER},
       {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_FRAGMENT_SHADER, GL_REFERENCED_BY_FRAGMENT_SHADER},
       {GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_COMPUTE_SHADER, GL_REFERENCED_BY_COMPUTE_SHADER}}};
  const auto* found = findRow(kNames, &std::pair<GLenum, GLenum>::first, older);
  if (!found)
    badEnum(older);
  return found->second;
}

template <GLenum kInterface>
void getOlder(Context& /*c*/, Program& program, GLuint index, GLenum name, GLint* to) {
  std::ranges::copy(propertyOf(program, kInterface, index, newerName(name)), to);
}

void getUniforms(Context& c, Program& program, GLsizei count, const GLuint* indices, GLenum name,
                 GLint* to) {
  require(count >= 0, GL_INVALID_VALUE, "the count is negative");
  for (const GLuint index : std::span(indices, count))
    getOlder<GL_UNIFORM>(c, program, index, name, to++);
}

void getUniform(Context& c, Program& program, GLuint index, GLsizei room, GLsizei* length,
                GLint* size, GLenum* type, GLchar* name) {
  getName(c, program, GL_UNIFORM, index, room, length, name);
  if (size)
    *size = propertyOf(program, GL_UNIFORM, index, GL_ARRAY_SIZE)[0];
  if (type)
    *type = propertyOf(program, GL_UNIFORM, index, GL_TYPE)[0];
}

void getUniformIndices(Context& c, Program& program, GLsizei count, const GLchar* const* names,
                       GLuint* to) {
  require(count >= 0, GL_INVALID_VALUE, "the count is negative");
  for (const GLchar* name : std::span(names, count))
    *to++ = getIndex(c, program, GL_UNIFORM, name);
}

template <GLenum kInterface>
void setBinding(Context& /*c*/, Program& program, GLuint index, GLuint binding) {
  require(binding < kMaxBindings, GL_INVALID_VALUE, "the binding is beyond the last");
  const std::size_t parameter = resourceAt(program, kInterface, index).parameter;
  program.executable->settings[parameter].binding = binding;
}

template <GLenum kInterface>
void getOlderName(Context& c, Program& program, GLuint index, GLsizei room, GLsizei* length,
                  GLchar* to) {
  getName(c, program, kInterface, index, room, length, to);
}

const Entries kEntries{
    CW_GL(
        glGetProgramInterfaceiv,
        +[](Context& c, GLuint program, GLenum interface, GLenum name, GLint* to) {
          *to = interfaceProperty(programNamed(c, program), interface, name);
        }),
    CW_GL(glGetProgramResourceIndex, via<programNamed, getIndex>),
    CW_GL(glGetProgramResourceName, via<programNamed, getName>),
    CW_GL(glGetProgramResourceLocation, via<linkedProgram, getLocation>),
    CW_GL(glGetProgramResourceiv, via<programNamed, getProperties>),
    CW_GL(
        glGetUniformLocation,
        +[](Context& c, GLuint program, const GLchar* name) {
          return getLocation(c, linkedProgram(c, program), GL_UNIFORM, name);
        }),
    CW_GL(
        glGetAttribLocation,
        +[](Context& c, GLuint program, const GLchar* name) {
          return getLocation(c, linkedProgram(c, program), GL_PROGRAM_INPUT, name);
        }),
    CW_GL(
        glGetUniformBlockIndex,
        +[](Context& c, GLuint program, const GLchar* name) {
          return getIndex(c, programNamed(c, program), GL_UNIFORM_BLOCK, name);
        }),
    CW_GL(glGetUniformIndices, via<programNamed, getUniformIndices>),
    CW_GL(glGetActiveUniform, via<programNamed, getUniform>),
    CW_GL(glGetActiveUniformsiv, via<programNamed, getUniforms>),
    CW_GL(glGetActiveUniformName, via<programNamed, getOlderName<GL_UNIFORM>>),
    CW_GL(glGetActiveUniformBlockName, via<programNamed, getOlderName<GL_UNIFORM_BLOCK>>),
    CW_GL(glGetActiveUniformBlockiv, via<programNamed, getOlder<GL_UNIFORM_BLOCK>>),
    CW_GL(glGetActiveAtomicCounterBufferiv, via<programNamed, getOlder<GL_ATOMIC_COUNTER_BUFFER>>),
    CW_GL(glUniformBlockBinding, via<programNamed, setBinding<GL_UNIFORM_BLOCK>>),
    CW_GL(glShaderStorageBlockBinding, via<programNamed, setBinding<GL_SHADER_STORAGE_BLOCK>>),
};

} // namespace

GLint interfaceProperty(const Program& program, GLenum interface, GLenum name) {
  const std::span<const Resource> all = resourcesOf(program, interface);
  if (name < GL_ACTIVE_RESOURCES || name > GL_MAX_NUM_COMPATIBLE_SUBROUTINES)
    badEnum(name);
  require(name != GL_MAX_NAME_LENGTH || interface != GL_ATOMIC_COUNTER_BUFFER, GL_INVALID_OPERATION,
          "these have no names");
  std::size_t most = name == GL_ACTIVE_RESOURCES ? all.size() : 0;
  for (const Resource& resource : name == GL_ACTIVE_RESOURCES ? all.first(0) : all)
    most = std::max(most, name == GL_MAX_NAME_LENGTH ? resource.name.size() + 1
                                                     : resource.variables.size());
  return static_cast<GLint>(most);
}

} // namespace cw::gles
