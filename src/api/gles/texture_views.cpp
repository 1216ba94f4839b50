// The images and samplers that a shader is given for the textures that are bound.
#include "api/gles/pixels.hpp"
#include "api/gles/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace cw::gles {
namespace {

constexpr std::size_t kMaxViews = 64;

runtime::Image viewOf(Texture& texture, ir::ImageFormat format, std::span<const Level> levels,
                      const runtime::Colour& border = {}) {
  std::vector<runtime::ImageLevel> wanted;
  for (const auto& [stored, size, texels] : levels)
    wanted.push_back({texels, texture.target == GL_TEXTURE_1D_ARRAY
                                  ? runtime::Texels{size[0], 1, size[1]}
                                  : size});
  const auto isSame = [](const runtime::ImageLevel& a, const runtime::ImageLevel& b) {
    return a.texels.allocation() == b.texels.allocation() &&
           a.texels.offset() == b.texels.offset() && a.size == b.size;
  };
  for (const auto& [image, itsBorder] : texture.views)
    if (image.format() == format && itsBorder == border &&
        std::ranges::equal(image.levels(), wanted, isSame))
      return image;
  if (texture.views.size() == kMaxViews)
    texture.views.clear();
  return texture.views
      .emplace_back(runtime::Image(format, std::move(wanted), {.border = border}), border)
      .first;
}

/// Empty if the texture is not complete.
std::vector<Level> sampledLevels(const Texture& texture, bool hasMipmaps) {
  const GLint last = (texture.immutableLevels != 0 ? texture.immutableLevels : kMaxLevels) - 1;
  const auto levelAt = [&](GLenum name) {
    return static_cast<GLint>(std::min<double>(texture.get(name)[0], last));
  };
  std::vector<Level> levels{texture.level(levelAt(GL_TEXTURE_BASE_LEVEL))};
  if (!levels[0].texels || levels[0].size[0] == 0)
    return {};
  for (GLint index = levelAt(GL_TEXTURE_BASE_LEVEL) + 1; index <= levelAt(GL_TEXTURE_MAX_LEVEL);
       ++index) {
    const std::array<GLint, 3> size = Box::of(levels.back()).size;
    const Level& next = texture.levels[index];
    if (texture.target == GL_TEXTURE_BUFFER || nextLevelSize(texture.target, size) == size)
      break;
    if (next.format != levels[0].format ||
        Box::of(next).size != nextLevelSize(texture.target, size))
      return hasMipmaps ? std::vector<Level>() : levels;
    levels.push_back(next);
  }
  return levels;
}

runtime::Sampler samplerOf(const Sampler& state, GLenum target, const Format& format) {
  using enum ir::Addressing;
  const GLenum minify = state.enumOf(GL_TEXTURE_MIN_FILTER);
  const auto filter = [&](GLenum given) {
    return static_cast<ir::Filter>((given & 1) != 0 && !format.stored.isInteger());
  };
  const auto level = [&](GLenum name) {
    return static_cast<std::uint16_t>(std::clamp(64 * state.get(name)[0], 0.0, 4095.0));
  };
  runtime::Sampler sampler{.normalised = target != GL_TEXTURE_RECTANGLE,
                           .magnify = filter(state.enumOf(GL_TEXTURE_MAG_FILTER)),
                           .minify = filter(minify),
                           .levelFilter =
                               minify <= GL_LINEAR ? ir::LevelFilter::None
                               : minify <= GL_LINEAR_MIPMAP_NEAREST || format.stored.isInteger()
                                   ? ir::LevelFilter::Nearest
                                   : ir::LevelFilter::Linear,
                           .minLevel = level(GL_TEXTURE_MIN_LOD),
                           .maxLevel = level(GL_TEXTURE_MAX_LOD)};
  const bool isCube = target == GL_TEXTURE_CUBE_MAP || target == GL_TEXTURE_CUBE_MAP_ARRAY;
  ir::Addressing* addressing = sampler.addressing;
  for (const GLenum name : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
    const GLenum wrap = isCube ? GL_CLAMP_TO_EDGE : state.enumOf(name);
    *addressing++ = wrap == GL_REPEAT            ? Repeat
                    : wrap == GL_CLAMP_TO_EDGE   ? Edge
                    : wrap == GL_CLAMP_TO_BORDER ? Border
                    : wrap == GL_MIRRORED_REPEAT ? Mirror
                                                 : MirrorOnce;
    if (wrap == GL_CLAMP_TO_BORDER)
      sampler.border = ir::Border::OfImage;
  }
  if (format.format == GL_DEPTH_COMPONENT && state.enumOf(GL_TEXTURE_COMPARE_MODE) != GL_NONE)
    sampler.comparison =
        static_cast<ir::Comparison>(static_cast<unsigned>(ir::Comparison::Never) +
                                    state.enumOf(GL_TEXTURE_COMPARE_FUNC) - GL_NEVER);
  return sampler;
}

/// It has only the components that the format has, and only their range.
runtime::Colour borderOf(const Sampler& state, ir::ImageFormat format) {
  runtime::Colour colour{};
  std::ranges::transform(state.get(GL_TEXTURE_BORDER_COLOR), colour.begin(), [&](double value) {
    return format.isInteger() ? static_cast<std::uint32_t>(static_cast<std::int64_t>(value))
                              : std::bit_cast<std::uint32_t>(static_cast<float>(value));
  });
  return runtime::decodeTexel(runtime::encodeTexel(colour, format).data(), format);
}

/// The device has no swizzles, so the host makes a copy that needs none.
void swizzle(Context& c, const Texture& texture, std::vector<Level>& levels,
             runtime::Colour& border) {
  const ir::ImageFormat format = levels[0].format->stored;
  const auto apply = [&](const runtime::Colour& colour) {
    runtime::Colour made{};
    for (unsigned index = 0; index < 4; ++index) {
      const GLenum source = texture.enumOf(GL_TEXTURE_SWIZZLE_R + index);
      made[index] = source >= GL_RED     ? colour[source - GL_RED]
                    : format.isInteger() ? source
                                         : std::bit_cast<std::uint32_t>(static_cast<float>(source));
    }
    return made;
  };
  if (constexpr runtime::Colour kDistinct{2, 3, 4, 5}; apply(kDistinct) == kDistinct)
    return;
  border = apply(border);
  for (Level& level : levels) {
    const Bytes texels = c.download(level.texels);
    std::vector<runtime::Colour> colours(texels.size() / format.texelBytes());
    for (std::size_t index = 0; index < colours.size(); ++index)
      colours[index] = apply(runtime::decodeTexel(&texels[index * format.texelBytes()], format));
    level.format = findFormat(format.isInteger() ? GL_RGBA32UI : GL_RGBA32F);
    level.texels = c.allocate(std::span(colours).size_bytes(), colours.data());
  }
}

void warn(Context& c, const std::string& text) {
  c.say({GL_DEBUG_SOURCE_API, GL_DEBUG_TYPE_OTHER, 0, GL_DEBUG_SEVERITY_MEDIUM, text});
}

} // namespace

