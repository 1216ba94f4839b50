// Estimates of sizes and costs.
#include "pipeline/auto/plan.hpp"

#include "pipeline/simplify.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

constexpr int kLargeExtent = 1024;
constexpr int kChannels = 3;
constexpr int kScalarGuess = 4;
constexpr std::int64_t kAnywhere = std::int64_t{1} << 28;

Bindings estimatesOf(const Graph& graph) {
  Bindings values;
  const auto addBuffer = [&](const Parameter& buffer, const Function* output) {
    for (std::size_t d = 0; d < buffer.dimensions.size(); ++d) {
      const Parameter::Dimension& given = buffer.dimensions[d];
      const Function::Dimension own = output ? output->dimensions[d] : Function::Dimension();
      const halide_dimension_t held = buffer.buffer
                                          ? buffer.buffer->dim[d]
                                          : halide_dimension_t(0, d < 2 ? kLargeExtent : kChannels);
      const auto firstConstant = [](const Exprs& choices) {
        return simplify(*std::ranges::find_if(
            choices, [](const Expr& e) { return asInteger(simplify(e)).has_value(); }));
      };
      values[shapeOf(buffer.name, "min", d)->name] =
          firstConstant({own.min, given.min, own.minEstimate, given.minEstimate, held.min});
      values[shapeOf(buffer.name, "extent", d)->name] = firstConstant(
          {own.extent, given.extent, own.extentEstimate, given.extentEstimate, held.extent});
      values[shapeOf(buffer.name, "stride", d)->name] = 1;
    }
  };
  for (const auto& [name, input] : graph.inputs) {
    addBuffer(*input, nullptr);
    const bool isSet = input->type == kInt && input->scalar != 0;
    if (!input->isBuffer && !input->type.is_handle())
      values[name] = input->estimate
                         ? input->estimate
                         : constant(input->type, isSet ? static_cast<std::int64_t>(input->scalar)
                                                       : kScalarGuess);
  }
  for (const std::string& name : graph.outputs)
    addBuffer(*graph[name].outputs[0], &graph[name]);
  return values;
}

Extent extentOf(const Interval& range) {
  if (!range.isBounded())
    return {-kAnywhere, kAnywhere};
  const std::int64_t first = asInteger(range.min).value_or(0);
  return {first, asInteger(range.max).value_or(first + kScalarGuess)};
}

void merge(Shape& shape, const Box& box) {
  const bool isNew = shape.empty();
  shape.resize(box.size());
  for (std::size_t d = 0; d < box.size(); ++d) {
    const Extent more = extentOf(box[d]);
    shape[d] =
        isNew ? more : Extent{std::min(shape[d].min, more.min), std::max(shape[d].max, more.max)};
  }
}

/// Arithmetic on coordinates is free, unless it depends on data.
void addCost(const Expr& e, const Plan& plan, IdSet& seen, double& cost) {
  if (e->args.empty() || (!e->readsMemory && !e->variables) || !seen.insert(e->id).second)
    return;
  const bool isAccess = e->op == Op::Call || e->op == Op::Image;
  if (isAccess) {
    const bool gathers =
        std::ranges::any_of(e->args, [](const Expr& arg) { return arg->readsMemory; });
    cost += gathers && !plan.machine.isGpu ? 16 : 1;
  } else if (e->op == Op::Math) {
    const bool isSimple = e->name == "floor" || e->name == "ceil" || e->name == "fabs" ||
                          e->name == "rint" || e->name == "abs";
    cost += isSimple ? 1 : e->name.starts_with("fast_") || e->name == "sqrt" ? 8 : 25;
  } else if (e->readsMemory || e->type != kInt) {
    cost += e->op == Op::Div && e[1]->op != Op::Const ? 5 : 0.5;
  }
  for (const Expr& arg : e->args)
    if (!isAccess || arg->readsMemory)
      addCost(arg, plan, seen, cost);
}

