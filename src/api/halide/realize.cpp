// Compiling a pipeline in this process, and running it.
#include "api/halide/bridge.hpp"

#include <algorithm>
#include <span>

namespace Halide {
using namespace Internal;

namespace {

constexpr int kQueryRounds = 16;

using Parameters = std::vector<core::ParameterPtr>;

std::shared_ptr<const core::JitPipeline> compileHere(core::Graph graph, Parameters arguments,
                                                     const Target& target,
                                                     const PipelineState& state, int depth = 0);

/// A pipeline shares its caller's context, so it takes no argument for that.
bool passesContext(const core::External& stage) {
  const auto* first =
      stage.arguments.empty()
          ? nullptr
          : dynamic_cast<core::Parameter*>(stage.arguments[0].value->referent.get());
  return first && first->value && first->value->op == Op::Context;
}

void checkStage(const core::Function& stage, const Parameters& wanted) {
  std::vector<std::string> given;
  for (const auto& [value, extents] :
       std::span(stage.external->arguments).subspan(passesContext(*stage.external)))
    given.push_back(
        cat(value->op == Op::Call || value->op == Op::Image ? "a buffer of " : "", value->type));
  for (const Type type : stage.types)
    given.push_back(cat("a buffer of ", type));
  std::vector<std::string> taken;
  for (const core::ParameterPtr& each : wanted)
    if (!each->isConstant)
      taken.push_back(cat(each->isBuffer ? "a buffer of " : "", each->type));
  if (given != taken)
    refuse(stage.location, "'", stage.name, "' gives (", core::join(given), ") to the pipeline '",
           stage.external->name, "', which takes (", core::join(taken), ")");
}

/// Compiles the pipeline that computes an external stage.
core::NestedPipeline nest(const core::Function& stage, const PipelineState& callee,
                          const Target& target, int depth) {
  constexpr int kDeepest = 32;
  if (depth == kDeepest)
    refuse(stage.location, "the pipeline '", stage.external->name, "' calls itself");
  core::Graph graph = graphOf(callee, target);
  graph.answersQueries = true;
  const Parameters all = argumentsOf(graph, inferArguments(graph));
  checkStage(stage, all);
  return [all, skipped = int{passesContext(*stage.external)},
          code = compileHere(graph, all, target, callee, depth + 1)](void* context, void** given) {
    given += skipped;
    std::vector<void*> addresses;
    for (const core::ParameterPtr& wanted : all)
      addresses.push_back(wanted->isConstant ? wanted->buffer.get()
                          : wanted->isBuffer ? *static_cast<void**>(*given++)
                                             : *given++);
    return code->runWithin(context, addresses.data());
  };
}

std::shared_ptr<const core::JitPipeline> compileHere(core::Graph graph, Parameters arguments,
                                                     const Target& target,
                                                     const PipelineState& state, int depth) {
  const cw::cpu::Target processor = processorFor(target);
  const cw::cpu::Target host = processorFor(get_host_target());
  if (processor.vectorBits > host.vectorBits ||
      processor.hasFusedMultiplyAdd > host.hasFusedMultiplyAdd ||
      processor.features.ends_with("vbmi") > host.features.ends_with("vbmi"))
    refuse("the target '", target.to_string(), "' has instructions that this processor lacks");
  core::Externs externs;
  for (const auto& [name, callee] : state.externs) {
    if (!Access::state(callee)) {
      externs.functions[name] = Access::address(callee);
      continue;
    }
    for (auto& [unused, stage] : graph.functions) {
      if (stage.external && !stage.external->isKernel() && stage.external->name == name) {
        stage.external->isPipeline = true;
        externs.pipelines[name] = nest(stage, *Access::state(callee), target, depth);
      }
    }
  }
  return std::make_shared<core::JitPipeline>(
      core::Request{graph, std::move(arguments), processor, target.has_gpu_feature()},
      std::move(externs));
}

Compiled compiledFor(PipelineState& state, const Target& given, bool answersQueries) {
  const std::scoped_lock lock(state.mutex);
  if (!given.has_unknowns() || state.target.has_unknowns())
    state.target = given.has_unknowns() ? get_jit_target_from_environment() : given;
  Compiled& compiled = state.compiled[answersQueries];
  const std::uint64_t edits = core::editCount();
  if (compiled.code && compiled.edits == edits && compiled.target == state.target)
    return compiled;
  core::Graph graph = graphOf(state, state.target);
  graph.answersQueries = answersQueries;
  Compiled next{state.target, edits, core::fingerprint(graph), {}, compiled.code};
  for (const auto& [name, input] : graph.inputs)
    next.inputs.push_back(input);
  // The fingerprint does not cover a pipeline that this one calls.
  const bool nests = std::ranges::any_of(
      state.externs, [](const auto& each) { return Access::state(each.second) != nullptr; });
  if (!next.code || nests || next.target != compiled.target ||
      next.fingerprint != compiled.fingerprint)
    next.code = compileHere(graph, argumentsOf(graph, {}, true), next.target, state);
  return compiled = std::move(next);
}

/// One run, and what is done if it fails.
class Attempt {
public:
  Attempt(JITUserContext* given, const JITHandlers& handlers) : context_(given ? *given : own_) {
    const auto prefer = [&](auto... each) {
      for (const JITHandlers& more : {handlers, context_.handlers})
        ((settings_.handlers.*each = more.*each ? more.*each : settings_.handlers.*each), ...);
    };
    using H = JITHandlers;
    prefer(&H::custom_print, &H::custom_error, &H::custom_malloc, &H::custom_free,
           &H::custom_do_task, &H::custom_do_par_for, &H::custom_trace);
  }

