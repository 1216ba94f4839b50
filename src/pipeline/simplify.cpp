#include "pipeline/simplify.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cw::pipeline {
namespace {

/// Moving a larger constant across a comparison might make a value overflow.
constexpr std::int64_t kLargestOffset = 1 << 20;
/// Storage is sized for the worst case if that is no more than this in one dimension.
constexpr double kLargestRoom = 1100;

Expr integer(std::int64_t value) {
  return constant(kInt, value);
}

/// Takes from `a` and `b` what they have in common, and returns it.
Linear takeCommon(Linear& a, Linear& b) {
  Linear common;
  for (const auto& [atom, factor] : a.terms)
    if (b.factorOf(atom) == factor)
      common.add(atom, factor);
  a.add(common, -1);
  b.add(common, -1);
  return common;
}

} // namespace

Expr Simplifier::named(const Expr& e) {
  const auto found = names.find(e->id);
  return found == names.end() ? e : found->second;
}

Expr Simplifier::build(Linear sum) {
  std::ranges::sort(sum.terms, {}, [&](const Linear::Term& term) {
    return std::tuple(term.atom->readsMemory, facts.rank(term.atom), term.factor < 0,
                      term.atom->id);
  });
  return sum.expr();
}

Expr Simplifier::multiply(const Expr& a, const Expr& b) {
  if (a->op == Op::Const || b->op == Op::Const)
    return build(a->op == Op::Const ? Linear(b).times(a->value) : Linear(a).times(b->value));
  return named(a->id < b->id ? a * b : b * a);
}

Expr Simplifier::divide(const Expr& a, std::int64_t divisor) {
  Linear whole;
  Linear part;
  const Linear sum(a);
  std::int64_t shared = divisor;
  for (const auto& [atom, factor] : sum.terms) {
    if (factor % divisor == 0) {
      whole.add(atom, factor / divisor);
    } else {
      part.add(atom, factor);
      shared = std::gcd(shared, factor);
    }
  }
  // (4x + 2y + 1) / 8 is (2x + y) / 4.
  for (Linear::Term& term : part.terms)
    term.factor /= shared;
  divisor /= shared;
  const std::int64_t offset = floorDiv(sum.constant, shared);

  // Only the part of the constant that can carry stays inside.
  const Alignment aligned = facts.alignment(part);
  const std::int64_t step = std::gcd(aligned.modulus, divisor);
  const std::int64_t carries = floorDiv(floorMod(aligned.remainder, step) + offset, step) * step;
  whole.constant = floorDiv(carries, divisor);
  part.constant = floorMod(carries, divisor);
  if (part.terms.empty())
    return build(whole);

  if (facts.isAtMost(part, divisor - 1) && facts.isAtMost(part.times(-1), 0))
    return build(whole);
  if (const auto& [atom, factor] = part.terms[0];
      part.terms.size() == 1 && factor == 1 && atom->op == Op::Div) {
    if (const std::int64_t inner = asInteger(atom[1]).value_or(0);
        inner > 0 && inner * divisor < kLargestOffset) {
      const Expr numerator = build(Linear(atom[0]).add(integer(part.constant), inner));
      return build(whole.add(divide(numerator, inner * divisor), 1));
    }
  }
  return build(whole.add(named(build(part) / integer(divisor)), 1));
}

Expr Simplifier::modulo(const Expr& a, std::int64_t divisor) {
  const Linear sum(a);
  if (const Alignment aligned = facts.alignment(sum); aligned.modulus % divisor == 0)
    return integer(floorMod(aligned.remainder, divisor));
  Linear part;
  part.constant = sum.constant;
  for (const auto& [atom, factor] : sum.terms) {
    const Alignment aligned = facts.alignment(Linear().add(atom, factor));
    if (aligned.modulus % divisor == 0)
      part.constant += aligned.remainder;
    else
      part.add(atom, factor);
  }
  part.constant = floorMod(part.constant, divisor);
  if (facts.isAtMost(part, divisor - 1) && facts.isAtMost(part.times(-1), 0))
    return build(part);
  return named(build(part) % integer(divisor));
}

