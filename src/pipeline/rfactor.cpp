// Factors an associative update:
//
//   f(g(r.x, r.y)) += 1    →    part(x, u) = 0;  part(g(r.x, u), u) += 1;  f(x) += part(x, r.y)
#include "pipeline/reduction.hpp"
#include "pipeline/stage.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

using Kept = std::vector<std::pair<std::string, std::string>>;

bool isKept(const Kept& kept, const Loop& loop) {
  return std::ranges::count(kept, loop.name, &Kept::value_type::first) != 0;
}

/// Why factoring would change the result, or null.
const char* obstacleTo(const Kept& kept, const Function& function, std::size_t index) {
  const Definition& stage = function.stages[index];
  const std::optional<Combiner> combiner = combinerOf(function, stage);
  if (!combiner)
    return "which is not an associative reduction";
  bool isOutside = false;
  for (const Loop& loop : stage.schedule.loops) {
    if (isOutside && loop.reduces && !isKept(kept, loop) && !combiner->isCommutative)
      return "in which order settles a tie; factor only its outermost RVars";
    isOutside |= isKept(kept, loop);
  }
  bool mayBeEmpty = !stage.domain.predicates.empty();
  for (std::size_t d = 0; d < stage.args.size(); ++d)
    mayBeEmpty |= !function.isPureIn(index, d);
  return mayBeEmpty && combiner->needsAnOperand ? "in which the last of a tie wins" : nullptr;
}

/// Makes each loop over the domain a variable of the domain. Returns the splits that are left.
std::vector<Split> applySplits(Definition& stage, Location location) {
  std::vector<Domain::Variable>& variables = stage.domain.variables;
  const auto take = [&](const std::string& id) -> std::optional<Domain::Variable> {
    const auto found = std::ranges::find(variables, id, &Domain::Variable::name);
    if (found == variables.end())
      return std::nullopt;
    Domain::Variable taken = std::move(*found);
    variables.erase(found);
    return taken;
  };
  std::vector<Split> others;
  for (const Split& split : stage.schedule.splits) {
    Bindings values;
    Expr guard;
    if (!split.factor) {
      const auto inner = take(split.inner);
      const auto outer = take(split.outer);
      if (inner.has_value() != outer.has_value())
        refuse(location, "rfactor cannot follow the fusion of a Var with an RVar");
      if (inner) {
        const Expr whole = variable(split.whole);
        values = {{split.inner, inner->min + (whole % inner->extent)},
                  {split.outer, outer->min + make(Op::AtMost, kInt,
                                                  {whole / inner->extent, outer->extent - 1})}};
        variables.push_back({split.whole, 0, inner->extent * outer->extent});
      }
    } else if (const auto whole = take(split.whole)) {
      const Expr offset = (variable(split.outer) * split.factor) + variable(split.inner);
      values[split.whole] = whole->min + make(Op::AtMost, kInt, {offset, whole->extent - 1});
      guard = offset < whole->extent;
      variables.push_back({split.inner, 0, split.factor});
      variables.push_back({split.outer, 0, (whole->extent + split.factor - 1) / split.factor});
    }
    if (values.empty())
      others.push_back(split);
    forEachExpr(stage, [&](Expr& e) { e = substitute(e, values); });
    if (guard)
      stage.domain.predicates.insert(stage.domain.predicates.begin(), guard);
  }
  return others;
}

} // namespace

FunctionPtr Stage::rfactor(const Kept& kept) {
  if (index_ == 0 || !path_.empty() || !schedule().specialisations.empty())
    refuse(location_, "rfactor applies to an update with no specialisation, which '", name(),
           "' is not");
  if (const char* obstacle = obstacleTo(kept, *function_, index_))
    refuse(location_, "rfactor would change the result of '", name(), "', ", obstacle);
  Definition inner = definition();
  inner.schedule.splits = applySplits(inner, location_);

  Exprs own;
  for (const Function::Dimension& dimension : function_->dimensions)
    own.push_back(variable(dimension.name));
  Definition outer{.args = own, .schedule = inner.schedule, .location = location_};
  std::erase_if(outer.schedule.loops,
                [&](const Loop& each) { return each.isRVar && !isKept(kept, each); });
  for (std::size_t d = 0; d < own.size(); ++d)
    if (!function_->isPureIn(index_, d))
      outer.schedule.loops.push_back({.name = own[d]->name, .id = own[d]->name});

  Exprs all = own;
  Exprs partial = own;
  for (const auto& [from, to] : kept) {
    if (!loop(from).isRVar)
      refuse(location_, "'", from, "' of '", name(), "' is not an RVar");
    derive({}, to);
    const std::string id = loop(from).id;
    const auto found = std::ranges::find(inner.domain.variables, id, &Domain::Variable::name);
    if (found == inner.domain.variables.end())
      refuse(location_, "'", from, "' appears twice in an rfactor of '", name(), "'");
    outer.domain.variables.push_back(*found);
    outer.schedule.loops[outer.schedule.find(from)].reduces = true;
    inner.domain.variables.erase(found);
    forEachExpr(inner, [&](Expr& e) { e = substitute(e, {{id, variable(to)}}); });
    Loop& pure = inner.schedule.loops[position(from)];
    pure = {.name = to, .id = to, .kind = pure.kind};
    all.push_back(variable(to));
    partial.push_back(variable(id));
  }
  // What was independent of the old left side is not of the new one.
  for (Loop& each : outer.schedule.loops)
    if (each.isRVar && each.kind != LoopKind::Unrolled && !outer.schedule.isAtomic)
      each.kind = LoopKind::Serial;

  const Combiner combiner = combinerOf(*function_, inner).value();
  FunctionPtr part = createFunction(function_->name + "_intm", location_);
  define(*part, all, combiner.identities, location_);
  inner.args.insert(inner.args.end(), all.begin() + std::ssize(own), all.end());
  const auto valuesOf = [](const FunctionPtr& callee, const Exprs& args, const Function& caller) {
    Exprs values;
    for (int element = 0; element < std::ssize(callee->types); ++element)
      values.push_back(disown(call(callee, args, element), caller));
    return values;
  };
  inner.values = combiner.combine(valuesOf(part, inner.args, *part), combiner.operands);
  outer.values =
      combiner.combine(valuesOf(function_, own, *function_), valuesOf(part, partial, *function_));
  part->stages.push_back(std::move(inner));
  definition() = std::move(outer);
  return part;
}

} // namespace cw::pipeline
