// Maps a stage's loops to groups and threads.
#include "pipeline/auto/shaper.hpp"
#include "pipeline/reduction.hpp"

#include <algorithm>

namespace cw::pipeline {

double Shaper::parallelism() const {
  double points = 1;
  for (const Axis& axis : large_)
    points *= static_cast<double>(axis.extent);
  return points;
}

bool Shaper::hasMembers() const {
  return std::ranges::any_of(plan_.placements, [&](const auto& entry) {
    return entry.first != function_.name && entry.second.group == function_.name &&
           entry.second.host.empty();
  });
}

/// How many neighbouring rows a thread computes, so that they share their loads.
std::int64_t Shaper::rowsPerThread() const {
  if (hasMembers())
    return placement_.rows;
  const double cost = pointCost() * (inner_.empty() ? 1 : 2);
  const double rows = std::min(parallelism() / (4 * kManyThreads), kShortCost / cost);
  return !function_.isPure() || rows < 2 ? 1 : rows < 4 ? 2 : 4;
}

/// Lets a thread have the loads of several steps of its reduction in flight.
void Shaper::unrollSteps(std::int64_t copies) {
  if (unrollsSteps_ || Plan::reductionSize(stage_) < 64)
    return;
  reduction_.insert(reduction_.begin(), script_.split(reduction_[0], copies));
  script_.mark({reduction_[0]}, LoopKind::Unrolled);
}

void Shaper::markThreads(Names threads) {
  if (!placement_.registers.empty())
    script_.rename(std::exchange(threads[0], kThread), kThread);
  script_.mark(threads, LoopKind::GpuThread);
}

void Shaper::markBlocks(Names blocks) {
  // A grid has three dimensions. Further loops are fused with the last of them.
  for (; blocks.size() > 3; blocks.erase(blocks.begin() + 3))
    script_.fuse(blocks[2], blocks[3]);
  script_.rename(std::exchange(blocks[0], kTile), kTile);
  script_.mark(blocks, LoopKind::GpuBlock);
}

/// A reduction over all the points of one thread at once.
void Shaper::inRegisters() {
  unrollSteps(4);
  script_.reorder(inner_ + reduction_ + namesOf(large_));
}

void Shaper::inGroup() {
  Names channels = namesOf(channels_);
  const Names threads = namesOf(large_) + (inner_.empty() ? std::exchange(channels, {}) : Names());
  script_.reorder(inner_ + reduction_ + channels + threads);
  markThreads(threads);
}

void Shaper::forGpu() {
  if (!placement_.host.empty())
    return inRegisters();
  if (!isRoot_)
    return inGroup();
  // An integer histogram or total can be summed in any order.
  const bool isAtomic = placement_.registers.empty() && parallelism() < kManyThreads &&
                        Plan::reductionSize(stage_) >= 1024 && function_.types.size() == 1 &&
                        function_.types[0].is_int_or_uint() && function_.types[0].bits() == 32 &&
                        commutes(function_, stage_);
  if (large_.empty() && !isAtomic)
    return script_.singleThread();
  Names threads;
  Names blocks = namesOf(large_);
  if (isAtomic) {
    script_.atomic();
    const bool isDense = !isScatter_ && !large_.empty();
    threads = {script_.split(isDense ? large_[0].name : reduction_[0], kGroupThreads)};
    blocks = blocks + std::exchange(reduction_, {});
  } else {
    if (large_.size() > 1 && placement_.registers.empty())
      unroll(large_[1], rowsPerThread());
    if (large_.size() == 1 || (parallelism() < kManyThreads))
      unrollSteps(8);
    Sizes counts;
    for (const Axis& axis : large_)
      counts.push_back(axis.extent);
    const Sizes group = groupFor(plan_, function_, counts);
    for (std::size_t i = 0; i < group.size(); ++i)
      if (i == 0 || group[i] > 1)
        threads.push_back(script_.split(large_[i].name, group[i]));
  }
  Names channels = namesOf(channels_);
  if (!function_.isPure() || (!hasMembers()))
    blocks = blocks + std::exchange(channels, {});
  script_.reorder(inner_ + reduction_ + channels + threads + blocks);
  markThreads(threads);
  markBlocks(blocks);
}

} // namespace cw::pipeline
