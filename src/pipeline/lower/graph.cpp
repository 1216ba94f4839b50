#include "pipeline/lower/graph.hpp"

#include <algorithm>

namespace cw::pipeline {
namespace {

void addCallees(const Expr& e, IdSet& seen, std::vector<std::string>& names) {
  visit(e, seen, [&](const Expr& node) {
    if (node->op == Op::Call && std::ranges::count(names, node->name) == 0)
      names.push_back(node->name);
  });
}

void addInputs(Graph& graph, const Expr& e) {
  visit(e, [&](const Expr& node) {
    const auto input = std::dynamic_pointer_cast<Parameter>(node->referent);
    if (input && input->value) {
      addInputs(graph, input->value);
      if (std::ranges::count(graph.derived, input->name, &Parameter::name) == 0)
        graph.derived.push_back(input);
      return;
    }
    if (!input || !graph.inputs.emplace(input->name, input).second)
      return;
    for (const Parameter::Dimension& d : input->dimensions)
      for (const Expr& constraint : {d.min, d.extent, d.stride})
        addInputs(graph, constraint);
    addInputs(graph, input->least);
    addInputs(graph, input->most);
  });
}

void add(Graph& graph, const Function& function) {
  const auto [at, isNew] = graph.functions.emplace(function.name, function);
  if (!isNew)
    return;
  Function& copy = at->second;
  IdSet seen;
  forEachExpr(copy, [&](Expr& e) {
    visit(e, seen, [&](const Expr& node) {
      if (node->op == Op::Call)
        add(graph, *static_cast<Function*>(node->referent.get()));
    });
  });
  copy.computeLevel = std::make_shared<Level>(*copy.computeLevel);
  copy.storeLevel = std::make_shared<Level>(*copy.storeLevel);
  for (const auto& [caller, wrapper] : function.wrappers)
    add(graph, *wrapper);
}

/// The functions at or below `from` that call `callee` themselves.
void findCallers(const Graph& graph, const std::string& from, const std::string& callee,
                 std::set<std::string>& seen, std::vector<std::string>& callers) {
  if (!graph.functions.contains(from) || !seen.insert(from).second)
    return;
  const std::vector<std::string> callees = calleesOf(graph[from]);
  if (std::ranges::count(callees, callee))
    callers.push_back(from);
  else
    for (const std::string& each : callees)
      findCallers(graph, each, callee, seen, callers);
}

void applyWrappers(Graph& graph) {
  std::map<std::string, std::map<std::string, std::string>> targets; // By caller, then callee.
  for (const auto& [name, function] : graph.functions) {
    std::set<std::string> own{name};
    for (const auto& [caller, wrapper] : function.wrappers)
      own.insert(wrapper->name);
    for (const auto& [caller, wrapper] : function.wrappers) {
      std::vector<std::string> callers;
      std::set<std::string> seen = own;
      seen.erase(caller);
      if (caller.empty()) {
        for (const auto& [other, unused] : graph.functions)
          if (!own.contains(other))
            callers.push_back(other);
      } else {
        findCallers(graph, caller, name, seen, callers);
      }
      for (const std::string& each : callers)
        targets[each][name] = wrapper->name;
    }
  }
  for (auto& [caller, renamed] : targets)
    forEachExpr(graph.functions.at(caller), [&](Expr& e) {
      e = rewrite(e, [&](const Expr& node) {
        if (node->op != Op::Call)
          return node;
        // A wrapper may have a wrapper of its own.
        std::string name = node->name;
        while (renamed.contains(name))
          name = renamed.at(name);
        return make(Op::Call, node->type, node->args, node->value, name);
      });
    });
}

void describe(std::string& out, const Expr& e) {
  out += e ? cat(e->id.low, "_", e->id.high, " ") : "- ";
}

void describe(std::string& out, const Schedule& schedule) {
  for (const Loop& loop : schedule.loops)
    out += cat(loop.name, " ", loop.id, " ", static_cast<int>(loop.kind), loop.mayPartition,
               loop.isInCall, ";");
  for (const Split& split : schedule.splits)
    out += cat(split.whole, " ", split.outer, " ", split.inner, " ", static_cast<int>(split.tail),
               ";");
  for (const Prefetch& prefetch : schedule.prefetches)
    out += cat(prefetch.buffer, " ", prefetch.at, " ", prefetch.from, ";");
  if (const std::optional<Level>& partner = schedule.partner)
    out += cat(partner->function, " ", partner->loop, " ", partner->stage);
  out += cat(schedule.isAtomic, schedule.allowsRaces, ";", schedule.failure.has_value(),
             schedule.failure.value_or(""), "{");
  for (const Schedule& special : schedule.specialisations)
    describe(out, special);
  out += "}";
}

void describe(std::string& out, const Parameter& parameter) {
  out += cat("\n", parameter.name, " ", parameter.label, " ", parameter.type, parameter.isBuffer);
  for (const Parameter::Dimension& d : parameter.dimensions)
    for (const Expr& e : {d.min, d.extent, d.stride})
      describe(out, e);
  describe(out, parameter.least);
  describe(out, parameter.most);
}

} // namespace

bool Graph::isOutput(const std::string& name) const {
  return std::ranges::count(outputs, name) != 0;
}

void Graph::sort() {
  order.clear();
  std::set<std::string> seen;
  const std::function<void(const std::string&)> place = [&](const std::string& name) {
    if (!seen.insert(name).second)
      return;
    for (const std::string& callee : calleesOf(functions.at(name)))
      place(callee);
    order.push_back(name);
  };
  std::ranges::for_each(outputs, place);
  std::erase_if(functions, [&](const auto& entry) { return !seen.contains(entry.first); });
}

Graph collect(const std::vector<FunctionPtr>& outputs, const std::vector<Exprs>& requirements) {
  Graph graph{.requirements = requirements};
  for (const Exprs& requirement : requirements)
    for (const Expr& e : requirement)
      addInputs(graph, e);
  for (const FunctionPtr& output : outputs) {
    if (!output->isDefined())
      refuse(output->location, "'", output->name, "' has no definition yet");
    output->outputBuffers();
  }
  for (const FunctionPtr& output : outputs) {
    if (graph.isOutput(output->name))
      refuse(output->location, "'", output->name, "' is an output of the pipeline twice");
    graph.outputs.push_back(output->name);
    add(graph, *output);
  }
  applyWrappers(graph);
  graph.sort();
  for (auto& [name, function] : graph.functions)
    forEachExpr(function, [&](Expr& e) { addInputs(graph, e); });
  for (const FunctionPtr& output : outputs)
    for (const ParameterPtr& buffer : output->outputs)
      addInputs(graph, variable("", kInt, buffer));
  for (const FunctionPtr& output : outputs)
    for (const ParameterPtr& buffer : output->outputs)
      graph.inputs.erase(buffer->name);
  for (const auto& [name, input] : graph.inputs)
    if (graph.functions.contains(name))
      refuse(graph[name].location, "the schedule uses the output buffer of '", name,
             "', which is not an output");
  return graph;
}

std::vector<std::string> calleesOf(const Function& function) {
  std::vector<std::string> names;
  IdSet seen;
  forEachExpr(const_cast<Function&>(function), [&](Expr& e) { addCallees(e, seen, names); });
  std::erase(names, function.name);
  return names;
}

Exprs accessesOf(const Definition& stage) {
  Exprs found;
  IdSet seen;
  forEachExpr(const_cast<Definition&>(stage), [&](Expr& e) {
    visit(e, seen, [&](const Expr& node) {
      if (node->op == Op::Call || node->op == Op::Image)
        found.push_back(node);
    });
  });
  return found;
}

std::vector<std::string> calleesOf(const Definition& stage) {
  std::vector<std::string> names;
  IdSet seen;
  forEachExpr(const_cast<Definition&>(stage), [&](Expr& e) { addCallees(e, seen, names); });
  return names;
}

Expr inlineCall(const Function& callee, const Expr& call) {
  Bindings arguments;
  for (std::size_t d = 0; d < call->args.size(); ++d)
    arguments[callee.dimensions[d].name] = call[d];
  return substitute(callee.stages[0].values[call->value], arguments);
}

std::string fingerprint(const Graph& graph) {
  std::string out =
      cat(join(graph.outputs), " ", graph.isStrict, graph.tracesPipeline, graph.answersQueries);
  for (const Exprs& requirement : graph.requirements)
    for (const Expr& e : requirement)
      describe(out, e);
  for (const auto& [name, input] : graph.inputs)
    describe(out, *input);
  for (const ParameterPtr& scalar : graph.derived)
    describe(out, scalar->value);
  for (const auto& [name, function] : graph.functions) {
    out += cat("\n", name, " ", function.location, static_cast<int>(function.memory),
               function.tracesLoads, function.tracesStores, function.tracesRealisations,
               function.isAsync, function.hoistsStorage, function.isMemoised, function.origin, " ",
               function.debugFile, " ");
    for (const Type type : function.types)
      out += textOf(type);
    for (std::size_t d = 0; d < function.dimensions.size(); ++d)
      out += cat(" ", function.dimensions[d].name, " ", function.storageOrder[d]);
    for (const Level& level : {*function.computeLevel, *function.storeLevel})
      out +=
          cat(" ", static_cast<int>(level.kind), level.function, " ", level.loop, " ", level.stage);
    forEachExpr(const_cast<Function&>(function), [&](Expr& e) { describe(out, e); });
    for (const Definition& stage : function.stages) {
      out += cat(stage.location, stage.domain.predicates.size());
      for (const Domain::Variable& each : stage.domain.variables)
        out += " " + each.name;
      describe(out, stage.schedule);
    }
    if (const std::optional<External>& external = function.external) {
      out += cat(external->name, " ", external->file, " ", external->grid.size(),
                 external->group.size(), external->isPipeline, external->constants, " ",
                 external->source);
      describe(out, external->schedule);
    }
    if (graph.isOutput(name))
      for (const ParameterPtr& buffer : function.outputs)
        describe(out, *buffer);
  }
  return out;
}

} // namespace cw::pipeline