Expr Simplifier::extremum(Op op, const Expr& a, const Expr& b) {
  const int sign = op == Op::Min ? 1 : -1;
  const auto beats = [&](const Linear& one, const Linear& other) {
    return facts.isAtMost(Linear(one).add(other, -1).times(sign), 0);
  };
  Linear first(a);
  Linear second(b);
  if (beats(first, second))
    return a;
  if (beats(second, first))
    return b;

  // In min(min(x, y), z), z may make x or y needless.
  for (const auto& [nested, other] : {std::pair(&first, b), std::pair(&second, a)})
    for (const auto& [atom, factor] : nested->terms)
      for (int operand = 0; atom->op == op && factor == 1 && operand < 2; ++operand) {
        const Linear rest = Linear(*nested).add(atom, -1);
        if (beats(Linear(other), Linear(rest).add(atom[operand], 1)))
          return extremum(op, build(Linear(rest).add(atom[1 - operand], 1)), other);
      }

  Linear common = takeCommon(first, second);
  const auto order = [](const Linear& sum) {
    return std::pair(sum.terms.empty(), sum.terms.empty() ? Id() : sum.terms[0].atom->id);
  };
  if (order(second) < order(first))
    std::swap(first, second);
  if (std::max(std::abs(first.constant), std::abs(second.constant)) < kLargestOffset) {
    common.constant = std::exchange(first.constant, 0);
    second.constant -= common.constant;
  }
  return build(common.add(named(binary(op, build(first), build(second))), 1));
}

Expr Simplifier::compare(Op op, const Expr& a, const Expr& b) {
  Linear first(a);
  Linear second(b);
  const Linear difference = Linear(first).add(second, -1);
  if (op == Op::Eq) {
    const Alignment aligned = facts.alignment(difference);
    if (difference.terms.empty())
      return boolean(difference.constant == 0);
    if (aligned.remainder != 0 || facts.isAtMost(difference, -1) ||
        facts.isAtMost(difference.times(-1), -1))
      return boolean(false);
  } else {
    const int limit = op == Op::Lt ? -1 : 0;
    if (facts.isAtMost(difference, limit))
      return boolean(true);
    if (facts.isAtMost(difference.times(-1), -limit - 1))
      return boolean(false);
  }
  takeCommon(first, second);
  return named(binary(op, build(first), build(second)));
}

Expr Simplifier::room(const Expr& e) {
  const double most = facts.upper(Linear(e[0]));
  if (e[0]->op != Op::Const && most > kLargestRoom) {
    const Expr size = extremum(Op::Max, e[0], 0);
    const Expr multiple = integer(e->value);
    const Expr rounded =
        multiply(divide(build(Linear(size).add(integer(e->value - 1), 1)), e->value), multiple);
    // A few interleaved channels must not each become a whole row.
    return e->value == 1 ? size : named(select(compare(Op::Lt, multiple, size), rounded, size));
  }
  const auto size = static_cast<std::int64_t>(std::max(most, 0.0));
  return integer(size > e->value ? (size + e->value - 1) / e->value * e->value : size);
}

Expr Simplifier::integerOperation(const Expr& e) {
  const std::int64_t right = e->args.size() == 2 ? asInteger(e[1]).value_or(-1) : -1;
  switch (e->op) {
  case Op::Add:
  case Op::Sub:
    return build(Linear(e));
  case Op::Mul:
    return multiply(e[0], e[1]);
  case Op::Div:
    return right > 0 ? divide(e[0], right) : named(e);
  case Op::Mod:
    return right > 0 ? modulo(e[0], right) : named(e);
  case Op::Shr:
    return right >= 0 && right < 31 ? divide(e[0], std::int64_t{1} << right) : named(e);
  case Op::Min:
  case Op::Max:
    return extremum(e->op, e[0], e[1]);
  case Op::Select: {
    Linear a(e[1]);
    Linear b(e[2]);
    Linear common = takeCommon(a, b);
    if (!e->readsMemory && std::max(std::abs(a.constant), std::abs(b.constant)) < kLargestOffset) {
      common.constant = std::exchange(a.constant, 0);
      b.constant -= common.constant;
    }
    return build(common.add(named(select(e[0], build(a), build(b))), 1));
  }
  case Op::Room:
    return room(e);
  default:
    return named(e);
  }
}

