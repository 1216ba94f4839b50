// From consumers to producers, inlines each function unless storing it is cheaper. Calls are
// counted after the consumers' own inlining, so equal calls count once.
#include "pipeline/auto/plan.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

/// Of storing a value and of a loop of its own, in the units of Plan::costOf.
constexpr double kCpuStoreCost = 2;
constexpr double kGpuStoreCost = 6;
constexpr double kGpuMemoryCost = 24;
/// More distinct calls than this make the code too large to compile quickly.
constexpr std::size_t kMostCopies = 64;
/// Of starting a kernel.
constexpr double kLaunchCost = 4e6;
constexpr double kMostPoints = 1 << 30;

void inlineEverywhere(Graph& graph, const std::string& name) {
  const Function callee = std::move(graph.functions.extract(name).mapped());
  Simplifier simplifier;
  for (auto& [other, function] : graph.functions)
    for (Definition& stage : function.stages)
      if (std::ranges::count(calleesOf(stage), name))
        forEachExpr(stage, [&](Expr& e) {
          e = simplifier(rewrite(e, [&](const Expr& node) {
            return node->op == Op::Call && node->name == name ? inlineCall(callee, node) : node;
          }));
        });
  std::erase(graph.order, name);
}

bool mayInline(const Graph& graph, const std::string& name) {
  return graph[name].isPure() && !graph.isOutput(name) &&
         std::ranges::none_of(graph.functions, [&](const auto& entry) {
           return entry.second.external && std::ranges::count(calleesOf(entry.second), name);
         });
}

/// A function whose value is a coordinate that nothing else bounds.
std::string findLooseCoordinate(const Graph& graph) {
  std::string found;
  for (const auto& [name, function] : graph.functions)
    for (const Definition& stage : function.stages) {
      Exprs coordinates = stage.args;
      for (const Expr& access : accessesOf(stage))
        coordinates.insert(coordinates.end(), access->args.begin(), access->args.end());
      for (const Expr& coordinate : coordinates)
        if (coordinate->readsMemory && !boundsOf(coordinate, {}).isBounded())
          visit(coordinate, [&](const Expr& e) {
            if (e->op == Op::Call && mayInline(graph, e->name))
              found = e->name;
          });
    }
  return found;
}

struct Demand {
  double evaluations = 0;
  std::size_t calls = 0;
  std::size_t callers = 0; ///< Stages.
  std::string caller;      ///< The last.
};

Demand demandFor(const Plan& plan, const std::string& name) {
  Demand demand;
  for (const auto& [caller, placement] : plan.placements) {
    const Function& function = plan.graph[caller];
    for (std::size_t index = 0; caller != name && index < function.stages.size(); ++index) {
      double points = Plan::reductionSize(function.stages[index]);
      for (std::size_t d = 0; d < placement.shape.size(); ++d)
        points *= function.isPureIn(index, d) ? static_cast<double>(placement.shape[d].size()) : 1;
      IdSet places; // The elements of a tuple come together.
      for (const Expr& access : accessesOf(function.stages[index]))
        if (access->op == Op::Call && access->name == name)
          places.insert(make(Op::Call, kInt, access->args)->id);
      demand.evaluations += points * static_cast<double>(places.size());
      demand.calls += places.size();
      demand.callers += !places.empty();
      demand.caller = places.empty() ? demand.caller : caller;
    }
  }
  return demand;
}

/// Whether it works on a small array at each point, by constant indices, and its one caller reads a
/// single point's.
bool isArrayOfOnePoint(const Graph& graph, const Function& function, const Demand& demand) {
  if (function.external || demand.callers != 1 || !graph[demand.caller].isPure())
    return false;
  Exprs calls = accessesOf(graph[demand.caller].stages[0]);
  std::erase_if(calls, [&](const Expr& e) { return e->name != function.name; });
  double elements = 1;
  for (std::size_t d = 0; d < function.dimensions.size(); ++d) {
    bool isPure = true;
    Exprs indices;
    for (std::size_t stage = 1; stage < function.stages.size(); ++stage) {
      isPure &= function.isPureIn(stage, d);
      indices.push_back(function.stages[stage].args[d]);
      for (const Expr& access : accessesOf(function.stages[stage]))
        if (access->name == function.name)
          indices.push_back(access[d]);
    }
    if (isPure) {
      if (!std::ranges::all_of(calls, [&](const Expr& e) { return same(e[d], calls[0][d]); }))
        return false;
      continue;
    }
    for (const Expr& call : calls)
      indices.push_back(call[d]);
    if (!std::ranges::all_of(indices, [](const Expr& e) { return e->op == Op::Const; }))
      return false;
    const auto [least, most] = std::ranges::minmax(indices, {}, [](auto& e) { return e->value; });
    elements *= static_cast<double>(most->value - least->value + 1);
  }
  return elements <= kMostCopies;
}

