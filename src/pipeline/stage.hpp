// The scheduling directives that shape one stage's loops. Each throws Halide::CompileError rather
// than let the result change.
#pragma once

#include "pipeline/function.hpp"

namespace cw::pipeline {

class Stage {
public:
  /// `path` chooses a specialisation at each depth.
  Stage(FunctionPtr function, int index, std::vector<int> path, Location location);

  Schedule& schedule();
  Loop& loop(const std::string& name);

  void split(const std::string& whole, const std::string& outer, const std::string& inner,
             const Expr& factor, TailStrategy tail);
  void fuse(const std::string& inner, const std::string& outer, const std::string& fused);
  void rename(const std::string& from, const std::string& to);
  /// Innermost first. The loops keep the places that they held together.
  void reorder(const std::vector<std::string>& names);
  void mark(const std::string& name, LoopKind kind);
  void makeAtomic(bool trusted);
  void runOnOneThread();
  /// The index of the specialisation for this condition.
  int specialise(const Expr& given);

  /// Moves the reduction to a new function, in which each of these RVars is a pure variable. This
  /// stage then combines its results.
  FunctionPtr rfactor(const std::vector<std::pair<std::string, std::string>>& kept);

private:
  [[nodiscard]] std::string name() const { return function_->stageName(index_); }
  void requireAnyOrder(const std::string& change);
  Definition& definition() { return function_->stages[index_]; }
  int position(const std::string& name);
  Loop derive(Loop from, const std::string& name);

  FunctionPtr function_;
  int index_;
  std::vector<int> path_;
  Location location_;
};

} // namespace cw::pipeline
