#pragma once

#include "pipeline/auto/autoschedule.hpp"
#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {

/// A dimension this small stays whole inside a tile.
inline constexpr std::int64_t kFewChannels = 4;

/// A box with estimates for its ends.
struct Extent {
  std::int64_t min = 0;
  std::int64_t max = 0;
  [[nodiscard]] std::int64_t size() const { return std::max<std::int64_t>(max - min + 1, 1); }
};
using Shape = std::vector<Extent>;
using Shapes = std::map<std::string, Shape>;

double pointsOf(const Shape& shape);

/// What is decided for a function that is not inlined.
struct Placement {
  Shape shape;       ///< Over the whole pipeline.
  std::string host;  ///< The function in whose innermost loop it is reduced, if there is one.
  std::string group; ///< The function in whose tiles it is computed; its own name, at the root.
  Shape local;       ///< In one such tile.
  std::vector<std::int64_t> tile; ///< At the root, its tile's size in each dimension, or 0 for all.
};

struct Plan {
  Machine machine;
  Graph graph; ///< With estimates for its parameters, and the inlining done.
  std::map<std::string, Placement> placements;

  /// The iterations of a stage's domain.
  static double reductionSize(const Definition& stage);
  /// Roughly, the vector instructions for all stages over `shape`.
  [[nodiscard]] double costOf(const Function& function, const Shape& shape) const;
  /// Adds what `function` reads when `shape` is needed of it. Returns the shape that it computes.
  Shape addNeeds(const Function& function, Shape shape, Shapes& needs) const;
};

void chooseInlining(Plan& plan);
void chooseGroups(Plan& plan);
std::string applyPlan(const Plan& plan, const std::vector<FunctionPtr>& functions);

} // namespace cw::pipeline
