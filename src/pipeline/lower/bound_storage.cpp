// Finds the box of each buffer that the loops really touch, which tails can make larger than what
// is needed. It sizes each Realise, and is checked against each input and output.
//
// Working outwards, each variable is eliminated in turn and the box simplified, so that min + x
// with x below max - min + 1 gives exactly [min, max].
#include "pipeline/distribute.hpp"
#include "pipeline/lower/passes.hpp"
#include "pipeline/lower/regions.hpp"
#include "pipeline/simplify.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace cw::pipeline {
namespace {

/// The pipeline's arguments are kept apart by stage, so that a message can name it, and by
/// specialisation, so that one which is not taken asks for nothing.
struct Access {
  std::string buffer;
  std::string stage;
  Expr condition = boolean(true); ///< Of parameters alone.

  bool operator<(const Access& other) const {
    return std::tie(buffer, stage, condition->id) <
           std::tie(other.buffer, other.stage, other.condition->id);
  }
};

using Touched = std::map<Access, std::optional<Box>>;

std::optional<Box> hullOf(const std::string& name, const Touched& touched) {
  std::optional<Box> hull;
  for (const auto& [key, box] : touched)
    if (key.buffer == name)
      include(hull, *box);
  return hull;
}

/// The part of a condition that is known in a bounds query, where an input has no shape yet.
Expr knownPartOf(const Graph& graph, const Expr& condition) {
  Exprs parts = conjuncts(condition);
  std::erase_if(parts, [&](const Expr& part) {
    return contains(part, [&](const Expr& e) {
      const auto* given = dynamic_cast<const Parameter*>(e->referent.get());
      return given && (given->value || (given->isBuffer && graph.inputs.contains(given->name)) ||
                       e->name.find(".stride.") != std::string::npos);
    });
  });
  return allOf(parts);
}

/// What is used of an argument by the specialisations that may be taken. If none is, one point.
std::optional<Box> neededOf(const Graph& graph, const std::string& name, const Touched& touched) {
  std::optional<Box> hull = hullOf(name, touched);
  if (!hull || std::ranges::all_of(touched, [&](const auto& entry) {
        return entry.first.buffer != name || isConstant(entry.first.condition, 1);
      }))
    return hull;
  Box needed;
  for (const Interval& range : *hull)
    needed.push_back({range.max, range.min});
  for (const auto& [key, box] : touched) {
    const Expr isRead = knownPartOf(graph, key.condition);
    for (std::size_t d = 0; key.buffer == name && d < needed.size(); ++d) {
      auto& [first, last] = needed[d];
      first = select(isRead, min(first, (*box)[d].min), first);
      last = select(isRead, max(last, (*box)[d].max), last);
    }
  }
  for (Interval& range : needed)
    range.min = min(range.min, range.max);
  return needed;
}

class Sizer {
public:
  explicit Sizer(const Graph& graph) : graph_(graph) {}

  Touched walk(std::span<Statement> block) {
    Touched touched;
    for (Statement& s : std::views::reverse(block)) {
      if (s.kind == Kind::Let) {
        // Outside, an external stage's query has the same name, and covers all those inside.
        if (!s.exprs[0]->type.is_handle())
          eliminate(touched, s.name, boundsOf(s.exprs[0], {}));
      } else if (s.kind == Kind::Prefetch) {
        s = prefetch(s, touched);
      } else if (s.kind == Kind::Realise) {
        size(s, touched);
      } else {
        Touched inner = walk(s.body);
        if (s.kind == Kind::For)
          eliminateLoop(inner, s);
        const Expr choice = s.isSpecialisation ? s.exprs[0] : Expr();
        merge(touched, inner, choice);
        merge(touched, walk(s.otherwise), choice ? negation(choice) : choice);
        addAccesses(s, touched);
      }
    }
    return touched;
  }

