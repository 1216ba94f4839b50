// Gives one stage the loops that the plan asks for. Every split is guarded, so the schedule suits
// buffers of any size, whatever the estimates were.
#pragma once

#include "pipeline/auto/plan.hpp"
#include "pipeline/auto/script.hpp"

namespace cw::pipeline {

inline Names operator+(Names a, const Names& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class Shaper {
public:
  Shaper(const Plan& plan, const FunctionPtr& function, int index, std::string& out);
  void run();

private:
  struct Axis {
    std::string name;
    std::size_t dimension;
    std::int64_t extent;
    std::int64_t tile;
  };

  static Names namesOf(const std::vector<Axis>& axes);
  /// Splits off an unrolled loop, which runs inside all others.
  void unroll(Axis& axis, std::int64_t copies);
  [[nodiscard]] double pointCost() const;

  [[nodiscard]] std::int64_t lanes() const;
  void forCpu();

  [[nodiscard]] double parallelism() const;
  [[nodiscard]] bool hasMembers() const;
  [[nodiscard]] std::int64_t rowsPerThread() const;
  void unrollSteps(std::int64_t copies);
  void markThreads(Names threads);
  void markBlocks(Names blocks);
  void inRegisters();
  void inGroup();
  void forGpu();

  const Plan& plan_;
  const Function& function_;
  const Definition& stage_;
  const Placement& placement_;
  bool isRoot_;
  Script script_;
  std::vector<Axis> large_, channels_;
  Names inner_, reduction_;
  bool unrollsSteps_ = false; ///< The innermost loop of the reduction is unrolled.
  bool isScatter_ = false;    ///< It writes places that are not its own variables.
};

} // namespace cw::pipeline
