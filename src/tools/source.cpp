#include "tools/source.hpp"

#include "frontend/frontend.hpp"
#include "support/files.hpp"
#include "tools/usage.hpp"

namespace cw::tools {
namespace {

std::string signatures(const ir::Program& program) {
  std::string text;
  for (const ir::KernelInfo& kernel : program.kernels)
    text += "\n  " + kernel.signature;
  return text;
}

} // namespace

std::shared_ptr<const ir::Program> compileSource(const SourceOptions& options) {
  if (options.file.ends_with(".metallib"))
    return std::make_shared<ir::Program>(ir::deserialise(readFile(options.file)));
  frontend::Source source{.dialect = frontend::dialectOf(options.file), .name = options.file};
  source.text = asText(readFile(options.file));
  // No flag picks a version, so the newest is taken. It accepts 1.2's programs too.
  if (source.dialect == frontend::Dialect::OpenCl)
    source.options = {"-cl-std=CL3.0", "-cl-uniform-work-group-size"};
  if (options.debug)
    source.options.emplace_back("-g");
  const bool isMetal = source.dialect == frontend::Dialect::Metal;
  if ((source.dialect == frontend::Dialect::Cuda || isMetal) && options.kernel.ends_with('>'))
    source.options.push_back("--instance=" + options.kernel);
  for (const std::string& macro : options.macros)
    source.options.insert(source.options.end(), {"-D", macro});
  for (const std::string& folder : options.includeFolders)
    source.options.insert(source.options.end(), {"-I", folder});
  if (source.dialect == frontend::Dialect::Glsl || source.dialect == frontend::Dialect::Spirv)
    for (const std::string& constant : options.constants)
      source.options.insert(source.options.end(), {"--constant", constant});

  const frontend::Compiled compiled =
      frontend::compile(source, isMetal ? ir::ProgramKind::Library : ir::ProgramKind::Executable);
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

} // namespace cw::tools
