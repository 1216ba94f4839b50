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

core::Request requestOf(Variant& variant, OutputFileType kind) {
  variant.graph.answersQueries =
      !variant.target.has_feature(Target::NoBoundsQuery) && kind < OutputFileType::stmt;
  return {variant.graph, variant.arguments, processorFor(variant.target),
          variant.target.has_gpu_feature()};
}

std::string signatureOf(const Variant& variant) {
  std::string text = cat(variant.target.has_feature(Target::UserContext));
  for (const core::ParameterPtr& each : variant.arguments)
    text += each->isConstant ? "" : cat(" ", each->type, each->isBuffer);
  return text;
}

std::string functionName(const std::string& given, const core::Graph& graph) {
  const auto isStrange = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_' && c != ':';
  };
  if (std::ranges::any_of(given, isStrange))
    refuse("'", given, "' is not a name that a C function can have");
  std::string name = given.empty() ? graph.outputs[0] : given;
  std::ranges::replace_if(name, isStrange, '_');
  return name;
}

} // namespace

Variant Internal::variantOf(const Compilable& pipeline, const std::vector<Argument>& listed,
                            const Target& target, bool mayLack) {
  core::Graph graph = graphOf(stateOf(Access::state(pipeline)), target);
  std::vector<core::ParameterPtr> arguments = argumentsOf(graph, listed, mayLack);
  return {std::move(graph), std::move(arguments), target};
}

void Internal::writePipeline(const Module::Files& files, std::vector<Variant> variants,
                             const std::string& function) {
  if (variants.empty())
    refuse("a library needs a target");
  Variant& last = variants.back();
  core::AheadOfTime options{.function = functionName(function, last.graph),
                            .target = last.target.to_string(),
                            .hasRuntime = !last.target.has_feature(Target::NoRuntime),
                            .takesContext = last.target.has_feature(Target::UserContext)};
  for (Variant& variant : variants) {
    if (signatureOf(variant) != signatureOf(last))
      refuse("'", options.function, "' takes other arguments for ", variant.target.to_string(),
             " than for ", options.target);
    for (const core::ParameterPtr& input : variant.arguments)
      if (input->isConstant && Runtime::Buffer<>(*input->buffer).copy_to_host() != 0)
        refuse("'", input->label, "' could not be copied back from the device");
    if (&variant != &last)
      options.preferred.push_back(requestOf(variant, OutputFileType::object));
  }
  for (const auto& [kind, file] : files)
    writeText(file, contentsOf(kind, requestOf(last, kind), options));
}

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
  const bool isOnlyShown = files.size() == files.count(File::stmt) + files.count(File::stmt_html);
  writePipeline(files, {variantOf(*this, arguments, target, isOnlyShown)}, function);
}

void Compilable::compile_to_multitarget_static_library(Name stem, Arguments arguments,
                                                       const std::vector<Target>& targets) const {
  std::vector<Variant> variants;
  variants.reserve(targets.size());
  for (const Target& target : targets)
    variants.push_back(variantOf(*this, arguments, target));
  writePipeline({{File::static_library, stem + ".a"}, {File::c_header, stem + ".h"}},
                std::move(variants), "");
}

Module Compilable::compile_to_module(Arguments arguments, Name function,
                                     const Target& target) const {
  Variant variant = variantOf(*this, arguments, target);
  return {function.empty() ? variant.graph.outputs[0] : function, target,
          contentsOf(File::stmt, requestOf(variant, File::stmt), {}),
          [=](const Module::Files& files) { writePipeline(files, {variant}, function); }};
}

} // namespace Halide