/// Each stage of a stored function is a kernel, which may cost more to start than to run.
bool isNotWorthItsKernels(const Plan& plan, const Function& function, const Demand& demand) {
  return plan.machine.isGpu && isArrayOfOnePoint(plan.graph, function, demand) &&
         pointsOf(plan.placements.at(demand.caller).shape) *
                 plan.costOf(function, Shape(function.dimensions.size())) <
             kLaunchCost * static_cast<double>(function.stages.size());
}

/// Whether each caller of a function could take on `more` work at a point, and still be short.
bool staysShort(const Plan& plan, const std::string& name, double more) {
  return std::ranges::none_of(plan.placements, [&](const auto& entry) {
    const Function& caller = plan.graph[entry.first];
    return std::ranges::count(calleesOf(caller), name) &&
           plan.costOf(caller, Shape(caller.dimensions.size())) + more > kShortCost;
  });
}

/// Of one point, with the inline reductions that would come along.
double pointCost(const Plan& plan, const Function& function) {
  double cost = plan.costOf(function, Shape(function.dimensions.size()));
  for (const std::string& name : calleesOf(function)) {
    const Function& callee = plan.graph[name];
    if (!callee.isPure() && isPointwise(callee) &&
        std::ranges::count_if(plan.graph.functions, [&](const auto& entry) {
          return std::ranges::count(calleesOf(entry.second), name) != 0;
        }) == 1)
      cost += plan.costOf(callee, Shape(callee.dimensions.size()));
  }
  return cost;
}

} // namespace

bool isPointwise(const Function& function) {
  for (std::size_t stage = 0; stage < function.stages.size(); ++stage)
    for (std::size_t d = 0; d < function.dimensions.size(); ++d)
      if (!function.isPureIn(stage, d))
        return false;
  return !function.external;
}

void chooseInlining(Plan& plan) {
  Graph& graph = plan.graph;
  clampIndirections(graph);
  for (std::string name; !(name = findLooseCoordinate(graph)).empty();)
    inlineEverywhere(graph, name);
  graph.sort();

  Shapes needs;
  for (const auto& [name, placement] : plan.placements)
    needs[name] = placement.shape;
  const double outputPoints = pointsOf(needs[graph.outputs[0]]);
  for (const std::vector<std::string> order = graph.order;
       const std::string& name : std::views::reverse(order)) {
    const Function& function = graph[name];
    const Demand demand = demandFor(plan, name);
    const double points = pointsOf(needs[name]);
    if (mayInline(graph, name) && !plan.wrappers.contains(name)) {
      // What is much larger than the output is unlikely to fit in a tile, and so goes to memory.
      const double storeCost = !plan.machine.isGpu         ? kCpuStoreCost
                               : points > 2 * outputPoints ? kGpuMemoryCost
                                                           : kGpuStoreCost;
      const double each = pointCost(plan, function);
      const bool savesLaunch =
          plan.machine.isGpu && staysShort(plan, name, static_cast<double>(demand.calls) * each);
      const double stored =
          (points * (each + storeCost)) + demand.evaluations + (savesLaunch ? kLaunchCost : 0);
      const bool isOnlyAccess = each <= 1 && accessesOf(function.stages[0]).size() <= 1;
      if (points > kMostPoints || isOnlyAccess ||
          (demand.calls <= kMostCopies && demand.evaluations * each <= stored)) {
        plan.addNeeds(function, needs[name], needs);
        inlineEverywhere(graph, name);
        continue;
      }
    }
    Placement& placement = plan.placements[name];
    const bool isUsedOnce = demand.calls == 1 && demand.evaluations <= points * 1.25;
    if (!graph.isOutput(name) && !function.isPure() &&
        ((isPointwise(function) && (isUsedOnce || points > kMostPoints)) ||
         isNotWorthItsKernels(plan, function, demand)))
      placement.host = demand.caller;
    placement.shape = plan.addNeeds(function, needs[name], needs);
  }
  graph.sort();
  std::erase_if(plan.placements,
                [&](const auto& entry) { return !graph.functions.contains(entry.first); });
}

} // namespace cw::pipeline
