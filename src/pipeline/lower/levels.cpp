// Gives every function one place, by copying those that would need several.
//
// A function with updates cannot be inlined, so each caller gets its own in its innermost loop.
// Likewise, each side of a compute_with gets what is computed in their common loops, and each copy
// gets what was computed inside its original.
#include "pipeline/lower/passes.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

void renameCalls(Definition& stage, const std::string& from, const std::string& to) {
  forEachExpr(stage, [&](Expr& e) {
    e = rewrite(e, [&](const Expr& node) {
      const bool matches = node->op == Op::Call && node->name == from;
      return matches ? make(Op::Call, node->type, node->args, node->value, to) : node;
    });
  });
}

void checkLevel(const Graph& graph, const Function& function, const Level& level) {
  if (level.kind != Level::Kind::Loop)
    return;
  const auto host = graph.functions.find(level.function);
  if (host == graph.functions.end())
    refuse(level.location, "'", function.name, "' is placed in a loop of '", level.function,
           "', which is inlined or is not part of the pipeline");
  const std::function<bool(const Schedule&)> hasLoop = [&](const Schedule& schedule) {
    return level.loop == kOutermost || schedule.find(level.loop) >= 0 ||
           std::ranges::any_of(schedule.specialisations, hasLoop);
  };
  if (std::ranges::none_of(host->second.stages, hasLoop, &Definition::schedule))
    refuse(level.location, "'", function.name, "' is placed in the loop '", level.loop, "' of '",
           level.function, "', which has no such loop");
  if (std::ranges::find(graph.order, level.function) <=
      std::ranges::find(graph.order, function.name))
    refuse(level.location, "'", function.name, "' is placed in a loop of '", level.function,
           "', which does not use it");
}

class Settler {
public:
  explicit Settler(Graph& graph) : graph_(graph) {
    for (const auto& [name, function] : graph.functions)
      kin_[name] = name;
    for (const auto& [name, function] : graph.functions)
      for (const Definition& stage : function.stages)
        if (const std::optional<Level>& partner = stage.schedule.partner;
            partner && kin_.contains(partner->function))
          for (const std::string old = kin_[name]; auto& [other, kin] : kin_)
            kin = kin == old ? kin_[partner->function] : kin;
  }

  void run() {
    for (const std::string& name : std::views::reverse(graph_.order)) {
      Function& function = graph_.functions.at(name);
      if (function.computeLevel->kind == Level::Kind::Inline)
        placeInCallers(function);
      else if (kin_.contains(function.computeLevel->function))
        placeInHosts(function);
    }
    for (auto& [name, function] : graph_.functions)
      for (Definition& stage : function.stages)
        partFromMoved(function, stage.schedule.partner);
  }

private:
  using Caller = std::pair<Function*, int>; ///< With its stage.

  std::vector<Caller> callersOf(const std::string& name) {
    std::vector<Caller> callers;
    for (auto& [other, caller] : graph_.functions)
      for (int stage = 0; other != name && stage < std::ssize(caller.stages); ++stage)
        if (std::ranges::count(calleesOf(caller.stages[stage]), name))
          callers.emplace_back(&caller, stage);
    return callers;
  }

  Function& copyFor(const Function& function, const std::vector<Caller>& callers) {
    Function copy = function;
    copy.name = cat(function.name, "$copy", ++copies_);
    copy.computeLevel = std::make_shared<Level>(*function.computeLevel);
    copy.storeLevel = std::make_shared<Level>(*function.storeLevel);
    for (Definition& stage : copy.stages)
      renameCalls(stage, function.name, copy.name);
    for (const auto& [caller, stage] : callers)
      renameCalls(caller->stages[stage], function.name, copy.name);
    kin_[copy.name] = kin_[function.name];
    return graph_.functions.emplace(copy.name, copy).first->second;
  }

  void placeInCallers(Function& function) {
    for (const Caller& caller : callersOf(function.name)) {
      const bool isFirst = function.computeLevel->kind == Level::Kind::Inline;
      Function& own = isFirst ? function : copyFor(function, {caller});
      *own.computeLevel = {Level::Kind::Innermost, caller.first->name, "", caller.second,
                           function.location};
    }
  }

  /// The one of the host's kin that `name` is, or is computed inside; or else the host.
  std::string hostAround(std::string name, const std::string& host) {
    // Levels have not been checked yet, so they may go round in a circle.
    for (std::size_t steps = 0; steps < kin_.size() && kin_.contains(name); ++steps) {
      if (kin_[name] == kin_[host])
        return name;
      name = graph_[name].computeLevel->function;
    }
    return host;
  }

  void placeInHosts(Function& function) {
    const std::string named = function.computeLevel->function;
    std::map<std::string, std::vector<Caller>> hosts;
    for (const Caller& caller : callersOf(function.name))
      hosts[hostAround(caller.first->name, named)].push_back(caller);
    const bool staysPut = hosts.erase(named) != 0;
    // If the original moves, it does so last, when all copies have been made from it.
    for (std::size_t left = hosts.size(); const auto& [host, callers] : hosts) {
      Function& own = --left == 0 && !staysPut ? function : copyFor(function, callers);
      for (Level* level : {own.computeLevel.get(), own.storeLevel.get()})
        if (level->function == named)
          *level = {Level::Kind::Loop, host, level->loop, -1, level->location};
      moved_.insert(own.name);
    }
  }

  void partFromMoved(const Function& function, std::optional<Level>& partner) const {
    if (!partner || (!moved_.contains(function.name) && !moved_.contains(partner->function)) ||
        !kin_.contains(partner->function) ||
        graph_[partner->function].computeLevel->function == function.computeLevel->function)
      return;
    warn(partner->location, cat("'", function.name, "' shares no loops with '", partner->function,
                                "', since they are computed for different stages"));
    partner.reset();
  }

  Graph& graph_;
  std::map<std::string, std::string> kin_; ///< Equal for partners, and for copies.
  std::set<std::string> moved_;
  int copies_ = 0;
};

} // namespace

void settleLevels(Graph& graph) {
  Settler(graph).run();
  graph.sort();
  for (const auto& [name, function] : graph.functions) {
    checkLevel(graph, function, *function.computeLevel);
    checkLevel(graph, function, *function.storeLevel);
  }
}

} // namespace cw::pipeline
