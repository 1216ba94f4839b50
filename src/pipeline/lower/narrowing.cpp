#include "pipeline/lower/narrowing.hpp"

#include "pipeline/simplify.hpp"

namespace cw::pipeline {
namespace {

/// Each side may walk the whole expression again.
constexpr std::size_t kMostSides = 32;

/// Keeps of `range` the values of `name` for which the condition may have this value.
void narrow(Interval& range, const std::string& name, const Expr& condition, bool value) {
  if (condition->op == Op::Not)
    narrow(range, name, condition[0], !value);
  if (condition->op == (value ? Op::And : Op::Or))
    for (const Expr& part : condition->args)
      narrow(range, name, part, value);
  if ((condition->op != Op::Lt && condition->op != Op::Le) || condition[0]->type != kInt)
    return;
  const Expr excess = condition[0] - condition[1] + (condition->op == Op::Lt);
  const auto slack = affineIn(value ? 0 - excess : excess - 1, name); // It is not negative.
  if (!slack || std::abs(slack->factor) != 1)
    return;
  const Expr base = simplify(slack->base);
  if (contains(base, [](const Expr& e) {
        return e->readsMemory || e->op == Op::Packet || (e->op == Op::Var && !e->referent);
      }))
    return;
  if (slack->factor > 0)
    range.min = max(range.min, 0 - base);
  else
    range.max = min(range.max, base);
}

class SideFinder {
public:
  explicit SideFinder(const Intervals& ranges) : sides{{ranges, {}}}, seen_(1) {}

  void add(const Expr& e, std::size_t side) {
    if (!e || !e->readsMemory || !seen_[side].insert(e->id).second)
      return;
    if (e->op == Op::Call)
      sides[side].calls.push_back(e);
    if (e->op == Op::Select) {
      add(e[0], side);
      add(e[1], within(side, e[0], true));
      add(e[2], within(side, e[0], false));
      return;
    }
    for (const Expr& arg : e->args)
      add(arg, isEager(e) ? 0 : side);
  }

  std::vector<Side> sides;

private:
  std::size_t within(std::size_t side, const Expr& condition, bool value) {
    if (sides.size() == kMostSides)
      return side;
    Intervals ranges = sides[side].ranges;
    bool isNarrower = false;
    for (auto& [name, range] : ranges) {
      const Interval whole = range;
      narrow(range, name, condition, value);
      if (same(range.min, whole.min) && same(range.max, whole.max))
        continue;
      isNarrower = true;
      // An external stage, or the caller of a bounds query, would not expect an empty region.
      range.min = min(range.min, whole.max);
      range.max = max(range.max, range.min);
    }
    if (!isNarrower)
      return side;
    sides.push_back({std::move(ranges), {}});
    seen_.emplace_back();
    return sides.size() - 1;
  }

  std::vector<IdSet> seen_;
};

} // namespace

Interval rangeOf(const Domain& domain, const Domain::Variable& variable) {
  Interval range{variable.min, variable.min + variable.extent - 1};
  for (const Expr& predicate : domain.predicates)
    narrow(range, variable.name, predicate, true);
  return {simplify(range.min), simplify(range.max)};
}

std::vector<Side> sidesOf(const Definition& stage, const Intervals& ranges) {
  SideFinder finder(ranges);
  forEachExpr(const_cast<Definition&>(stage), [&](Expr& e) { finder.add(e, 0); });
  return std::move(finder.sides);
}

} // namespace cw::pipeline
