#include "api/common/images.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>

namespace cw::api {
namespace {

ir::Encoding encodingOf(const ScalarType& scalar, bool asIntegers) {
  using enum ir::Encoding;
  if (scalar.size > 4 || scalar.kind == ir::ScalarKind::BF16 || scalar.kind == ir::ScalarKind::Bool)
    throw Error(ErrorKind::InvalidArgument, fmt::format("an image cannot hold {}", scalar.name));
  if (scalar.name.starts_with('f'))
    return Float;
  if (asIntegers || scalar.size == 4)
    return scalar.name.starts_with('i') ? Sint : Uint;
  return scalar.name.starts_with('i') ? Snorm : Unorm;
}

} // namespace

runtime::Image imageOf(const ScalarType& scalar, std::vector<std::uint64_t> shape,
                       const runtime::Buffer& buffer, std::string typeName) {
  std::ranges::transform(typeName, typeName.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  const auto says = [&](auto... words) {
    return (... || (typeName.find(words) != std::string::npos));
  };
  const std::size_t dimensions = says("1d", "buffer") ? 1 : says("3d") ? 3 : 2;
  const bool isLayered = says("array", "cube");
  const std::size_t rank = dimensions + isLayered;

  if (shape.size() == rank)
    shape.push_back(1);
  if (shape.size() != rank + 1 || std::ranges::min(shape) == 0 || shape.back() > 4 ||
      shape.back() == 3)
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("{}[{}] is not {} sizes and then 1, 2 or 4 channels", scalar.name,
                            fmt::join(shape, ","), rank));
  runtime::Texels size{1, 1, isLayered ? shape.front() : 1};
  for (std::size_t i = 0; i < dimensions; ++i)
    size[i] = shape[rank - 1 - i];
  // One 64-bit integer is kept as two channels.
  if (says("64") && scalar.size == 8 && !scalar.name.starts_with('f') && shape.back() == 1)
    return {{ir::Channels::RG, ir::Fields::Bits32, ir::Encoding::Uint},
            std::vector<runtime::ImageLevel>{{buffer, size}}};
  const ir::ImageFormat format{
      static_cast<ir::Channels>(shape.back() - 1),
      static_cast<ir::Fields>(std::countr_zero(scalar.size)),
      encodingOf(scalar, says("int", "short", "uimage", "iimage", "usampler", "isampler"))};
  return {format, std::vector<runtime::ImageLevel>{{buffer, size}}};
}

runtime::Sampler parseSampler(const std::string& value) {
  constexpr std::array<std::string_view, 4> kAddressing{"border", "edge", "repeat", "mirror"};
  runtime::Sampler sampler;
  std::ranges::fill(sampler.addressing, ir::Addressing::Edge);
  for (const std::string_view word : splitAtCommas(value)) {
    const auto* mode = std::ranges::find(kAddressing, word);
    if (mode != kAddressing.end())
      std::ranges::fill(sampler.addressing,
                        static_cast<ir::Addressing>(mode - kAddressing.begin()));
    else if (word == "linear")
      sampler.magnify = sampler.minify = ir::Filter::Linear;
    else if (word == "normalised")
      sampler.normalised = true;
    else if (word != "nearest")
      throw Error(ErrorKind::InvalidArgument,
                  fmt::format("'{}' is not one of nearest, linear, normalised, {}", word,
                              fmt::join(kAddressing, ", ")));
  }
  return sampler;
}

} // namespace cw::api
