// How a GPU's threads divide a function. A thread that reduces several neighbouring points at once
// loads what they share only once:
//
//   c(x, y) = sum(a(r, y) * b(x, r))     4 × 8 points need 12 loads in each step, not 64
#include "pipeline/auto/plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cw::pipeline {
namespace {

constexpr std::int64_t kWarp = 32;
/// In arithmetic instructions.
constexpr double kLoadCost = 4;
constexpr double kStepCost = 2;
constexpr double kMostUnrolledCost = 512;
constexpr double kShortestReduction = 8;
/// Points side by side in a thread part its neighbours' accesses, which only a long loop repays.
constexpr double kLongReduction = 64;
/// Of all the sums that a thread holds.
constexpr double kMostSumBytes = 128;
constexpr double kBytesThatHalveSpeed = 800;
constexpr std::size_t kMostTiledDimensions = 4;

std::int64_t roundedUp(std::int64_t count, std::int64_t part) {
  return (count + part - 1) / part;
}

/// One step of a reduction.
struct Step {
  double count = 0;
  double arithmetic = 0;
  double bytes = 0; ///< Of one point's sums.
  /// For each load, the dimensions of the tile along which it differs.
  std::vector<std::vector<std::size_t>> loads;
};

Step stepOf(const Plan& plan, const Function& reduction, const std::vector<std::size_t>& axes) {
  const Definition& stage = reduction.stages.back();
  const Exprs accesses = accessesOf(stage);
  Step step{Plan::reductionSize(stage)};
  const double cost = plan.costOf(reduction, Shape(axes.size())) / step.count;
  step.arithmetic = std::max(2 * (cost - static_cast<double>(accesses.size())), 1.0);
  for (const Type type : reduction.types)
    step.bytes += std::max(type.bytes(), 4);
  for (const Expr& access : accesses) {
    if (access->name == reduction.name)
      continue;
    std::vector<std::size_t>& along = step.loads.emplace_back();
    for (std::size_t d = 0; d < axes.size(); ++d)
      if (uses(access, reduction.dimensions[d].name))
        along.push_back(axes[d]);
  }
  return step;
}

class TileSearch {
public:
  TileSearch(std::vector<Step> steps, const Shape& shape, double leastThreads)
      : steps_(std::move(steps)), shape_(shape), leastThreads_(leastThreads),
        isLong_(std::ranges::max(steps_, {}, &Step::count).count >= kLongReduction),
        tile_(shape.size(), 1) {}

  Sizes run() {
    bestCost_ = cost() * 0.7; // A small gain is not worth the threads.
    search(0);
    return best_;
  }

private:
  [[nodiscard]] double cost() const {
    double points = 1;
    double threads = 1;
    for (std::size_t d = 0; d < tile_.size(); ++d) {
      points *= static_cast<double>(tile_[d]);
      threads *= static_cast<double>(roundedUp(shape_[d].size(), tile_[d]));
    }
    double total = 0;
    double unrolled = 0;
    double bytes = 0;
    for (const Step& step : steps_) {
      double loads = 0;
      for (const std::vector<std::size_t>& along : step.loads) {
        double distinct = 1;
        for (const std::size_t d : along)
          distinct *= static_cast<double>(tile_[d]);
        loads += distinct;
      }
      total += step.count * (kStepCost + (kLoadCost * loads) + (step.arithmetic * points));
      unrolled += loads + (step.arithmetic * points);
      bytes += step.bytes * points;
    }
    const double mostBytes = isLong_ ? kMostSumBytes : kMostSumBytes / 4;
    if (points > 1 &&
        (threads < leastThreads_ || bytes > mostBytes || unrolled > kMostUnrolledCost))
      return HUGE_VAL;
    // With more registers each, fewer threads are there to hide one another's waits.
    return total * threads * (1 + (bytes / kBytesThatHalveSpeed));
  }

  void search(std::size_t d) {
    if (d == std::min(tile_.size(), kMostTiledDimensions)) {
      if (const double found = cost(); found < bestCost_) {
        bestCost_ = found;
        best_ = tile_;
      }
      return;
    }
    for (const std::int64_t size : {8, 5, 4, 3, 2, 1}) {
      const bool isVector = isLong_ && (size == 2 || size == 4);
      if (size > shape_[d].size() || (d == 0 && size > 1 && !isVector))
        continue;
      tile_[d] = size;
      search(d + 1);
    }
  }

