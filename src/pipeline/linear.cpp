#include "pipeline/linear.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

/// Overflow needs factors that no index has; it then wraps, as the generated code does.
std::int64_t mulAdd(std::int64_t a, std::int64_t b, std::int64_t c) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(a) * b) + c);
}

} // namespace

Linear& Linear::add(const Expr& e, std::int64_t factor) {
  if (e->op == Op::Const) {
    constant = mulAdd(e->value, factor, constant);
  } else if (e->op == Op::Add || e->op == Op::Sub) {
    add(e[0], factor).add(e[1], e->op == Op::Add ? factor : -factor);
  } else if (e->op == Op::Mul && e[1]->op == Op::Const) {
    add(e[0], mulAdd(factor, e[1]->value, 0));
  } else if (factor != 0) {
    const auto at =
        std::ranges::lower_bound(terms, e->id, {}, [](const Term& term) { return term.atom->id; });
    if (at == terms.end() || at->atom->id != e->id)
      terms.insert(at, {e, factor});
    else if (at->factor = mulAdd(1, factor, at->factor); at->factor == 0)
      terms.erase(at);
  }
  return *this;
}

Linear& Linear::add(const Linear& other, std::int64_t factor) {
  for (const Term& term : other.terms)
    add(term.atom, mulAdd(term.factor, factor, 0));
  constant = mulAdd(other.constant, factor, constant);
  return *this;
}

std::int64_t Linear::factorOf(const Expr& atom) const {
  for (const Term& term : terms)
    if (same(term.atom, atom))
      return term.factor;
  return 0;
}

Expr Linear::expr() const {
  Expr sum;
  for (const auto& [atom, factor] : terms) {
    const bool subtracts = sum && factor < 0;
    const std::int64_t size = subtracts ? -factor : factor;
    const Expr term = size == 1 ? atom : atom * pipeline::constant(kInt, size);
    sum = sum ? binary(subtracts ? Op::Sub : Op::Add, sum, term) : term;
  }
  if (!sum)
    return pipeline::constant(kInt, constant);
  if (constant == 0)
    return sum;
  return constant < 0 ? sum - pipeline::constant(kInt, -constant)
                      : sum + pipeline::constant(kInt, constant);
}

std::optional<Affine> affineIn(const Expr& e, const std::string& variable) {
  const Expr atom = pipeline::variable(variable);
  const Linear sum(e);
  if (std::ranges::any_of(sum.terms, [&](const Linear::Term& term) {
        return !same(term.atom, atom) && uses(term.atom, variable);
      }))
    return std::nullopt;
  return Affine{substitute(e, {{variable, 0}}), sum.factorOf(atom)};
}

} // namespace cw::pipeline
