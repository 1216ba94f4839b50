// Functions that give a value everywhere, from a source that has values only inside a region.
#pragma once

#include "func.h"

namespace Halide::BoundaryConditions {

/// A Range with no min and no extent leaves its dimension alone.
Func constant_exterior(const Func& source, const Tuple& value, const Region& bounds);
inline Func constant_exterior(const Func& source, const Expr& value, const Region& bounds) {
  return constant_exterior(source, Tuple(value), bounds);
}

namespace Internal {
template <class Shaped>
Region regionOf(const Shaped& source) {
  Region region;
  for (int d = 0; d < source.dimensions(); ++d)
    region.emplace_back(source.dim(d).min(), source.dim(d).extent());
  return region;
}

template <class Source>
Func funcOf(const Source& source) {
  if constexpr (std::is_convertible_v<Source, Func>)
    return source;
  else
    return Func(source);
}

inline void pairUp(Region&) {}
template <class... Rest>
void pairUp(Region& region, const Expr& min, const Expr& extent, const Rest&... rest) {
  region.emplace_back(min, extent);
  pairUp(region, rest...);
}
} // namespace Internal

template <class Source, class Value>
Func constant_exterior(const Source& source, const Value& value, const Region& bounds) {
  return constant_exterior(Internal::funcOf(source), Tuple(value), bounds);
}
/// With a min and an extent for each dimension.
template <class Source, class Value, class... Rest>
Func constant_exterior(const Source& source, const Value& value, const Expr& min,
                       const Expr& extent, const Rest&... rest) {
  Region bounds;
  Internal::pairUp(bounds, min, extent, rest...);
  return constant_exterior(source, value, bounds);
}
template <class Source, class Value>
Func constant_exterior(const Source& source, const Value& value) {
  return constant_exterior(source, value, Internal::regionOf(source));
}

#define CW_HALIDE_BOUNDARY(name)                                                                   \
  Func name(const Func& source, const Region& bounds);                                             \
  template <class Source>                                                                          \
  Func name(const Source& source, const Region& bounds) {                                          \
    return name(Internal::funcOf(source), bounds);                                                 \
  }                                                                                                \
  template <class Source>                                                                          \
  Func name(const Source& source) {                                                                \
    return name(source, Internal::regionOf(source));                                               \
  }                                                                                                \
  template <class Source, class... Rest>                                                           \
  Func name(const Source& source, const Expr& min, const Expr& extent, const Rest&... rest) {      \
    Region bounds;                                                                                 \
    Internal::pairUp(bounds, min, extent, rest...);                                                \
    return name(source, bounds);                                                                   \
  }
CW_HALIDE_BOUNDARY(repeat_edge)
CW_HALIDE_BOUNDARY(repeat_image)
CW_HALIDE_BOUNDARY(mirror_image)
CW_HALIDE_BOUNDARY(mirror_interior)
#undef CW_HALIDE_BOUNDARY

} // namespace Halide::BoundaryConditions
