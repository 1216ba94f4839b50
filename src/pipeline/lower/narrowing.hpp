// What simple comparisons say of a variable's range.
#pragma once

#include "pipeline/function.hpp"
#include "pipeline/interval.hpp"

namespace cw::pipeline {

/// The values of a domain's variable, narrowed by its predicates.
Interval rangeOf(const Domain& domain, const Domain::Variable& variable);

/// Calls whose values matter only while the variables have these ranges.
struct Side {
  Intervals ranges;
  Exprs calls;
};

/// A stage's calls, by the side of a select that they are on: select(x < 8, f(x), g(x)) needs f
/// only below 8. A call may be on several.
std::vector<Side> sidesOf(const Definition& stage, const Intervals& ranges);

} // namespace cw::pipeline
