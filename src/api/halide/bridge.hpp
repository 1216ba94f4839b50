// Between the language's public classes and the compiler's.
#pragma once

#include "pipeline/codegen/compile.hpp"
#include "pipeline/run/jit.hpp"

#include <crosswarp-halide/halide/func.h>

#include <mutex>

namespace Halide {

namespace core = cw::pipeline;
using core::cat;
using core::Op;
using core::refuse;
using Internal::Access;
using Internal::Location;

namespace Internal {

struct Compiled {
  Target target;
  std::uint64_t edits = 0;
  std::string fingerprint;
  std::vector<core::ParameterPtr> inputs;
  std::shared_ptr<const core::JitPipeline> code;
};

struct PipelineState {
  std::vector<core::FunctionPtr> outputs;

  std::vector<core::Exprs> requirements;
  bool tracesPipeline = false;
  JITHandlers handlers;
  std::map<std::string, JITExtern> externs;

  std::mutex mutex;
  Target target;                    ///< Of the last compilation.
  std::array<Compiled, 2> compiled; ///< The second also answers bounds queries.
};

// The library exports all of namespace Halide, but no public header names what follows.
#pragma GCC visibility push(hidden)

/// Keeps a Buffer alive for as long as a parameter refers to it.
struct Holder {
  Buffer<> buffer;
  void operator()(halide_buffer_t* /*raw*/) const {}
};
inline std::shared_ptr<halide_buffer_t> hold(const Buffer<>& buffer) {
  return {buffer.raw_buffer(), Holder{buffer}};
}

struct JitSettings {
  JITHandlers handlers;
  int threads; ///< The most that a loop may have.
};
JitSettings jitSettings();

inline core::Expr lowered(const Expr& e) {
  return Access::node(e);
}

inline Expr raised(const core::Expr& e) {
  return Expr(e.node());
}

core::Exprs lowered(const std::vector<Expr>& list);

std::vector<std::string> namesOf(const auto& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const auto& each : list)
    names.push_back(each.name());
  return names;
}

/// Throws if it is undefined.
core::Expr operand(const Expr& e);

/// The type that two operands are converted to.
Type commonType(Type a, Type b);
/// `a`, with the type of `other` if it is an int constant.
Expr beside(const Expr& a, const Expr& other);

/// An int32, or undefined if `e` is.
core::Expr index(const Expr& e);

/// `args`, with `_` replaced by as many implicit variables as make `count` in all.
core::Exprs expandImplicit(const std::vector<Expr>& args, std::size_t count);

/// Throws if it is undefined.
PipelineState& stateOf(const std::shared_ptr<PipelineState>& state);
core::Graph graphOf(const PipelineState& state, const Target& target);
/// Buffers first, and each kind by name.
std::vector<Argument> inferArguments(const core::Graph& graph);
/// The listed inputs, then the buffers that definitions name, and then the outputs.
std::vector<core::ParameterPtr>
argumentsOf(const core::Graph& graph, const std::vector<Argument>& listed, bool mayLack = false);

/// A pipeline as it is for one target.
struct Variant {
  core::Graph graph;
  std::vector<core::ParameterPtr> arguments;
  Target target;
};
Variant variantOf(const Compilable& pipeline, const std::vector<Argument>& listed,
                  const Target& target, bool mayLack = false);
/// The code runs the first variant that the processor can, or else the last.
void writePipeline(const Module::Files& files, std::vector<Variant> variants,
                   const std::string& function);

void writeText(const std::string& file, const std::string& text);

/// Gives target_bits() and its kind their values.
void answerTargetQueries(core::Graph& graph, const Target& target);

/// Throws, naming the target, if it is another system's or asks for what is not supported.
cw::cpu::Target processorFor(const Target& target);

#pragma GCC visibility pop

} // namespace Internal
} // namespace Halide
