// Clang's two passes over a CUDA file. Its driver works out their arguments, since it knows where
// the system's headers are and what GCC's options mean.
#include "frontend/clang/describe_kernel.hpp"
#include "frontend/clang/macro_limit.hpp"
#include "frontend/cuda/file_systems.hpp"
#include "frontend/cuda/translate.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>

namespace cw::frontend::cuda {
using namespace clang;
namespace {

constexpr const char* kEmbeddedFile = "/<crosswarp>/device code";

constexpr std::array kLanguage{
    "clang++", "-x", "cuda", "-std=gnu++17", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
    "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx80", "--no-offload-new-driver",
    "--no-default-config", "-Xclang", "-target-sdk-version=12.8", "-Qunused-arguments",
    "-fno-color-diagnostics", "-D__CROSSWARP__=1", "-D__NVCC__", "-D__CUDACC__",
    "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0",
    "-D__CUDACC_EXTENDED_LAMBDA__", "-D__CUDACC_RELAXED_CONSTEXPR__", "-include", "cuda_runtime.h",
    // nvcc accepts all this, silently or with a warning.
    "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
    "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Wno-unknown-pragmas",
    "-Wno-vla-cxx-extension", "-Wno-unused-result", "-Wno-pass-failed", "-Wno-writable-strings",
    "-Wno-missing-template-arg-list-after-template-kw", "-Wno-error=non-pod-varargs",
    "-Wno-error=address-of-temporary", "-Wno-error=invalid-constexpr"};

/// The host's pass gives the warnings. No LLVM pass runs: the level makes Clang mark lifetimes.
constexpr std::array kDevice{"--cuda-device-only",
                             "-S",
                             "-emit-llvm",
                             "-w",
                             "-O2",
                             "-fno-strict-aliasing",
                             "-fno-fast-math",
                             "-fno-math-errno",
                             "-fcomplex-arithmetic=improved",
                             "-fno-stack-protector",
                             "-U_FORTIFY_SOURCE",
                             "-Xclang",
                             "-no-enable-noundef-analysis",
                             "-Xclang",
                             "-debug-info-kind=line-tables-only",
                             "-fdebug-compilation-dir=.",
                             "-fno-ident"};

using Finisher = std::function<void(CompilerInstance&, CodeGenerator&)>;

/// Generates a module, and hands it over while the syntax tree is still there.
class Action final : public ASTFrontendAction {
public:
  Action(llvm::LLVMContext& context, Finisher finisher)
      : context_(context), finisher_(std::move(finisher)) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef file) override {
    limitMacros(compiler.getPreprocessor());
    std::unique_ptr<CodeGenerator> generator = CreateLLVMCodeGen(compiler, file, context_);
    generator_ = generator.get();
    return generator;
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    if (getCompilerInstance().getDiagnostics().hasErrorOccurred())
      return;
    for (llvm::GlobalVariable& variable : generator_->GetModule()->globals())
      if (const Decl* declaration = generator_->GetDeclForMangledName(variable.getName()))
        for (const AnnotateAttr* annotation : declaration->specific_attrs<AnnotateAttr>())
          if (annotation->getAnnotation() == "cw.managed")
            variable.addAttribute(kManagedAttribute);
    finisher_(getCompilerInstance(), *generator_);
  }

  llvm::LLVMContext& context_;
  Finisher finisher_;
  CodeGenerator* generator_ = nullptr;
};

struct Pass {
  const std::string& file;
  const Options& options;
  std::vector<std::string> arguments;
  std::map<std::string, std::string_view> files; ///< That exist only in memory.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = llvm::vfs::getRealFileSystem();
};

std::vector<std::string> argumentsOf(const Pass& pass) {
  std::vector<std::string> arguments(kLanguage.begin(), kLanguage.end());
  // Both passes must give a static kernel the same name, and no other file may.
  const std::string unit =
      digest({pass.file, fileState(pass.file), llvm::join(pass.options.arguments, " ")});
  arguments.insert(arguments.end(), {"-resource-dir", toolkit() / "clang", "-isystem",
                                     toolkit() / "include", "-cuid=" + unit});
  if (pass.options.relocatable)
    arguments.insert(arguments.end(), {"-fgpu-rdc", "-D__CUDACC_RDC__"});
  llvm::append_range(arguments, pass.options.arguments);
  llvm::append_range(arguments, pass.arguments);
  arguments.insert(arguments.end(), {"--", pass.file});
  return arguments;
}

/// Returns the warnings.
std::string run(const Pass& pass, llvm::LLVMContext& context, const Finisher& finisher) {
  const trace::Span span(trace::Chain::Compile, "parse", pass.file);
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(withoutNvidiaHeaders(pass.disk));
  files->pushOverlay(memory);
  for (const auto& [name, text] : pass.files)
    memory->addFile(name, 0, llvm::MemoryBuffer::getMemBufferCopy(text, name));

  std::string log;
  llvm::raw_string_ostream stream(log);
  const std::vector<std::string> arguments = argumentsOf(pass);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments)
    words.push_back(argument.c_str());
  DiagnosticOptions printing;
  CreateInvocationOptions driver;
  driver.Diags = CompilerInstance::createDiagnostics(*files, printing,
                                                     new TextDiagnosticPrinter(stream, printing));
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(words, driver);
  if (!invocation || driver.Diags->hasErrorOccurred())
    throw Error(ErrorKind::InvalidArgument, log);

