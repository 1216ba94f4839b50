// Each side of a specialisation gets what its condition settles, before its accesses are bounded.
//
//   if p == 1: f(x) = select(p > 0, a(x / p), b(x))   →   if p == 1: f(x) = a(x)
#include "pipeline/lower/passes.hpp"
#include "pipeline/simplify.hpp"

namespace cw::pipeline {
namespace {

void settle(const Expr& condition, Block& block) {
  Simplifier simplifier;
  for (const auto& [id, value] : simplifier.assume(simplify(condition)))
    simplifier.names[id] = value;
  simplifier.changed();
  rewriteAll(block, [&](const Expr& e) {
    if (e->op == Op::Var && simplifier.names.contains(e->id))
      return simplifier.names.at(e->id);
    const Expr choice = e->op == Op::Select && !e[0]->readsMemory ? simplifier(e[0]) : Expr();
    return choice && choice->op == Op::Const ? e[choice->value != 0 ? 1 : 2] : e;
  });
}

} // namespace

Statement specialisation(const Expr& condition, Block taken, Block otherwise) {
  settle(condition, taken);
  settle(negation(condition), otherwise);
  Statement s = branch(condition, std::move(taken), std::move(otherwise));
  s.isSpecialisation = true;
  return s;
}

} // namespace cw::pipeline
