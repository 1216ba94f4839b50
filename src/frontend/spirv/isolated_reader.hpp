#pragma once

#include "frontend/spirv/reader.hpp"

namespace cw::frontend::spirv {

/// The part of read() that runs in the compiler's process.
Shader readOnCompileThread(const Words& words, const Options& options);

} // namespace cw::frontend::spirv
