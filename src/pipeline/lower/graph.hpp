// A private copy of all that some outputs call, which lowering is free to change.
#pragma once

#include "pipeline/function.hpp"

#include <set>

namespace cw::pipeline {

struct Graph {
  /// Calls are resolved by name, in here.
  std::map<std::string, Function> functions;
  std::vector<std::string> order; ///< Producers first.
  std::vector<std::string> outputs;
  std::map<std::string, ParameterPtr> inputs;
  std::vector<ParameterPtr> derived; ///< The scalars that it works out when it starts, in order.
  std::vector<Exprs> requirements;   ///< Each is a condition and the parts of a message.
  bool isStrict = false;             ///< No float operation is changed.
  bool tracesPipeline = false;
  bool answersQueries = false; ///< A buffer with no memory asks for the shape that it needs.

  [[nodiscard]] const Function& operator[](const std::string& name) const {
    return functions.at(name);
  }
  [[nodiscard]] bool isOutput(const std::string& name) const;

  /// Derives `order`, and drops the functions that no output needs.
  void sort();
};

/// With each call sent to the wrapper that its caller was given.
Graph collect(const std::vector<FunctionPtr>& outputs, const std::vector<Exprs>& requirements = {});

/// The other functions that it calls, in the order of their first use.
std::vector<std::string> calleesOf(const Function& function);
std::vector<std::string> calleesOf(const Definition& stage);

/// The distinct Calls and Images in a stage.
Exprs accessesOf(const Definition& stage);

/// `call` replaced by the definition of its pure function.
Expr inlineCall(const Function& callee, const Expr& call);

/// Text that differs between any two graphs that would compile differently.
std::string fingerprint(const Graph& graph);

} // namespace cw::pipeline
