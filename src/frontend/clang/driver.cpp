#include "frontend/clang/driver.hpp"

#include "frontend/clang/describe_kernel.hpp"
#include "frontend/clang/macro_limit.hpp"
#include "ir/contract.hpp"
#include "support/error.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/Stack.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>

namespace cw::frontend {
using namespace clang;
namespace {

constexpr std::array kCommonArguments{
    // NOLINTNEXTLINE(*-stringview-data-usage): it is a literal.
    "-triple", ir::kTriple.data(), "-nostdsysteminc", "-nobuiltininc",
    // No pass runs here. The level makes Clang mark lifetimes and emit inline functions.
    "-O2",
    // Device code puns types and passes uninitialised values freely.
    "-relaxed-aliasing", "-no-enable-noundef-analysis",
    // Otherwise a private and a generic pointer, both in space 0, would mangle alike.
    "-faddress-space-map-mangling=no", "-debug-info-kind=line-tables-only",
    "-fdebug-compilation-dir=.", "-discard-value-names", "-fno-ident", "-ferror-limit", "20",
    "-disable-pragma-debug-crash"};

/// Runs after code generation, and takes the module with what only the syntax tree knows.
class Collector final : public ASTConsumer {
public:
  Collector(const ClangJob& job, CodeGenerator& generator, Parsed& parsed)
      : job_(job), generator_(generator), parsed_(parsed) {}

  void HandleTranslationUnit(ASTContext& ast) override {
    if (ast.getDiagnostics().hasErrorOccurred())
      return;
    for (const Decl* declaration : ast.getTranslationUnitDecl()->decls())
      if (const auto* function = dyn_cast<FunctionDecl>(declaration);
          function && function->hasAttr<DeviceKernelAttr>() &&
          function->doesThisDeclarationHaveABody())
        parsed_.kernels.push_back(describeKernel(*function));
    for (const llvm::Function& function : *generator_.GetModule())
      if (function.isDeclaration() && !function.isIntrinsic())
        if (const Decl* declaration = generator_.GetDeclForMangledName(function.getName());
            !declaration || declaration->isImplicit())
          parsed_.builtIns.insert(function.getName().str());
    if (job_.inspect)
      job_.inspect(generator_);
    parsed_.module = generator_.ReleaseModule();
  }

private:
  const ClangJob& job_;
  CodeGenerator& generator_;
  Parsed& parsed_;
};

class ClockWatcher final : public PPCallbacks {
public:
  explicit ClockWatcher(bool& readsClock) : readsClock_(readsClock) {}

  void MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    if (macro.getMacroInfo() && macro.getMacroInfo()->isBuiltinMacro())
      readsClock_ |= llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                                        name.getIdentifierInfo()->getName());
  }

private:
  bool& readsClock_;
};

class Action final : public ASTFrontendAction {
public:
  Action(const ClangJob& job, llvm::LLVMContext& context, Parsed& parsed)
      : job_(job), context_(context), parsed_(parsed) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef file) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(parsed_.readsClock));
    limitMacros(compiler.getPreprocessor());
    std::unique_ptr<CodeGenerator> generator = CreateLLVMCodeGen(compiler, file, context_);
    auto collector = std::make_unique<Collector>(job_, *generator, parsed_);
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::move(generator));
    consumers.push_back(std::move(collector));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    if (job_.parse)
      job_.parse(getCompilerInstance());
    else
      ASTFrontendAction::ExecuteAction();
  }

  const ClangJob& job_;
  llvm::LLVMContext& context_;
  Parsed& parsed_;
};

std::shared_ptr<CompilerInvocation> makeInvocation(const ClangJob& job) {
  std::vector<const char*> arguments(kCommonArguments.begin(), kCommonArguments.end());
  for (const std::string& argument : job.arguments)
    arguments.push_back(argument.c_str());

  std::string problems;
  llvm::raw_string_ostream stream(problems);
  DiagnosticOptions options;
  TextDiagnosticPrinter printer(stream, options);
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), options, &printer, false);
  auto invocation = std::make_shared<CompilerInvocation>();
  if (!CompilerInvocation::CreateFromArgs(*invocation, arguments, diagnostics))
    throw Error(ErrorKind::InvalidArgument, problems);

  // Not among the arguments, where a name that begins with a dash would be an option.
  auto& inputs = invocation->getFrontendOpts().Inputs;
  inputs = {FrontendInputFile(job.mainFile, inputs.front().getKind())};
  for (const auto& [name, text] : job.files) {
    // Clang finds each column of an unfinished last line by scanning it, which is quadratic.
    const std::string finished = std::string(text) + (text.ends_with('\n') ? "" : "\n");
    invocation->getPreprocessorOpts().addRemappedFile(
        name, llvm::MemoryBuffer::getMemBufferCopy(finished, name).release());
  }
  return invocation;
}

/// Clang moves to a small stack of its own when it finds itself just short of 8 MB below the point
/// that it noted. Starting further down than that keeps it on the compile thread's large one.
[[gnu::noinline]] void executeBelowGap(CompilerInstance& compiler, Action& action) {
  char gap[2 * DesiredStackSize];
  compiler.ExecuteAction(action);
  asm volatile("" : : "r"(gap)); // Keeps the optimiser from shrinking the gap.
}

} // namespace

Parsed runClang(const ClangJob& job, llvm::LLVMContext& context) {
  Parsed parsed;
  llvm::raw_string_ostream log(parsed.warnings);
  {
    CompilerInstance compiler(makeInvocation(job));
    compiler.setVirtualFileSystem(recordingFileSystem(parsed.files));
    compiler.createDiagnostics(new TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
    Action action(job, context, parsed);
    noteBottomOfStack(/*ForceSet=*/true);
    executeBelowGap(compiler, action);
    if (compiler.getDiagnostics().hasErrorOccurred() || !parsed.module)
      throw Error(ErrorKind::InvalidSource, parsed.warnings);
  }
  return parsed;
}

} // namespace cw::frontend