runtime::Image blankImage(Context& c) {
  if (!c.blankImage)
    c.blankImage = {findFormat(GL_R32F)->stored,
                    {{makeLevel(c, *findFormat(GL_R32F), {1, 1, 1}).texels}}};
  return c.blankImage;
}

std::pair<runtime::Image, runtime::Sampler> sampledImage(Context& c, GLenum target, GLuint unit) {
  Texture& texture = *textureAt(c, target, unit);
  const Sampler& state = c.samplers[unit] ? *c.samplers[unit] : texture;
  std::vector<Level> levels =
      sampledLevels(texture, state.enumOf(GL_TEXTURE_MIN_FILTER) > GL_LINEAR);
  if (levels.empty()) {
    warn(
        c,
        fmt::format(
            "the texture at unit {} is empty or lacks levels that its GL_TEXTURE_MIN_FILTER needs, "
            "so it reads as black",
            unit));
    return {blankImage(c), {}};
  }
  const runtime::Sampler sampler = samplerOf(state, target, *levels[0].format);
  runtime::Colour border = sampler.border == ir::Border::OfImage
                               ? borderOf(state, levels[0].format->stored)
                               : runtime::Colour{};
  const runtime::Allocation* texels = levels[0].texels.allocation();
  swizzle(c, texture, levels, border);
  Texture passing;
  passing.target = target;
  const bool isCopy = texels != levels[0].texels.allocation();
  return {viewOf(isCopy ? passing : texture, levels[0].format->stored, levels, border), sampler};
}

runtime::Image storageImage(Context& c, GLuint unit) {
  const ImageUnit& bound = c.images[unit];
  const Format& format = *findFormat(bound.format);
  Level level =
      bound.texture && bound.level < kMaxLevels ? bound.texture->level(bound.level) : Level{};
  // Only the layered targets have a second layer to choose.
  if (level.texels && !bound.isLayered &&
      level.size[bound.texture->target == GL_TEXTURE_1D_ARRAY ? 1 : 2] > 1)
    level = layersOf(bound.texture->target, level, bound.layer, 1);
  if (level.texels && level.size[0] != 0 &&
      level.format->stored.texelBytes() == format.stored.texelBytes())
    return viewOf(*bound.texture, format.stored, {&level, 1});
  warn(c, fmt::format(
              "image unit {} has no texture, or one whose texels are not the size of its format's",
              unit));
  return {findFormat(GL_RGBA8UI)->stored,
          {{makeLevel(c, *findFormat(GL_RGBA8UI), {1, 1, 1}).texels}}};
}

} // namespace cw::gles
