// Turns the plan into directives.
#include "pipeline/auto/shaper.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace cw::pipeline {
namespace {

/// Less work than this is not worth waking threads for.
constexpr double kParallelCost = 50'000;

struct Named {
  FunctionPtr function;
  std::string source; ///< How the printed schedule finds it.
};

/// Producers first.
std::vector<Named> withWrappers(const std::vector<FunctionPtr>& functions) {
  std::vector<Named> all;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const std::string source = cat("pipeline.get_func(", index, ")");
    all.push_back({functions[index], source});
    for (const auto& [caller, wrapper] : functions[index]->wrappers)
      all.push_back({wrapper, source + ".in()"});
  }
  return all;
}

} // namespace

Shaper::Shaper(const Plan& plan, const FunctionPtr& function, int index, std::string& out)
    : plan_(plan), function_(plan.graph[function->name]), stage_(function_.stages[index]),
      placement_(plan.placements.at(function->name)), isRoot_(placement_.group == function->name),
      script_(function, index, out) {
  const Shape& shape = isRoot_ ? placement_.shape : placement_.local;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (!function_.isPureIn(index, d))
      continue;
    const Axis axis{function_.dimensions[d].name, d, shape[d].size(),
                    isRoot_ ? placement_.tile[d] : 0};
    const bool isChannels =
        placement_.registers.empty() && placement_.shape[d].size() <= kFewChannels;
    (isChannels ? channels_ : large_).push_back(axis);
  }
  for (std::size_t i = 0; i < stage_.domain.variables.size(); ++i) {
    const Domain::Variable& own = function->stages[index].domain.variables[i];
    reduction_.push_back(own.name);
    if (i == 0 && asInteger(own.extent).value_or(kFewChannels + 1) <= kFewChannels) {
      script_.mark({own.name}, LoopKind::Unrolled);
      unrollsSteps_ = true;
    }
  }
  isScatter_ = large_.size() + channels_.size() < shape.size();
}

void Shaper::run() {
  if (!placement_.host.empty() && placement_.registers.empty())
    return;
  for (std::size_t i = 0; !placement_.registers.empty() && i < large_.size(); ++i)
    unroll(large_[i], placement_.registers[large_[i].dimension]);
  // Channels are unrolled together, so that they share what they have in common.
  if (!large_.empty() && channels_.size() == 1 && pointCost() < 400 &&
      (!plan_.machine.isGpu || !isRoot_ || parallelism() > kManyThreads))
    unroll(channels_[0], channels_[0].extent);
  plan_.machine.isGpu ? forGpu() : forCpu();
}

Names Shaper::namesOf(const std::vector<Axis>& axes) {
  Names names;
  for (const Axis& axis : axes)
    names.push_back(axis.name);
  return names;
}

void Shaper::unroll(Axis& axis, std::int64_t copies) {
  if (copies == 1)
    return;
  inner_.push_back(script_.split(axis.name, copies));
  script_.mark({inner_.back()}, LoopKind::Unrolled);
  axis.extent = (axis.extent + copies - 1) / copies;
}

double Shaper::pointCost() const {
  return plan_.costOf(function_, Shape(function_.dimensions.size()));
}

std::int64_t Shaper::lanes() const {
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

void Shaper::forCpu() {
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

std::string applyPlan(const Plan& plan, const std::vector<FunctionPtr>& functions) {
  std::string out;
  const std::vector<Named> all = withWrappers(functions);
  const auto computeAt = [&](Function& function, const std::string& name, const char* loop) {
    const Named& host =
        *std::ranges::find_if(all, [&](const Named& each) { return each.function->name == name; });
    const bool hasLoop = host.function->stages[0].schedule.find(loop) >= 0;
    *function.computeLevel = {Level::Kind::Loop, name, std::string(hasLoop ? loop : kOutermost)};
    out += cat("  f.compute_at(", host.source, ", Var(\"", function.computeLevel->loop, "\"));\n");
  };
  for (const auto& [function, source] : std::views::reverse(all)) {
    const auto found = plan.placements.find(function->name);
    if (found == plan.placements.end())
      continue;
    const Placement& placement = found->second;
    out += cat("{ // ", function->name, "\n  Func f = ", source,
               ";\n  const std::vector<Var> v = f.args();\n");
    if (placement.group == function->name) {
      function->computeLevel->kind = Level::Kind::Root;
      out += "  f.compute_root();\n";
    } else if (placement.host.empty()) {
      computeAt(*function, placement.group, kTile);
    } else if (!placement.registers.empty()) {
      computeAt(*function, placement.host, kThread);
    }
    for (int index = 0; index < std::ssize(function->stages); ++index)
      Shaper(plan, function, index, out).run();
    out += "}\n";
  }
  noteEdit();
  return out;
}

} // namespace cw::pipeline