  int run(const core::JitPipeline& code, std::vector<void*> arguments) {
    return status_ =
               code.run(arguments.data(), context_, settings_.handlers, settings_.threads, error_);
  }

  /// An ImageParam with no Buffer gets the one in `queries`, if there is one.
  int run(PipelineState& state, const Target& target, const Outputs& outputs,
          std::map<std::string, Buffer<>>* queries = nullptr) {
    const auto isQuery = [](const halide_buffer_t* each) {
      return each && each->is_bounds_query();
    };
    Compiled compiled =
        compiledFor(state, target, queries || std::ranges::any_of(outputs.raw, isQuery));
    std::size_t count = 0;
    for (const core::FunctionPtr& output : state.outputs)
      count += output->outputs.size();
    if (outputs.raw.size() != count)
      return fail(
          cat("the pipeline writes ", count, " buffers, but is given ", outputs.raw.size()));
    std::vector<void*> arguments;
    for (const core::ParameterPtr& input : compiled.inputs) {
      if (input->isBuffer && !input->buffer && !queries)
        return fail(cat("the ImageParam '", input->label, "' has not been given a Buffer"));
      if (input->isBuffer && !input->buffer)
        arguments.push_back(queries
                                ->try_emplace(input->name, input->type, nullptr,
                                              std::vector(input->dimensions.size(), 0))
                                .first->second.raw_buffer());
      else
        arguments.push_back(input->isBuffer ? static_cast<void*>(input->buffer.get())
                                            : &input->scalar);
      if (isQuery(input->buffer.get()))
        compiled.code = compiledFor(state, target, true).code;
    }
    arguments.insert(arguments.end(), outputs.raw.begin(), outputs.raw.end());
    return run(*compiled.code, arguments);
  }

  int fail(std::string message) {
    error_ = std::move(message);
    return status_ = halide_error_code_generic_error;
  }

