// Clang parses Metal as C++17 for nvptx64. The whole file is preprocessed first, so that its tokens
// can be rewritten. The library comes before the user's macros, which therefore cannot upset it.
#include "frontend/metal/hooks.hpp"
#include "frontend/metal/syntax.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Pragma.h>
#include <clang/Parse/Parser.h>
#include <fmt/format.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

/// Pairs of a name and a text, and then a null.
extern "C" const char* const kMetalHeaders[];

namespace cw::frontend::metal {
using namespace clang;
namespace {

constexpr std::array kLanguage{
    "-x", "c++", "-std=c++17", "-fchar8_t", "-fno-threadsafe-statics", "-fno-rtti", "-fno-builtin",
    "-fconvergent-functions", "-ffp-contract=on", "-flax-vector-conversions=none",
    "-fbfloat16-excess-precision=none", "-ffloat16-excess-precision=none", "-mconstructor-aliases",
    "-internal-isystem", "/<metal>", "-include", "crosswarp/library.h", "-include",
    "/<command line>", "-D__METAL__=1", "-D__METAL_MACOS__=1", "-D__CROSSWARP__=1", "-U__NVPTX__",
    "-U__PTX__",
    // Our own rewriting causes these.
    "-Wno-duplicate-decl-specifier", "-Wno-gcc-compat", "-Wno-undefined-internal",
    "-Wno-unused-value",
    // Apple's Clang is older, and accepts these.
    "-Wno-missing-template-arg-list-after-template-kw", "-Wno-error=c++11-narrowing",
    "-Wno-error=invalid-constexpr", "-Wno-error=register", "-Wno-c++20-extensions",
    "-Wno-c99-designator"};

/// Headers that are only other names for <metal_stdlib>.
constexpr std::array kAliases{
    "array",   "atomic",  "common",     "compute",   "geometric",        "graphics",    "integer",
    "limits",  "logging", "math",       "matrix",    "numeric",          "pack",        "quadgroup",
    "texture", "types",   "relational", "simdgroup", "simdgroup_matrix", "type_traits", "uniform",
    "utility"};

/// What Clang calls things, and what Metal does.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kWords{{
    {"const __constant", "constant"},
    {"__constant", "constant"},
    {"__global", "device"},
    {"__local", "threadgroup"},
    {"_Float16", "half"},
    {"__bf16", "bfloat"},
    {"char8_t", "bool"},
    {"In file included from <built-in>:1:\n", ""},
}};

/// `#pragma METAL fp math_mode(safe)` or `contract(off)`. More accuracy is always allowed, so each
/// holds for the whole file.
class MetalPragma final : public PragmaHandler {
public:
  explicit MetalPragma(Library& library) : PragmaHandler("METAL"), library_(library) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer /*introducer*/,
                    Token& token) override {
    for (; token.isNot(tok::eod); preprocessor.LexUnexpandedToken(token)) {
      library_.fastMath &= preprocessor.getSpelling(token) != "safe";
      library_.contracts &= preprocessor.getSpelling(token) != "off";
    }
  }

private:
  Library& library_;
};

void parseTokens(CompilerInstance& compiler, Library& library) {
  Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.AddPragmaHandler(new MetalPragma(library));
  compiler.createSema(TU_Complete, nullptr);
  Sema& sema = compiler.getSema();
  Parser parser(preprocessor, sema, /*SkipFunctionBodies=*/false);

  preprocessor.EnterMainSourceFile();
  std::vector<Token> tokens;
  do
    preprocessor.Lex(tokens.emplace_back());
  while (tokens.back().isNot(tok::eof));
  if (compiler.getDiagnostics().hasFatalErrorOccurred())
    return;
  pruneLibrary(tokens);
  Places threadPointers;
  tokens = rewriteTokens(tokens, preprocessor, threadPointers);
  tokens.resize(tokens.size() + 8, tokens.back()); // The parser may look past the end.
  preprocessor.EnterTokenStream(tokens, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);

  ASTConsumer& consumer = sema.getASTConsumer();
  parser.Initialize();
  Parser::DeclGroupPtrTy group;
  Sema::ModuleImportState state{};
  for (bool isEnd = parser.ParseFirstTopLevelDecl(group, state); !isEnd;
       isEnd = parser.ParseTopLevelDecl(group, state)) {
    if (!group)
      continue;
    for (Decl* declaration : group.get())
      if (auto* function = dyn_cast<FunctionDecl>(declaration);
          function && findAttribute(*function, "other stage"))
        function->setImplicitlyInline(); // So no code is made for it.
    consumer.HandleTopLevelDecl(group.get());
  }
  if (!compiler.getDiagnostics().hasErrorOccurred())
    checkStrictly(*sema.Context.getTranslationUnitDecl(), threadPointers);
  consumer.HandleTranslationUnit(sema.Context);
}

