// The bodies of the cw.image operations. docs/kernel-ir.md gives their meaning.
//
// They branch only on the format and the sampler, which all lanes usually share. A texel outside
// the image is loaded from the edge and then replaced, and a filter loops over one copy of the
// code.
#include "level.hpp"

#define CW_OPERATION(name, result, function, ...)                                                  \
  result function(__VA_ARGS__) asm("cw.image." name);                                              \
  [[gnu::always_inline]] result function(__VA_ARGS__)

namespace cw::image {
namespace {

CW_INLINE int floorToInteger(float value) {
  return static_cast<int>(__builtin_floorf(clamp(value, -0x1p30F, 0x1p30F)));
}

CW_INLINE Words borderColour(Level level, Border border) {
  if (border == Border::OfImage)
    return {level->border[0], level->border[1], level->border[2], level->border[3]};
  const unsigned full = one(level.format());
  Words colour = border == Border::OpaqueWhite ? full : 0;
  colour.w = border == Border::TransparentBlack ? 0 : full;
  return colour;
}

/// Coordinates that repeat or mirror are at most one period from the image.
CW_INLINE Words fetch(Level level, const Sampler& sampler, unsigned dimensions, Integers at) {
  const Integers size = level.size();
  bool outside = false;
#pragma unroll
  for (unsigned i = 0; i < 3; ++i) {
    const Addressing mode = i < dimensions ? sampler.addressing[i] : Addressing::Edge;
    int index = i == 1 && dimensions == 1 ? 0 : at[i];
    if (mode == Addressing::Repeat)
      index += index < 0 ? size[i] : index >= size[i] ? -size[i] : 0;
    else if (mode >= Addressing::Mirror)
      index ^= index >> 31;
    at[i] = __builtin_elementwise_max(__builtin_elementwise_min(index, size[i] - 1), 0);
    outside |= (mode == Addressing::Border) & (at[i] != index);
  }
  const Words bits = level.load(at);
  const Words colour = decode(outside ? Words(0) : bits, level.format());
  if (sampler.border == Border::Zero)
    return colour;
  const Words border = borderColour(level, sampler.border);
  return outside ? border : colour;
}

CW_INLINE Words compare(Words colour, Comparison comparison, float reference) {
  if (comparison == Comparison::None)
    return colour;
  const float depth = asFloats(colour).x;
  const unsigned outcome = reference < depth ? 1 : reference == depth ? 2 : 4;
  return asWords(Floats(static_cast<unsigned>(comparison) & outcome ? 1 : 0));
}

/// The first texel that a filter reads, and the weight of the next one along each axis.
struct Footprint {
  Integers first = 0;
  Floats weight = 0;

