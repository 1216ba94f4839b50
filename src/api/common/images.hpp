// Arrays as images, and words as samplers. What does not fit throws ErrorKind::InvalidArgument.
#pragma once

#include "api/common/scalar_types.hpp"
#include "runtime/image.hpp"

namespace cw::api {

/// `typeName` is the argument's, which in every language says "1d", "3d", "array" or "uint".
runtime::Image imageOf(const ScalarType& scalar, std::vector<std::uint64_t> shape,
                       const runtime::Buffer& buffer, std::string typeName);

/// `linear,repeat,normalised`.
runtime::Sampler parseSampler(const std::string& value);

} // namespace cw::api