  [[nodiscard]] bool isArgument(const std::string& name) const {
    return graph_.inputs.contains(name) || graph_.isOutput(name);
  }

private:
  void merge(Touched& touched, const Touched& part, const Expr& condition) const {
    for (const auto& [key, box] : part) {
      Access access = key;
      if (condition && isArgument(key.buffer))
        access.condition = allOf({condition, key.condition});
      include(touched[access], *box);
    }
  }

  static void eliminate(Touched& touched, const std::string& name, const Interval& range) {
    const Intervals scope{{name, range}};
    for (auto& [key, box] : touched)
      for (Interval& each : *box)
        each = widen(each, scope);
  }

  /// An end that rises in one part and falls in another is bounded loosely, unless the loop's own
  /// range lets the parts cancel first.
  static void eliminateLoop(Touched& touched, const Statement& loop) {
    const Expr index = variable(loop.name);
    Simplifier simplifier;
    simplifier.facts.declare(index);
    simplifier.facts.assume(Linear(0 - index));
    simplifier.facts.assume(Linear(simplifier(index - loop.exprs[0] + 1)));
    simplifier.changed();
    for (auto& [key, box] : touched)
      for (Interval& range : *box)
        for (Expr* end : {&range.min, &range.max})
          if (*end && !neverFalls(*end, loop.name))
            *end = distributed(simplifier(*end));
    eliminate(touched, loop.name, {0, loop.exprs[0] - 1});
  }

  void add(Touched& touched, const std::string& name, const std::string& stage, const Box& box) {
    include(touched[{name, isArgument(name) ? stage : ""}], box);
  }

  void addAccesses(const Statement& s, Touched& touched) {
    if (s.kind == Kind::Produce && graph_[s.name].external) {
      const Function& function = graph_[s.name];
      const std::string stage = cat(function.location, "'", s.name, "'");
      add(touched, s.name, stage, namedRegion(function, 0));
      for (std::size_t i = 0; i < function.external->arguments.size(); ++i) {
        const Expr& buffer = function.external->arguments[i].value;
        if (buffer->op == Op::Call || buffer->op == Op::Image)
          add(touched, buffer->name, stage, queriedRegion(graph_, function, i));
      }
    }
    Exprs accesses;
    IdSet seen;
    for (const Expr& e : s.exprs)
      visit(e, seen, [&](const Expr& node) {
        if (node->op == Op::Call || node->op == Op::Image)
          accesses.push_back(node);
      });
    for (auto access = accesses.begin(); const Box& box : boxesOf(accesses, {}))
      add(touched, (*access++)->name, s.stage, box);
  }

  [[nodiscard]] Statement prefetch(const Statement& s, const Touched& touched) const {
    constexpr int kLineBytes = 64;
    const std::optional<Box> box = hullOf(s.name, touched);
    if (!box || !std::ranges::all_of(*box, &Interval::isBounded))
      return branch(boolean(true), {});
    const bool isImage = graph_.inputs.contains(s.name);
    const Type type = isImage ? graph_.inputs.at(s.name)->type : graph_[s.name].types[0];
    const Bindings ahead{{s.stage, variable(s.stage) + s.exprs[0]}};
    Block loops;
    Exprs at;
    for (const Interval& range : *box) {
      const int step = at.empty() ? kLineBytes / type.bytes() : 1;
      loops.push_back({.kind = Kind::For,
                       .name = cat(s.name, ".prefetch.line", at.size()),
                       .exprs = {substitute(((range.max - range.min) / step) + 1, ahead)},
                       .mayPartition = false});
      at.push_back(substitute(range.min, ahead) + (variable(loops.back().name) * step));
    }
    Statement nest = evaluate(
        make(Op::Prefetch, kInt, {make(isImage ? Op::Image : Op::Call, type, at, 0, s.name)}));
    for (Statement& loop : loops) {
      loop.body = {std::move(nest)};
      nest = std::move(loop);
    }
    return nest;
  }