  /// Reports the last failure, if there was one.
  int finish() {
    if (status_ != 0 && !settings_.handlers.custom_error)
      throw RuntimeError(error_);
    if (status_ != 0)
      settings_.handlers.custom_error(&context_, error_.c_str());
    return status_;
  }

private:
  JITUserContext own_;
  JITUserContext& context_;
  JitSettings settings_ = jitSettings();
  int status_ = 0;
  std::string error_;
};

/// With no memory.
std::vector<Buffer<>> outputsOf(PipelineState& state, const std::vector<int32_t>& sizes) {
  std::vector<Buffer<>> buffers;
  for (const core::FunctionPtr& output : state.outputs)
    for (const core::ParameterPtr& buffer : output->outputBuffers())
      buffers.emplace_back(buffer->type, nullptr, sizes);
  return buffers;
}

} // namespace

JITExtern::JITExtern(const Compilable& callee) : state_(Access::state(callee)) {
  stateOf(state_);
}

JITHandlers& Compilable::jit_handlers() const {
  return stateOf(state_).handlers;
}

void Compilable::set_jit_externs(const std::map<std::string, JITExtern>& externs) const {
  for (const auto& [name, callee] : externs)
    stateOf(state_).externs.insert_or_assign(name, callee);
  invalidate_cache();
}

const std::map<std::string, JITExtern>& Compilable::get_jit_externs() const {
  return stateOf(state_).externs;
}

void Compilable::invalidate_cache() const {
  const std::scoped_lock lock(stateOf(state_).mutex);
  state_->compiled = {};
}

void Compilable::compile_jit(const Target& target) const {
  compiledFor(stateOf(state_), target.has_unknowns() ? get_jit_target_from_environment() : target,
              false);
}

void Compilable::realize(JITUserContext* context, const Outputs& outputs,
                         const Target& target) const {
  Attempt attempt(context, jit_handlers());
  attempt.run(*state_, target, outputs);
  attempt.finish();
}

Realization Compilable::realize(JITUserContext* context, const Sizes& sizes,
                                const Target& target) const {
  Attempt attempt(context, jit_handlers());
  std::vector<Buffer<>> buffers = outputsOf(*state_, sizes);
  for (const Buffer<>& buffer : buffers)
    buffer.allocate();
  const int status = attempt.run(*state_, target, buffers);

  // The schedule may need larger outputs, or another layout. The caller gets a crop of those.
  if (status == halide_error_code_access_out_of_bounds ||
      status == halide_error_code_constraint_violated ||
      status == halide_error_code_explicit_bounds_too_small) {
    const std::vector<Buffer<>> larger = outputsOf(*state_, sizes);
    const auto covers = [&](const Buffer<>& buffer) {
      Sizes last = sizes;
      std::ranges::for_each(last, [](int& size) { --size; });
      return buffer.contains(Sizes(sizes.size())) && buffer.contains(last) &&
             buffer.size_in_bytes() <= INT32_MAX;
    };
    // A larger output may take another specialisation, so the question is repeated.
    bool isAnswered = true;
    for (int round = 0; round < kQueryRounds && isAnswered; ++round)
      isAnswered = Attempt(context, {}).run(*state_, target, larger) == 0;
    if (isAnswered && std::ranges::all_of(larger, covers)) {
      for (const Buffer<>& buffer : buffers = larger)
        buffer.allocate();
      attempt.run(*state_, target, buffers);
    }
  }
  for (const Buffer<>& buffer : buffers) {
    if (buffer.copy_to_host() != 0)
      attempt.fail("the device failed while it ran the pipeline");
    for (int d = 0; d < std::ssize(sizes); ++d)
      buffer.crop(d, 0, sizes[d]);
  }
  attempt.finish();
  return buffers;
}

void Compilable::infer_input_bounds(const Outputs& outputs, const Target& target) const {
  // One input's constraint may depend on another's shape, so the question is repeated.
  Attempt attempt(nullptr, jit_handlers());
  const Compiled compiled = compiledFor(*state_, target, true);
  if (std::ranges::none_of(compiled.inputs,
                           [](auto& input) { return input->isBuffer && !input->buffer; }))
    return;
  std::map<std::string, Buffer<>> queries;
  for (int round = 0; round < kQueryRounds && attempt.run(*state_, target, outputs, &queries) == 0;)
    ++round;
  if (attempt.finish() != 0)
    return;
  for (const core::ParameterPtr& input : compiled.inputs) {
    if (const auto found = queries.find(input->name); found != queries.end()) {
      found->second.allocate();
      input->buffer = hold(found->second);
    }
  }
}

void Compilable::infer_input_bounds(const Sizes& sizes, const Target& target) const {
  infer_input_bounds(outputsOf(stateOf(state_), sizes), target);
}

Callable Compilable::compile_to_callable(Arguments arguments, const Target& target) const {
  core::Graph graph = graphOf(stateOf(state_), target);
  graph.answersQueries = !target.has_feature(Target::NoBoundsQuery);
  const std::vector<core::ParameterPtr> all = argumentsOf(graph, arguments);
  return Callable([all, code = compileHere(graph, all, target, *state_),
                   handlers = state_->handlers](JITUserContext* context,
                                                const std::vector<Given>& given) {
    Attempt attempt(context, handlers);
    const auto call = [&] {
      const auto count = std::ranges::count(all, false, &core::Parameter::isConstant);
      if (std::ssize(given) != count)
        return attempt.fail(
            cat("the pipeline takes ", count, " arguments, but is given ", given.size()));
      std::vector<void*> addresses;
      for (auto next = given.begin(); const core::ParameterPtr& wanted : all) {
        if (!wanted->isConstant &&
            (next->isBuffer != wanted->isBuffer || (!next->isBuffer && next->type != wanted->type)))
          return attempt.fail(cat("'", wanted->label, "' must be ",
                                  wanted->isBuffer ? "a buffer of " : "", wanted->type));
        addresses.push_back(wanted->isConstant ? wanted->buffer.get() : next++->address);
      }
      return attempt.run(*code, addresses);
    };
    call();
    return attempt.finish();
  });
}

} // namespace Halide
