#include "tools/source.hpp"

#include "api/common/source.hpp"
#include "tools/arguments.hpp"
#include "tools/usage.hpp"
#include "tools/values.hpp"

#include <algorithm>

namespace cw::tools {
namespace {

std::string signatures(const ir::Program& program) {
  std::string text;
  for (const ir::KernelInfo& kernel : program.kernels)
    text += "\n  " + kernel.signature;
  return text;
}

api::Constants constantsOf(const SourceOptions& options) {
  api::Constants constants;
  for (const std::string& text : options.constants) {
    auto [name, value] = parseAssignment(text, "--constant NAME=VALUE");
    constants[name] = std::move(value);
  }
  return constants;
}

} // namespace

std::shared_ptr<const ir::Program> compileSource(const SourceOptions& options) {
  frontend::Source source = api::readSource(options.file);
  if (options.debug)
    source.options.emplace_back("-g");
  for (const std::string& macro : options.macros)
    source.options.insert(source.options.end(), {"-D", macro});
  for (const std::string& folder : options.includeFolders)
    source.options.insert(source.options.end(), {"-I", folder});
  const frontend::Compiled compiled =
      api::compileSource(std::move(source), options.kernel, constantsOf(options));
  std::fputs(compiled.log.c_str(), stderr);
  return compiled.program;
}

std::span<const ir::KernelInfo> chosenKernels(const ir::Program& program,
                                              const SourceOptions& options) {
  if (options.kernel.empty())
    return program.kernels;
  const ir::KernelInfo* kernel = program.findKernel(options.kernel);
  if (!kernel)
    wrongUsage("'{}' has no kernel '{}'; it has {}", options.file, options.kernel,
               program.kernels.empty() ? "none" : "these:" + signatures(program));
  return {kernel, 1};
}

const ir::KernelInfo& chosenKernel(const ir::Program& program, const SourceOptions& options) {
  const std::span<const ir::KernelInfo> kernels = chosenKernels(program, options);
  if (kernels.empty())
    throw Error(ErrorKind::InvalidSource, options.file + ": error: there is no kernel to run");
  if (kernels.size() > 1)
    wrongUsage("'{}' has {} kernels; choose one with --kernel:{}", options.file, kernels.size(),
               signatures(program));
  return kernels.front();
}

std::shared_ptr<const ir::Program> specialiseMetal(const ir::Program& library,
                                                   const SourceOptions& options,
                                                   std::span<const std::string> arguments) {
  const ir::KernelInfo& kernel = chosenKernel(library, options);
  const api::Constants constants = constantsOf(options);
  for (const auto& [name, value] : constants)
    if (!api::findConstant(library, name))
      fmt::print(stderr, "crosswarp: warning: no kernel uses a function constant '{}'\n", name);
  return api::specialiseMetal(library, kernel, constants, [&](const ir::ArgumentInfo& argument) {
    return std::ranges::any_of(arguments, [&](const std::string& text) {
      return (text.starts_with(argument.name + '=') || text.starts_with(argument.name + '.')) &&
             !looksLikeArray(text.substr(text.find('=') + 1));
    });
  });
}

} // namespace cw::tools
