// compute_with: stages that do not depend on each other share their outer loops.
//
//   produce f: for y below m: A           for y below max(m, n):
//   produce g: for y below n: B     →       if y < m: A
//                                           if y < n: B
#include "pipeline/lower/passes.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

std::string stageOf(const Graph& graph, const Level& level) {
  return cat(level.function, ".s",
             level.stage < 0 ? std::ssize(graph[level.function].stages) - 1 : level.stage);
}

/// How many loops a stage shares with its partner, if it has the one that was named.
std::optional<std::size_t> depthOf(const Schedule& schedule) {
  if (schedule.partner->loop == kOutermost)
    return 0;
  const int at = schedule.find(schedule.partner->loop);
  return at < 0 ? std::nullopt : std::optional(schedule.loops.size() - at);
}

/// The loop that is all there is in a block, with the guards around it moved inside.
Statement* onlyLoop(Block& block) {
  if (block.size() != 1 || block[0].kind == Kind::For)
    return block.size() == 1 ? block.data() : nullptr;
  if (block[0].kind != Kind::If || !block[0].otherwise.empty() || !onlyLoop(block[0].body))
    return nullptr;
  Statement loop = std::move(block[0].body[0]);
  loop.body = {branch(block[0].exprs[0], std::move(loop.body))};
  block = {std::move(loop)};
  return block.data();
}

void adopt(Block& block, const std::string& from, const std::string& to) {
  for (Statement& s : block) {
    if (s.kind == Kind::For && s.stage == from)
      s.stage = to;
    adopt(s.body, from, to);
  }
}

/// Returns whether all `depth` loops could be shared.
bool fuse(Block& first, Block second, std::size_t depth) {
  Statement* a = depth > 0 ? onlyLoop(first) : nullptr;
  Statement* b = depth > 0 ? onlyLoop(second) : nullptr;
  if (!a || !b || a->loop != b->loop) {
    first = {branch(boolean(true), std::move(first)), branch(boolean(true), std::move(second))};
    return depth == 0;
  }
  const Expr index = variable(a->name);
  rewriteAll(b->body,
             [&](const Expr& e) { return e->op == Op::Var && e->name == b->name ? index : e; });
  adopt(b->body, b->stage, a->stage);
  a->body = {branch(index < a->exprs[0], std::move(a->body))};
  a->exprs[0] = max(a->exprs[0], b->exprs[0]);
  return fuse(a->body, {branch(index < b->exprs[0], std::move(b->body))}, depth - 1);
}

class Group {
public:
  Group(const Graph& graph, Block& produces) {
    for (Statement& produce : produces) {
      const Function& function = graph[produce.name];
      for (std::size_t i = 0; i < function.stages.size(); ++i) {
        const Schedule& schedule = function.stages[i].schedule;
        stages_.push_back({produce.body[i].stage,
                           schedule.partner ? stageOf(graph, *schedule.partner) : "", i == 0,
                           &schedule, std::move(produce.body[i].body)});
      }
    }
  }

  Block run() {
    std::ranges::for_each(stages_, [&](Member& stage) { keepApart(stage); });
    for (Member& stage : stages_)
      place(leaderOf(stage));
    return std::move(out_);
  }

private:
  struct Member {
    std::string name, partner;
    bool isFirst;
    const Schedule* schedule;
    Block body;
    int visits = 0; ///< 1 while what must precede it is placed, and then 2.
  };

  Member& leaderOf(Member& stage) {
    Member* at = &stage;
    for (std::size_t steps = 0; steps < stages_.size(); ++steps) {
      const auto partner = std::ranges::find(stages_, at->partner, &Member::name);
      if (partner == stages_.end())
        return *at;
      at = &*partner;
    }
    refuse(stage.schedule->partner->location, "stages are computed with each other in a circle");
  }

  /// Two stages of one function may cut their loops differently, so they never share any.
  void keepApart(Member& stage) {
    for (Member* earlier = &stage; !stage.partner.empty() && !earlier->isFirst;) {
      if (&leaderOf(*--earlier) != &leaderOf(stage))
        continue;
      warn(stage.schedule->partner->location,
           cat("'", stage.name, "' shares no loops with '", stage.partner, "', since '",
               earlier->name, "' does"));
      stage.partner.clear();
    }
  }

