// Whether an expression moves with a variable or against it.
#include "pipeline/interval.hpp"

namespace cw::pipeline {
namespace {

/// 1 if `e` never falls, -1 if it never rises, 0 if it is constant.
std::optional<int> trend(const Expr& e, const std::string& name, IdMap<std::optional<int>>& done) {
  if (!uses(e, name))
    return 0;
  if (e->op == Op::Var)
    return 1;
  if (const auto found = done.find(e->id); found != done.end())
    return found->second;
  std::optional<int> result;
  if (e->type == kInt && e->args.size() == 2) {
    const std::optional<int> a = trend(e[0], name, done);
    const std::optional<int> b = trend(e[1], name, done);
    const int sign = e->op == Op::Sub ? -1 : 1;
    const bool joins = e->op == Op::Add || e->op == Op::Sub || e->op == Op::Min || e->op == Op::Max;
    if (a && b && joins && *a * *b * sign >= 0)
      result = *a ? *a : *b * sign;
    else if (a && (e->op == Op::Mul || e->op == Op::Div) && asInteger(e[1]))
      result = e[1]->value < 0 ? -*a : *a;
  }
  return done[e->id] = result;
}

} // namespace

bool neverFalls(const Expr& e, const std::string& variable) {
  IdMap<std::optional<int>> done;
  return trend(e, variable, done).value_or(-1) >= 0;
}

} // namespace cw::pipeline
