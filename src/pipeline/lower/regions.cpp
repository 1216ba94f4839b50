#include "pipeline/lower/regions.hpp"

#include "pipeline/lower/narrowing.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

Intervals rangesOf(const Function& function, std::size_t stage, const Box& region) {
  Intervals ranges;
  for (std::size_t d = 0; d < region.size(); ++d)
    if (function.isPureIn(stage, d))
      ranges[function.dimensions[d].name] = region[d];
  const Domain& domain = function.stages[stage].domain;
  for (const Domain::Variable& variable : domain.variables)
    ranges[variable.name] = rangeOf(domain, variable);
  return ranges;
}

void requireBounded(const Function& callee, const Box& box, const Function& caller,
                    std::size_t stage) {
  for (std::size_t d = 0; d < box.size(); ++d)
    if (!box[d].isBounded())
      refuse(caller.stages[stage].location, "'", caller.stageName(stage), "' may read '",
             callee.name, "' anywhere in dimension ", d, "; clamp that coordinate");
}

/// Whether bound_extent gives a loop the constant extent that it must have. Otherwise it only pads.
bool hasExactExtent(const Function& function, const Function::Dimension& dimension) {
  return dimension.extent && std::ranges::any_of(function.stages, [&](const Definition& stage) {
           return std::ranges::any_of(stage.schedule.loops, [&](const Loop& loop) {
             return loop.id == dimension.name &&
                    (loop.kind == LoopKind::Vectorised || loop.kind == LoopKind::Unrolled);
           });
         });
}

Interval applyBounds(const Function& function, const Function::Dimension& dimension, Interval range,
                     bool isComputedHere) {
  if (dimension.min)
    return {dimension.min, dimension.min + dimension.extent - 1};
  if (!isComputedHere)
    return range;
  if (const Expr last = dimension.extent ? range.min + dimension.extent - 1 : Expr())
    range.max = hasExactExtent(function, dimension) ? last : max(range.max, last);
  if (const Expr& modulus = dimension.modulus) {
    if (const Expr& remainder = dimension.remainder)
      range.min = ((range.min - remainder) / modulus * modulus) + remainder;
    range.max = range.min + ((range.extent() + modulus - 1) / modulus * modulus) - 1;
  }
  return range;
}

} // namespace

void checkBounds(const Function& function, const Box& needed, bool isRoot, bool isComputedHere,
                 Block& out) {
  for (std::size_t d = 0; d < needed.size(); ++d) {
    const Function::Dimension& dimension = function.dimensions[d];
    if (dimension.min ? !isRoot : !isComputedHere || !hasExactExtent(function, dimension))
      continue;
    const Expr first = dimension.min ? dimension.min : needed[d].min;
    const Expr last = first + dimension.extent - 1;
    out.push_back(check(allOf({first <= needed[d].min, needed[d].max <= last}),
                        halide_error_code_explicit_bounds_too_small,
                        {text(cat(function.location, "'", function.name, "' is bounded to [")),
                         first, text(", "), last, text(cat("] in '", dimension.name, "', but [")),
                         needed[d].min, text(", "), needed[d].max, text("] is needed")}));
  }
  for (const Definition& stage :
       isRoot ? std::span(function.stages) : std::span<const Definition>())
    for (const Split& split : stage.schedule.splits)
      if (split.factor)
        out.push_back(
            check(0 < split.factor, halide_error_code_generic_error,
                  {text(cat(stage.location, "'", function.name, "' is split by ")), split.factor}));
}

void Needs::addStage(const Function& function, std::size_t stage, const Intervals& ranges) {
  const auto addCalls = [&](Exprs calls, const Intervals& scope, bool areAtRoot) {
    std::erase_if(calls, [&](const Expr& e) {
      return e->op != Op::Call || e->name == function.name ||
             ((*graph_)[e->name].computeLevel->kind == Level::Kind::Root) != areAtRoot;
    });
    for (auto next = calls.begin(); const Box& box : boxesOf(calls, scope)) {
      const Expr& call = *next++;
      requireBounded((*graph_)[call->name], box, function, stage);
      add(call->name, box);
    }
  };
  // In a loop, a region of constant size is worth more than a smaller one.
  addCalls(accessesOf(function.stages[stage]), ranges, false);
  if (isAtRoot_)
    for (const Side& side : sidesOf(function.stages[stage], ranges))
      addCalls(side.calls, side.ranges, true);
}

