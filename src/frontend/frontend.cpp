#include "frontend/frontend.hpp"

#include "frontend/cache.hpp"
#include "frontend/cuda/translate.hpp"
#include "frontend/finish.hpp"
#include "frontend/glsl/translate.hpp"
#include "frontend/metal/metal.hpp"
#include "frontend/metal/translate.hpp"
#include "frontend/opencl/translate.hpp"
#include "frontend/quote_source.hpp"
#include "ir/isolated.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/source_texts.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace cw::frontend {
namespace {

struct Translation {
  CacheEntry entry;
  bool readsClock = false;
};

/// `makeProgram` lowers what was parsed.
template <class MakeProgram>
Translation lower(const Source& source, const Parsed& parsed, const MakeProgram& makeProgram) {
  try {
    const trace::Span span(trace::Chain::Compile, "lower", source.name);
    return {{parsed.files, {std::make_shared<ir::Program>(makeProgram()), parsed.warnings}},
            parsed.readsClock};
  } catch (const Error& error) {
    throw Error(error.kind(), parsed.warnings + quoteSource(error.what(), source));
  }
}

Translation compileWithClang(const Source& source, ir::ProgramKind kind) {
  llvm::LLVMContext context;
  if (source.dialect == Dialect::Metal) {
    metal::Library library = metal::parse(source, context);
    return lower(source, library, [&] { return metal::lower(library); });
  }
  const bool isCuda = source.dialect == Dialect::Cuda;
  Parsed parsed = (isCuda ? cuda::parse : opencl::parse)(source, context);
  return lower(source, parsed, [&] {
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
  auto program = std::make_shared<ir::Program>(
      ir::parseProgram(withoutByteOrderMark(source.text), source.name));
  program->kind = kind;
  return {program};
}

Translation translate(const Source& source, const ir::ProgramKind& kind) {
  CacheEntry entry;
  if (source.dialect == Dialect::KernelIr)
    entry.compiled = readKernelIr(source, kind);
  else if (source.dialect == Dialect::Glsl || source.dialect == Dialect::Spirv)
    entry.compiled = glsl::translate(source, entry.files);
  else
    return compileWithClang(source, kind);
  return {entry};
}

} // namespace

Dialect dialectOf(const std::filesystem::path& file) {
  const std::string extension = llvm::StringRef(file.extension().native()).lower();
  if (extension == ".cl")
    return Dialect::OpenCl;
  if (extension == ".cu")
    return Dialect::Cuda;
  if (extension == ".comp" || extension == ".glsl")
    return Dialect::Glsl;
  if (extension == ".spv")
    return Dialect::Spirv;
  if (extension == ".metal")
    return Dialect::Metal;
  if (extension == ".ll")
    return Dialect::KernelIr;
  throw Error(
      ErrorKind::InvalidArgument,
      fmt::format(
          "cannot tell the language of '{}': its name must end in .cl (OpenCL C), "
          ".cu (CUDA), .metal (Metal), .comp or .glsl (GLSL), .spv (SPIR-V) or .ll (kernel IR)",
          file.string()));
}

Compiled compile(const Source& source, ir::ProgramKind kind) {
  checkSourceSize(source.name, source.text.size());
  if (source.text.starts_with("\xFF\xFE") || source.text.starts_with("\xFE\xFF"))
    throw Error(ErrorKind::InvalidSource,
                source.name + ": error: it is UTF-16; save it as UTF-8\n");
  for (const auto& [name, text] : source.headers)
    checkSourceSize(name, text.size());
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
  const auto [entry, readsClock] = ir::Isolated<translate>::run(source.name, source, kind);
  if (!readsClock)
    storeCached(key, entry);
  rememberSource(entry.compiled.program->digest, source.name, source.text);
  return entry.compiled;
}

} // namespace cw::frontend
