// Arrays as images, and words as samplers.
#pragma once

#include "runtime/image.hpp"
#include "tools/array.hpp"

namespace cw::tools {

/// `typeName` is the argument's, which in every language says "1d", "3d", "array" or "uint".
runtime::Image imageOf(const ArrayType& type, const runtime::Buffer& buffer, std::string typeName);

/// `linear,repeat,normalised`.
runtime::Sampler parseSampler(const std::string& value);

} // namespace cw::tools
