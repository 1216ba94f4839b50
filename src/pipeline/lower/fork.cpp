// async: a function runs beside a neighbour in its block, if neither needs the other.
//
//   produce f (async)          parallel fork below 2:
//   produce g            →       if fork == 0: produce f
//                                if fork == 1: produce g
#include "pipeline/lower/passes.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

bool needs(const Statement& s, const Block& earlier) {
  std::set<std::string> produced;
  forEach(earlier, [&](const Statement& each) {
    if (each.kind == Kind::Produce)
      produced.insert(each.name);
  });
  bool isFound = false;
  forEachNode(s.body, [&](const Expr& e) {
    isFound |= (e->op == Op::Call || e->op == Op::Descriptor) && produced.contains(e->name);
  });
  return isFound;
}

void fork(const Graph& graph, Block& block, std::set<std::string>& forked) {
  Block out;
  Block tasks;
  const auto join = [&] {
    if (tasks.size() > 1) {
      Statement loop{.kind = Kind::For,
                     .name = tasks[0].name + ".async.fork",
                     .exprs = {static_cast<int>(tasks.size())},
                     .loop = LoopKind::Parallel,
                     .mayPartition = false};
      for (Statement& task : tasks) {
        forked.insert(task.name);
        loop.body.push_back(branch(equal(variable(loop.name), static_cast<int>(loop.body.size())),
                                   {std::move(task)}));
      }
      tasks = {std::move(loop)};
    }
    append(out, std::exchange(tasks, {}));
  };
  for (Statement& s : block) {
    fork(graph, s.body, forked);
    fork(graph, s.otherwise, forked);
    const auto waits = [&](const Statement& task) { return !graph[task.name].isAsync; };
    if (!tasks.empty() && s.kind != Kind::Realise &&
        (s.kind != Kind::Produce || (waits(s) && std::ranges::any_of(tasks, waits)) ||
         needs(s, tasks)))
      join();
    (s.kind == Kind::Produce ? tasks : out).push_back(std::move(s));
  }
  join();
  block = std::move(out);
}

} // namespace

void forkAsyncStages(const Graph& graph, Block& body) {
  std::set<std::string> forked;
  fork(graph, body, forked);
  for (const auto& [name, function] : graph.functions)
    if (function.isAsync && !forked.contains(name))
      warn(function.location, cat("async() has no effect on '", name,
                                  "', since the next stage needs it; see ring_buffer()"));
}

} // namespace cw::pipeline
