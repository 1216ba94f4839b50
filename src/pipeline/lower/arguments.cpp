// Checks each constraint on the arguments, and then lets the rest of the pipeline assume it. If any
// buffer has no memory, the call is a bounds query, and only gives those buffers their shapes.
#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {
namespace {

Expr isQuery(const Parameter& buffer) {
  return variable(buffer.name + ".is_query", kBool);
}

} // namespace

Statement answer(const Parameter& buffer, const Box& needed) {
  Statement s{.kind = Kind::Answer, .name = buffer.name};
  Bindings shape;
  for (std::size_t d = 0; d < needed.size(); ++d) {
    shape[shapeOf(buffer.name, "min", d)->name] = needed[d].min;
    shape[shapeOf(buffer.name, "extent", d)->name] = needed[d].extent();
  }
  Expr stride = 1;
  for (std::size_t d = 0; d < needed.size(); ++d) {
    const auto settle = [&](std::string_view part, const Expr& constraint, const Expr& otherwise) {
      Expr& value = shape[shapeOf(buffer.name, part, d)->name] = otherwise;
      return s.exprs.emplace_back(value = constraint ? substitute(constraint, shape) : otherwise);
    };
    const Expr first = settle("min", buffer.dimensions[d].min, needed[d].min);
    const Expr extent = settle("extent", buffer.dimensions[d].extent, needed[d].max - first + 1);
    stride = settle("stride", buffer.dimensions[d].stride, stride) * extent;
  }
  return branch(isQuery(buffer), {std::move(s)});
}

void checkArguments(const Graph& graph, Nest& nest) {
  Expr asks = boolean(false);
  Block checks;
  Block assumptions;
  const auto constrain = [&](const Parameter& buffer, std::string_view part, std::size_t d,
                             const Expr& wanted) {
    if (!wanted)
      return;
    const Expr actual = shapeOf(buffer.name, part, d);
    checks.push_back(
        check(equal(actual, wanted), halide_error_code_constraint_violated,
              {text(cat("the ", part, " of '", buffer.label, "' in dimension ", d, " is ")), actual,
               text(", but must be "), wanted}));
    assumptions.push_back(let(actual->name, wanted));
  };
  const auto constrainAll = [&](const Parameter& buffer) {
    if (buffer.isBuffer && graph.answersQueries)
      asks = binary(Op::Or, asks, isQuery(buffer));
    for (std::size_t d = 0; d < buffer.dimensions.size(); ++d) {
      constrain(buffer, "min", d, buffer.dimensions[d].min);
      constrain(buffer, "extent", d, buffer.dimensions[d].extent);
      constrain(buffer, "stride", d, buffer.dimensions[d].stride);
    }
  };
  for (const auto& [name, input] : graph.inputs) {
    constrainAll(*input);
    const Expr value = variable(name, input->type);
    const Expr said = text(cat("'", input->label, "' is "));
    if (input->least)
      checks.push_back(check(input->least <= value, halide_error_code_param_too_small,
                             {said, value, text(", but must be at least "), input->least}));
    if (input->most)
      checks.push_back(check(value <= input->most, halide_error_code_param_too_large,
                             {said, value, text(", but must be at most "), input->most}));
  }
  for (const Exprs& parts : graph.requirements)
    checks.push_back(
        check(parts[0], halide_error_code_requirement_failed, {parts.begin() + 1, parts.end()}));
  Expr isEmpty = boolean(true);
  for (const std::string& name : graph.outputs) {
    Expr isThisEmpty = boolean(false);
    for (const ParameterPtr& buffer : graph[name].outputs) {
      constrainAll(*buffer);
      for (std::size_t d = 0; d < buffer->dimensions.size(); ++d) {
        isThisEmpty = binary(Op::Or, isThisEmpty, shapeOf(name, "extent", d) <= 0);
        for (const std::string_view part : {"min", "extent"})
          if (buffer->name != name)
            constrain(*buffer, part, d, shapeOf(name, part, d));
      }
    }
    isEmpty = allOf({isEmpty, isThisEmpty});
  }
  append(checks, assumptions);
  append(checks, std::move(nest.body));
  append(assumptions, std::move(nest.query));
  nest.body = {
      branch(asks, std::move(assumptions), {branch(negation(isEmpty), std::move(checks))})};
}

} // namespace cw::pipeline
