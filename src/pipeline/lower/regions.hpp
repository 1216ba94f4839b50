// Bounds inference: the region of each function that its consumers need.
#pragma once

#include "pipeline/interval.hpp"
#include "pipeline/lower/graph.hpp"
#include "pipeline/statement.hpp"

namespace cw::pipeline {

/// Gathers needs from consumers to producers, for one place in the loop nest.
class Needs {
public:
  Needs(const Graph& graph, bool isAtRoot) : graph_(&graph), isAtRoot_(isAtRoot) {}

  /// Adds what a stage reads of other functions while its variables have these ranges.
  void addStage(const Function& function, std::size_t stage, const Intervals& ranges);
  /// The same for all stages, over the regions that stageRegions() gave.
  void addStages(const Function& function, const std::vector<Box>& regions);
  void add(const std::string& function, const Box& box) { include(boxes_[function], box); }

  [[nodiscard]] bool has(const std::string& function) const { return boxes_.contains(function); }
  [[nodiscard]] const Box& of(const std::string& function) const;

private:
  const Graph* graph_;
  bool isAtRoot_;
  std::map<std::string, std::optional<Box>> boxes_;
};

/// The region of each stage, if `needed` is what consumers read: a stage also computes what later
/// stages read. `isComputedHere` applies bound_extent and align_bounds as well as bound.
std::vector<Box> stageRegions(const Function& function, const Box& needed, bool isComputedHere);

/// The variables that hold a stage's region where it is computed.
Box namedRegion(const Function& function, std::size_t stage);
void nameRegions(const Function& function, const std::vector<Box>& regions, Block& out);

/// Checks a region against bound, at the root, and against bound_extent, where it is computed.
void checkBounds(const Function& function, const Box& needed, bool isRoot, bool isComputedHere,
                 Block& out);

/// Settles the regions of all functions over the whole pipeline, and checks explicit bounds.
Block rootRegions(const Graph& graph);

/// Asks a C stage what it needs for this region, which it may make larger. Needs::addStages then
/// uses its answer.
void queryExternal(const Graph& graph, const Function& function, Box& region, bool isRoot,
                   Block& out);
Statement callExternal(const Graph& graph, const Function& function);
/// What an external stage reads of one argument. It has no dimensions if that is a scalar.
Box queriedRegion(const Graph& graph, const Function& function, std::size_t argument);

} // namespace cw::pipeline