void Needs::addStages(const Function& function, const std::vector<Box>& regions) {
  for (std::size_t stage = 0; stage < function.stages.size(); ++stage)
    addStage(function, stage, rangesOf(function, stage, regions[stage]));
  for (std::size_t i = 0; function.external && i < function.external->arguments.size(); ++i)
    if (const Expr& buffer = function.external->arguments[i].value; buffer->op == Op::Call)
      add(buffer->name, queriedRegion(*graph_, function, i));
}

const Box& Needs::of(const std::string& function) const {
  return *boxes_.at(function);
}

std::vector<Box> stageRegions(const Function& function, const Box& needed, bool isComputedHere) {
  std::vector<Box> regions(std::max<std::size_t>(function.stages.size(), 1));
  std::optional<Box> region = needed;
  for (std::size_t stage = regions.size(); stage-- > 0;) {
    for (std::size_t d = 0; d < needed.size(); ++d) {
      const Function::Dimension& dimension = function.dimensions[d];
      Interval& range = (*region)[d];
      if (dimension.min && stage + 1 < regions.size())
        continue;
      if (dimension.extent || dimension.modulus) {
        range = applyBounds(function, dimension, range, isComputedHere);
        range = {simplify(range.min), simplify(range.max)};
      }
    }
    regions[stage] = *region;
    if (stage == 0)
      break;
    const Intervals ranges = rangesOf(function, stage, *region);
    for (const Expr& access : accessesOf(function.stages[stage])) {
      if (access->op != Op::Call || access->name != function.name)
        continue;
      const Box box = boxOf(access->args, ranges);
      for (std::size_t d = 0; d < box.size(); ++d)
        if (!box[d].isBounded())
          refuse(function.stages[stage].location, "'", function.stageName(stage),
                 "' may read itself anywhere in dimension ", d, "; clamp that coordinate");
      include(region, box);
    }
  }
  return regions;
}

Box namedRegion(const Function& function, std::size_t stage) {
  Box box;
  for (const Function::Dimension& dimension : function.dimensions) {
    const std::string prefix = cat(function.name, ".s", stage, ".", dimension.name);
    box.push_back({variable(prefix + ".min"), variable(prefix + ".max")});
  }
  return box;
}

void nameRegions(const Function& function, const std::vector<Box>& regions, Block& out) {
  for (std::size_t stage = 0; stage < regions.size(); ++stage) {
    const Box names = namedRegion(function, stage);
    for (std::size_t d = 0; d < names.size(); ++d) {
      out.push_back(let(names[d].min->name, regions[stage][d].min));
      out.push_back(let(names[d].max->name, regions[stage][d].max));
    }
  }
}

Block rootRegions(const Graph& graph) {
  Block out;
  Needs needs(graph, true);
  for (const std::string& name : std::views::reverse(graph.order)) {
    const Function& function = graph[name];
    if (graph.isOutput(name)) {
      Box buffer;
      for (std::size_t d = 0; d < function.dimensions.size(); ++d) {
        const Expr first = shapeOf(name, "min", d);
        buffer.push_back({first, first + shapeOf(name, "extent", d) - 1});
      }
      needs.add(name, buffer);
    }
    const bool isRoot = function.computeLevel->kind == Level::Kind::Root;
    checkBounds(function, needs.of(name), true, isRoot, out);
    std::vector<Box> regions = stageRegions(function, needs.of(name), isRoot);
    queryExternal(graph, function, regions[0], true, out);
    if (isRoot) {
      nameRegions(function, regions, out);
      for (std::size_t stage = 0; stage < regions.size(); ++stage)
        regions[stage] = namedRegion(function, stage);
    }
    needs.addStages(function, regions);
  }
  return out;
}

} // namespace cw::pipeline