struct Options {
  std::vector<std::string> arguments;
  std::string macros;
  std::string instances;
  unsigned version = 320;
  bool fastMath = true;
};

Options readOptions(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    StringRef rest = *word;
    if (rest.starts_with("-D") || rest.starts_with("-U") || rest.starts_with("-I")) {
      const char letter = rest[1];
      if (rest.size() == 2 && ++word == words.end())
        throw Error(ErrorKind::InvalidArgument,
                    fmt::format("the option '-{}' needs a value", letter));
      rest = rest.size() == 2 ? *word : rest.drop_front(2);
      const auto [name, value] = rest.split('=');
      if (letter == 'I')
        options.arguments.insert(options.arguments.end(), {"-I", rest.str()});
      else
        options.macros += letter == 'U' ? fmt::format("#undef {}\n", name.str())
                                        : fmt::format("#define {} {}\n", name.str(),
                                                      rest.contains('=') ? value.str() : "1");
    } else if (rest.consume_front("--instance=")) {
      options.instances +=
          fmt::format("\nstatic constexpr auto* __cw_instance __attribute__((used, "
                      "annotate(\"instance\", \"{0}\"))) = &{0};\n",
                      rest.str());
    } else if (rest.consume_front("-std=metal") && rest.size() == 3 && rest[1] == '.') {
      options.version = 100 * (rest[0] - '0') + 10 * (rest[2] - '0');
    } else if (*word == "-ffast-math" || *word == "-fno-fast-math") {
      options.fastMath = *word == "-ffast-math";
    } else if (*word == "-g") {
      options.arguments.insert(options.arguments.end(),
                               {"-debug-info-kind=limited", "-dwarf-version=4"});
    } else if (*word == "-w" || *word == "-Werror") {
      options.arguments.push_back(*word);
    } else {
      throw Error(ErrorKind::InvalidArgument, fmt::format("unknown option '{}'", *word));
    }
  }
  return options;
}

} // namespace

std::string inMetalsWords(std::string text) {
  for (const auto& [clangs, metals] : kWords)
    for (std::size_t at = 0; (at = text.find(clangs, at)) != std::string::npos;)
      text.replace(at, clangs.size(), metals);
  return text;
}

void reportError(DiagnosticsEngine& diagnostics, SourceLocation place, const Twine& problem) {
  diagnostics.Report(place, diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
      << problem.str();
}

void reportRejected(DiagnosticsEngine& diagnostics, SourceLocation place, const Twine& problem) {
  diagnostics.Report(place, diagnostics.getCustomDiagID(DiagnosticsEngine::Warning,
                                                        "%0; Apple's compiler rejects this"))
      << problem.str();
}

Library parse(const Source& source, llvm::LLVMContext& context) {
  const trace::Span span(trace::Chain::Compile, "parse", source.name);
  const Options options = readOptions(source.options);
  Library library;
  library.fastMath = options.fastMath;
  ClangJob job{
      .mainFile = source.name,
      .arguments = {kLanguage.begin(), kLanguage.end()},
      .parse = [&](CompilerInstance& compiler) { parseTokens(compiler, library); },
      .inspect = [&](CodeGenerator& generator) { describeLibrary(generator, library); },
  };
  llvm::append_range(job.arguments, options.arguments);
  job.arguments.push_back(fmt::format("-D__METAL_VERSION__={}", options.version));
  if (options.fastMath)
    job.arguments.emplace_back("-D__FAST_MATH__=1");

  const std::string text = source.text + options.instances;
  job.files = {{source.name, text}, {"/<command line>", options.macros}};
  for (const char* const* header = kMetalHeaders; *header; header += 2)
    job.files[fmt::format("/<metal>/{}", header[0])] = header[1];
  for (const char* alias : kAliases)
    job.files[fmt::format("/<metal>/metal_{}", alias)] = "#include <metal_stdlib>\n";
  for (const auto& [name, header] : source.headers)
    job.files.emplace(std::filesystem::path(source.name).parent_path() / name, header);

  const llvm::SaveAndRestore hooks(isMetal(), true);
  try {
    Parsed parsed = runClang(job, context);
    parsed.kernels = std::move(library.kernels);
    static_cast<Parsed&>(library) = std::move(parsed);
  } catch (const Error& error) {
    throw Error(error.kind(), inMetalsWords(error.what()));
  }
  library.warnings = inMetalsWords(library.warnings);
  return library;
}

} // namespace cw::frontend::metal
