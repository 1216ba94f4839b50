#pragma once

#include "frontend/clang/file_state.hpp"
#include "frontend/frontend.hpp"

namespace cw::frontend::glsl {

/// A compute shader, as GLSL for Vulkan or OpenGL or as SPIR-V. Its options are -D, -I and
/// --constant, each followed by its value. Notes in `files` where it looked for includes.
Compiled translate(const Source& source, FileStates& files);

} // namespace cw::frontend::glsl
