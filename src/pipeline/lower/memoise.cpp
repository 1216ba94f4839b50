// memoize: a function's values are looked up before anything else in its block is computed, so that
// skipStages can then drop the producers that only it needed.
//
//   produce g                  realize f
//   realize f            →     let f.missing = !recall(key, f)
//   produce f: A               produce g
//                              produce f: if f.missing: A; remember(key, f)
#include "pipeline/lower/passes.hpp"
#include "pipeline/lower/regions.hpp"

#include <algorithm>
#include <span>

namespace cw::pipeline {
namespace {

constexpr Type kWord = Halide::UInt(64);

Expr wordOf(const Expr& e) {
  return cast(kWord, e->type.is_int_or_uint()
                         ? e
                         : make(Op::Reinterpret, Halide::UInt(e->type.bits()), {e}));
}

/// Adds the functions that `name` needs, directly or not.
void addProducers(const Graph& graph, const std::string& name, std::set<std::string>& found) {
  for (const std::string& callee : calleesOf(graph[name]))
    if (found.insert(callee).second)
      addProducers(graph, callee, found);
}

void forEachDefining(const Function& function, const std::function<void(const Expr&)>& action) {
  forEachExpr(const_cast<Function&>(function), [&](Expr& e) {
    if (e && &e != &function.evictionKey)
      action(e);
  });
}

/// Tells apart functions of one name in different programs' libraries.
Id identityOf(const Graph& graph, const Function& function) {
  std::set<std::string> all{function.name};
  addProducers(graph, function.name, all);
  Exprs parts{text(cat(function.origin, graph.isStrict))};
  for (const std::string& name : all) {
    forEachDefining(graph[name], [&](const Expr& e) { parts.push_back(e); });
    if (const std::optional<External>& external = graph[name].external)
      parts.push_back(text(external->name + external->constants + external->source));
  }
  return make(Op::Packet, kInt, parts)->id;
}

/// Finds the scalars that a function's values depend on. An Image with no operands stands for the
/// contents of a buffer.
class KeyFinder {
public:
  KeyFinder(const Graph& graph, const Function& function) : graph_(graph), function_(function) {
    const Id identity = identityOf(graph, function);
    for (const std::uint64_t half : {identity.low, identity.high})
      key.push_back(constant(kWord, static_cast<std::int64_t>(half)));
    add(function);
  }

  Exprs key;

private:
  static bool isFixed(const Expr& e) {
    return !e->readsMemory && !contains(e, [](const Expr& node) {
      return node->op == Op::Packet || (node->op == Op::Var && !node->referent);
    });
  }

  void add(const Function& function) {
    if (functions_.insert(function.name).second)
      forEachDefining(function, [&](const Expr& e) { add(e); });
  }

  void add(const Expr& e) {
    if (!seen_.insert(e->id).second)
      return;
    if (e->op == Op::Tag) {
      for (const Expr& each : std::span(e->args).subspan(e->args.size() > 1 ? 1 : 0))
        isFixed(each) ? key.push_back(each) : add(each);
      return;
    }
    const auto* parameter = dynamic_cast<const Parameter*>(e->referent.get());
    if (e->op == Op::Call)
      add(graph_[e->name]);
    else if (e->op == Op::Image && buffers_.insert(e->name).second)
      key.push_back(make(Op::Image, e->type, {}, 0, e->name));
    else if (e->op == Op::Var && parameter && !e->type.is_handle())
      key.push_back(e);
    else if (e->op == Op::Var && parameter && !parameter->value)
      refuse(function_.location, "'", function_.name, "' is memoized, but depends on the handle '",
             parameter->label, "'; say what it stands for with memoize_tag");
    for (const Expr& arg : e->args)
      add(arg);
  }

  const Graph& graph_;
  const Function& function_;
  std::set<std::string> functions_;
  std::set<std::string> buffers_;
  IdSet seen_;
};

class Memoiser {
public:
  explicit Memoiser(const Graph& graph) : graph_(graph) {}

