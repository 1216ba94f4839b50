// Bounds a sum by eliminating its atoms one at a time, innermost first, as in Fourier-Motzkin
// elimination: a variable gives way to its bounds, min, max and select to each of their operands,
// and a quotient to its numerator. Every answer is sound; a budget makes some weak.
#include "pipeline/facts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cw::pipeline {
namespace {

constexpr int kProofSteps = 48;
constexpr int kBoundSteps = 400;
constexpr std::int64_t kLargestFactor = std::int64_t{1} << 24;

std::int64_t positiveDivisor(const Expr& e) {
  return std::max<std::int64_t>(asInteger(e[1]).value_or(0), 0);
}

Alignment normalised(std::int64_t modulus, std::int64_t remainder) {
  if (modulus > kLargestFactor)
    modulus = std::gcd(modulus, kLargestFactor);
  return {modulus, modulus ? floorMod(remainder, modulus) : remainder};
}

} // namespace

void Facts::declare(const Expr& variable, const Expr& definition) {
  known_[variable->id] = {.rank = ++declared_, .definition = definition};
  if (!definition) { // A loop's name may have been used before.
    ranges_.clear();
    ranks_.clear();
  }
}

void Facts::assume(const Linear& sum) {
  if (sum.terms.empty())
    return;
  const auto [atom, factor] = innermost(sum);
  Linear limit = Linear(sum).add(atom, -factor).times(factor > 0 ? -1 : 1);
  if (const std::int64_t size = std::abs(factor); size != 1) {
    limit.constant += factor > 0 ? 0 : size - 1;
    limit = limit.terms.empty() ? Linear(constant(kInt, floorDiv(limit.constant, size)))
                                : Linear(limit.expr() / constant(kInt, size));
  }
  Known& known = known_[atom->id];
  (factor > 0 ? known.atMost : known.atLeast).push_back(std::move(limit));
  assumed_.emplace_back(atom->id, factor > 0);
  ranges_.clear();
}

void Facts::forget(std::size_t mark) {
  for (; assumed_.size() > mark; assumed_.pop_back()) {
    Known& known = known_[assumed_.back().first];
    (assumed_.back().second ? known.atMost : known.atLeast).pop_back();
    ranges_.clear();
  }
}

int Facts::rank(const Expr& e) {
  if (e->op == Op::Var) {
    const auto found = known_.find(e->id);
    return found == known_.end() ? 0 : found->second.rank;
  }
  if (!e->variables)
    return 0;
  if (const auto found = ranks_.find(e->id); found != ranks_.end())
    return found->second;
  int highest = 0;
  for (const Expr& arg : e->args)
    highest = std::max(highest, rank(arg));
  return ranks_[e->id] = highest;
}

const Expr& Facts::definitionOf(const Expr& atom) {
  const auto found = atom->op == Op::Var ? known_.find(atom->id) : known_.end();
  return found != known_.end() && found->second.definition ? found->second.definition : atom;
}

const Linear::Term& Facts::innermost(const Linear& sum) {
  return *std::ranges::max_element(sum.terms, {}, [&](const Linear::Term& term) {
    return std::pair(rank(term.atom), term.atom->depth);
  });
}

Facts::Range Facts::rangeOfOperation(const Expr& e) {
  const auto operand = [&](int index) { return range(Linear(e[index])); };
  switch (e->op) {
  case Op::Min:
    return {std::min(operand(0).low, operand(1).low), std::min(operand(0).high, operand(1).high)};
  case Op::Max:
    return {std::max(operand(0).low, operand(1).low), std::max(operand(0).high, operand(1).high)};
  case Op::Select:
    return {std::min(operand(1).low, operand(2).low), std::max(operand(1).high, operand(2).high)};
  case Op::Div:
    if (const auto divisor = static_cast<double>(positiveDivisor(e)); divisor > 0)
      return {std::floor(operand(0).low / divisor), std::floor(operand(0).high / divisor)};
    return operand(0).low >= 0 && operand(1).low >= 0 ? Range{0, operand(0).high} : Range{};
  case Op::Mod:
    return {0, std::max({operand(1).high - 1, -operand(1).low - 1, 0.0})};
  case Op::Mul:
    if (const Range a = operand(0), b = operand(1); a.low >= 0 && b.low >= 0)
      return {a.low * b.low, a.high == 0 || b.high == 0 ? 0 : a.high * b.high};
    return {};
  case Op::Cast:
    if (e[0]->type.bits() <= 16)
      return {asNumber(lowest(e[0]->type)), asNumber(highest(e[0]->type))};
    return {};
  case Op::GroupId:
  case Op::ThreadId:
    return {0, kUnbounded};
  default:
    return {};
  }
}

Facts::Range Facts::range(const Expr& atom) {
  if (const auto [found, isNew] = ranges_.try_emplace(atom->id); !isNew)
    return found->second;
  Range result = rangeOfOperation(definitionOf(atom));
  if (const auto found = known_.find(atom->id); found != known_.end()) {
    for (const Linear& limit : found->second.atLeast)
      result.low = std::max(result.low, range(limit).low);
    for (const Linear& limit : found->second.atMost)
      result.high = std::min(result.high, range(limit).high);
  }
  return ranges_[atom->id] = result;
}

