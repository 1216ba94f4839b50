// OpenGL's declarations, which serve OpenGL ES too, and what the driver and the watcher both know.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

#include <array>
#include <utility>

namespace cw::gles {

struct BufferTarget {
  GLenum target;
  GLenum binding;
  GLenum start = 0; ///< With `size`, only of a target that has numbered bindings.
  GLenum size = 0;
};

inline constexpr std::array<BufferTarget, 15> kBufferTargets{{
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
    {GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING},
    {GL_PARAMETER_BUFFER, GL_PARAMETER_BUFFER_BINDING},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING},
    {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
     GL_SHADER_STORAGE_BUFFER_SIZE},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
     GL_ATOMIC_COUNTER_BUFFER_SIZE},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
     GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE},
}};

struct TextureTarget {
  GLenum target;
  GLenum binding;
  unsigned dimensions; ///< That its storage is given, with layers.
  /// The types of uniforms that name it, for floats, ints and uints.
  std::array<GLenum, 3> images;
  std::array<GLenum, 3> samplers;
  GLenum shadow = 0;
};

#define CW_TYPES(name) {GL_##name, GL_INT_##name, GL_UNSIGNED_INT_##name}
#define CW_TARGET(name, dimensions, suffix, ...)                                                   \
  {GL_TEXTURE_##name,        GL_TEXTURE_BINDING_##name,  dimensions,                               \
   CW_TYPES(IMAGE_##suffix), CW_TYPES(SAMPLER_##suffix), __VA_ARGS__}
/// In the order of spirv::Type::Shape, and then the layered ones.
inline constexpr std::array<TextureTarget, 9> kTextureTargets{{
    CW_TARGET(1D, 1, 1D, GL_SAMPLER_1D_SHADOW),
    CW_TARGET(2D, 2, 2D, GL_SAMPLER_2D_SHADOW),
    CW_TARGET(3D, 3, 3D),
    CW_TARGET(CUBE_MAP, 2, CUBE, GL_SAMPLER_CUBE_SHADOW),
    CW_TARGET(RECTANGLE, 2, 2D_RECT, GL_SAMPLER_2D_RECT_SHADOW),
    CW_TARGET(BUFFER, 0, BUFFER),
    CW_TARGET(1D_ARRAY, 2, 1D_ARRAY, GL_SAMPLER_1D_ARRAY_SHADOW),
    CW_TARGET(2D_ARRAY, 3, 2D_ARRAY, GL_SAMPLER_2D_ARRAY_SHADOW),
    CW_TARGET(CUBE_MAP_ARRAY, 3, CUBE_MAP_ARRAY, GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW),
}};
#undef CW_TARGET
#undef CW_TYPES

/// In the order of glsl::Stage.
inline constexpr std::array<GLenum, 6> kStages{GL_VERTEX_SHADER,          GL_TESS_CONTROL_SHADER,
                                               GL_TESS_EVALUATION_SHADER, GL_GEOMETRY_SHADER,
                                               GL_FRAGMENT_SHADER,        GL_COMPUTE_SHADER};

inline constexpr GLbitfield kByRegionBits =
    GL_ATOMIC_COUNTER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
    GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
    GL_TEXTURE_FETCH_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;

/// The row of `table` whose `field` is `value`, or null.
template <class Row, std::size_t kCount>
constexpr const Row* findRow(const std::array<Row, kCount>& table, GLenum Row::* field,
                             GLenum value) {
  for (const Row& row : table)
    if (value != 0 && row.*field == value)
      return &row;
  return nullptr;
}

constexpr bool isCubeFace(GLenum target) {
  return target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
}

/// A string literal as a template argument.
template <std::size_t kSize>
struct Literal {
  constexpr Literal(const char (&given)[kSize]) { // NOLINT(*-explicit-*, *-c-arrays)
    for (std::size_t index = 0; index < kSize; ++index)
      text[index] = given[index];
  }
  std::array<char, kSize> text{};
};

} // namespace cw::gles