  /// `outside` has the functions whose regions are already named.
  void walk(Block& block, std::set<std::string> outside, bool inKernel) {
    for (const Statement& s : block)
      if (s.kind == Kind::Produce)
        outside.insert(s.name);
    Block before;
    Block rest;
    for (Statement& s : block) {
      for (Block* inner : {&s.body, &s.otherwise})
        walk(*inner, outside, inKernel || isGpuLoop(s));
      const bool isFunction = s.kind == Kind::Realise || s.kind == Kind::Produce;
      if (!isFunction || !graph_[s.name].isMemoised) {
        (isFunction || !rest.empty() ? rest : before).push_back(std::move(s));
      } else if (s.kind == Kind::Produce) {
        rest.push_back(remember(std::move(s)));
      } else {
        const Function& function = graph_[s.name];
        if (inKernel)
          refuse(function.location, "'", s.name, "' cannot be memoized inside a GPU kernel");
        before.push_back(std::move(s));
        recall(function, outside, before);
      }
    }
    append(before, std::move(rest));
    block = std::move(before);
  }

  std::map<std::string, Expr> digests; ///< To be worked out once, at the start.

private:
  static Expr missing(const Function& function) {
    return variable(function.name + ".memo.missing", kBool);
  }

  static Exprs entry(const Function& function, int element) {
    return {descriptor(function.name + ".memo.key", kWord), element,
            descriptor(function.bufferName(element), function.types[element])};
  }

  Exprs keyOf(const Function& function, const std::set<std::string>& outside) {
    Exprs key = function.memoKey;
    for (Expr& e : key) {
      if (e->op != Op::Image)
        continue;
      digests[e->name + ".digest"] =
          runtimeCall("crosswarp_digest_v1", {descriptor(e->name, e->type)}, kWord);
      e = variable(e->name + ".digest", kWord);
    }
    // Where a consumer rounds its loop up, what lies past a producer's region is not meaningful.
    std::set<std::string> bounded{function.name};
    if (function.computeLevel->kind != Level::Kind::Root)
      addProducers(graph_, function.name, bounded);
    for (const std::string& name : bounded) {
      const std::size_t last = std::max<std::size_t>(graph_[name].stages.size(), 1) - 1;
      for (const Interval& range : outside.contains(name) ? namedRegion(graph_[name], last) : Box())
        key.insert(key.end(), {range.min, range.max});
    }
    return key;
  }

  void recall(const Function& function, const std::set<std::string>& outside, Block& out) {
    const Exprs key = keyOf(function, outside);
    const std::string name = entry(function, 0)[0]->name;
    const int size = static_cast<int>(key.size());
    out.push_back({.kind = Kind::Allocate,
                   .name = name,
                   .exprs = {constant(kWord, 0), constant(kLong, size), 0, size, 1}});
    for (int i = 0; i < size; ++i)
      out.push_back(
          {.kind = Kind::Store, .exprs = {make(Op::Load, kWord, {i}, 0, name), wordOf(key[i])}});
    Exprs found;
    for (int element = 0; element < std::ssize(function.types); ++element)
      found.push_back(equal(runtimeCall("crosswarp_recall_v1", entry(function, element)), 1));
    out.push_back(let(missing(function)->name, negation(allOf(found))));
  }

  [[nodiscard]] Statement remember(Statement produce) const {
    const Function& function = graph_[produce.name];
    const Expr& eviction = function.evictionKey;
    for (int element = 0; element < std::ssize(function.types); ++element) {
      Exprs args = entry(function, element);
      args.insert(args.end(), {eviction ? 1 : 0, wordOf(eviction ? eviction : 0)});
      produce.body.push_back(evaluate(runtimeCall("crosswarp_remember_v1", args)));
    }
    produce.body = {branch(missing(function), std::move(produce.body))};
    return produce;
  }

  const Graph& graph_;
};

bool isAnyMemoised(const Graph& graph) {
  return std::ranges::any_of(graph.functions,
                             [](const auto& entry) { return entry.second.isMemoised; });
}

} // namespace

void findMemoKeys(Graph& graph) {
  for (auto& [name, function] : graph.functions) {
    if (!function.isMemoised)
      continue;
    if (graph.isOutput(name))
      refuse(function.location, "'", name,
             "' is an output, so it cannot be memoized; copy it to another");
    if (function.isPure() && function.computeLevel->kind == Level::Kind::Inline)
      refuse(function.location, "'", name,
             "' is inlined, so it has no values to memoize; give it compute_root or compute_at");
    function.memoKey = KeyFinder(graph, function).key;
  }
}

void memoise(const Graph& graph, Block& body) {
  if (!isAnyMemoised(graph))
    return;
  Memoiser memoiser(graph);
  memoiser.walk(body, {}, false);
  for (const auto& [name, digest] : memoiser.digests)
    body.insert(body.begin(), let(name, digest));
}

} // namespace cw::pipeline