Facts::Range Facts::range(const Linear& sum) {
  Range total{static_cast<double>(sum.constant), static_cast<double>(sum.constant)};
  for (const auto& [atom, factor] : sum.terms) {
    const Range each = range(atom);
    total.low += static_cast<double>(factor) * (factor > 0 ? each.low : each.high);
    total.high += static_cast<double>(factor) * (factor > 0 ? each.high : each.low);
  }
  return total;
}

Alignment Facts::alignment(const Expr& atom) {
  if (const auto found = alignments_.find(atom->id); found != alignments_.end())
    return found->second;
  const Expr& e = definitionOf(atom);
  Alignment result;
  if (e->op == Op::Min || e->op == Op::Max || e->op == Op::Select || e->op == Op::Mul) {
    const Alignment a = alignment(Linear(e[e->args.size() - 2]));
    const Alignment b = alignment(Linear(e->args.back()));
    if (e->op == Op::Mul)
      result = normalised(std::gcd(a.modulus, a.remainder) * std::gcd(b.modulus, b.remainder), 0);
    else
      result = normalised(std::gcd(std::gcd(a.modulus, b.modulus), a.remainder - b.remainder),
                          a.remainder);
  } else if (const std::int64_t divisor = e->op == Op::Div ? positiveDivisor(e) : 0) {
    if (const Alignment a = alignment(Linear(e[0])); a.modulus % divisor == 0)
      result = {a.modulus / divisor, floorDiv(a.remainder, divisor)};
  }
  return alignments_[atom->id] = result;
}

Alignment Facts::alignment(const Linear& sum) {
  Alignment total{0, sum.constant};
  for (const auto& [atom, factor] : sum.terms) {
    const Alignment each = alignment(atom);
    total = normalised(std::gcd(total.modulus, each.modulus * factor),
                       total.remainder + (each.remainder * factor));
  }
  return total;
}

double Facts::eliminateAtom(const Linear& sum, const Linear::Term& term, double goal,
                            Search& search) {
  const auto& [atom, factor] = term;
  const Linear rest = Linear(sum).add(atom, -factor);
  double best = kUnbounded;
  const auto tryLimit = [&](const Linear& limit) {
    if (best > goal)
      best = std::min(best, eliminate(Linear(rest).add(limit, term.factor), goal, search));
  };
  const auto found = known_.find(atom->id);
  if (found != known_.end())
    for (const Linear& limit : factor > 0 ? found->second.atMost : found->second.atLeast)
      tryLimit(limit);

  const Expr e = definitionOf(atom);
  if (e->op == Op::Min || e->op == Op::Max) {
    tryLimit(Linear(e[0]));
    tryLimit(Linear(e[1]));
  } else if (const std::int64_t divisor = e->op == Op::Div ? positiveDivisor(e) : 0) {
    if (best <= goal || std::ranges::any_of(sum.terms, [&](const Linear::Term& each) {
          return std::abs(each.factor) > kLargestFactor / divisor;
        }))
      return best;
    // divisor * atom = numerator - remainder
    Linear numerator(e[0]);
    const Alignment aligned = alignment(numerator);
    const std::int64_t step = std::gcd(aligned.modulus, divisor);
    numerator.constant -= floorMod(aligned.remainder, step) + (factor > 0 ? 0 : divisor - step);
    const auto scale = static_cast<double>(divisor);
    const double scaled =
        eliminate(rest.times(divisor).add(numerator, factor), (goal * scale) + scale - 1, search);
    best = std::min(best, std::floor(scaled / scale));
  } else if (e->op != Op::Var) {
    const double end = factor > 0 ? range(atom).high : range(atom).low;
    if (std::abs(end) < 0x1p31)
      tryLimit(Linear(static_cast<int>(end)));
  }
  return best;
}

double Facts::eliminate(Linear sum, double goal, Search& search) {
  for (const auto& [id, value] : search.cases) {
    const auto at = std::ranges::find(sum.terms, id, [](auto& term) { return term.atom->id; });
    if (at != sum.terms.end()) {
      const std::int64_t factor = at->factor;
      sum.terms.erase(at);
      sum.add(value, factor);
    }
  }
  const double quick = range(sum).high;
  if (quick <= goal || sum.terms.empty() || --search.steps < 0)
    return quick;

  // Where the bound must hold for both operands, split first: each case may then choose its own.
  const Linear::Term* split = nullptr;
  for (const Linear::Term& term : sum.terms) {
    const Op op = definitionOf(term.atom)->op;
    if ((op == Op::Select || op == (term.factor > 0 ? Op::Max : Op::Min)) &&
        (!split || rank(term.atom) > rank(split->atom)))
      split = &term;
  }
  if (!split)
    return std::min(quick, eliminateAtom(sum, innermost(sum), goal, search));

  const Expr e = definitionOf(split->atom);
  double worst = -kUnbounded;
  for (std::size_t operand = e->args.size() - 2; operand < e->args.size(); ++operand) {
    search.cases.emplace_back(split->atom->id, Linear(e[operand]));
    worst = std::max(worst, eliminate(sum, goal, search));
    search.cases.pop_back();
    if (worst >= quick || (goal > -kUnbounded && worst > goal))
      return quick;
  }
  return worst;
}

double Facts::upper(const Linear& sum, double goal) {
  Search search{goal > -kUnbounded ? kProofSteps : kBoundSteps, {}};
  return eliminate(sum, goal, search);
}

bool Facts::isAtMost(const Linear& sum, std::int64_t limit) {
  const auto goal = static_cast<double>(limit);
  return range(sum).low <= goal && upper(sum, goal) <= goal;
}

} // namespace cw::pipeline
