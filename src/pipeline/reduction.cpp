// Recognises associative updates, and factors them:
//
//   f(g(r.x, r.y)) += 1    →    part(x, u) = 0;  part(g(r.x, u), u) += 1;  f(x) += part(x, r.y)
#include "pipeline/stage.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

bool calls(const Expr& e, const std::string& function) {
  return contains(e, [&](const Expr& node) {
    return (node->op == Op::Call || node->op == Op::Load) && node->name == function;
  });
}

Expr identityOf(Op op, Type type) {
  switch (op) {
  case Op::Mul:
    return constant(type, 1);
  case Op::Min:
    return highest(type);
  case Op::Max:
    return lowest(type);
  case Op::And:
    return constant(type, -1);
  default:
    return constant(type, 0);
  }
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

std::optional<Reduction> reductionOf(const Expr& e, const Expr& self) {
  constexpr std::array kOps{Op::Add, Op::Mul, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
  if (e->op == Op::MulAdd)
    return reductionOf(e[2] + (e[0] * e[1]), self);
  if (e->op == Op::Sub && !calls(e[1], self->name))
    return reductionOf(e[0] + (constant(e->type, 0) - e[1]), self);
  if (std::ranges::count(kOps, e->op) == 0)
    return std::nullopt;
  for (int side = 0; side < 2; ++side) {
    const Expr& other = e[1 - side];
    if (calls(other, self->name))
      continue;
    if (same(e[side], self))
      return Reduction{e->op, other};
    if (const auto inner = reductionOf(e[side], self); inner && inner->op == e->op)
      return Reduction{e->op, binary(e->op, inner->operand, other)};
  }
  return std::nullopt;
}

std::vector<Reduction> reductionsOf(const Function& function, const Definition& stage) {
  const auto recurs = [&](const Expr& e) { return calls(e, function.name); };
  if (std::ranges::any_of(stage.args, recurs) ||
      std::ranges::any_of(stage.domain.predicates, recurs))
    return {};
  std::vector<Reduction> found;
  for (const Expr& value : stage.values) {
    const std::optional<Reduction> each = reductionOf(
        value, make(Op::Call, value->type, stage.args, std::ssize(found), function.name));
    if (!each)
      return {};
    found.push_back(*each);
  }
  return found;
}

FunctionPtr Stage::rfactor(const std::vector<std::pair<std::string, std::string>>& kept) {
  if (index_ == 0 || !path_.empty() || !schedule().specialisations.empty())
    refuse(location_, "rfactor applies to an update with no specialisation, which '", name(),
           "' is not");
  if (reductionsOf(*function_, definition()).empty())
    refuse(location_, "rfactor would change the result of '", name(),
           "', which is not an associative and commutative reduction");
  Definition inner = definition();
  inner.schedule.splits = applySplits(inner, location_);

  Exprs own;
  for (const Function::Dimension& dimension : function_->dimensions)
    own.push_back(variable(dimension.name));
  Definition outer{.args = own, .schedule = inner.schedule, .location = location_};
  std::erase_if(outer.schedule.loops, [&](const Loop& each) {
    return each.isRVar &&
           std::ranges::count(kept, each.name, [](auto& pair) { return pair.first; }) == 0;
  });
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

  const std::vector<Reduction> reductions = reductionsOf(*function_, inner);
  Exprs identities;
  for (const Reduction& each : reductions)
    identities.push_back(identityOf(each.op, each.operand->type));
  FunctionPtr part = createFunction(function_->name + "_intm", location_);
  define(*part, all, identities, location_);
  inner.args.insert(inner.args.end(), all.begin() + std::ssize(own), all.end());
  for (int i = 0; i < std::ssize(reductions); ++i) {
    const auto& [op, operand] = reductions[i];
    inner.values[i] = binary(op, disown(call(part, inner.args, i), *part), operand);
    outer.values.push_back(
        binary(op, disown(call(function_, own, i), *function_), call(part, partial, i)));
  }
  part->stages.push_back(std::move(inner));
  definition() = std::move(outer);
  return part;
}

} // namespace cw::pipeline
