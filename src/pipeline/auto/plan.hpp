#pragma once

#include "pipeline/auto/autoschedule.hpp"
#include "pipeline/lower/passes.hpp"

namespace cw::pipeline {

/// A dimension this small stays whole inside a tile.
inline constexpr std::int64_t kFewChannels = 4;
/// A GPU is not kept busy by fewer threads than this.
inline constexpr double kManyThreads = 100'000;
inline constexpr std::int64_t kGroupThreads = 256;
/// The most that unrolling or inlining for speed should leave a thread to do.
inline constexpr double kShortCost = 256;

using Sizes = std::vector<std::int64_t>;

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
  Shape shape;           ///< Over the whole pipeline.
  std::string host;      ///< The function in whose innermost loop it is reduced, if there is one.
  std::string group;     ///< The function in whose tiles it is computed; its own name, at the root.
  Shape local;           ///< In one such tile.
  Sizes tile;            ///< At the root, its tile's size in each dimension, or 0 for all.
  std::int64_t rows = 1; ///< Of that tile, for each of a GPU's threads.
  Sizes registers; ///< If it is or hosts a reduction, the points that a thread may reduce at once.
};

struct Plan {
  Machine machine;
  Graph graph;                    ///< With estimates for its parameters, and the inlining done.
  std::set<std::string> wrappers; ///< Each holds a reduction's results, and is not inlined.
  std::map<std::string, Placement> placements;

  /// The iterations of a stage's domain.
  static double reductionSize(const Definition& stage);
  /// Roughly, the vector instructions for all stages over `shape`.
  [[nodiscard]] double costOf(const Function& function, const Shape& shape) const;
  /// Adds what `function` reads when `shape` is needed of it. Returns the shape that it computes.
  Shape addNeeds(const Function& function, Shape shape, Shapes& needs) const;
};

/// Whether each point is computed on its own, so that it can be kept in a register.
bool isPointwise(const Function& function);

/// For each coordinate with which a pure function calls a reduction, which of its variables it is.
std::optional<std::vector<std::size_t>> axesIn(const Function& host, const std::string& reduction);
/// How many points of `host` a thread should compute in each dimension, for the sake of the
/// reductions in it. Empty if nothing is gained.
Sizes registerTile(const Plan& plan, const Function& host, const Shape& shape, double leastThreads);
/// Whether a reduction that is stored would have such a tile, if it had a host.
bool gainsFromRegisters(const Plan& plan, const Function& reduction);
/// The shape of a group of a function at the root, whose grid has these numbers of threads.
Sizes groupFor(const Plan& plan, const Function& root, const Sizes& counts);
/// The points that such a group computes.
Sizes gpuTile(const Plan& plan, const Function& root, const Sizes& perThread);

void chooseInlining(Plan& plan);
void chooseGroups(Plan& plan);
std::string applyPlan(const Plan& plan, const std::vector<FunctionPtr>& functions);

} // namespace cw::pipeline
