// One stage's directives, which are both applied and written down.
#pragma once

#include "pipeline/stage.hpp"

#include <algorithm>
#include <array>

namespace cw::pipeline {

/// The loop in which the other functions of a group are computed.
inline constexpr const char* kTile = "tile";
/// The loop in which a tile of reductions is computed.
inline constexpr const char* kThread = "thread";

using Names = std::vector<std::string>;

class Script {
public:
  Script(const FunctionPtr& function, int index, std::string& out)
      : function_(*function), index_(index), stage_(function, index, {}, function->location),
        out_(out) {}

  /// Returns the inner loop. The outer one keeps the name.
  std::string split(const std::string& loop, std::int64_t factor) {
    std::string inner = cat("part", stage_.schedule().splits.size());
    stage_.split(loop, loop, inner, constant(kInt, factor), TailStrategy::GuardWithIf);
    say("split", {loop, loop, inner}, cat(", ", factor, ", TailStrategy::GuardWithIf"));
    return inner;
  }

  void reorder(const Names& loops) {
    if (loops.size() > 1 &&
        !std::ranges::equal(loops, stage_.schedule().loops, {}, {}, &Loop::name)) {
      stage_.reorder(loops);
      say("reorder", loops);
    }
  }

  void mark(const Names& loops, LoopKind kind) {
    constexpr std::array kWords{"serial", "parallel",   "vectorize",
                                "unroll", "gpu_blocks", "gpu_threads"};
    for (const std::string& loop : loops) {
      stage_.mark(loop, kind);
      say(kWords.at(static_cast<std::size_t>(kind)), {loop});
    }
  }

  void rename(const std::string& from, const std::string& to) {
    stage_.rename(from, to);
    say("rename", {from, to});
  }

  /// The inner one keeps its name.
  void fuse(const std::string& inner, const std::string& outer) {
    stage_.fuse(inner, outer, inner);
    say("fuse", {inner, outer, inner});
  }

  void atomic() {
    stage_.makeAtomic(false);
    say("atomic", {});
  }

  void singleThread() {
    stage_.runOnOneThread();
    say("gpu_single_thread", {});
  }

private:
  void say(std::string_view directive, Names loops, const std::string& more = "") {
    for (std::string& loop : loops) {
      const auto& dimensions = function_.dimensions;
      const auto& domain = function_.stages[index_].domain.variables;
      if (const auto d = std::ranges::find(dimensions, loop, &Function::Dimension::name);
          d != dimensions.end())
        loop = cat("v[", d - dimensions.begin(), "]");
      else if (const auto r = std::ranges::find(domain, loop, &Domain::Variable::name);
               r != domain.end())
        loop = cat("f.rvars(", index_ - 1, ")[", r - domain.begin(), "]");
      else
        loop = cat("Var(\"", loop, "\")");
    }
    out_ += cat("  f", index_ > 0 ? cat(".update(", index_ - 1, ")") : "", ".", directive, "(",
                join(loops), more, ");\n");
  }

  const Function& function_;
  int index_;
  Stage stage_;
  std::string& out_;
};

} // namespace cw::pipeline
