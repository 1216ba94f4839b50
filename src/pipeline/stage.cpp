#include "pipeline/stage.hpp"

#include "pipeline/reduction.hpp"

#include <algorithm>

namespace cw::pipeline {

Stage::Stage(FunctionPtr function, int index, std::vector<int> path, Location location)
    : function_(std::move(function)), index_(index), path_(std::move(path)), location_(location) {
  if (function_->external ? function_->external->isKernel() : !function_->isDefined())
    refuse(location_, "'", function_->name, "' has no loops to schedule: it is ",
           function_->external ? "a kernel" : "not defined yet");
  noteEdit();
}

Schedule& Stage::schedule() {
  Schedule* chosen = function_->external ? &function_->external->schedule : &definition().schedule;
  for (const int step : path_)
    chosen = &chosen->specialisations.at(step);
  return *chosen;
}

int Stage::position(const std::string& name) {
  const int found = schedule().find(name);
  if (found < 0) {
    std::vector<std::string> names;
    for (const Loop& each : schedule().loops)
      names.push_back(each.name);
    refuse(location_, "'", this->name(), "' has no loop '", name, "'; it has: ", join(names));
  }
  return found;
}

Loop& Stage::loop(const std::string& name) {
  return schedule().loops[position(name)];
}

Loop Stage::derive(Loop from, const std::string& name) {
  if (schedule().find(name) >= 0 && name != from.name)
    refuse(location_, "'", this->name(), "' already has a loop '", name, "'");
  from.name = name;
  from.id = cat(name, ".", schedule().derived++);
  return from;
}

void Stage::split(const std::string& whole, const std::string& outer, const std::string& inner,
                  const Expr& factor, TailStrategy tail) {
  const int at = position(whole);
  const Loop old = schedule().loops[at];
  if (outer == inner)
    refuse(location_, "the two parts of a split are both named '", inner, "'");
  if (!factor || !kInt.can_represent(factor->type) || asInteger(factor).value_or(1) < 1)
    refuse(location_, "'", whole, "' of '", name(), "' is split by ", factor,
           ", which is not a positive int32");
  if (!parameterised(factor))
    refuse(location_, "a split's factor may depend only on parameters, but it is ", factor);
  if (index_ > 0 && tail == TailStrategy::ShiftInwards)
    refuse(location_, "ShiftInwards would apply '", name(), "' twice to some points");
  if (old.isRVar && tail == TailStrategy::RoundUp)
    refuse(location_, "RoundUp would take '", whole, "' of '", name(), "' outside its RDom");

  Loop outerLoop = derive(old, outer);
  outerLoop.isInCall = false;
  const Loop innerLoop = derive(old, inner);
  schedule().loops[at] = outerLoop;
  schedule().loops.insert(schedule().loops.begin() + at, innerLoop);
  schedule().splits.push_back(
      {old.id, outerLoop.id, innerLoop.id, cast(kInt, parameterised(factor)), tail});
}

void Stage::fuse(const std::string& inner, const std::string& outer, const std::string& fused) {
  const Loop first = loop(inner);
  const Loop second = loop(outer);
  if (inner == outer)
    refuse(location_, "'", inner, "' cannot be fused with itself");
  // The fused loop takes the inner one's place, which may change the order of a reduction.
  std::vector<std::string> order;
  for (const Loop& each : schedule().loops) {
    if (each.name != outer)
      order.push_back(each.name);
    if (each.name == inner)
      order.push_back(outer);
  }
  reorder(order);
  Loop both = derive(fused == outer ? second : first, fused);
  both.kind = first.kind;
  both.reduces = first.reduces || second.reduces;
  both.isRVar = first.isRVar || second.isRVar;
  both.isInCall = first.isInCall && second.isInCall;
  if (both.reduces && !first.reduces)
    both.kind = second.kind;
  loop(inner) = both;
  std::erase_if(schedule().loops, [&](const Loop& each) { return each.id == second.id; });
  schedule().splits.push_back({both.id, second.id, first.id, {}});
}

void Stage::rename(const std::string& from, const std::string& to) {
  loop(from).name = derive(loop(from), to).name;
}

void Stage::reorder(const std::vector<std::string>& names) {
  std::vector<int> places;
  for (const std::string& each : names) {
    if (std::ranges::count(names, each) > 1)
      refuse(location_, "'", each, "' appears twice in a reorder of '", name(), "'");
    places.push_back(position(each));
  }
  std::ranges::sort(places);
  std::vector<Loop> loops = schedule().loops;
  for (std::size_t i = 0; i < names.size(); ++i)
    loops[places[i]] = loop(names[i]);

  const auto reducing = [](const std::vector<Loop>& list) {
    std::vector<std::string> found;
    for (const Loop& each : list)
      if (each.reduces)
        found.push_back(each.name);
    return found;
  };
  if (reducing(loops) != reducing(schedule().loops))
    requireAnyOrder("reordering " + join(reducing(loops)));
  schedule().loops = std::move(loops);
}

void Stage::mark(const std::string& name, LoopKind kind) {
  Loop& marked = loop(name);
  if (marked.reduces && kind != LoopKind::Serial && kind != LoopKind::Unrolled &&
      !schedule().isAtomic && !schedule().allowsRaces)
    refuse(location_, "the iterations of '", name, "' in '", this->name(),
           "' may race if they run together; use rfactor, or call atomic() first");
  marked.kind = kind;
  marked.isInCall = false;
}

void Stage::requireAnyOrder(const std::string& change) {
  const auto varies = [&](const Expr& value) {
    return contains(value, [&](const Expr& e) {
      return (e->op == Op::Call && e->name == function_->name) || e->op == Op::Packet ||
             (e->op == Op::Var &&
              std::ranges::count(definition().domain.variables, e->name, &Domain::Variable::name));
    });
  };
  if (std::ranges::any_of(definition().values, varies) && !commutes(*function_, definition()))
    refuse(location_, change, " would change the result of '", name(),
           "', which is not an associative and commutative reduction");
}

void Stage::makeAtomic(bool trusted) {
  if (index_ > 0 && !trusted)
    requireAnyOrder("atomic()");
  schedule().isAtomic = index_ > 0;
}

void Stage::runOnOneThread() {
  const Loop single = derive({.kind = LoopKind::GpuThread}, "#single");
  schedule().loops.push_back(single);
  schedule().splits.push_back({.inner = single.id, .factor = 1});
}

int Stage::specialise(const Expr& given) {
  const Expr condition = parameterised(given);
  if (!condition || !condition->type.is_bool())
    refuse(location_, "'", name(), "' can be specialised only on a bool made of parameters");
  std::vector<Schedule>& list = schedule().specialisations;
  const auto found = std::ranges::find_if(
      list, [&](const Schedule& each) { return same(each.condition, condition); });
  if (found != list.end())
    return static_cast<int>(found - list.begin());
  Schedule copy = schedule();
  copy.specialisations.clear();
  copy.failure.reset();
  copy.condition = condition;
  list.push_back(std::move(copy));
  return static_cast<int>(list.size() - 1);
}

} // namespace cw::pipeline