  std::vector<Step> steps_;
  const Shape& shape_;
  double leastThreads_;
  bool isLong_;
  Sizes tile_, best_;
  double bestCost_ = 0;
};

bool canBeTiled(const Plan& plan, const Function& reduction) {
  return Plan::reductionSize(reduction.stages.back()) >= kShortestReduction &&
         std::ranges::none_of(reduction.dimensions,
                              [](const auto& d) { return d.min || d.extent || d.modulus; }) &&
         std::ranges::none_of(plan.placements, [&](const auto& entry) {
           return entry.second.host == reduction.name;
         });
}

} // namespace

std::optional<std::vector<std::size_t>> axesIn(const Function& host, const std::string& reduction) {
  const Exprs accesses = accessesOf(host.stages[0]);
  const auto call = std::ranges::find_if(
      accesses, [&](const Expr& e) { return e->op == Op::Call && e->name == reduction; });
  if (!host.isPure() || call == accesses.end())
    return std::nullopt;
  std::vector<std::size_t> axes;
  for (const Expr& coordinate : (*call)->args) {
    const auto found =
        std::ranges::find(host.dimensions, coordinate->name, &Function::Dimension::name);
    const std::size_t d = found - host.dimensions.begin();
    if (coordinate->op != Op::Var || found == host.dimensions.end() || std::ranges::count(axes, d))
      return std::nullopt;
    axes.push_back(d);
  }
  return axes;
}

Sizes registerTile(const Plan& plan, const Function& host, const Shape& shape,
                   double leastThreads) {
  std::vector<Step> steps;
  for (const auto& [name, placement] : plan.placements) {
    if (placement.host != host.name)
      continue;
    const auto axes = axesIn(host, name);
    if (!axes || !canBeTiled(plan, plan.graph[name]))
      return {};
    steps.push_back(stepOf(plan, plan.graph[name], *axes));
  }
  if (steps.empty() || plan.costOf(host, Shape(shape.size())) > kMostUnrolledCost / 8)
    return {};
  return TileSearch(std::move(steps), shape, leastThreads).run();
}

bool gainsFromRegisters(const Plan& plan, const Function& reduction) {
  std::vector<std::size_t> axes(reduction.dimensions.size());
  std::ranges::generate(axes, [next = 0]() mutable { return next++; });
  const Shape& shape = plan.placements.at(reduction.name).shape;
  return canBeTiled(plan, reduction) &&
         !TileSearch({stepOf(plan, reduction, axes)}, shape, kManyThreads).run().empty();
}

Sizes groupFor(const Plan& plan, const Function& root, const Sizes& counts) {
  // Threads with many registers or with much to do are spread better in small groups.
  const Sizes& registers = plan.placements.at(root.name).registers;
  const bool isWide = !registers.empty() && registers[0] > 1;
  std::int64_t threads = kGroupThreads / (!root.isPure() ? 4 : isWide ? 2 : 1);
  if (counts.size() == 1)
    return {static_cast<double>(counts[0]) < kManyThreads ? kWarp : threads};
  Sizes group;
  for (const std::int64_t count : counts) {
    std::int64_t most = group.empty() ? kWarp : threads;
    // If the first dimension is whole, the next two are the picture, and squares have less edge.
    if (group.size() == 1 && counts[0] <= kWarp && counts.size() > 2 && counts[2] >= kWarp / 2)
      most = std::llround(std::sqrt(threads));
    const bool isWarp = group.empty() && count > kWarp;
    group.push_back(isWarp ? kWarp : roundedUp(count, roundedUp(count, most)));
    threads /= group.back();
  }
  return group;
}

Sizes gpuTile(const Plan& plan, const Function& root, const Sizes& perThread) {
  const Placement& placement = plan.placements.at(root.name);
  const Shape& shape = placement.shape;
  const auto isChannels = [&](const Extent& each) {
    return placement.registers.empty() && each.size() <= kFewChannels;
  };
  Sizes counts;
  for (std::size_t d = 0; d < shape.size(); ++d)
    if (!isChannels(shape[d]))
      counts.push_back(roundedUp(shape[d].size(), perThread[d]));
  const Sizes group = groupFor(plan, root, counts);
  Sizes tile;
  for (auto threads = group.begin(); const Extent& each : shape)
    tile.push_back(isChannels(each) ? each.size() : *threads++ * perThread[tile.size()]);
  return tile;
}

} // namespace cw::pipeline
