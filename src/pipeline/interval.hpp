// Symbolic interval arithmetic.
#pragma once

#include "pipeline/expr.hpp"

namespace cw::pipeline {

/// Both ends are included. An end that is undefined is infinitely far.
struct Interval {
  Expr min;
  Expr max;
  [[nodiscard]] bool isBounded() const { return min && max; }
  [[nodiscard]] bool isPoint() const { return same(min, max); }
  [[nodiscard]] Expr extent() const { return max - min + 1; }
};

using Box = std::vector<Interval>;
using Intervals = std::map<std::string, Interval>;

/// The values that `e` can take while the variables of `scope` range over theirs. The ends read no
/// memory. They are not simplified.
Interval boundsOf(const Expr& e, const Intervals& scope);

/// The same for every value of an interval whose ends vary, simplified.
Interval widen(const Interval& interval, const Intervals& scope);

/// Makes `box` hold `other` too.
void include(std::optional<Box>& box, const Box& other);

/// The box that these coordinates reach, simplified.
Box boxOf(const Exprs& coordinates, const Intervals& scope);

/// The same for the operands of each of several accesses, which share the work.
std::vector<Box> boxesOf(const Exprs& accesses, const Intervals& scope);

/// Whether an int32 expression is sure not to fall as the variable rises.
bool neverFalls(const Expr& e, const std::string& variable);

} // namespace cw::pipeline
