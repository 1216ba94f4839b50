// The calls of an external stage: the query that asks what it needs, and the one that computes.
#include "pipeline/lower/regions.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

Expr queryName(const Function& function, std::size_t argument) {
  return variable(cat(function.name, ".query.", argument), kHandle);
}

/// The name keeps apart two that start alike.
Expr query(std::string name, Type type, const Box& box) {
  Exprs args{constant(type, 0)};
  for (const Interval& range : box)
    args.insert(args.end(), {range.min, range.extent()});
  return make(Op::Query, kHandle, std::move(args), 0, std::move(name));
}

std::size_t dimensionsOf(const Graph& graph, const Expr& buffer) {
  return buffer->op == Op::Call ? graph[buffer->name].dimensions.size()
                                : graph.inputs.at(buffer->name)->dimensions.size();
}

bool isBuffer(const Expr& argument) {
  return argument->op == Op::Call || argument->op == Op::Image;
}

} // namespace

Box queriedRegion(const Function& function, std::size_t argument, std::size_t dimensions) {
  Box box;
  for (std::size_t d = 0; d < dimensions; ++d) {
    if (function.external->isKernel()) {
      box.push_back({0, function.external->arguments[argument].extents[d] - 1});
    } else {
      const auto word = [&](std::size_t index) {
        return make(Op::Field, kInt, {queryName(function, argument)},
                    static_cast<std::int64_t>((d * 4) + index));
      };
      box.push_back({word(0), word(0) + word(1) - 1});
    }
  }
  return box;
}

void queryExternal(const Graph& graph, const Function& function, const Box& region, Block& out) {
  if (!function.external || function.external->isKernel())
    return;
  const std::vector<External::Argument>& arguments = function.external->arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const Expr& buffer = arguments[i].value; isBuffer(buffer)) {
      // A stage that reads only the region that it writes need not answer.
      Box guess = region;
      guess.resize(dimensionsOf(graph, buffer), {0, 0});
      out.push_back(let(queryName(function, i)->name,
                        query(cat(function.name, " ", i, " ", out.size()), buffer->type, guess)));
    }
  }
  if (std::ranges::any_of(arguments, isBuffer, &External::Argument::value))
    out.push_back(callExternal(graph, function, region, true));
}

Statement callExternal(const Graph& graph, const Function& function, const Box& region,
                       bool isQuery) {
  const External& external = *function.external;
  // A C stage sees only the regions that it asked for and must compute.
  const auto cropped = [&](const std::string& buffer, Type type, const Box& box) {
    const Expr shape = query(buffer, type, box);
    Exprs crop = shape->args;
    crop[0] = descriptor(buffer, type);
    return external.isKernel() ? crop[0] : remake(shape, crop);
  };
  Exprs args;
  for (const External::Argument& argument : external.arguments) {
    const Expr& value = argument.value;
    if (!isBuffer(value))
      args.push_back(value);
    else if (isQuery)
      args.push_back(queryName(function, args.size()));
    else if (value->op == Op::Image)
      args.push_back(descriptor(value->name, value->type));
    else
      args.push_back(cropped(graph[value->name].bufferName(value->value), value->type,
                             queriedRegion(function, args.size(), dimensionsOf(graph, value))));
  }
  for (std::size_t element = 0; element < function.types.size(); ++element) {
    const std::string buffer = function.bufferName(element);
    const Type type = function.types[element];
    args.push_back(isQuery ? query(buffer, type, region) : cropped(buffer, type, region));
  }
  if (external.isKernel()) {
    Exprs shape = external.grid;
    shape.resize(3, 1);
    shape.insert(shape.end(), external.group.begin(), external.group.end());
    shape.resize(6, external.group.empty() ? 0 : 1);
    args.insert(args.begin(), shape.begin(), shape.end());
    return {.kind = Kind::Launch, .name = function.name, .exprs = args, .stage = function.name};
  }
  Statement s = check(
      equal(make(Op::Extern, kInt, args, 0, external.name), 0), halide_error_code_generic_error,
      {text(cat(function.location, "'", external.name, "' failed",
                isQuery ? " to say what it needs for '" : " to compute '", function.name, "'"))});
  s.stage = isQuery ? "" : function.name;
  return s;
}

} // namespace cw::pipeline
