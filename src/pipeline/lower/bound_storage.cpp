// Finds the box of each buffer that the loops really touch, which tails can make larger than what
// is needed. It sizes each Realise, and is checked against each input and output.
//
// Working outwards, each variable is eliminated in turn and the box simplified, so that min + x
// with x below max - min + 1 gives exactly [min, max].
#include "pipeline/lower/passes.hpp"
#include "pipeline/lower/regions.hpp"

#include <ranges>
#include <span>

namespace cw::pipeline {
namespace {

/// By buffer; and for the pipeline's arguments by stage too, so that a message can name it.
using Touched = std::map<std::pair<std::string, std::string>, std::optional<Box>>;

class Sizer {
public:
  explicit Sizer(const Graph& graph) : graph_(graph) {}

  Touched walk(std::span<Statement> block) {
    Touched touched;
    for (Statement& s : std::views::reverse(block)) {
      if (s.kind == Kind::Let) {
        eliminate(touched, s.name, boundsOf(s.exprs[0], {}));
      } else if (s.kind == Kind::Realise) {
        size(s, touched);
      } else {
        Touched inner = walk(s.body);
        if (s.kind == Kind::For)
          eliminate(inner, s.name, {0, s.exprs[0] - 1});
        for (const Touched& part : {inner, walk(s.otherwise)})
          for (const auto& [key, box] : part)
            include(touched[key], *box);
        addAccesses(s, touched);
      }
    }
    return touched;
  }

  [[nodiscard]] bool isArgument(const std::string& name) const {
    return graph_.inputs.contains(name) || graph_.isOutput(name);
  }

private:
  static void eliminate(Touched& touched, const std::string& name, const Interval& range) {
    const Intervals scope{{name, range}};
    for (auto& [key, box] : touched)
      for (Interval& each : *box)
        each = widen(each, scope);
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
          add(touched, buffer->name, stage,
              queriedRegion(function, i,
                            buffer->op == Op::Call
                                ? graph_[buffer->name].dimensions.size()
                                : graph_.inputs.at(buffer->name)->dimensions.size()));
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

Statement checkCovers(const Parameter& buffer, const std::string& stage, const Box& needed) {
  Box held;
  Expr covers = boolean(true);
  Expr isUsed = boolean(true);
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
  for (const auto& [key, box] : sizer.walk(std::span(nest.body).subspan(nest.regionCount))) {
    const auto& [name, stage] = key;
    if (!sizer.isArgument(name)) {
      const Level& level = *graph[name].computeLevel;
      refuse(level.location, "'", name, "' is computed in the loop '", level.loop, "' of '",
             level.function, "', but is also used outside that loop");
    }
    checks.push_back(checkCovers(
        graph.isOutput(name) ? *graph[name].outputs[0] : *graph.inputs.at(name), stage, *box));
  }
  nest.body.insert(nest.body.begin() + static_cast<std::ptrdiff_t>(nest.regionCount),
                   checks.begin(), checks.end());
}

/// Checks each constraint, and then lets the rest of the pipeline assume it.
void checkArguments(const Graph& graph, Block& body) {
  Block checks;
  Block assumptions;
  const auto constrain = [&](const Parameter& buffer, std::string_view part, std::size_t d,
                             const Expr& wanted) {
    if (!wanted)
      return;
    const Expr actual = shapeOf(buffer.name, part, d);
    checks.push_back(
        check(equal(actual, wanted), halide_error_code_constraint_violated,
              {text(cat("the ", part, " of '", buffer.label, "' in dimension ", d, " is ")), actual,
               text(", but must be "), wanted}));
    assumptions.push_back(let(actual->name, wanted));
  };
  const auto constrainAll = [&](const Parameter& buffer) {
    for (std::size_t d = 0; d < buffer.dimensions.size(); ++d) {
      constrain(buffer, "min", d, buffer.dimensions[d].min);
      constrain(buffer, "extent", d, buffer.dimensions[d].extent);
      constrain(buffer, "stride", d, buffer.dimensions[d].stride);
    }
  };
  for (const auto& [name, input] : graph.inputs) {
    constrainAll(*input);
    const Expr value = variable(name, input->type);
    const Expr said = text(cat("'", input->label, "' is "));
    if (input->least)
      checks.push_back(check(input->least <= value, halide_error_code_param_too_small,
                             {said, value, text(", but must be at least "), input->least}));
    if (input->most)
      checks.push_back(check(value <= input->most, halide_error_code_param_too_large,
                             {said, value, text(", but must be at most "), input->most}));
  }
  Expr isEmpty = boolean(true);
  for (const std::string& name : graph.outputs) {
    Expr isThisEmpty = boolean(false);
    for (const ParameterPtr& buffer : graph[name].outputs) {
      constrainAll(*buffer);
      for (std::size_t d = 0; d < buffer->dimensions.size(); ++d) {
        isThisEmpty = binary(Op::Or, isThisEmpty, shapeOf(name, "extent", d) <= 0);
        for (const std::string_view part : {"min", "extent"})
          if (buffer->name != name)
            constrain(*buffer, part, d, shapeOf(name, part, d));
      }
    }
    isEmpty = allOf({isEmpty, isThisEmpty});
  }
  append(checks, std::move(assumptions));
  append(checks, std::move(body));
  body = {branch(negation(isEmpty), std::move(checks))};
}

} // namespace cw::pipeline
