// Compiling and running.
#include "api/halide/bridge.hpp"
#include "pipeline/auto/autoschedule.hpp"
#include "pipeline/lower/lower.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <cstdio>

namespace Halide {
using namespace Internal;

namespace {

PipelineState& stateOf(const std::shared_ptr<PipelineState>& state) {
  if (!state)
    refuse("an undefined Pipeline is used");
  return *state;
}

core::Graph graphOf(const PipelineState& state) {
  core::Graph graph;
  core::compiling([&] { graph = core::collect(state.outputs); });
  return graph;
}

std::vector<core::ParameterPtr> withOutputs(std::vector<core::ParameterPtr> arguments,
                                            const PipelineState& state) {
  for (const core::FunctionPtr& output : state.outputs)
    arguments.insert(arguments.end(), output->outputs.begin(), output->outputs.end());
  return arguments;
}

std::shared_ptr<const core::JitPipeline> compileHere(const core::Graph& graph,
                                                     std::vector<core::ParameterPtr> arguments,
                                                     const Target& target) {
  const cw::cpu::Target processor = processorFor(target);
  const cw::cpu::Target host = processorFor(get_host_target());
  if (processor.vectorBits > host.vectorBits ||
      processor.hasFusedMultiplyAdd > host.hasFusedMultiplyAdd ||
      processor.features.ends_with("vbmi") > host.features.ends_with("vbmi"))
    refuse("the target '", target.to_string(), "' has instructions that this processor lacks");
  return std::make_shared<core::JitPipeline>(
      core::Request{graph, std::move(arguments), processor, target.has_gpu_feature()});
}

/// The listed inputs, and then the buffers that definitions name.
std::vector<core::ParameterPtr> inputsOf(const core::Graph& graph,
                                         const std::vector<Argument>& listed, bool mayLack) {
  std::vector<core::ParameterPtr> inputs;
  std::ranges::transform(listed, std::back_inserter(inputs), &Argument::parameter);
  for (const auto& [name, input] : graph.inputs) {
    if (std::ranges::count(inputs, input))
      continue;
    if (!input->isConstant && !mayLack)
      refuse("the pipeline uses '", input->label, "', which is not in its list of arguments");
    inputs.push_back(input);
  }
  return inputs;
}

/// Called with the mutex held.
void ensureCompiled(PipelineState& state, const Target& given) {
  const Target target = !given.has_unknowns() ? given
                        : state.compiled      ? state.target
                                              : get_jit_target_from_environment();
  const std::uint64_t edits = core::editCount();
  if (state.compiled && state.edits == edits && state.target == target)
    return;
  const core::Graph graph = graphOf(state);
  std::string fingerprint = core::fingerprint(graph);
  std::vector<core::ParameterPtr> inputs;
  for (const auto& [name, input] : graph.inputs)
    inputs.push_back(input);
  if (!state.compiled || state.target != target || state.fingerprint != fingerprint) {
    state.compiled = compileHere(graph, withOutputs(inputs, state), target);
  }
  state.target = target;
  state.edits = edits;
  state.fingerprint = std::move(fingerprint);
  state.inputs = std::move(inputs);
}

std::string contentsOf(OutputFileType kind, const core::Request& request,
                       const std::string& function, const Target& target) {
  using Form = core::AheadOfTime::Form;
  const auto code = [&](Form form) {
    return core::compileAheadOfTime(
        &request, request.processor,
        {form, function, target.to_string(), !target.has_feature(Target::NoRuntime)});
  };
  switch (kind) {
  case OutputFileType::assembly:
    return code(Form::Assembly);
  case OutputFileType::bitcode:
    return code(Form::Bitcode);
  case OutputFileType::llvm_assembly:
    return code(Form::LlvmText);
  case OutputFileType::object:
    return code(Form::Object);
  case OutputFileType::static_library:
    return code(Form::Archive);
  case OutputFileType::c_header:
    return core::headerFor(&request, function);
  case OutputFileType::stmt:
  case OutputFileType::stmt_html: {
    std::string text;
    core::compiling([&] {
      const core::Block body = core::lower(request.graph, request.onGpu);
      text = kind == OutputFileType::stmt ? core::textOf(body) : core::htmlOf(function, body);
    });
    return text;
  }
  }
  return {};
}

} // namespace

void Internal::writeText(const std::string& file, const std::string& text) {
  try {
    cw::writeFileAtomically(file, cw::asBytes(text));
  } catch (const cw::Error& error) {
    refuse(error.what());
  }
}

void Compilable::compile_jit(const Target& target) const {
  const std::scoped_lock lock(stateOf(state_).mutex);
  ensureCompiled(*state_, target.has_unknowns() ? get_jit_target_from_environment() : target);
}

void Compilable::run(const std::vector<halide_buffer_t*>& outputs, const Target& target) const {
  std::unique_lock lock(stateOf(state_).mutex);
  ensureCompiled(*state_, target);
  const auto compiled = state_->compiled;
  const std::vector<core::ParameterPtr> inputs = state_->inputs;
  lock.unlock();

  if (const std::size_t count = withOutputs({}, *state_).size(); outputs.size() != count)
    throw RuntimeError(
        cat("the pipeline writes ", count, " buffers, but is given ", outputs.size()));
  std::vector<void*> arguments;
  for (const core::ParameterPtr& input : inputs) {
    if (input->isBuffer && !input->buffer)
      throw RuntimeError(cat("the ImageParam '", input->label, "' has not been given a Buffer"));
    arguments.push_back(input->isBuffer ? static_cast<void*>(input->buffer.get()) : &input->scalar);
  }
  arguments.insert(arguments.end(), outputs.begin(), outputs.end());
  compiled->run(arguments.data());
}

void Compilable::realize(const Realization& outputs, const Target& target) const {
  std::vector<halide_buffer_t*> buffers;
  for (std::size_t i = 0; i < outputs.size(); ++i)
    buffers.push_back(outputs[i].raw_buffer());
  run(buffers, target);
}

Realization Compilable::realize(const std::vector<int32_t>& sizes, const Target& target) const {
  std::vector<Buffer<>> buffers;
  for (const core::FunctionPtr& output : stateOf(state_).outputs)
    for (const core::ParameterPtr& buffer : output->outputBuffers())
      buffers.emplace_back(buffer->type, sizes);
  realize(buffers, target);
  for (const Buffer<>& buffer : buffers)
    if (buffer.copy_to_host() != 0)
      throw RuntimeError("the device failed while it ran the pipeline");
  return buffers;
}

Callable Compilable::compile_to_callable(Arguments arguments, const Target& target) const {
  const core::Graph graph = graphOf(stateOf(state_));
  const auto all = withOutputs(inputsOf(graph, arguments, false), *state_);
  return Callable(
      [all, compiled = compileHere(graph, all, target)](const std::vector<Callable::Given>& given) {
        const auto count = std::ranges::count(all, false, &core::Parameter::isConstant);
        if (std::ssize(given) != count)
          throw RuntimeError(
              cat("the pipeline takes ", count, " arguments, but is given ", given.size()));
        std::vector<void*> addresses;
        for (auto next = given.begin(); const core::ParameterPtr& wanted : all) {
          if (!wanted->isConstant && (next->isBuffer != wanted->isBuffer ||
                                      (!next->isBuffer && next->type != wanted->type)))
            throw RuntimeError(cat("'", wanted->label, "' must be ",
                                   wanted->isBuffer ? "a buffer of " : "", wanted->type));
          addresses.push_back(wanted->isConstant ? wanted->buffer.get() : next++->address);
        }
        compiled->run(addresses.data());
      });
}

void Compilable::print_loop_nest() const {
  std::string text;
  core::compiling(
      [&] { text = core::outlineOf(core::lowerToLoops(core::collect(stateOf(state_).outputs))); });
  std::fputs(text.c_str(), stdout);
}

std::vector<Argument> Compilable::infer_arguments() const {
  std::vector<Argument> arguments;
  for (const auto& [name, input] : graphOf(stateOf(state_)).inputs)
    if (!input->isConstant)
      arguments.push_back({input->label, input});
  std::ranges::sort(arguments, {}, [](const Argument& each) {
    return std::pair(!each.parameter->isBuffer, each.name);
  });
  return arguments;
}

void Compilable::compile_to(const std::map<File, std::string>& files, Arguments arguments,
                            Name function, const Target& target) const {
  const core::Graph graph = graphOf(stateOf(state_));
  const bool isOnlyShown = files.size() == files.count(File::stmt) + files.count(File::stmt_html);
  const std::vector<core::ParameterPtr> inputs = inputsOf(graph, arguments, isOnlyShown);
  for (const core::ParameterPtr& input : inputs)
    if (input->isConstant && Runtime::Buffer<>(*input->buffer).copy_to_host() != 0)
      refuse("'", input->label, "' could not be copied back from the device");

  const auto isStrange = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_';
  };
  std::string name = function.empty() ? graph.outputs[0] : function;
  if (std::ranges::any_of(function, isStrange))
    refuse("'", function, "' is not a name that a C function can have");
  std::ranges::replace_if(name, isStrange, '_');
  const core::Request request{graph, withOutputs(inputs, *state_), processorFor(target),
                              target.has_gpu_feature()};
  for (const auto& [kind, file] : files)
    writeText(file, contentsOf(kind, request, name, target));
}

Pipeline::Pipeline(const std::vector<Func>& outputs) {
  if (outputs.empty())
    refuse("a Pipeline needs an output");
  state_ = std::make_shared<PipelineState>();
  for (const Func& output : outputs)
    state_->outputs.push_back(output.handle().function);
}

std::vector<Func> Pipeline::outputs() const {
  return std::vector<Func>(stateOf(state_).outputs.begin(), state_->outputs.end());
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
