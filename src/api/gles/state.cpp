// A new context's state, and the queries of it.
#include "api/gles/entry.hpp"
#include "api/gles/pixels.hpp"
#include "api/gles/program.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cw::gles {
namespace {

using namespace frontend::glsl;

constexpr std::array kSwitches{
#define CW_STATE(name, ...)
#define CW_SWITCH(name, isOn) GLenum{GL_##name},
#include "api/gles/state.def"
};

// clang-format off
constexpr std::array kDesktopExtensions{
    "GL_AMD_shader_trinary_minmax", "GL_ARB_ES3_1_compatibility", "GL_ARB_arrays_of_arrays",
    "GL_ARB_buffer_storage", "GL_ARB_clear_buffer_object", "GL_ARB_clear_texture",
    "GL_ARB_compute_shader", "GL_ARB_copy_image", "GL_ARB_debug_output", "GL_ARB_direct_state_access",
    "GL_ARB_explicit_uniform_location", "GL_ARB_framebuffer_object", "GL_ARB_get_program_binary",
    "GL_ARB_get_texture_sub_image", "GL_ARB_gl_spirv", "GL_ARB_gpu_shader5", "GL_ARB_gpu_shader_fp64",
    "GL_ARB_gpu_shader_int64", "GL_ARB_multi_bind", "GL_ARB_program_interface_query",
    "GL_ARB_query_buffer_object", "GL_ARB_sampler_objects", "GL_ARB_separate_shader_objects",
    "GL_ARB_shader_atomic_counter_ops", "GL_ARB_shader_atomic_counters", "GL_ARB_shader_ballot",
    "GL_ARB_shader_clock", "GL_ARB_shader_group_vote", "GL_ARB_shader_image_load_store",
    "GL_ARB_shader_image_size", "GL_ARB_shader_storage_buffer_object",
    "GL_ARB_shading_language_420pack", "GL_ARB_sync", "GL_ARB_texture_buffer_range",
    "GL_ARB_texture_cube_map_array", "GL_ARB_texture_float", "GL_ARB_texture_gather",
    "GL_ARB_texture_rg", "GL_ARB_texture_storage", "GL_ARB_texture_view", "GL_ARB_timer_query",
    "GL_ARB_uniform_buffer_object", "GL_EXT_shader_image_load_formatted", "GL_EXT_texture_integer",
    "GL_KHR_debug", "GL_KHR_shader_subgroup", "GL_NV_shader_atomic_float", "GL_NV_shader_atomic_int64"};
constexpr std::array kEsExtensions{
    "GL_EXT_buffer_storage", "GL_EXT_clear_texture", "GL_EXT_color_buffer_float",
    "GL_EXT_color_buffer_half_float", "GL_EXT_copy_image", "GL_EXT_disjoint_timer_query",
    "GL_EXT_gpu_shader5", "GL_EXT_texture_border_clamp", "GL_EXT_texture_buffer",
    "GL_EXT_texture_cube_map_array", "GL_EXT_texture_norm16", "GL_KHR_debug",
    "GL_KHR_shader_subgroup", "GL_OES_shader_image_atomic", "GL_OES_texture_buffer",
    "GL_OES_texture_float_linear", "GL_OES_texture_view"};
// clang-format on
constexpr GLenum kGpuDisjoint = 0x8FBB; // Of EXT_disjoint_timer_query.

std::span<const char* const> extensionsOf(const Context& c) {
  return c.version.isEs ? std::span<const char* const>(kEsExtensions) : kDesktopExtensions;
}

Values query(Context& c, GLenum name) {
  if (const auto found = c.state.find(name); found != c.state.end())
    return found->second;
  if (const BufferTarget* row = findRow(kBufferTargets, &BufferTarget::binding, name))
    return valuesOf(nameOf(c.buffers[row->target]));
  if (const TextureTarget* row = findRow(kTextureTargets, &TextureTarget::binding, name))
    return valuesOf(textureAt(c, row->target, c.activeUnit)->name);
  const Framebuffer& drawn = c.drawFramebuffer ? *c.drawFramebuffer : c.drawSurface;
  if (const GLenum index = name == GL_DRAW_BUFFER ? 0 : name - GL_DRAW_BUFFER0;
      index < kMaxAttachments)
    return valuesOf(index >= drawn.drawBuffers.size() ||
                            (drawn.name == 0 && drawn.attachments.empty())
                        ? GL_NONE
                    : drawn.name == 0 ? GL_BACK
                                      : drawn.drawBuffers[index]);
  switch (name) {
  case GL_ACTIVE_TEXTURE:
    return valuesOf(GL_TEXTURE0 + c.activeUnit);
  case GL_SAMPLER_BINDING:
    return valuesOf(nameOf(c.samplers[c.activeUnit]));
  case GL_CURRENT_PROGRAM:
    return valuesOf(nameOf(c.program));
  case GL_PROGRAM_PIPELINE_BINDING:
    return valuesOf(nameOf(c.pipeline));
  case GL_DRAW_FRAMEBUFFER_BINDING:
    return valuesOf(nameOf(c.drawFramebuffer));
  case GL_READ_FRAMEBUFFER_BINDING:
    return valuesOf(nameOf(c.readFramebuffer));
  case GL_RENDERBUFFER_BINDING:
    return valuesOf(nameOf(c.renderbuffer));
  case GL_READ_BUFFER:
    return valuesOf(c.readFramebuffer ? c.readFramebuffer->readBuffer : GL_BACK);
  case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
  case GL_IMPLEMENTATION_COLOR_READ_TYPE:
    require(readFormat(c), GL_INVALID_OPERATION, "the read buffer has no image");
    return valuesOf(name == GL_IMPLEMENTATION_COLOR_READ_TYPE ? readFormat(c)->type
                                                              : readFormat(c)->format);
  case GL_TIMESTAMP:
    return valuesOf(trace::now());
  case GL_DEBUG_LOGGED_MESSAGES:
    return valuesOf(c.debug.log.size());
  case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH:
    return valuesOf(c.debug.log.empty() ? 0 : c.debug.log.front().text.size() + 1);
  case GL_DEBUG_GROUP_STACK_DEPTH:
    return valuesOf(c.debug.groups.size() + 1);
  default:
    badEnum(name);
  }
}

double queryAt(Context& c, GLenum name, GLuint index) {
  const bool isOfGroups =
      name == GL_MAX_COMPUTE_WORK_GROUP_COUNT || name == GL_MAX_COMPUTE_WORK_GROUP_SIZE;
  require(index < (isOfGroups ? 3 : kMaxBindings), GL_INVALID_VALUE, "the index is too large");
  if (isOfGroups)
    return (name == GL_MAX_COMPUTE_WORK_GROUP_COUNT ? kMaxGroupCount : kMaxGroupSize)[index];
  for (const BufferTarget& row : kBufferTargets)
    if (row.start != 0 && (name == row.binding || name == row.start || name == row.size)) {
      const auto& [buffer, offset, size] = c.ranges[{row.target, index}];
      return static_cast<double>(name == row.binding ? nameOf(buffer)
                                 : name == row.start ? offset
                                                     : size);
    }
  if (name < GL_IMAGE_BINDING_NAME ||
      (name > GL_IMAGE_BINDING_ACCESS && name != GL_IMAGE_BINDING_FORMAT))
    badEnum(name);
  const ImageUnit& unit = c.images[index];
  return name == GL_IMAGE_BINDING_FORMAT
             ? unit.format
             : valuesOf(nameOf(unit.texture), unit.level, unit.isLayered, unit.layer,
                        unit.access)[name - GL_IMAGE_BINDING_NAME];
}

template <class T>
void get(Context& c, GLenum name, T* to) {
  copyValues(query(c, name), to, name == GL_COLOR_CLEAR_VALUE || name == GL_DEPTH_CLEAR_VALUE);
}

template <class T>
void getAt(Context& c, GLenum name, GLuint index, T* to) {
  copyValues({queryAt(c, name, index)}, to);
}

const GLubyte* getString(Context& c, GLenum name) {
  if (!c.strings.contains(name))
    badEnum(name);
  return reinterpret_cast<const GLubyte*>(c.strings[name].c_str());
}

const GLubyte* getStringAt(Context& c, GLenum name, GLuint index) {
  if (name != GL_EXTENSIONS)
    badEnum(name);
  require(index < extensionsOf(c).size(), GL_INVALID_VALUE, "the index is too large");
  return reinterpret_cast<const GLubyte*>(extensionsOf(c)[index]);
}

double& switchOf(Context& c, GLenum name) {
  if (std::ranges::count(kSwitches, name) == 0)
    badEnum(name);
  return c.state[name][0];
}

#define CW_GETTERS(name, type)                                                                     \
  CW_GL(glGet##name##v, get<type>), CW_GL(glGet##name##i_v, getAt<type>)
const Entries kEntries{
    CW_GETTERS(Boolean, GLboolean),
    CW_GETTERS(Integer, GLint),
    CW_GETTERS(Integer64, GLint64),
    CW_GETTERS(Float, GLfloat),
    CW_GETTERS(Double, GLdouble),
    CW_GL(glGetString, getString),
    CW_GL(glGetStringi, getStringAt),
    CW_GL(
        glEnable, +[](Context& c, GLenum name) { switchOf(c, name) = 1; }),
    CW_GL(
        glDisable, +[](Context& c, GLenum name) { switchOf(c, name) = 0; }),
    CW_GL(
        glIsEnabled, +[](Context& c, GLenum name) -> GLboolean { return switchOf(c, name) != 0; }),
};

} // namespace

Context::Context(runtime::Device& device, std::shared_ptr<Shared> shared, Version version,
                 bool isDebug)
    : queue(device), shared(std::move(shared)), version(version) {
  constexpr auto kFirstValues =
      std::to_array<std::tuple<GLenum, unsigned, std::array<std::int64_t, 4>>>({
#define CW_STATE(name, ...)                                                                        \
  {GL_##name, std::initializer_list<std::int64_t>{__VA_ARGS__}.size(), {__VA_ARGS__}},
#define CW_SWITCH(name, isOn) CW_STATE(name, isOn)
#include "api/gles/state.def"
      });
  for (const auto& [name, count, values] : kFirstValues)
    state[name] = {values.begin(), values.begin() + count};
  const runtime::DeviceProperties& properties = device.properties();
  state[GL_MAJOR_VERSION] = valuesOf(version.major);
  state[GL_MINOR_VERSION] = valuesOf(version.minor);
  state[GL_NUM_EXTENSIONS] = valuesOf(extensionsOf(*this).size());
  state[GL_CONTEXT_FLAGS] = valuesOf(isDebug ? GL_CONTEXT_FLAG_DEBUG_BIT : 0);
  state[GL_DEBUG_OUTPUT] = valuesOf(isDebug);
  state[kGpuDisjoint] = {0};
  state[GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS] = valuesOf(properties.maxGroupSize);
  state[GL_MAX_COMPUTE_SHARED_MEMORY_SIZE] = valuesOf(properties.localBytes);
  state[GL_MAX_SHADER_STORAGE_BLOCK_SIZE] =
      valuesOf(std::min<std::uint64_t>(properties.maxAllocationBytes, INT32_MAX));
  strings = {{GL_VENDOR, "Crosswarp"},
             {GL_RENDERER, "Crosswarp " + properties.name()},
             {GL_VERSION, fmt::format("{}{}.{}{} Crosswarp " CROSSWARP_VERSION,
                                      version.isEs ? "OpenGL ES " : "", version.major,
                                      version.minor, version.isEs ? "" : " (Core Profile)")},
             {GL_SHADING_LANGUAGE_VERSION,
              fmt::format("{}{}.{}0", version.isEs ? "OpenGL ES GLSL ES " : "", version.major,
                          version.minor)},
             {GL_EXTENSIONS, fmt::to_string(fmt::join(extensionsOf(*this), " "))}};
}

} // namespace cw::gles
