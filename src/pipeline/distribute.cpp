#include "pipeline/distribute.hpp"

#include "pipeline/linear.hpp"

namespace cw::pipeline {
namespace {

/// Each step doubles the expression.
constexpr int kMostSteps = 6;

Expr distributeSum(const Expr& e, int steps) {
  const Linear sum(e);
  for (const Linear::Term& term : sum.terms) {
    const Op op = term.atom->op;
    const Linear rest = Linear(sum).add(term.atom, -term.factor);
    if (steps == 0 || (op != Op::Min && op != Op::Max) ||
        !(rest.expr()->variables & term.atom->variables))
      continue;
    const auto side = [&](int i) {
      return distributeSum(Linear(rest).add(term.atom[i], term.factor).expr(), steps - 1);
    };
    return binary((op == Op::Min) == (term.factor > 0) ? Op::Min : Op::Max, side(0), side(1));
  }
  return e;
}

} // namespace

Expr distributed(const Expr& e) {
  return rewrite(e, [](const Expr& node) {
    const bool isSum = node->type == kInt && (node->op == Op::Add || node->op == Op::Sub);
    return isSum ? distributeSum(node, kMostSteps) : node;
  });
}

} // namespace cw::pipeline
