#include "frontend/frontend.hpp"

#include "frontend/cache.hpp"
#include "frontend/cuda/translate.hpp"
#include "frontend/finish.hpp"
#include "frontend/glsl/translate.hpp"
#include "frontend/metal/metal.hpp"
#include "frontend/metal/translate.hpp"
#include "frontend/opencl/translate.hpp"
#include "frontend/quote_source.hpp"
#include "ir/compile_thread.hpp"
#include "support/error.hpp"
#include "support/source_texts.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace cw::frontend {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// `makeProgram` lowers what was parsed.
template <class MakeProgram>
Compiled lowerAndStore(const Source& source, const Parsed& parsed, const std::string& key,
                       const MakeProgram& makeProgram) {
  Compiled compiled{.log = parsed.warnings};
  try {
    const trace::Span span(trace::Chain::Compile, "lower", source.name);
    compiled.program = std::make_shared<ir::Program>(makeProgram());
  } catch (const Error& error) {
    throw Error(error.kind(), compiled.log + quoteSource(error.what(), source));
  }
  if (!parsed.readsClock)
    storeCached(key, compiled, parsed.files);
  return compiled;
}

Compiled compileShader(const Source& source, const std::string& key) {
  FileStates files;
  Compiled compiled = glsl::translate(source, files);
  storeCached(key, compiled, files);
  return compiled;
}

Compiled compileWithClang(const Source& source, ir::ProgramKind kind, const std::string& key) {
  llvm::LLVMContext context;
  if (source.dialect == Dialect::Metal) {
    metal::Library library = metal::parse(source, context);
    return lowerAndStore(source, library, key, [&] { return metal::lower(library); });
  }
  const bool isCuda = source.dialect == Dialect::Cuda;
  Parsed parsed = (isCuda ? cuda::parse : opencl::parse)(source, context);
  return lowerAndStore(source, parsed, key, [&] {
    if (isCuda)
      cuda::lower(parsed, kind);
    else
      opencl::lower(parsed, kind);
    return finish(*parsed.module, std::move(parsed.kernels), kind);
  });
}

Compiled readKernelIr(const Source& source, ir::ProgramKind kind) {
  if (!source.options.empty())
    throw Error(ErrorKind::InvalidArgument,
                fmt::format("kernel IR takes no options, but got '{}'", source.options.front()));
  const trace::Span span(trace::Chain::Compile, "parse", source.name);
  std::string_view text = source.text;
  if (text.starts_with(kByteOrderMark))
    text.remove_prefix(kByteOrderMark.size());
  auto program = std::make_shared<ir::Program>(ir::parseProgram(text, source.name));
  program->kind = kind;
  return {program};
}

} // namespace

Dialect dialectOf(const std::filesystem::path& file) {
  if (file.extension() == ".cl")
    return Dialect::OpenCl;
  if (file.extension() == ".cu")
    return Dialect::Cuda;
  if (file.extension() == ".comp" || file.extension() == ".glsl")
    return Dialect::Glsl;
  if (file.extension() == ".spv")
    return Dialect::Spirv;
  if (file.extension() == ".metal")
    return Dialect::Metal;
  if (file.extension() == ".ll")
    return Dialect::KernelIr;
  throw Error(
      ErrorKind::InvalidArgument,
      fmt::format(
          "cannot tell the language of '{}': its name must end in .cl (OpenCL C), "
          ".cu (CUDA), .metal (Metal), .comp or .glsl (GLSL), .spv (SPIR-V) or .ll (kernel IR)",
          file.string()));
}

Compiled compile(const Source& source, ir::ProgramKind kind) {
  if (source.dialect == Dialect::KernelIr)
    return readKernelIr(source, kind);
  if (source.dialect == Dialect::Metal && kind != ir::ProgramKind::Library) {
    const Compiled library = compile(source, ir::ProgramKind::Library);
    return {metal::specialiseAll(*library.program), library.log};
  }

  const std::string key = cacheKey(source, kind);
  {
    const trace::Span span(trace::Chain::Compile, "cache look-up", source.name);
    if (std::optional<Compiled> cached = findCached(key)) {
      const trace::Span hit(trace::Chain::Compile, "cache hit", source.name);
      rememberSource(cached->program->digest, source.name, source.text);
      return std::move(*cached);
    }
  }
  Compiled compiled;
  if (source.dialect == Dialect::Glsl || source.dialect == Dialect::Spirv)
    compiled = compileShader(source, key);
  else
    ir::runOnCompileThread([&] { compiled = compileWithClang(source, kind, key); });
  rememberSource(compiled.program->digest, source.name, source.text);
  return compiled;
}

} // namespace cw::frontend