  void size(Statement& s, Touched& touched) {
    const Function& function = graph_[s.name];
    const auto found = touched.extract({s.name, ""});
    const Box box = found ? *found.mapped() : Box(function.dimensions.size(), {0, 0});
    for (const Interval& range : box) {
      if (!range.isBounded())
        refuse(function.location, "'", s.name, "' may be written anywhere in dimension ",
               &range - box.data(), "; clamp that coordinate");
      s.exprs.insert(s.exprs.end(), {range.min, range.extent()});
    }
  }

  const Graph& graph_;
};

void describe(const Box& box, Exprs& message) {
  for (const Interval& range : box)
    message.insert(message.end(), {text(&range == box.data() ? "[" : " x ["), range.min, text(", "),
                                   range.max, text("]")});
}

Statement checkCovers(const Parameter& buffer, const std::string& stage, const Box& needed,
                      Expr isUsed = boolean(true)) {
  Box held;
  Expr covers = boolean(true);
  for (const Interval& range : needed) {
    const std::size_t d = held.size();
    if (!range.isBounded())
      refuse(stage, " may use '", buffer.label, "' anywhere in dimension ", d,
             "; clamp that coordinate");
    const Expr first = shapeOf(buffer.name, "min", d);
    held.push_back({first, first + shapeOf(buffer.name, "extent", d) - 1});
    covers = allOf({covers, first <= range.min, range.max <= held[d].max});
    isUsed = allOf({isUsed, range.min <= range.max});
  }
  Exprs message{text(cat(stage, " needs '", buffer.label, "' over "))};
  describe(needed, message);
  message.push_back(text(", but it holds only "));
  describe(held, message);
  return check(binary(Op::Or, covers, negation(isUsed)), halide_error_code_access_out_of_bounds,
               message);
}

} // namespace

void boundStorage(const Graph& graph, Nest& nest) {
  Sizer sizer(graph);
  Block checks;
  const Touched touched = sizer.walk(std::span(nest.body).subspan(nest.regionCount));
  for (const auto& [key, box] : touched) {
    const auto& [name, stage, condition] = key;
    if (!sizer.isArgument(name)) {
      const Level& level = *graph[name].computeLevel;
      refuse(level.location, "'", name, "' is computed in the loop '", level.loop, "' of '",
             level.function, "', but is also used outside that loop");
    }
    checks.push_back(
        checkCovers(graph.isOutput(name) ? *graph[name].outputs[0] : *graph.inputs.at(name), stage,
                    *box, condition));
  }
  const auto regionsEnd = nest.body.begin() + static_cast<std::ptrdiff_t>(nest.regionCount);
  if (graph.answersQueries) {
    std::copy_if(
        nest.body.begin(), regionsEnd, std::back_inserter(nest.query),
        [](const Statement& s) { return s.number != halide_error_code_explicit_bounds_too_small; });
    for (const auto& [name, input] : graph.inputs)
      if (const std::optional<Box> box = neededOf(graph, name, touched))
        nest.query.push_back(answer(*input, *box));
    for (const std::string& name : graph.outputs)
      for (const ParameterPtr& buffer : graph[name].outputs)
        if (const std::optional<Box> box = neededOf(graph, name, touched))
          nest.query.push_back(answer(*buffer, *box));
  }
  nest.body.insert(regionsEnd, checks.begin(), checks.end());

  // An element that a region depends on is read first.
  for (const ParameterPtr& scalar : std::views::reverse(graph.derived)) {
    const Expr& value = scalar->value;
    nest.body.insert(nest.body.begin(), let(scalar->name, value));
    nest.query.insert(nest.query.begin(),
                      let(scalar->name, value->op == Op::Image ? constant(value->type, 0) : value));
    if (value->op == Op::Image)
      nest.body.insert(nest.body.begin(), checkCovers(*graph.inputs.at(value->name), "the pipeline",
                                                      boxOf(value->args, {})));
  }
}

} // namespace cw::pipeline
