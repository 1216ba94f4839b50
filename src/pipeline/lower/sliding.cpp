#include "pipeline/lower/sliding.hpp"

#include "pipeline/simplify.hpp"

#include <algorithm>
#include <bit>

namespace cw::pipeline {
namespace {

constexpr double kLargestFold = 1024;

bool varies(const Interval& range, const std::string& loop) {
  return uses(range.min, loop) || uses(range.max, loop);
}

std::optional<Fold> foldOf(const Function& function, std::size_t d, const Interval& range) {
  Simplifier simplifier;
  const double extent = simplifier.facts.upper(Linear(simplifier(range.extent())));
  if (extent > kLargestFold)
    return std::nullopt;
  const auto needed = static_cast<std::uint64_t>(std::max(extent, 1.0));
  const std::int64_t asked = asInteger(function.dimensions[d].fold).value_or(0);
  const bool suffices = asked >= static_cast<std::int64_t>(needed);
  return Fold{d, suffices ? asked : static_cast<std::int64_t>(std::bit_ceil(needed))};
}

Expr isUnderWay(const std::string& loop) {
  return make(Op::Likely, kBool, {0 < variable(loop)});
}

/// The dimensions that move with the loop.
std::set<std::size_t> moversOf(const std::vector<Box>& stages, const std::string& loop) {
  std::set<std::size_t> movers;
  for (const Box& region : stages)
    for (std::size_t d = 0; d < region.size(); ++d)
      if (varies(region[d], loop))
        movers.insert(d);
  return movers;
}

/// The one dimension that moves with the loop, if each stage has its own variable there.
std::optional<std::size_t> onlyMover(const Function& function, const std::vector<Box>& stages,
                                     const std::string& loop) {
  const std::set<std::size_t> movers = moversOf(stages, loop);
  for (std::size_t stage = 0; stage < stages.size(); ++stage)
    if (movers.size() != 1 || !function.isPureIn(stage, *movers.begin()))
      return std::nullopt;
  return *movers.begin();
}

Interval mirrored(const Interval& range) {
  return {simplify(0 - range.max), simplify(0 - range.min)};
}

/// Where the new part of a rising range starts, if sliding is worthwhile.
Expr freshStart(const Interval& range, const std::string& loop, bool isSplit) {
  const Expr index = variable(loop);
  const Expr done = substitute(range.max, {{loop, index - 1}});
  // Unless the overlap is certain, a vector that starts at an odd place may cost more.
  if (!isAtMost(range.min - done, 0) && (isSplit || isAtMost(done - range.min, -1)))
    return {};
  return simplify(select(isUnderWay(loop), max(range.min, done + 1), range.min));
}

} // namespace

std::optional<Window> slide(const Function& function, const std::vector<Box>& stages,
                            const std::vector<std::string>& loops) {
  if (function.isMemoised || !function.debugFile.empty())
    return std::nullopt;
  Window window{stages, stages, "", std::vector(stages[0].size(), false), std::nullopt};
  for (const std::string& loop : loops) {
    if (!moversOf(stages, loop).empty())
      break;
    window.loop = loop;
    window.isDue = allOf({window.isDue, negation(isUnderWay(loop))});
  }
  // An update may write beside its region, so only the nearest loop keeps what it computed.
  const auto end = function.isPure() || loops.empty() ? loops.end() : loops.begin() + 1;
  for (auto loop = loops.begin(); loop != end; ++loop) {
    const std::optional<std::size_t> mover = onlyMover(function, stages, *loop);
    if (!mover)
      continue;
    const std::size_t d = *mover;
    const bool rises = neverFalls(stages[0][d].min, *loop);
    const Interval range = rises ? stages[0][d] : mirrored(stages[0][d]);
    if (!neverFalls(range.min, *loop) ||
        std::any_of(loops.begin(), loop, [&](auto& inner) { return varies(range, inner); }))
      continue;
    const Expr start =
        freshStart(range, *loop,
                   std::ranges::count(function.stages[0].schedule.splits,
                                      function.dimensions[d].name, &Split::whole) != 0);
    if (!start)
      continue;

    const auto from = [&](const Expr& first) {
      return rises ? Interval{first, range.max} : mirrored({first, range.max});
    };
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      window.regions[stage][d] = from(start);
      window.reach[stage][d] = from(min(start, range.max));
    }
    window.loop = *loop;
    window.fold = foldOf(function, d, range);
    window.isGuarded[d] = true;
    if (loop != loops.begin()) // Neighbours along an inner loop keep their results too.
      window.isGuarded.assign(stages[0].size(), true);
  }
  return window.loop.empty() ? std::nullopt : std::optional(window);
}

} // namespace cw::pipeline
