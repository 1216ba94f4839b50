// The calls of an external stage: the query that asks what it needs, and the one that computes.
#include "pipeline/lower/regions.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

Expr queryName(const Function& function, std::size_t argument) {
  return variable(cat(function.name, ".query.", argument), kHandle);
}

Statement checkedCall(const Function& function, Exprs args, const char* task) {
  const std::string& name = function.external->name;
  const std::int64_t kind = function.external->isPipeline ? kNested : 0;
  return check(
      equal(make(Op::Extern, kInt, std::move(args), kind, name), 0),
      halide_error_code_generic_error,
      {text(cat(function.location, "'", name, "' failed to ", task, " '", function.name, "'"))});
}

/// The name keeps apart two that start alike.
Expr query(std::string name, Type type, const Box& box) {
  Exprs args{constant(type, 0)};
  for (const Interval& range : box)
    args.insert(args.end(), {range.min, range.extent()});
  return make(Op::Query, kHandle, std::move(args), 0, std::move(name));
}

bool isBuffer(const Expr& argument) {
  return argument->op == Op::Call || argument->op == Op::Image;
}

std::size_t dimensionsOf(const Graph& graph, const Expr& argument) {
  if (argument->op == Op::Call)
    return graph[argument->name].dimensions.size();
  return isBuffer(argument) ? graph.inputs.at(argument->name)->dimensions.size() : 0;
}

Interval answerIn(const Expr& query, std::size_t d) {
  const auto word = [&](std::size_t index) {
    return make(Op::Field, kInt, {query}, static_cast<std::int64_t>((d * 4) + index));
  };
  return {word(0), word(0) + word(1) - 1};
}

} // namespace

Expr runtimeCall(const char* name, Exprs args, Type type) {
  args.insert(args.begin(), make(Op::Context, kHandle, {}));
  return make(Op::Extern, type, std::move(args), 0, name);
}

/// A C stage with loops of its own becomes a copy of a function that is computed inside them.
void tileExternals(Graph& graph) {
  for (const std::string& name : graph.order) {
    Function& function = graph.functions.at(name);
    if (!function.external)
      continue;
    const Schedule schedule = function.external->schedule;
    const auto tile = std::ranges::find(schedule.loops, false, &Loop::isInCall);
    if (!schedule.specialisations.empty() || schedule.failure)
      refuse(function.location, "'", name, "' is external, so it cannot be specialised");
    if (tile == schedule.loops.end())
      continue;
    Function inner;
    inner.name = name + "$tile";
    inner.location = function.location;
    inner.types = function.types;
    inner.external = std::exchange(function.external, std::nullopt);
    inner.storageOrder = function.storageOrder;
    *inner.computeLevel = {Level::Kind::Loop, name, tile->name, 0, function.location};
    Definition copy{.schedule = schedule, .location = function.location};
    for (const Function::Dimension& dimension : function.dimensions) {
      inner.dimensions.push_back(
          {.name = dimension.name, .storageMultiple = dimension.storageMultiple});
      copy.args.push_back(variable(dimension.name));
    }
    for (const Type type : function.types)
      copy.values.push_back(make(Op::Call, type, copy.args, std::ssize(copy.values), inner.name));
    function.stages = {std::move(copy)};
    if (function.computeLevel->kind == Level::Kind::Inline)
      function.computeLevel->kind = Level::Kind::Root;
    graph.functions.emplace(inner.name, inner);
  }
  graph.sort();
}

Box queriedRegion(const Graph& graph, const Function& function, std::size_t argument) {
  const auto& [value, extents] = function.external->arguments[argument];
  const std::string name = queryName(function, argument)->name;
  Box box;
  for (std::size_t d = 0; d < dimensionsOf(graph, value); ++d)
    box.push_back(function.external->isKernel()
                      ? Interval{0, extents[d] - 1}
                      : Interval{shapeOf(name, "min", d), shapeOf(name, "max", d)});
  return box;
}

void queryExternal(const Graph& graph, const Function& function, Box& region, bool isRoot,
                   Block& out) {
  if (!function.external || function.external->isKernel())
    return;
  const std::vector<External::Argument>& arguments = function.external->arguments;
  Exprs args;
  const auto ask = [&](Type type, const Box& guess) {
    const Expr name = queryName(function, args.size());
    out.push_back(let(name->name, query(cat(name->name, " ", out.size()), type, guess)));
    args.push_back(name);
  };
  for (const External::Argument& argument : arguments) {
    const Expr& value = argument.value;
    // A stage that reads only the region that it writes need not answer.
    Box guess = region;
    guess.resize(dimensionsOf(graph, value), {0, 0});
    isBuffer(value) ? ask(value->type, guess) : args.push_back(value);
  }
  for (const Type type : function.types)
    ask(type, region);
  out.push_back(checkedCall(function, args, "say what it needs for"));

  for (std::size_t d = 0; d < region.size(); ++d) {
    const Interval larger = answerIn(args[arguments.size()], d);
    region[d] = {min(region[d].min, larger.min), max(region[d].max, larger.max)};
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Box names = queriedRegion(graph, function, i);
    for (std::size_t d = 0; d < names.size(); ++d) {
      // Storage was sized by the answer further out, whose names these hide.
      const auto& [first, last] = names[d];
      const Interval asked = answerIn(args[i], d);
      out.push_back(let(first->name, isRoot ? asked.min : max(min(asked.min, last), first)));
      out.push_back(let(last->name, isRoot ? asked.max : max(min(asked.max, last), first - 1)));
    }
  }
}

Statement callExternal(const Graph& graph, const Function& function) {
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
    else if (value->op == Op::Image)
      args.push_back(descriptor(value->name, value->type));
    else
      args.push_back(cropped(graph[value->name].bufferName(value->value), value->type,
                             queriedRegion(graph, function, args.size())));
  }
  for (std::size_t element = 0; element < function.types.size(); ++element)
    args.push_back(
        cropped(function.bufferName(element), function.types[element], namedRegion(function, 0)));
  if (!external.isKernel())
    return checkedCall(function, args, "compute");
  Exprs shape = external.grid;
  shape.resize(3, 1);
  shape.insert(shape.end(), external.group.begin(), external.group.end());
  shape.resize(6, external.group.empty() ? 0 : 1);
  args.insert(args.begin(), shape.begin(), shape.end());
  return {.kind = Kind::Launch, .name = function.name, .exprs = args, .stage = function.name};
}

} // namespace cw::pipeline