Expr Simplifier::logic(const Expr& e) {
  if (e->op == Op::Not) {
    const Expr& a = e[0];
    if ((a->op == Op::Lt || a->op == Op::Le) && !a[0]->type.is_float())
      return operation(binary(a->op == Op::Lt ? Op::Le : Op::Lt, a[1], a[0]));
    return a->op == Op::Not ? a[0] : named(e);
  }
  for (int side = 0; side < 2; ++side)
    if (e[side]->op == Op::Const)
      return (e[side]->value != 0) == (e->op == Op::And) ? e[1 - side] : e[side];
  return same(e[0], e[1]) ? e[0] : named(e);
}

Expr Simplifier::operation(const Expr& e) {
  if (const Expr folded = fold(e))
    return folded;
  // Only select() has a use for the one mark, and memoisation has already read the other.
  if ((e->op == Op::Likely && !e->type.is_bool()) || e->op == Op::Tag)
    return e[0];
  if (e->op == Op::Select && (e[0]->op == Op::Const || same(e[1], e[2])))
    return isConstant(e[0], 0) ? e[2] : e[1];
  if (e->op == Op::Cast && e[0]->op == Op::Cast && !e[0]->type.is_float() &&
      !e[0][0]->type.is_float() && e[0]->type.can_represent(e[0][0]->type))
    return named(cast(e->type, e[0][0]));
  if (e->type == kInt)
    return integerOperation(e);
  if ((e->op == Op::Eq || e->op == Op::Lt || e->op == Op::Le) && e[0]->type == kInt)
    return compare(e->op, e[0], e[1]);
  if (e->type.is_bool() && (e->op == Op::And || e->op == Op::Or || e->op == Op::Not))
    return logic(e);
  return named(e);
}

Expr Simplifier::operator()(const Expr& e) {
  if (!e || e->op == Op::Const)
    return e;
  if (e->op == Op::Var) {
    const auto found = bindings.find(e->name);
    return named(found == bindings.end() ? e : found->second);
  }
  if (const auto found = done_.find(e->id); found != done_.end())
    return found->second;
  Exprs args;
  args.reserve(e->args.size());
  for (const Expr& arg : e->args) {
    args.push_back((*this)(arg));
    if (e->op == Op::Select && args[0]->op == Op::Const)
      return done_[e->id] = (*this)(e[args[0]->value ? 1 : 2]);
  }
  return done_[e->id] = operation(remake(e, std::move(args)));
}

std::vector<std::pair<Id, Expr>> Simplifier::assume(const Expr& condition) {
  std::vector<std::pair<Id, Expr>> known;
  for (const Expr& part : conjuncts(condition)) {
    if (part->readsMemory)
      continue;
    const bool isNegated = part->op == Op::Not;
    known.emplace_back((isNegated ? part[0] : part)->id, boolean(!isNegated));
    if ((part->op == Op::Lt || part->op == Op::Le) && part[0]->type == kInt)
      facts.assume(Linear(part[0] - part[1] + (part->op == Op::Lt)));
    if (part->op == Op::Eq && part[0]->op == Op::Var && asInteger(part[1]))
      known.emplace_back(part[0]->id, part[1]);
    if (part->op == Op::Eq && part[0]->type == kInt)
      for (const Expr& excess : {part[0] - part[1], part[1] - part[0]})
        facts.assume(Linear(excess));
  }
  return known;
}

Expr simplify(const Expr& e) {
  return Simplifier()(e);
}

bool isAtMost(const Expr& e, std::int64_t limit) {
  Simplifier simplifier;
  return simplifier.facts.isAtMost(Linear(simplifier(e)), limit);
}

} // namespace cw::pipeline
