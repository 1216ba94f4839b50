// Builds the loops of each stage from the outside in. Inside each loop stand the functions that are
// computed there, over the regions that the rest of the loop needs.
//
//   f.compute_at(g, y)    →    for g.y:
//                                let f.y.min = g.y - 1 ...
//                                realize f
//                                produce f: ...
//                                for g.x: g(x, y) = f(x, y - 1) + f(x, y + 1)
#include "pipeline/lower/regions.hpp"
#include "pipeline/lower/sliding.hpp"
#include "pipeline/lower/splits.hpp"

#include <algorithm>
#include <ranges>

namespace cw::pipeline {
namespace {

/// One stage under one of its schedules. A place in it is the index of the loop that directly
/// encloses it: kInnermost is beside the store itself, and the number of loops is outside them all.
struct Host {
  const Function& function;
  std::size_t stage;
  const Schedule& schedule;
  Iteration iteration;
  std::vector<std::pair<std::string, std::string>> sliding; ///< (loop, function) not yet stored.
};

constexpr int kInnermost = -1;

Statement realise(const std::string& function, const std::string& foldKey = {}) {
  return {.kind = Kind::Realise, .name = function, .stage = foldKey};
}

class Builder {
public:
  explicit Builder(const Graph& graph) : graph_(graph) {
    // A kernel sees its buffers as dense, and a C stage in a loop was asked about no more than is
    // needed, so nothing may make their regions larger.
    guardsAll_ = std::ranges::any_of(graph.functions, [](const auto& entry) {
      const Function& f = entry.second;
      return f.external && (f.external->isKernel() || f.computeLevel->kind != Level::Kind::Root);
    });
  }

  Nest build() {
    nest_.body = rootRegions(graph_);
    nest_.regionCount = nest_.body.size();
    for (const std::string& name : graph_.order) {
      if (graph_[name].computeLevel->kind != Level::Kind::Root)
        continue;
      if (!graph_.isOutput(name))
        nest_.body.push_back(realise(name));
      nest_.body.push_back(produce(graph_[name]));
    }
    return std::move(nest_);
  }

private:
  static std::optional<int> placeOf(const Level& level, const Host& host) {
    if (level.function != host.function.name ||
        (level.stage >= 0 && level.stage != static_cast<int>(host.stage)))
      return std::nullopt;
    if (level.kind == Level::Kind::Innermost)
      return kInnermost;
    if (level.loop == kOutermost)
      return static_cast<int>(host.schedule.loops.size());
    const int found = host.schedule.find(level.loop);
    return found < 0 ? std::nullopt : std::optional(found);
  }

  [[nodiscard]] bool isInside(const Function& function, const Host& host, int place) const {
    const Level& level = *function.computeLevel;
    if (level.kind == Level::Kind::Root)
      return false;
    if (level.function != host.function.name)
      return isInside(graph_[level.function], host, place);
    return placeOf(level, host).value_or(place + 1) <= place;
  }

  /// The serial loops around `place` that the function's storage outlives.
  static std::vector<std::string> loopsWithinStorage(const Function& function, const Host& host,
                                                     int place) {
    const Level& store = *function.storeLevel;
    std::vector<std::string> loops;
    if (store.kind == Level::Kind::Inline || place == kInnermost)
      return loops;
    const int count = static_cast<int>(host.schedule.loops.size());
    const int end = store.kind == Level::Kind::Root ? count : placeOf(store, host).value_or(count);
    if (end < place)
      refuse(store.location, "'", function.name, "' is stored in the loop '", store.loop,
             "', inside the loop in which it is computed");
    for (int i = place; i < end; ++i) {
      const LoopKind kind = host.schedule.loops[i].kind;
      if (kind != LoopKind::Serial && kind != LoopKind::Unrolled)
        break;
      loops.push_back(host.iteration.loops[i]);
    }
    return loops;
  }

  /// What is computed at `place`, to stand before the loops inside it.
  Block producers(Host& host, int place, const Intervals& ranges) {
    std::vector<const Function*> inside; // Consumers first.
    bool isAnyHere = false;
    bool maySlide = true;
    const auto isHere = [&](const Function& function) {
      return placeOf(*function.computeLevel, host) == place;
    };
    for (const std::string& name : std::views::reverse(graph_.order)) {
      if (const Function& function = graph_[name]; isInside(function, host, place)) {
        inside.push_back(&function);
        isAnyHere |= isHere(function);
        // A C stage's answers hide what they depend on, and a ring has its own use for storage.
        maySlide &= !function.external && !function.ring;
        // Points that only rounding adds may be computed from what was never written.
        for (const Function::Dimension& d : function.dimensions)
          maySlide &= !d.modulus && (d.min || !d.extent);
      }
    }
    if (!isAnyHere)
      return {};
    while (!isHere(*inside.back()))
      inside.pop_back();

    // `whole` ignores sliding. `fresh` follows it, and is kept only once the two differ.
    Needs whole(graph_, false);
    whole.addStage(host.function, host.stage, ranges);
    std::optional<Needs> fresh;
    Block regions;
    Block work;
    for (const Function* function : inside) {
      const std::string& name = function->name;
      if (!whole.has(name))
        continue;
      const bool here = isHere(*function);
      std::vector<Box> all = stageRegions(*function, whole.of(name), here);
      queryExternal(graph_, *function, all[0], false, regions);
      std::vector<Box> now = fresh ? stageRegions(*function, fresh->of(name), here) : all;
      std::optional<Window> window;
      if (here && maySlide)
        window = slide(*function, all, loopsWithinStorage(*function, host, place));
      if (window) {
        now = window->regions;
        fresh = fresh ? fresh : whole;
      }
      if (here) {
        checkBounds(*function, whole.of(name), false, true, regions);
        nameRegions(*function, now, regions);
        work.insert(work.begin(), window ? produce(*function, window->isGuarded, window->isDue)
                                         : produce(*function));
        if (!window)
          work.insert(work.begin(), realise(name));
      }
      if (window) {
        host.sliding.emplace_back(window->loop, name);
        if (window->fold)
          nest_.folds[foldKey(host, name)] = *window->fold;
        now = window->reach;
      }
      if (function == inside.back())
        break;
      whole.addStages(*function, all);
      if (fresh)
        fresh->addStages(*function, now);
    }
    append(regions, std::move(work));
    return regions;
  }

