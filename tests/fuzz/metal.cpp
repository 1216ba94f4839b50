// Metal's rewriting of tokens. Clang only lexes, on an empty disk.
#include "frontend/metal/syntax.hpp"
#include "fuzzer.hpp"

#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace clang;

/// The real one would bring in the rest of the front end.
void cw::frontend::metal::reportRejected(DiagnosticsEngine& /*diagnostics*/,
                                         SourceLocation /*place*/, const Twine& problem) {
  require(!problem.str().empty(), "a warning has no text");
}

void cw::fuzz(ByteView input) {
  DiagnosticOptions reporting;
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), reporting, new IgnoringDiagConsumer);
  FileManager files({}, llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>());
  SourceManager sources(diagnostics, files);
  sources.setMainFileID(sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(asText(input))));

  TargetOptions machine{.Triple = "nvptx64--"};
  const IntrusiveRefCntPtr<TargetInfo> target = TargetInfo::CreateTargetInfo(diagnostics, machine);
  LangOptions language;
  std::vector<std::string> includes;
  LangOptions::setLangDefaults(language, Language::CXX, target->getTriple(), includes,
                               LangStandard::lang_cxx17);
  const HeaderSearchOptions searching;
  HeaderSearch headers(searching, sources, diagnostics, language, target.get());
  PreprocessorOptions options;
  options.DisablePragmaDebugCrash = true;
  TrivialModuleLoader modules;
  Preprocessor preprocessor(options, diagnostics, language, sources, headers, modules);
  preprocessor.Initialize(*target);

  preprocessor.EnterMainSourceFile();
  std::vector<Token> tokens;
  do
    preprocessor.Lex(tokens.emplace_back());
  while (tokens.back().isNot(tok::eof));
  frontend::metal::pruneLibrary(tokens);
  frontend::metal::Places places;
  tokens = frontend::metal::rewriteTokens(tokens, preprocessor, places);
  require(!tokens.empty() && tokens.back().is(tok::eof), "the parser would run past the end");
}
