// From a graph of functions to machine code. Each function throws Halide::CompileError.
#pragma once

#include "backend/cpu/compiler.hpp"
#include "pipeline/lower/graph.hpp"

namespace cw::pipeline {

struct Request {
  const Graph& graph;
  std::vector<ParameterPtr> arguments; ///< The inputs, then the outputs.
  cpu::Target processor;
  bool onGpu = false;
};

/// The function of a JIT object: int (void* context, void** arguments).
inline constexpr const char* kEntrySymbol = "crosswarp_pipeline";
/// With an external stage's name, the symbol of the NestedPipeline that computes it.
inline constexpr const char* kNestedPrefix = "pipeline.";

Bytes compileForJit(const Request& request);

struct AheadOfTime {
  enum class Form : std::uint8_t { Object, Archive, Assembly, Bitcode, LlvmText };
  Form form = Form::Object;
  std::string function; ///< With its C++ namespaces, if it has any.
  std::string target;   ///< For the metadata.
  bool hasRuntime = true;
  bool takesContext = false; ///< As its first argument.
  /// The same pipeline for other processors. A call goes to the first that this one can run.
  std::vector<Request> preferred;
};

/// Defines `function`, `function_argv` and `function_metadata`. With no request, only the runtime.
std::string compileAheadOfTime(const Request* request, const cpu::Target& processor,
                               const AheadOfTime& options);

/// The C header for those three.
std::string headerFor(const Request* request, const AheadOfTime& options);

/// Runs `work` where the stack is large, and throws the core's errors as Halide::CompileError.
void compiling(const std::function<void()>& work);

} // namespace cw::pipeline
