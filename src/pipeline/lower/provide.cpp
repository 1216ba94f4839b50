// The innermost statement of a stage. An RDom's predicates and undef become conditions.
//
//   f(x) = select(c, a, undef)   →   if c: f(x) = a
#include "pipeline/lower/splits.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

/// Makes `e` free of undef, and returns where it had a value.
Expr takeUndef(Expr& e) {
  IdMap<Expr> where;
  visit(e, [&](const Expr& node) {
    const auto of = [&](const Expr& arg) {
      return where.contains(arg->id) ? where[arg->id] : boolean(true);
    };
    Exprs parts;
    for (const Expr& arg : node->args)
      if (where.contains(arg->id))
        parts.push_back(where[arg->id]);
    if (node->op == Op::Undef)
      where[node->id] = boolean(false);
    else if (!parts.empty() && node->op == Op::Select)
      where[node->id] = allOf({of(node[0]), binary(Op::Or, allOf({node[0], of(node[1])}),
                                                   allOf({negation(node[0]), of(node[2])}))});
    else if (!parts.empty())
      where[node->id] = allOf(parts);
  });
  if (where.empty())
    return boolean(true);
  const auto clean = [](const Expr& node) {
    return node->op == Op::Undef ? constant(node->type, 0) : node;
  };
  const Expr condition = simplify(rewrite(where[e->id], clean));
  e = rewrite(e, clean);
  return condition;
}

} // namespace

Block provide(const Function& function, std::size_t stage, const Schedule& schedule,
              const Bindings& values) {
  const Definition& definition = function.stages[stage];
  const std::string name = cat(definition.location, "'", function.stageName(stage), "'");
  Statement store{
      .kind = Kind::Provide, .stage = name, .isPure = stage == 0, .isAtomic = schedule.isAtomic};
  Exprs conditions;
  for (const Definition& each : storesOf(definition))
    for (int element = 0; element < std::ssize(each.values); ++element) {
      Expr value = substitute(each.values[element], values);
      Expr target =
          substitute(make(Op::Call, value->type, each.args, element, function.name), values);
      const Expr condition = simplify(allOf({takeUndef(target), takeUndef(value)}));
      if (isConstant(condition, 0))
        continue;
      if (function.tracesStores)
        value = traced(halide_trace_store, function.name, value, target->args, element);
      store.exprs.insert(store.exprs.end(), {target, value});
      conditions.push_back(condition);
    }
  if (conditions.empty())
    return {};
  Exprs guards;
  for (const Expr& predicate : definition.domain.predicates)
    guards.push_back(substitute(predicate, values));
  if (std::ranges::all_of(conditions, [&](const Expr& each) { return same(each, conditions[0]); }))
    guards.push_back(conditions[0]);
  else
    for (std::size_t i = 0; i < conditions.size(); ++i)
      store.exprs[(2 * i) + 1] =
          select(conditions[i], store.exprs[(2 * i) + 1], store.exprs[2 * i]);

  Block block{std::move(store)};
  for (const Expr& guard : std::views::reverse(guards)) {
    if (isConstant(guard, 1))
      continue;
    block = {branch(guard, std::move(block))};
    block[0].stage = name;
  }
  return block;
}

} // namespace cw::pipeline