/// Goes as far as inlining.
Plan startPlan(const std::vector<FunctionPtr>& outputs, const Machine& machine,
               std::set<std::string> wrappers) {
  Plan plan{machine, collect(outputs), std::move(wrappers), {}};
  const Bindings estimates = estimatesOf(plan.graph);
  Simplifier simplifier;
  for (auto& [name, function] : plan.graph.functions)
    forEachExpr(function, [&](Expr& e) {
      // An estimate must not decide a select, and so hide a call.
      const auto estimated = [&](const Expr& part) {
        return part && part->readsMemory ? part : substitute(part, estimates);
      };
      e = simplifier(rewrite(estimated(e), [&](const Expr& node) {
        if (node->op == Op::Select || !node->readsMemory)
          return node;
        Exprs args;
        std::ranges::transform(node->args, std::back_inserter(args), estimated);
        return remake(node, std::move(args));
      }));
    });
  for (const std::string& name : plan.graph.outputs) {
    Shape& shape = plan.placements[name].shape;
    for (std::size_t d = 0; d < plan.graph[name].dimensions.size(); ++d) {
      const std::int64_t first = estimates.at(shapeOf(name, "min", d)->name)->value;
      shape.push_back({first, first + estimates.at(shapeOf(name, "extent", d)->name)->value - 1});
    }
  }
  chooseInlining(plan);
  return plan;
}

} // namespace

double pointsOf(const Shape& shape) {
  double points = 1;
  for (const Extent& extent : shape)
    points *= static_cast<double>(extent.size());
  return points;
}

double Plan::reductionSize(const Definition& stage) {
  double size = 1;
  for (const Domain::Variable& each : stage.domain.variables)
    size *= static_cast<double>(
        std::max<std::int64_t>(asInteger(each.extent).value_or(kScalarGuess), 1));
  return size;
}

double Plan::costOf(const Function& function, const Shape& shape) const {
  double total = 0;
  for (std::size_t index = 0; index < function.stages.size(); ++index) {
    const Definition& stage = function.stages[index];
    double each = 0;
    IdSet seen;
    for (const Expr& e : stage.values)
      addCost(e, *this, seen, each);
    for (std::size_t d = 0; d < shape.size(); ++d)
      each *= function.isPureIn(index, d) ? static_cast<double>(shape[d].size()) : 1;
    total += each * reductionSize(stage);
  }
  return total;
}

Shape Plan::addNeeds(const Function& function, Shape shape, Shapes& needs) const {
  for (std::size_t d = 0; d < shape.size(); ++d)
    if (const Function::Dimension& bound = function.dimensions[d];
        asInteger(bound.min) && asInteger(bound.extent))
      shape[d] = {bound.min->value, bound.min->value + bound.extent->value - 1};
  for (const std::string& callee :
       function.external ? calleesOf(function) : std::vector<std::string>())
    merge(needs[callee], Box(graph[callee].dimensions.size(), {0, kLargeExtent - 1}));

  for (std::size_t index = function.stages.size(); index-- > 0;) {
    const Definition& stage = function.stages[index];
    Intervals ranges;
    for (std::size_t d = 0; d < shape.size(); ++d)
      ranges[function.dimensions[d].name] = {constant(kInt, shape[d].min),
                                             constant(kInt, shape[d].max)};
    for (const Domain::Variable& each : stage.domain.variables)
      ranges[each.name] = {each.min, each.min + each.extent - 1};
    Exprs calls = accessesOf(stage);
    std::erase_if(calls, [](const Expr& e) { return e->op != Op::Call; });
    const std::vector<Box> boxes = boxesOf(calls, ranges);
    for (std::size_t i = 0; i < calls.size(); ++i)
      merge(calls[i]->name == function.name ? shape : needs[calls[i]->name], boxes[i]);
  }
  return shape;
}

std::string autoschedule(const std::vector<FunctionPtr>& outputs, const Machine& machine) {
  const std::vector<FunctionPtr> functions = functionsOf(outputs);
  for (const FunctionPtr& function : functions) {
    function->computeLevel = std::make_shared<Level>();
    function->storeLevel = std::make_shared<Level>();
    function->memory = MemoryType::Auto;
    function->isAsync = function->isMemoised = false;
    function->ring = {};
    function->wrappers.clear();
    for (Definition& stage : function->stages)
      stage.schedule = defaultSchedule(*function, stage);
  }
  noteEdit();

  Plan plan = startPlan(outputs, machine, {});
  // A reduction that is stored can have a tile of registers only inside another function.
  std::set<std::string> wrappers;
  for (const FunctionPtr& function : functions) {
    const auto found = plan.placements.find(function->name);
    if (machine.isGpu && found != plan.placements.end() && found->second.host.empty() &&
        !plan.graph.isOutput(function->name) && !function->isPure() && isPointwise(*function) &&
        gainsFromRegisters(plan, plan.graph[function->name]))
      wrappers.insert(wrap(function, {}, false)->name);
  }
  if (!wrappers.empty())
    plan = startPlan(outputs, machine, std::move(wrappers));
  chooseGroups(plan);
  return applyPlan(plan, functions);
}

} // namespace cw::pipeline
