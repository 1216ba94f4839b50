#include "backend/cpu/compiler.hpp"
#include "backend/ptx/compiler.hpp"
#include "backend/spirv/compiler.hpp"
#include "frontend/metal/metal.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"
#include "tools/source.hpp"
#include "tools/usage.hpp"

#include <unistd.h>

#include <array>

namespace cw::tools {
namespace {

using Kernels = std::span<const ir::KernelInfo>;

/// One thing that `compile` can write. It is always each kernel's generic variant.
struct Emitter {
  std::string_view target;
  std::string_view emit;
  bool isBinary;
  std::string (*write)(const ir::Program&, Kernels);
};

std::string kernelIr(const ir::Program& program, Kernels kernels) {
  return ir::printProgram(program, kernels.size() < program.kernels.size() ? kernels[0].name : "");
}

template <auto Compile>
std::string cpuCode(const ir::Program& program, Kernels kernels) {
  const cpu::Target target = cpu::findTarget(settings().cpu);
  std::string text;
  for (const ir::KernelInfo& kernel : kernels) {
    cpu::checkSupported(kernel);
    text += Compile(program, kernel, {}, target);
  }
  return text;
}

std::string spirvModule(const ir::Program& program, Kernels kernels) {
  const std::vector<std::uint32_t> words = spirv::compileModule(program, kernels, {});
  return std::string(asText(std::as_bytes(std::span(words))));
}

std::string libraryFile(const ir::Program& program, Kernels /*kernels*/) {
  return std::string(asText(ir::serialise(program)));
}

/// A target's first row is its default.
constexpr std::array kEmitters{
    Emitter{"", "ir", false, kernelIr},
    Emitter{"", "library", true, libraryFile},
    Emitter{"cpu", "asm", false, cpuCode<cpu::compileToAssembly>},
    Emitter{"cuda", "ptx", false, ptx::compileTogether},
    Emitter{"vulkan", "spirv", true, spirvModule},
};

const Emitter& findEmitter(CompileOptions options) {
  // What is compiled from Metal to a file is for newLibrary, unless its name says that it is text.
  if (options.target.empty() && options.emit.empty() && options.source.file.ends_with(".metal") &&
      !options.output.empty() && options.output != "-" && !options.output.ends_with(".ll"))
    options.emit = "library";
  std::string choices;
  for (const Emitter& emitter : kEmitters) {
    if (emitter.target == options.target && (options.emit.empty() || emitter.emit == options.emit))
      return emitter;
    choices += emitter.target.empty() ? "\n  " : fmt::format("\n  --target {} ", emitter.target);
    choices += fmt::format("--emit {}", emitter.emit);
  }
  wrongUsage("cannot emit {} {}; the choices are:{}",
             options.emit.empty() ? "code" : "'" + options.emit + "'",
             options.target.empty() ? "without --target"
                                    : "for the target '" + options.target + "'",
             choices);
}

} // namespace

void compileKernels(const CompileOptions& options) {
  const Emitter& emitter = findEmitter(options);
  const bool toStandardOutput = options.output.empty() || options.output == "-";
  if (emitter.isBinary && toStandardOutput && ::isatty(STDOUT_FILENO))
    wrongUsage("{} is binary, and standard output is a terminal; name a file with -o",
               emitter.emit);
  if (std::error_code ignored;
      std::filesystem::equivalent(options.output, options.source.file, ignored))
    wrongUsage("-o would overwrite the source, '{}'", options.source.file);

  auto program = compileSource(options.source);
  const bool isMetal = program->kind == ir::ProgramKind::Library;
  const bool isOneKernel = !options.source.kernel.empty() || !options.source.constants.empty();
  if (isMetal && isOneKernel && emitter.emit != "library")
    program = specialiseMetal(*program, options.source);
  else if (!options.source.constants.empty() &&
           (isMetal || program->kernels.empty() || program->kernels[0].constants.empty()))
    wrongUsage("--constant has no effect on what is written here");
  else if (isMetal && !emitter.target.empty())
    program = frontend::metal::specialiseAll(*program);
  const std::string code = emitter.write(*program, chosenKernels(*program, options.source));
  if (toStandardOutput)
    std::fwrite(code.data(), 1, code.size(), stdout);
  else
    writeFileAtomically(options.output, asBytes(code));
}

} // namespace cw::tools