  void place(Member& leader) {
    if (leader.visits == 1)
      refuse("compute_with would run the stages of a function out of order, at '", leader.name,
             "'");
    if (leader.visits == 2)
      return;
    leader.visits = 1;
    for (Member& stage : stages_)
      if (&leaderOf(stage) == &leader && !stage.isFirst)
        place(leaderOf(*(&stage - 1)));
    leader.visits = 2;
    append(out_, gather(leader));
  }

  /// Those that share the most loops come first, since sharing fewer divides the rest.
  Block gather(Member& stage) {
    std::multimap<std::size_t, Member*, std::greater<>> followers;
    for (Member& other : stages_)
      if (other.partner == stage.name)
        followers.emplace(*depthOf(*other.schedule), &other);
    for (const auto& [depth, other] : followers)
      if (!fuse(stage.body, gather(*other), depth))
        warn(other->schedule->partner->location,
             cat("'", other->name, "' shares fewer loops with '", stage.name,
                 "' than was asked: they differ, or other functions are computed in them"));
    return std::move(stage.body);
  }

  std::vector<Member> stages_;
  Block out_;
};

} // namespace

/// Gives the functions of a group a common name, and makes them neighbours in the order.
void groupPartners(Graph& graph) {
  bool isAny = false;
  for (auto& [name, function] : graph.functions)
    function.group = name;
  for (auto& [name, function] : graph.functions)
    for (const Definition& stage : function.stages) {
      const std::optional<Level>& partner = stage.schedule.partner;
      if (!partner)
        continue;
      const auto found = graph.functions.find(partner->function);
      const auto placeOf = [](const Function& f) {
        return std::tie(f.computeLevel->kind, f.computeLevel->function, f.computeLevel->loop);
      };
      if (found == graph.functions.end() || found->first == name || found->second.external ||
          placeOf(found->second) != placeOf(function) || !depthOf(stage.schedule))
        refuse(partner->location, "'", name, "' can be computed with '", partner->function,
               "' only if that is another function at the same level, and both have the loop '",
               partner->loop, "'");
      for (const Function* member : {&function, &found->second})
        if (member->isMemoised)
          refuse(partner->location, "'", member->name, "' is memoized, so it cannot share loops");
      for (const std::string old = function.group; auto& [other, member] : graph.functions)
        member.group = member.group == old ? found->second.group : member.group;
      isAny = true;
    }
  if (!isAny)
    return;

  std::vector<std::string> order;
  std::map<std::string, bool> isPlaced;
  const std::function<void(const std::string&)> place = [&](const std::string& name) {
    const std::string& group = graph[name].group;
    if (const auto [state, isNew] = isPlaced.emplace(group, false); !isNew) {
      if (!state->second)
        refuse(graph[name].location, "'", name, "' is computed with a function that needs it");
      return;
    }
    std::vector<std::string> members = graph.order;
    std::erase_if(members, [&](const std::string& each) { return graph[each].group != group; });
    for (const std::string& member : members)
      std::ranges::for_each(calleesOf(graph[member]), place);
    order.insert(order.end(), members.begin(), members.end());
    isPlaced[group] = true;
  };
  std::ranges::for_each(graph.outputs, place);
  graph.order = std::move(order);
}

void fuseStages(const Graph& graph, Block& body) {
  Block out;
  Block run;
  const auto finish = [&] {
    if (run.size() > 1) {
      Block fused = Group(graph, run).run();
      for (Statement& produce : run) {
        produce.body = std::move(fused);
        fused = {std::move(produce)};
      }
      run = std::move(fused);
    }
    append(out, std::exchange(run, {}));
  };
  for (Statement& s : body) {
    fuseStages(graph, s.body);
    fuseStages(graph, s.otherwise);
    const bool isFunction = s.kind == Kind::Realise || s.kind == Kind::Produce;
    if (!run.empty() && (!isFunction || graph[s.name].group != graph[run[0].name].group))
      finish();
    (s.kind == Kind::Produce ? run : out).push_back(std::move(s));
  }
  finish();
  body = std::move(out);
}

} // namespace cw::pipeline
