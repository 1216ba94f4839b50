// Splits and fusions become arithmetic. With x split by 8 over [min, max]:
//
//   ShiftInwards   x = min + min(xo * 8, extent - 8) + xi
//   RoundUp        x = min + xo * 8 + xi
//   GuardWithIf    x = min + at_most(xo * 8 + xi, extent - 1), if xo * 8 + xi < extent
#include "pipeline/lower/splits.hpp"

#include "pipeline/lower/narrowing.hpp"
#include "pipeline/lower/regions.hpp"
#include "pipeline/simplify.hpp"

namespace cw::pipeline {
namespace {

struct Part {
  Expr extent;
  bool mustGuard = false; ///< Going past its end would change the result.
  bool isInner = false;   ///< Past its end lie points that another iteration computes.
};

Expr atMost(const Expr& value, const Expr& limit) {
  return make(Op::AtMost, kInt, {value, limit});
}

TailStrategy tailOf(const Split& split, const Part& whole, bool isUpdate) {
  if (whole.mustGuard || (isUpdate && whole.isInner))
    return TailStrategy::GuardWithIf;
  if (split.tail == TailStrategy::Auto)
    return isUpdate ? TailStrategy::GuardWithIf : TailStrategy::ShiftInwards;
  const bool overruns =
      split.tail == TailStrategy::RoundUp || split.tail == TailStrategy::ShiftInwards;
  return overruns ? split.tail : TailStrategy::GuardWithIf;
}

} // namespace

Iteration applySplits(const Function& function, std::size_t stage, const Schedule& schedule,
                      const std::vector<bool>& isGuarded) {
  const Domain& domain = function.stages[stage].domain;
  std::map<std::string, Part> parts;
  Bindings starts;
  const Box region = namedRegion(function, stage);
  for (std::size_t d = 0; d < region.size(); ++d) {
    if (const std::string& name = function.dimensions[d].name; function.isPureIn(stage, d)) {
      parts[name] = {region[d].extent(), isGuarded[d]};
      starts[name] = region[d].min;
    }
  }
  for (const Domain::Variable& each : domain.variables) {
    const Interval range = rangeOf(domain, each);
    parts[each.name] = {simplify(range.extent()), true};
    starts[each.name] = range.min;
  }

  std::vector<TailStrategy> tails;
  for (const Split& split : schedule.splits) {
    tails.push_back(TailStrategy::Auto);
    if (!split.factor) {
      const Expr count = max(parts.at(split.inner).extent, 0) * parts.at(split.outer).extent;
      parts[split.whole] = {count, true};
    } else if (split.whole.empty()) {
      parts[split.inner] = {1};
    } else {
      const Part whole = parts.at(split.whole);
      tails.back() = tailOf(split, whole, stage > 0);
      // A guard on the whole holds only if its parts never go below zero or overlap.
      const bool guards = tails.back() == TailStrategy::GuardWithIf;
      parts[split.outer] = {(whole.extent + split.factor - 1) / split.factor, guards,
                            whole.isInner};
      parts[split.inner] = {split.factor, guards, true};
    }
  }

  Iteration result;
  Bindings offsets;
  for (const Loop& loop : schedule.loops) {
    result.loops.push_back(cat(function.name, ".s", stage, ".", loop.id));
    result.extents.push_back(parts.at(loop.id).extent);
    offsets[loop.id] = variable(result.loops.back());
  }
  for (std::size_t i = schedule.splits.size(); i-- > 0;) {
    const Split& split = schedule.splits[i];
    if (!split.factor) {
      const Expr& width = parts.at(split.inner).extent;
      const Expr whole = offsets.at(split.whole);
      offsets[split.inner] = atMost(whole % width, width - 1);
      offsets[split.outer] =
          make(Op::AtLeast, kInt, {atMost(whole / width, parts.at(split.outer).extent - 1), 0});
    } else if (!split.whole.empty()) {
      const Expr& extent = parts.at(split.whole).extent;
      Expr base = offsets.at(split.outer) * split.factor;
      if (tails[i] == TailStrategy::ShiftInwards)
        base = min(base, extent - split.factor);
      Expr offset = base + offsets.at(split.inner);
      if (tails[i] == TailStrategy::GuardWithIf) {
        result.guards.push_back(offset < extent);
        offset = atMost(offset, extent - 1);
      }
      offsets[split.whole] = offset;
    }
  }
  for (const auto& [name, start] : starts)
    result.values[name] = start + offsets.at(name);
  return result;
}

} // namespace cw::pipeline
