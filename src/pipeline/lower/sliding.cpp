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

} // namespace

std::optional<Window> slide(const Function& function, const Box& needed,
                            const std::vector<std::string>& loops) {
  if (!function.isPure())
    return std::nullopt;
  Window window{needed, "", std::vector(needed.size(), false), std::nullopt};
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    const auto moves = [&](const Interval& range) { return varies(range, *loop); };
    if (std::ranges::count_if(needed, moves) != 1)
      continue;
    const std::size_t d = std::ranges::find_if(needed, moves) - needed.begin();
    const Interval& range = needed[d];
    if (!neverFalls(range.min, *loop) ||
        std::any_of(loops.begin(), loop, [&](auto& inner) { return varies(range, inner); }))
      continue;

    const Expr index = variable(*loop);
    const Expr done = substitute(range.max, {{*loop, index - 1}});
    // Unless the overlap is certain, a vector that starts at an odd place may cost more.
    const bool isSplit = std::ranges::count(function.stages[0].schedule.splits,
                                            function.dimensions[d].name, &Split::whole) != 0;
    if (!isAtMost(range.min - done, 0) && (isSplit || isAtMost(done - range.min, -1)))
      continue;

    window.region[d].min =
        simplify(select(make(Op::Likely, kBool, {0 < index}), max(range.min, done + 1), range.min));
    window.loop = *loop;
    window.fold = foldOf(function, d, range);
    window.isGuarded[d] = true;
    if (loop != loops.begin()) // Neighbours along an inner loop keep their results too.
      window.isGuarded.assign(needed.size(), true);
  }
  return window.loop.empty() ? std::nullopt : std::optional(window);
}

} // namespace cw::pipeline
