#include "pipeline/distribute.hpp"
#include "pipeline/lower/passes.hpp"
#include "pipeline/simplify.hpp"

#include <ranges>

namespace cw::pipeline {

void Path::enter(const Statement& s) {
  const Expr& e = s.exprs[0];
  steps_.emplace_back(s.name, s.kind == Kind::Let ? Interval{e, e} : Interval{0, e - 1});
}

Expr Path::expand(Expr e) const {
  for (const auto& [name, range] : std::views::reverse(steps_))
    if (range.isPoint())
      e = substitute(e, {{name, range.min}});
  return e;
}

Expr Path::most(const Expr& e) const {
  Interval range{{}, simplify(e)};
  for (const auto& [name, values] : std::views::reverse(steps_))
    range = widen(range, {{name, values}});
  return range.max;
}

Expr Path::largest(const Expr& size) const {
  return most(distributed(simplify(expand(size))));
}

} // namespace cw::pipeline