  CW_INLINE Footprint(Level level, const Sampler& sampler, unsigned dimensions, Floats point,
                      Integers offset, bool isLinear) {
#pragma unroll
    for (unsigned i = 0; i < 3; ++i) {
      if (i >= dimensions) {
        first[i] = floorToInteger(__builtin_rintf(point[i]));
        continue;
      }
      const auto size = static_cast<float>(level.size()[i]);
      float position = point[i];
      if (offset[i] != 0)
        position += static_cast<float>(offset[i]) / (sampler.normalised ? size : 1);
      if (sampler.normalised) {
        if (sampler.addressing[i] == Addressing::Repeat) {
          position -= __builtin_floorf(position);
        } else if (sampler.addressing[i] == Addressing::Mirror) {
          position -= 2 * __builtin_rintf(position / 2);
          position = isLinear ? position : __builtin_fabsf(position);
        }
        position *= size;
      }
      position -= isLinear ? 0.5F : 0;
      first[i] = floorToInteger(position);
      weight[i] = position - __builtin_floorf(position);
    }
  }
};

CW_INLINE Words filter(Level level, const Sampler& sampler, unsigned dimensions, Floats point,
                       Integers offset, bool isLinear) {
  const Footprint footprint(level, sampler, dimensions, point, offset, isLinear);
  const int taps = isLinear ? 1 << dimensions : 1;
  Words result = 0;
  int tap = 0;
  do {
    const Integers step = Integers(tap) >> Integers{0, 1, 2, 3} & 1;
    const Words colour = compare(fetch(level, sampler, dimensions, footprint.first + step),
                                 sampler.comparison, point.w);
    const Floats weight = step != 0 ? footprint.weight : 1 - footprint.weight;
    result = isLinear
                 ? asWords(asFloats(result) + weight.x * weight.y * weight.z * asFloats(colour))
                 : colour;
  } while (++tap < taps);
  return result;
}

} // namespace

CW_OPERATION("query", int, query, Handle image, unsigned what) {
  const Level level(image);
  switch (static_cast<ImageQuery>(what)) {
  case ImageQuery::Width:
    return level->width;
  case ImageQuery::Height:
    return level->height;
  case ImageQuery::Depth:
    return level->depth;
  case ImageQuery::Levels:
    return level->levels;
  case ImageQuery::Channels:
    return static_cast<int>(level.format().channels);
  case ImageQuery::Fields:
    return static_cast<int>(level.format().fields);
  default:
    return static_cast<int>(level.format().encoding);
  }
}

CW_OPERATION("sampler", Handle, samplerOf, Handle image) {
  return Level(image)->sampler;
}

CW_OPERATION("level", Handle, levelOf, Handle image, int index) {
  const Handle moved = image + clamp(index, 0, Level(image)->levels - 1) * sizeof(ImageDescriptor);
  return (image & ~kDescriptorMask) | (moved & kDescriptorMask);
}

CW_OPERATION("address", Global<char>, address, Handle image, unsigned x, unsigned y, unsigned z,
             unsigned bytes) {
  const Level level(image);
  const Handle rowBytes = Handle{level.format().texelBytes()} * level->width;
  const bool inside = level.containsRow(y, z) & ((Handle{x} + 1) * bytes <= rowBytes);
  const Global<char> element = level.address(x, y, z, bytes);
  return inside ? element : nullptr;
}

CW_OPERATION("read", Words, read, Handle image, Handle sampler, unsigned dimensions, int x, int y,
             int z) {
  return fetch(Level(image), Sampler::of(sampler), dimensions, Integers{x, y, z, 0});
}

CW_OPERATION("write", void, write, Handle image, int x, int y, int z, Words colour) {
  const Level level(image);
  const Words bits = encode(colour, level.format());
  if (level.containsRow(y, z) & (static_cast<unsigned>(x) < static_cast<unsigned>(level->width)))
    level.store(Integers{x, y, z, 0}, bits);
}

CW_OPERATION("sample", Words, sample, Handle image, Handle bits, unsigned dimensions, Floats point,
             Integers offset) {
  const Sampler sampler = Sampler::of(bits);
  return filter(Level(image), sampler, dimensions, point, offset,
                sampler.magnify == Filter::Linear);
}

CW_OPERATION("sample_level", Words, sampleLevel, Handle image, Handle bits, unsigned dimensions,
             Floats point, Integers offset, float detail) {
  const Sampler sampler = Sampler::of(bits);
  detail = clamp(detail, sampler.minLevel / 64.0F, sampler.maxLevel / 64.0F);
  const bool isLinear = (detail > 0 ? sampler.minify : sampler.magnify) == Filter::Linear;
  const bool blends = sampler.levelFilter == LevelFilter::Linear;
  const float first = sampler.levelFilter == LevelFilter::None ? 0
                      : blends                                 ? __builtin_floorf(detail)
                                                               : __builtin_ceilf(detail - 0.5F);
  const float weight = blends ? detail - first : 0;
  Words result = 0;
  int step = 0;
#pragma nounroll
  do {
    const Words colour = filter(Level(levelOf(image, static_cast<int>(first) + step)), sampler,
                                dimensions, point, offset, isLinear);
    result =
        step == 0 ? colour : asWords((1 - weight) * asFloats(result) + weight * asFloats(colour));
  } while (++step < (weight > 0 ? 2 : 1));
  return result;
}

CW_OPERATION("gather", Words, gather, Handle image, Handle bits, Floats point, Integers offset,
             unsigned component) {
  const Level level(image);
  const Sampler sampler = Sampler::of(bits);
  const Footprint footprint(level, sampler, 2, point, offset, true);
  Words result = 0;
#pragma nounroll
  for (int tap = 0; tap < 4; ++tap) {
    const Integers step{tap == 1 || tap == 2, tap < 2, 0, 0};
    const Words colour =
        compare(fetch(level, sampler, 2, footprint.first + step), sampler.comparison, point.w);
    result = result.yzwx;
    result.w = component < 2 ? (component == 0 ? colour.x : colour.y)
                             : (component == 2 ? colour.z : colour.w);
  }
  return result;
}

CW_OPERATION("cube", Floats, cube, Floats direction) {
  const Floats length = __builtin_elementwise_abs(direction);
  const bool alongZ = length.z >= length.x && length.z >= length.y;
  const bool alongY = !alongZ && length.y >= length.x;
  const float major = alongZ ? direction.z : alongY ? direction.y : direction.x;
  const float sign = major < 0 ? -1 : 1;
  const float s = alongZ ? sign * direction.x : alongY ? direction.x : -sign * direction.z;
  const float t = alongY ? sign * direction.z : -direction.y;
  const float scale = 0.5F / __builtin_fabsf(major);
  const float face = (alongZ ? 4.0F : alongY ? 2.0F : 0.0F) + (major < 0 ? 1.0F : 0.0F);
  return {s * scale + 0.5F, t * scale + 0.5F, 6 * __builtin_rintf(direction.w) + face, 0};
}

} // namespace cw::image
