// The pipeline language's expressions, variables and inputs.
#include "api/python/language.hpp"

#include <crosswarp-halide/halide/internal.h>
#include <crosswarp-halide/halide/reductions.h>

#include <set>

namespace cw::python {
namespace {

using namespace Halide;
using E = const Expr&;
using Name = const std::string&;

void defineOperators(Module& module) {
#define CW_OPERATOR(name, symbol) module.define(#name, [](E a, E b) { return a symbol b; });
#define CW_UNARY(name) module.define(#name, [](E a) { return Halide::name(a); });
#define CW_BINARY(name) module.define(#name, [](E a, E b) { return Halide::name(a, b); });
#define CW_TERNARY(name) module.define(#name, [](E a, E b, E c) { return Halide::name(a, b, c); });
  // clang-format off
  CW_OPERATOR(add, +) CW_OPERATOR(subtract, -) CW_OPERATOR(multiply, *) CW_OPERATOR(divide, /)
  CW_OPERATOR(modulo, %) CW_OPERATOR(less, <) CW_OPERATOR(less_equal, <=) CW_OPERATOR(greater, >)
  CW_OPERATOR(greater_equal, >=) CW_OPERATOR(equal, ==) CW_OPERATOR(not_equal, !=)
  CW_OPERATOR(bit_and, &) CW_OPERATOR(bit_or, |) CW_OPERATOR(bit_xor, ^)
  CW_OPERATOR(shift_left, <<) CW_OPERATOR(shift_right, >>)
  CW_HALIDE_MATHS(CW_UNARY) CW_UNARY(round) CW_UNARY(fract) CW_UNARY(abs) CW_UNARY(fast_exp)
  CW_UNARY(fast_log) CW_UNARY(fast_sin) CW_UNARY(fast_cos) CW_UNARY(fast_inverse)
  CW_UNARY(fast_inverse_sqrt) CW_UNARY(is_nan) CW_UNARY(is_inf) CW_UNARY(is_finite)
  CW_UNARY(popcount) CW_UNARY(count_leading_zeros) CW_UNARY(count_trailing_zeros) CW_UNARY(likely)
  CW_UNARY(strict_float)
  CW_BINARY(min) CW_BINARY(max) CW_BINARY(absd) CW_BINARY(atan2) CW_BINARY(hypot) CW_BINARY(pow)
  CW_BINARY(fast_pow) CW_BINARY(div_round_to_zero) CW_BINARY(mod_round_to_zero)
  CW_BINARY(saturating_add) CW_BINARY(saturating_sub)
  CW_TERNARY(clamp) CW_TERNARY(lerp) CW_TERNARY(select)
      // clang-format on
      module.define("negate", [](E a) { return -a; });
  module.define("bit_not", [](E a) { return ~a; });
  module.define("logical_not", [](E a) { return !a; });
  module.define("cast", [](Type type, E a) { return cast(type, a); });
  module.define("saturating_cast", [](Type type, E a) { return saturating_cast(type, a); });
  module.define("reinterpret", [](Type type, E a) { return reinterpret(type, a); });
  module.define("undef", [](Type type) { return undef(type); });
  module.define("mux", [](E index, const Exprs& values) { return mux(index, values); });
  module.define("random_uint",
                [](const std::optional<Expr>& seed) { return random_uint(seed.value_or(Expr())); });
  module.define("random_int",
                [](const std::optional<Expr>& seed) { return random_int(seed.value_or(Expr())); });
  module.define("random_float", [](const std::optional<Expr>& seed) {
    return random_float(seed.value_or(Expr()));
  });
  module.define("report", [](const Exprs& values, E condition, bool isRequirement) {
    return Internal::report(values, condition, isRequirement);
  });
}

void defineValues(Module& module) {
  module.define("int32", [](std::int32_t value) { return Expr(value); });
  module.define("int64", [](std::int64_t value) { return Expr(value); });
  module.define("uint64", [](std::uint64_t value) { return Expr(value); });
  module.define("float32", [](double value) { return Expr(static_cast<float>(value)); });
  module.define("float64", [](double value) { return Expr(value); });
  module.define("text", [](Name text) { return Expr(text); });
  module.define("literal", [](E other, int value) { return Internal::literal(other, value); });
  module.define("type_of", [](E e) { return e.type(); });
  module.define("type_limits", [](Type type) { return Exprs{type.min(), type.max()}; });
  module.define("show", [](E e) { return (std::ostringstream() << e).str(); });
}

void defineVariables(Module& module) {
  module.define("new_var", [] { return Var().name(); });
  module.define("new_rvar", [] { return RVar().name(); });
  module.define("var", [](Name name) { return Expr(Var(name)); });
  module.define("rdom", [](const Region& region, Name name) {
    const RDom domain(region, name, here());
    std::vector<Object> variables;
    variables.reserve(domain.dimensions());
    for (int d = 0; d < domain.dimensions(); ++d)
      variables.push_back(
          tupleOf(domain[d].name(), Expr(domain[d]), domain[d].min(), domain[d].extent()));
    return tupleOf(domain, variables);
  });
  module.define("where", [](RDom& domain, E predicate) { domain.where(predicate, here()); });

#define CW_REDUCTION(name)                                                                         \
  module.define(#name, [](const std::optional<RDom>& domain, E e, Name label) {                    \
    return Tuple(Halide::name(domain.value_or(RDom()), e, label, here())).as_vector();             \
  });
  // clang-format off
  CW_REDUCTION(sum) CW_REDUCTION(product) CW_REDUCTION(minimum) CW_REDUCTION(maximum)
  CW_REDUCTION(argmin) CW_REDUCTION(argmax)
  // clang-format on
}

void defineParameters(Module& module) {
  using Scalar = Param<>;
  module.define("param", [](Type type, Name name) {
    const Scalar made(type, name);
    return tupleOf(made, made.name(), Expr(made), Argument(made));
  });
  module.define("set_integer", [](Scalar& p, std::int64_t value) { p.set(value); });
  module.define("set_unsigned", [](Scalar& p, std::uint64_t value) { p.set(value); });
  module.define("set_float", [](Scalar& p, double value) { p.set(value); });
  module.define("set_param_estimate", [](Scalar& p, double value) { p.set_estimate(value); });
  module.define("set_range", [](Scalar& p, E least, E most) { p.set_range(least, most); });

  module.define("image_param", [](Type type, int dimensions, Name name) {
    const ImageParam made(type, dimensions, name, here());
    return tupleOf(made, OutputImageParam(made), Func(made), Argument(made));
  });
  module.define("set_image", [](ImageParam& image, const std::optional<Buffer<>>& buffer) {
    image.set(buffer.value_or(Buffer<>()));
  });
  module.define("describe_image", [](const OutputImageParam& image) {
    return tupleOf(image.name(), image.type(), image.dimensions());
  });
  module.define("dimension", [](const OutputImageParam& image, int d) {
    const Internal::Dimension found = image.dim(d);
    return tupleOf(found, found.min(), found.extent(), found.stride());
  });
  using D = const Internal::Dimension&;
  using Maybe = const std::optional<Expr>&;
  module.define("set_min", [](D d, Maybe e) { d.set_min(e.value_or(Expr())); });
  module.define("set_extent", [](D d, Maybe e) { d.set_extent(e.value_or(Expr())); });
  module.define("set_stride", [](D d, Maybe e) { d.set_stride(e.value_or(Expr())); });
  module.define("set_dimension_estimate",
                [](D d, E min, E extent) { d.set_estimate(min, extent); });
}

} // namespace

Internal::Location here() {
  static auto& files = *new std::set<std::string>; // A Location does not own its file's name.
  auto* newest = reinterpret_cast<PyObject*>(PyEval_GetFrame());
  for (Object frame = newest ? Object::borrow(newest) : Object(); !frame.isNone();
       frame = frame.attribute("f_back")) {
    PyObject* package = PyDict_GetItemString(frame.attribute("f_globals").get(), "__package__");
    if (package && PyUnicode_Check(package) &&
        PyUnicode_CompareWithASCIIString(package, "crosswarp.halide") == 0)
      continue;
    const Object file = frame.attribute("f_code").attribute("co_filename");
    return {files.insert(from<std::string>(file.get())).first->c_str(),
            PyFrame_GetLineNumber(reinterpret_cast<PyFrameObject*>(frame.get()))};
  }
  return {};
}

void defineExpressions(Module& module) {
  defineOperators(module);
  defineValues(module);
  defineVariables(module);
  defineParameters(module);
}

} // namespace cw::python
