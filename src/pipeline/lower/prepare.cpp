// Passes over the graph, after which every function that is left has storage.
#include "pipeline/lower/passes.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

void checkInlinable(const Function& function) {
  const Definition& stage = function.stages[0];
  if (function.storeLevel->kind != Level::Kind::Inline)
    refuse(function.storeLevel->location, "'", function.name,
           "' is inlined, so it has no storage to place; give it compute_at too");
  for (const Loop& loop : stage.schedule.loops)
    if (loop.kind != LoopKind::Serial)
      refuse(stage.location, "'", function.name, "' is inlined, so it has no loop '", loop.name,
             "' to schedule; give it compute_root or compute_at");
}

} // namespace

void inlineFunctions(Graph& graph) {
  for (auto& [name, function] : graph.functions) {
    const bool isKernel = function.external && function.external->isKernel();
    if (isKernel && function.computeLevel->kind == Level::Kind::Loop)
      refuse(function.computeLevel->location, "'", name,
             "' is a kernel, so it can be computed only at the root");
    const bool needsStorage = function.external || !function.debugFile.empty();
    if (graph.isOutput(name) ||
        (needsStorage && function.computeLevel->kind != Level::Kind::Loop)) {
      *function.computeLevel = {.kind = Level::Kind::Root};
      *function.storeLevel = {};
    }
    for (const std::string& callee :
         function.external ? calleesOf(function) : std::vector<std::string>())
      if (Level& level = *graph[callee].computeLevel; level.kind == Level::Kind::Inline)
        level.kind = Level::Kind::Root;
  }
  // What is left of an external stage has no loops, so what is computed just inside it is computed
  // beside it.
  for (const std::string& name : std::views::reverse(graph.order))
    if (Level& level = *graph[name].computeLevel;
        graph.functions.contains(level.function) && graph[level.function].external)
      level = *graph[level.function].computeLevel;
  Simplifier simplifier;
  for (const std::string& name : graph.order) {
    Function& function = graph.functions.at(name);
    if (function.isPure() && function.computeLevel->kind == Level::Kind::Inline)
      checkInlinable(function);
    for (Definition& stage : function.stages)
      forEachExpr(stage, [&](Expr& e) {
        // Arguments are simplified first, so that equal calls are inlined once.
        e = simplifier(rewrite(simplifier(e), [&](const Expr& node) {
          const Function* callee = node->op == Op::Call ? &graph[node->name] : nullptr;
          const bool inlines =
              callee && callee->isPure() && callee->computeLevel->kind == Level::Kind::Inline;
          return inlines ? inlineCall(*callee, node) : node;
        }));
      });
  }
  graph.sort();
}

/// In g(f(x)), bounds inference may use what it knows of f's values. The clamp tells it, and keeps
/// a consumer that computes more than it needs from indexing with what f never wrote.
void clampIndirections(Graph& graph) {
  std::map<std::string, std::vector<Interval>> values;
  const auto clampCalls = [&](const Expr& e) -> Expr {
    return !e->readsMemory ? e : rewrite(e, [&](const Expr& node) -> Expr {
      const auto found = node->op == Op::Call ? values.find(node->name) : values.end();
      if (found == values.end())
        return node;
      const auto& [least, most] = found->second[node->value];
      const Expr below = most && !same(most, highest(node->type)) ? min(node, most) : node;
      return least && !same(least, lowest(node->type)) ? max(below, least) : below;
    });
  };
  const auto clampCoordinate = [&](const Expr& e) {
    const Expr clamped = clampCalls(e);
    if (same(clamped, e))
      return e;
    const Box box = boxOf({e, clamped}, {});
    return same(box[0].min, box[1].min) && same(box[0].max, box[1].max) ? e : clamped;
  };
  for (const std::string& name : graph.order) {
    Function& function = graph.functions.at(name);
    for (Definition& stage : function.stages) {
      forEachExpr(stage, [&](Expr& e) {
        e = rewrite(e, [&](const Expr& node) {
          if (node->op != Op::Call && node->op != Op::Image)
            return node;
          Exprs args;
          std::ranges::transform(node->args, std::back_inserter(args), clampCoordinate);
          return remake(node, std::move(args));
        });
      });
      std::ranges::transform(stage.args, stage.args.begin(), clampCoordinate);
    }
    if (!function.isPure())
      continue;
    Intervals anywhere;
    for (const Function::Dimension& dimension : function.dimensions)
      anywhere[dimension.name] = {};
    std::vector<Interval> found;
    for (const Expr& value : function.stages[0].values) {
      const bool isNumber = !value->type.is_bool() && !value->type.is_handle();
      found.push_back(isNumber ? boxOf({clampCalls(value)}, anywhere)[0] : Interval());
    }
    values[name] = std::move(found);
  }
}

} // namespace cw::pipeline
