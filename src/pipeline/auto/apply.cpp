// Turns the plan into directives. Every split is guarded, so the schedule suits buffers of any
// size, whatever the estimates were.
#include "pipeline/auto/plan.hpp"
#include "pipeline/auto/script.hpp"
#include "pipeline/reduction.hpp"

#include <algorithm>
#include <bit>

namespace cw::pipeline {
namespace {

/// Less work than this is not worth waking threads for.
constexpr double kParallelCost = 50'000;
/// A GPU is not kept busy by fewer threads than this.
constexpr double kManyThreads = 100'000;

Names operator+(Names a, const Names& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class Shaper {
public:
  Shaper(const Plan& plan, const FunctionPtr& function, int index, std::string& out)
      : plan_(plan), function_(plan.graph[function->name]), stage_(function_.stages[index]),
        placement_(plan.placements.at(function->name)), isRoot_(placement_.group == function->name),
        script_(function, index, out) {
    const Shape& shape = isRoot_ ? placement_.shape : placement_.local;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      if (!function_.isPureIn(index, d))
        continue;
      const Axis axis{function_.dimensions[d].name, d, shape[d].size(),
                      isRoot_ ? placement_.tile[d] : 0};
      (placement_.shape[d].size() <= kFewChannels ? channels_ : large_).push_back(axis);
    }
    for (std::size_t i = 0; i < stage_.domain.variables.size(); ++i) {
      const Domain::Variable& own = function->stages[index].domain.variables[i];
      reduction_.push_back(own.name);
      if (i == 0 && asInteger(own.extent).value_or(kFewChannels + 1) <= kFewChannels)
        script_.mark({own.name}, LoopKind::Unrolled);
    }
    isScatter_ = large_.size() + channels_.size() < shape.size();
  }

  void run() {
    if (!placement_.host.empty())
      return;
    // Channels are unrolled together, so that they share what they have in common.
    if (!large_.empty() && channels_.size() == 1 && channels_[0].extent > 1 &&
        (!plan_.machine.isGpu || !isRoot_ || parallelism() > kManyThreads) &&
        plan_.costOf(function_, Shape(function_.dimensions.size())) < 400) {
      inner_ = {script_.split(channels_[0].name, channels_[0].extent)};
      script_.mark(inner_, LoopKind::Unrolled);
    }
    plan_.machine.isGpu ? forGpu() : forCpu();
  }

private:
  struct Axis {
    std::string name;
    std::size_t dimension;
    std::int64_t extent;
    std::int64_t tile;
  };

  static Names namesOf(const std::vector<Axis>& axes, std::size_t from = 0,
                       std::size_t to = SIZE_MAX) {
    Names names;
    for (std::size_t i = from; i < std::min(to, axes.size()); ++i)
      names.push_back(axes[i].name);
    return names;
  }

  [[nodiscard]] std::int64_t lanes() const {
    int narrowest = 8;
    for (const Expr& e : accessesOf(stage_))
      narrowest = std::min(narrowest, e->type.bytes());
    for (const Type type : function_.types)
      narrowest = std::min(narrowest, type.bytes());
    // A long reduction needs several sums in flight.
    double longest = 1;
    for (const auto& [name, placement] : plan_.placements)
      if (placement.host == function_.name || name == function_.name)
        longest = std::max(longest, plan_.graph[name].external
                                        ? 1
                                        : Plan::reductionSize(plan_.graph[name].stages.back()));
    const int sums = longest > 256 && !isScatter_ ? 4 : longest > 16 ? 2 : 1;
    const std::int64_t natural = plan_.machine.vectorBytes / std::max(narrowest, 2);
    return std::min<std::int64_t>(natural * sums, std::bit_ceil<std::uint64_t>(large_[0].extent));
  }

  void forCpu() {
    Names within = namesOf(large_);
    Names across;
    if (isRoot_) {
      within.clear();
      for (const Axis& axis : large_) {
        std::int64_t size = axis.tile;
        if (!function_.isPure()) // Its stages have no common tiles.
          size = &axis != large_.data() ? 1 : large_.size() > 1 && large_[1].extent > 16 ? 0 : 64;
        else if (large_.size() == 1)
          size = size == 0 ? 4096 : size;
        if (size != 1)
          within.push_back(size == 0 ? axis.name : script_.split(axis.name, size));
        if (size != 0)
          across.push_back(axis.name);
      }
    }
    Names vector;
    const bool isDense = !large_.empty() && (large_[0].dimension == 0 || !isScatter_);
    if (isDense && !within.empty()) {
      vector = {script_.split(within[0], lanes())};
      script_.mark(vector, LoopKind::Vectorised);
    }
    // A scan or a scatter runs along rows; a sum stays in its register.
    const Names row(within.begin(), within.begin() + (isDense && isScatter_ && !within.empty()));
    const Names rest(within.begin() + std::ssize(row), within.end());
    const Names channels = namesOf(channels_);
    if (isRoot_ && !function_.isPure())
      across = across + channels;
    script_.reorder(vector + inner_ + row + reduction_ + rest +
                    (isRoot_ && !function_.isPure() ? Names() : channels) + across);
    if (!isRoot_ || across.empty())
      return;
    script_.rename(across[0], kTile);
    for (std::size_t i = 1; i < across.size(); ++i)
      script_.fuse(kTile, across[i]);
    double cost = 0;
    for (const auto& [name, placement] : plan_.placements)
      if (placement.group == function_.name)
        cost += plan_.costOf(plan_.graph[name], placement.shape) + pointsOf(placement.shape);
    if (cost > kParallelCost)
      script_.mark({kTile}, LoopKind::Parallel);
  }

  [[nodiscard]] double parallelism() const {
    double points = 1;
    for (const Axis& axis : large_)
      points *= static_cast<double>(axis.extent);
    return points;
  }

  /// How many neighbouring rows a thread computes, so that they share their loads.
  [[nodiscard]] std::int64_t rowsPerThread() const {
    const bool hasMembers = std::ranges::any_of(plan_.placements, [&](const auto& entry) {
      return entry.first != function_.name && entry.second.group == function_.name &&
             entry.second.host.empty();
    });
    if (hasMembers)
      return std::max<std::int64_t>(large_[1].tile / 8, 1);
    const double cost =
        plan_.costOf(function_, Shape(function_.dimensions.size())) * (inner_.empty() ? 1 : 2);
    const double rows = std::min(parallelism() / (4 * kManyThreads), 256 / cost);
    return !function_.isPure() || rows < 2 ? 1 : rows < 4 ? 2 : 4;
  }

  void forGpu() {
    Names channels = namesOf(channels_);
    if (!isRoot_) {
      const Names threads =
          namesOf(large_) + (inner_.empty() ? std::exchange(channels, {}) : Names());
      script_.reorder(inner_ + reduction_ + channels + threads);
      script_.mark(threads, LoopKind::GpuThread);
      return;
    }
    // An integer histogram or total can be summed in any order.
    const bool isAtomic = parallelism() < kManyThreads && Plan::reductionSize(stage_) >= 1024 &&
                          function_.types.size() == 1 && function_.types[0].is_int_or_uint() &&
                          function_.types[0].bits() == 32 && commutes(function_, stage_);
    if (large_.empty() && !isAtomic)
      return script_.singleThread();
    Names threads;
    Names blocks = namesOf(large_);
    if (isAtomic) {
      script_.atomic();
      const bool isDense = !isScatter_ && !large_.empty();
      threads = {script_.split(isDense ? large_[0].name : reduction_[0], 256)};
      blocks = blocks + std::exchange(reduction_, {});
    } else if (large_.size() == 1) {
      threads = {script_.split(large_[0].name, 32)};
      if (!reduction_.empty() && Plan::reductionSize(stage_) >= 64) {
        // There are few threads, so each needs several loads in flight.
        reduction_.insert(reduction_.begin(), script_.split(reduction_[0], 8));
        script_.mark({reduction_[0]}, LoopKind::Unrolled);
      }
    } else {
      if (const std::int64_t rows = rowsPerThread(); rows > 1) {
        inner_.push_back(script_.split(large_[1].name, rows));
        script_.mark({inner_.back()}, LoopKind::Unrolled);
      }
      threads = {script_.split(large_[0].name, 32),
                 script_.split(large_[1].name, function_.isPure() ? 8 : 2)};
    }
    if (!function_.isPure()) // No other function shares its tiles.
      blocks = blocks + std::exchange(channels, {});
    script_.reorder(inner_ + reduction_ + channels + threads + blocks);
    script_.mark(threads, LoopKind::GpuThread);
    // A grid has three dimensions. Further loops are fused with the last of them.
    for (; blocks.size() > 3; blocks.erase(blocks.begin() + 3))
      script_.fuse(blocks[2], blocks[3]);
    script_.rename(blocks[0], kTile);
    blocks[0] = kTile;
    script_.mark(blocks, LoopKind::GpuBlock);
  }

  const Plan& plan_;
  const Function& function_;
  const Definition& stage_;
  const Placement& placement_;
  bool isRoot_;
  Script script_;
  std::vector<Axis> large_, channels_;
  Names inner_, reduction_;
  bool isScatter_ = false; ///< It writes places that are not its own variables.
};

} // namespace

std::string applyPlan(const Plan& plan, const std::vector<FunctionPtr>& functions) {
  std::string out;
  const auto indexOf = [&](const std::string& name) {
    return std::ranges::find_if(functions, [&](auto& each) { return each->name == name; }) -
           functions.begin();
  };
  for (auto at = functions.rbegin(); at != functions.rend(); ++at) {
    const FunctionPtr& function = *at;
    const auto found = plan.placements.find(function->name);
    if (found == plan.placements.end())
      continue;
    const Placement& placement = found->second;
    out += cat("{ // ", function->name, "\n  Func f = pipeline.get_func(", indexOf(function->name),
               ");\n  const std::vector<Var> v = f.args();\n");
    if (placement.group == function->name) {
      function->computeLevel->kind = Level::Kind::Root;
      out += "  f.compute_root();\n";
    } else if (placement.host.empty()) {
      const bool isTiled = functions[indexOf(placement.group)]->stages[0].schedule.find(kTile) >= 0;
      *function->computeLevel = {Level::Kind::Loop, placement.group,
                                 std::string(isTiled ? kTile : kOutermost)};
      out += cat("  f.compute_at(pipeline.get_func(", indexOf(placement.group), "), Var(\"",
                 function->computeLevel->loop, "\"));\n");
    }
    for (int index = 0; index < std::ssize(function->stages); ++index)
      Shaper(plan, function, index, out).run();
    out += "}\n";
  }
  noteEdit();
  return out;
}

} // namespace cw::pipeline
