// Writing a pipeline out.
#include "api/halide/bridge.hpp"
#include "pipeline/lower/lower.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <algorithm>

namespace Halide {
using namespace Internal;

namespace {

using Form = core::AheadOfTime::Form;

std::string contentsOf(OutputFileType kind, const core::Request& request,
                       core::AheadOfTime options) {
  const auto code = [&](Form form) {
    options.form = form;
    return core::compileAheadOfTime(&request, request.processor, options);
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
    return core::headerFor(&request, options);
  case OutputFileType::c_source:
    refuse("Crosswarp does not write a pipeline as C; use a static library");
  case OutputFileType::stmt:
  case OutputFileType::stmt_html: {
    std::string text;
    core::compiling([&] {
      const core::Block body = core::lower(request.graph, request.onGpu);
      text =
          kind == OutputFileType::stmt ? core::textOf(body) : core::htmlOf(options.function, body);
    });
    return text;
  }
  }
  return {};
}

void write(const Module::Files& files, core::Graph graph,
           const std::vector<core::ParameterPtr>& arguments, const std::string& function,
           const Target& target) {
  for (const core::ParameterPtr& input : arguments)
    if (input->isConstant && Runtime::Buffer<>(*input->buffer).copy_to_host() != 0)
      refuse("'", input->label, "' could not be copied back from the device");
  const auto isStrange = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != ':';
  };
  std::string name = function.empty() ? graph.outputs[0] : function;
  if (std::ranges::any_of(function, isStrange))
    refuse("'", function, "' is not a name that a C function can have");
  std::ranges::replace_if(name, isStrange, '_');
  const core::Request request{graph, arguments, processorFor(target), target.has_gpu_feature()};
  for (const auto& [kind, file] : files) {
    graph.answersQueries =
        !target.has_feature(Target::NoBoundsQuery) && kind < OutputFileType::stmt;
    writeText(file, contentsOf(kind, request,
                               {.function = name,
                                .target = target.to_string(),
                                .hasRuntime = !target.has_feature(Target::NoRuntime),
                                .takesContext = target.has_feature(Target::UserContext)}));
  }
}

} // namespace

void Internal::writeText(const std::string& file, const std::string& text) {
  try {
    cw::writeFileAtomically(file, cw::asBytes(text));
  } catch (const cw::Error& error) {
    refuse(error.what());
  }
}

void compile_standalone_runtime(const std::string& file, const Target& target) {
  writeText(file, core::compileAheadOfTime(nullptr, processorFor(target), {.function = "runtime"}));
}

void Compilable::compile_to(const std::map<File, std::string>& files, Arguments arguments,
                            Name function, const Target& target) const {
  const core::Graph graph = graphOf(stateOf(state_), target);
  const bool isOnlyShown = files.size() == files.count(File::stmt) + files.count(File::stmt_html);
  write(files, graph, argumentsOf(graph, arguments, isOnlyShown), function, target);
}

Module Compilable::compile_to_module(Arguments arguments, Name function,
                                     const Target& target) const {
  const core::Graph graph = graphOf(stateOf(state_), target);
  const core::Request request{graph, argumentsOf(graph, arguments), processorFor(target),
                              target.has_gpu_feature()};
  return {function.empty() ? graph.outputs[0] : function, target,
          contentsOf(File::stmt, request, {}),
          [=, all = request.arguments](const Module::Files& files) {
            write(files, graph, all, function, target);
          }};
}

} // namespace Halide