  invocation->getFrontendOpts().DisableFree = false;
  // The driver is told to check syntax only, and so drops it.
  if (const auto output = llvm::find(pass.arguments, "-o"); output != pass.arguments.end())
    invocation->getFrontendOpts().OutputFile = output[1];
  CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(withLaunchesClosedUp(files));
  compiler.createDiagnostics(new TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
  compiler.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
  std::unique_ptr<FrontendAction> action = std::make_unique<Action>(context, finisher);
  if (llvm::is_contained(pass.arguments, "-M") || llvm::is_contained(pass.arguments, "-MM"))
    action = std::make_unique<PreprocessOnlyAction>();
  else if (llvm::is_contained(pass.arguments, "-E"))
    action = std::make_unique<PrintPreprocessedAction>();
  compiler.ExecuteAction(*action);
  if (compiler.getDiagnostics().hasErrorOccurred())
    throw Error(ErrorKind::InvalidSource, log + explainMissingHeader(log));
  return log;
}

ir::KernelInfo describe(const FunctionDecl& kernel, const llvm::Function& function) {
  ir::KernelInfo info = describeKernel(kernel);
  info.name = function.getName();
  for (const auto& [argument, parameter] : llvm::zip(info.arguments, kernel.parameters())) {
    if (parameter->getType()->isFunctionPointerType())
      argument.kind = ir::ArgumentKind::Value;
    else if (parameter->getType()->isReferenceType())
      argument.kind = ir::ArgumentKind::Buffer;
  }
  info.attributes = fmt::format("symbol({})", info.name);
  if (const auto* bounds = kernel.getAttr<CUDALaunchBoundsAttr>())
    info.attributes += fmt::format(
        " launch_bounds({})",
        bounds->getMaxThreads()->EvaluateKnownConstInt(kernel.getASTContext()).getExtValue());
  return info;
}

} // namespace

Parsed parseDevice(const std::string& file, std::optional<std::string_view> text,
                   const Options& options, llvm::LLVMContext& context) {
  Parsed parsed;
  Pass pass{file, options, {kDevice.begin(), kDevice.end()}};
  pass.arguments.emplace_back(options.fuse ? "-ffp-contract=fast-honor-pragmas"
                                           : "-ffp-contract=off");
  if (options.debug)
    pass.arguments.insert(pass.arguments.end(),
                          {"-Xclang", "-debug-info-kind=limited", "-Xclang", "-dwarf-version=4"});
  if (text) {
    pass.files[file] = *text;
    pass.disk = recordingFileSystem(parsed.files);
    parsed.readsClock =
        llvm::StringRef(*text).contains("__DATE__") || llvm::StringRef(*text).contains("__TIME");
  }
  parsed.warnings = run(pass, context, [&](CompilerInstance&, CodeGenerator& generator) {
    for (const llvm::Function& function : *generator.GetModule())
      if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel && !function.isDeclaration())
        parsed.kernels.push_back(describe(
            *cast<FunctionDecl>(generator.GetDeclForMangledName(function.getName())), function));
    parsed.module = generator.ReleaseModule();
  });
  return parsed;
}

std::string runHostPass(const std::string& file, const Options& options,
                        std::span<const std::string> hostArguments, std::string_view embedded) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  Pass pass{file,
            options,
            {"--cuda-host-only", "-ffp-contract=off", "-Xclang", "-fcuda-include-gpubinary",
             "-Xclang", kEmbeddedFile},
            {{kEmbeddedFile, embedded}}};
  llvm::append_range(pass.arguments, hostArguments);
  llvm::LLVMContext context;
  return run(pass, context, [&](CompilerInstance& compiler, CodeGenerator& generator) {
    llvm::Module& module = *generator.GetModule();
    adaptHostModule(module);
    if (auto object = compiler.createDefaultOutputFile())
      emitBackendOutput(compiler, compiler.getCodeGenOpts(), module.getDataLayoutStr(), &module,
                        Backend_EmitObj, compiler.getVirtualFileSystemPtr(), std::move(object));
  });
}

} // namespace cw::frontend::cuda
