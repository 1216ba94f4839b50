// Pipelines, and their graphs.
#include "api/halide/bridge.hpp"
#include "pipeline/auto/autoschedule.hpp"
#include "pipeline/lower/lower.hpp"

#include <algorithm>
#include <cstdio>

namespace Halide {
using namespace Internal;

PipelineState& Internal::stateOf(const std::shared_ptr<PipelineState>& state) {
  if (!state)
    refuse("an undefined Pipeline is used");
  return *state;
}

core::Graph Internal::graphOf(const PipelineState& state, const Target& target) {
  core::Graph graph;
  core::compiling([&] { graph = core::collect(state.outputs, state.requirements); });
  answerTargetQueries(graph, target);
  graph.isStrict = target.has_feature(Target::StrictFloat);
  graph.tracesPipeline = state.tracesPipeline || target.has_feature(Target::TracePipeline);
  for (auto& [name, function] : graph.functions) {
    function.tracesLoads |= target.has_feature(Target::TraceLoads);
    function.tracesStores |= target.has_feature(Target::TraceStores);
    function.tracesRealisations |=
        target.has_feature(Target::TraceRealizations) || state.tracesPipeline;
  }
  return graph;
}

std::vector<core::ParameterPtr>
Internal::argumentsOf(const core::Graph& graph, const std::vector<Argument>& listed, bool mayLack) {
  std::vector<core::ParameterPtr> all;
  for (const Argument& argument : listed) {
    // A Buffer that is listed is given in each call.
    all.push_back(std::make_shared<core::Parameter>(*Access::parameter(argument)));
    all.back()->isConstant = false;
  }
  for (const auto& [name, input] : graph.inputs) {
    if (std::ranges::count(all, name, &core::Parameter::name))
      continue;
    if (!input->isConstant && !mayLack)
      refuse("the pipeline uses '", input->label, "', which is not in its list of arguments");
    all.push_back(input);
  }
  for (const std::string& name : graph.outputs)
    all.insert(all.end(), graph[name].outputs.begin(), graph[name].outputs.end());
  return all;
}

void Compilable::print_loop_nest() const {
  const core::Graph graph = graphOf(stateOf(state_), get_host_target());
  std::string text;
  core::compiling([&] { text = core::outlineOf(core::lowerToLoops(graph)); });
  std::fputs(text.c_str(), stdout);
}

std::vector<Argument> Internal::inferArguments(const core::Graph& graph) {
  std::vector<Argument> arguments;
  for (const auto& [name, input] : graph.inputs)
    if (!input->isConstant)
      arguments.emplace_back(input);
  std::ranges::sort(arguments, {}, [](const Argument& each) {
    return std::pair(!Access::parameter(each)->isBuffer, each.name);
  });
  return arguments;
}

std::vector<Argument> Compilable::infer_arguments() const {
  return inferArguments(graphOf(stateOf(state_), {}));
}

Pipeline::Pipeline(const std::vector<Func>& outputs) {
  if (outputs.empty())
    refuse("a Pipeline needs an output");
  state_ = std::make_shared<PipelineState>();
  for (const Func& output : outputs)
    state_->outputs.push_back(Access::stage(output).function);
}

std::vector<Func> Pipeline::outputs() const {
  return std::vector<Func>(stateOf(state_).outputs.begin(), state_->outputs.end());
}

void Pipeline::add_requirement(const Expr& condition, const std::vector<Expr>& message) {
  core::Exprs parts{operand(condition), core::text("a requirement failed:")};
  for (const Expr& part : message)
    parts.insert(parts.end(), {core::text(" "), operand(part)});
  if (!condition.type().is_bool() || std::ranges::any_of(parts, [](const core::Expr& e) {
        return e->readsMemory || !core::parameterised(e);
      }))
    refuse("a requirement must be a bool made of parameters, but is ", parts[0]);
  stateOf(state_).requirements.push_back(std::move(parts));
  core::noteEdit();
}

void Pipeline::trace_pipeline() {
  stateOf(state_).tracesPipeline = true;
  core::noteEdit();
}

Func Pipeline::get_func(size_t index) const {
  const std::vector<core::FunctionPtr> all = core::functionsOf(stateOf(state_).outputs);
  if (index >= all.size())
    refuse("the pipeline has only ", all.size(), " functions");
  return Func(all[index]);
}

void load_plugin(const std::string& name) {
  std::string lower = name;
  std::ranges::transform(name, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  if (std::ranges::none_of(
          std::array{"crosswarp", "adams2019", "anderson2021", "li2018", "mullapudi2016"},
          [&](const char* known) { return lower.find(known) != std::string::npos; }))
    refuse("'", name, "' is not an autoscheduler, and no other plug-in can be loaded");
}

AutoSchedulerResults Pipeline::apply_autoscheduler(const Target& target,
                                                   const AutoschedulerParams& params) const {
  if (!params.name.empty())
    load_plugin(params.name);
  std::string source;
  core::compiling([&] {
    source = core::autoschedule(stateOf(state_).outputs,
                                {target.has_gpu_feature(), target.natural_vector_size<uint8_t>()});
  });
  return {target, params, source};
}

} // namespace Halide
