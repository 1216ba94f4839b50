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
} // namespace Internal

template <class Source, class Value>
Func constant_exterior(const Source& source, const Value& value, const Region& bounds) {
  return constant_exterior(Internal::funcOf(source), Tuple(value), bounds);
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
  }
CW_HALIDE_BOUNDARY(repeat_edge)
CW_HALIDE_BOUNDARY(repeat_image)
CW_HALIDE_BOUNDARY(mirror_image)
CW_HALIDE_BOUNDARY(mirror_interior)
#undef CW_HALIDE_BOUNDARY

} // namespace Halide::BoundaryConditions
