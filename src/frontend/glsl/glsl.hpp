// GLSL to SPIR-V, as OpenGL compiles and links it. Results are kept in the disk cache.
#pragma once

#include "frontend/spirv/reader.hpp"

namespace cw::frontend::glsl {

// What a shader finds in its gl_Max constants, and OpenGL reports.
inline constexpr std::array<int, 3> kMaxGroupCount{INT32_MAX, 65535, 65535};
inline constexpr std::array<int, 3> kMaxGroupSize{1024, 1024, 64};
inline constexpr int kMaxBindings = 96;      ///< Of each kind of buffer, of images and of textures.
inline constexpr int kMaxResources = 32;     ///< Of each kind, in one shader.
inline constexpr int kMaxComponents = 16384; ///< Of uniforms, and of atomic counters.

enum class Stage : std::uint8_t {
  Vertex,
  TessControl,
  TessEvaluation,
  Geometry,
  Fragment,
  Compute
};

struct Unit {
  std::string name;
  std::string text;
};

struct Result {
  bool succeeded = false;
  std::string log;
  spirv::Words words; ///< Only from link().
};

Result check(Stage stage, const Unit& unit);

/// A block with no stated layout is std140 if it holds uniforms, and else std430. The name of a
/// block's member that is a bool, which SPIR-V stores as a uint, ends in spirv::kBoolMark.
Result link(Stage stage, std::span<const Unit> units);

} // namespace cw::frontend::glsl