  static std::string foldKey(const Host& host, const std::string& function) {
    return cat(function, " ", reinterpret_cast<std::uintptr_t>(&host.schedule));
  }

  Block innermost(Host& host) {
    const std::string prefix = cat(host.function.name, ".s", host.stage, ".");
    Block block;
    Bindings names;
    Intervals points;
    for (const auto& [name, value] : host.iteration.values) {
      const Expr named = names[name] = variable(cat(prefix, name, ".at"));
      points[name] = {named, named};
      block.push_back(let(named->name, value));
    }
    append(block, producers(host, kInnermost, points));

    Block store = provide(host.function, host.stage, host.schedule, names);
    if (store.empty())
      return {};
    append(block, std::move(store));
    return block;
  }

  Block loops(Host& host) {
    const Iteration& iteration = host.iteration;
    Block block = innermost(host);
    if (block.empty())
      return block;
    Exprs guards = iteration.guards;
    // A guard goes as far out as it can, but never skips a step of a sliding window.
    const auto applyGuards = [&](const std::function<bool(const Expr&)>& test) {
      for (const Expr& guard : guards)
        if (test(guard))
          block = {branch(guard, std::move(block))};
      std::erase_if(guards, test);
    };
    const auto always = [](const Expr&) { return true; };

    Intervals inner;
    for (int place = 0;; ++place) {
      Intervals ranges;
      for (const auto& [name, value] : iteration.values)
        ranges[name] = boundsOf(value, inner);
      Block before = producers(host, place, ranges);
      if (!host.sliding.empty())
        applyGuards(always);
      append(before, std::move(block));
      block = std::move(before);
      if (place == std::ssize(iteration.loops))
        break;

      const std::string& name = iteration.loops[place];
      const Loop& loop = host.schedule.loops[place];
      applyGuards([&](const Expr& guard) { return uses(guard, name); });
      for (const Prefetch& each : host.schedule.prefetches)
        if (const int from = host.schedule.find(each.from); each.at == loop.name && from >= place)
          block.insert(block.begin(), {.kind = Kind::Prefetch,
                                       .name = each.buffer,
                                       .exprs = {each.offset},
                                       .stage = iteration.loops[from]});
      Statement s{.kind = Kind::For,
                  .name = name,
                  .exprs = {iteration.extents[place]},
                  .body = std::exchange(block, {}),
                  .stage = cat(host.function.name, ".s", host.stage),
                  .loop = loop.kind,
                  .isRVar = loop.isRVar,
                  .mayPartition = loop.mayPartition};
      std::erase_if(host.sliding, [&](const auto& entry) {
        if (entry.first == name)
          block.push_back(realise(entry.second, foldKey(host, entry.second)));
        return entry.first == name;
      });
      block.push_back(std::move(s));
      inner[name] = {0, iteration.extents[place] - 1};
    }
    applyGuards(always);
    return block;
  }

  Block specialised(const Function& function, std::size_t stage, const Schedule& schedule,
                    const std::vector<bool>& isGuarded) {
    Host host{function, stage, schedule, applySplits(function, stage, schedule, isGuarded), {}};
    Block block = schedule.failure ? Block{check(boolean(false), halide_error_code_specialize_fail,
                                                 {text(*schedule.failure)})}
                                   : loops(host);
    for (const Schedule& special : std::views::reverse(schedule.specialisations))
      block = {specialisation(special.condition, specialised(function, stage, special, isGuarded),
                              std::move(block))};
    return block;
  }

  Statement produce(const Function& function, std::vector<bool> isGuarded = {},
                    const Expr& isDue = boolean(true)) {
    isGuarded.resize(function.dimensions.size(), guardsAll_);
    Statement s{.kind = Kind::Produce, .name = function.name};
    if (function.external)
      s.body.push_back(callExternal(graph_, function));
    for (std::size_t stage = 0; stage < function.stages.size(); ++stage) {
      s.body.push_back(
          branch(isDue, specialised(function, stage, function.stages[stage].schedule, isGuarded)));
      s.body.back().stage = cat(function.name, ".s", stage);
    }
    return s;
  }

  const Graph& graph_;
  Nest nest_;
  bool guardsAll_ = false;
};

} // namespace

Nest buildLoopNest(const Graph& graph) {
  return Builder(graph).build();
}

} // namespace cw::pipeline
