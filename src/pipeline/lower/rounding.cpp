// Settles how floats are rounded, in each definition on its own, so that no schedule changes it.
//
//   a * b + c   →   mul_add(a, b, c)            a / 4.0   →   a * 0.25
#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {
namespace {

bool isLoose(const Expr& e, Op op) {
  return e->op == op && e->type.is_float() && e->value != kStrict;
}

/// What depends only on parameters is worked out once, so a quicker form would gain nothing.
bool varies(const Expr& e) {
  return e->readsMemory ||
         contains(e, [](const Expr& node) { return node->op == Op::Var && !node->referent; });
}

Expr loosen(const Expr& e) {
  if (isLoose(e, Op::Div) && e[1]->op == Op::Const && varies(e[0]))
    return e[0] * real(e->type, 1 / asNumber(e[1]));
  if (!isLoose(e, Op::Add) && !isLoose(e, Op::Sub))
    return e;
  const auto isProduct = [](const Expr& a) {
    return isLoose(a, Op::Mul) && (a->variables || a->readsMemory);
  };
  const auto signedAs = [&](const Expr& a) { return e->op == Op::Sub ? a * real(e->type, -1) : a; };
  if (isProduct(e[0]))
    return make(Op::MulAdd, e->type, {e[0][0], e[0][1], signedAs(e[1])});
  if (isProduct(e[1]))
    return make(Op::MulAdd, e->type, {signedAs(e[1][0]), e[1][1], e[0]});
  return e;
}

} // namespace

void fixRounding(Graph& graph) {
  if (graph.isStrict)
    return;
  for (auto& [name, function] : graph.functions)
    for (Definition& stage : function.stages)
      forEachExpr(stage, [](Expr& e) { e = rewrite(e, loosen); });
}

} // namespace cw::pipeline
