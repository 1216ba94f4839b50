// How the pipeline language's plain values cross the boundary.
#pragma once

#include "api/python/binding.hpp"

#include <crosswarp-halide/halide/func.h>

namespace cw::python {

using Exprs = std::vector<Halide::Expr>;

/// The line of the user's Python that is running.
Halide::Internal::Location here();

/// Its code and its bits.
template <>
struct Cast<Halide::Type> {
  static Halide::Type from(PyObject* object) {
    return {item<halide_type_code_t>(object, 0), item<int>(object, 1)};
  }
  static Object to(Halide::Type type) { return tupleOf(type.code(), type.bits()); }
};

/// A min and an extent, which may be None.
template <>
struct Cast<Halide::Range> {
  static Halide::Range from(PyObject* object) {
    return {item<std::optional<Halide::Expr>>(object, 0).value_or(Halide::Expr()),
            item<std::optional<Halide::Expr>>(object, 1).value_or(Halide::Expr())};
  }
};

/// Its name.
template <>
struct Cast<Halide::VarOrRVar> {
  static Halide::VarOrRVar from(PyObject* object) {
    return {Halide::Var(Cast<std::string>::from(object)), here()};
  }
};

/// Its text, or None for the default.
template <>
struct Cast<Halide::Target> {
  static Halide::Target from(PyObject* object) {
    return object == Py_None ? Halide::Target() : Halide::Target(Cast<std::string>::from(object));
  }
  static Object to(const Halide::Target& target) { return toObject(target.to_string()); }
};

} // namespace cw::python
