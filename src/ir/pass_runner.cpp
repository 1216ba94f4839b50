#include "ir/pass_runner.hpp"

#include "ir/pass_checks.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/TargetMachine.h>

#include <atomic>

namespace cw::ir {
using namespace llvm;
namespace {

std::atomic<bool>& verifying() {
  static std::atomic<bool> flag;
  return flag;
}

void dump(const Module& module, StringRef subject, StringRef pass) {
  static std::atomic<unsigned> sequence{0};
  constexpr std::size_t kLongestSubject = 100;
  std::string text;
  raw_string_ostream(text) << module;
  const std::filesystem::path folder = settings().dump;
  std::error_code ignored; // Writing the file reports it.
  std::filesystem::create_directories(folder, ignored);
  const std::string name =
      fmt::format("{:04}-{}-{}.ll", sequence++,
                  sys::path::filename(subject).take_front(kLongestSubject).str(), pass.str());
  writeFileAtomically(folder / name, asBytes(text));
}

/// LLVM's default includes an analysis of global variables, which does not know that other
/// work-items write to them during a barrier.
AAManager aliasAnalyses(TargetMachine* machine) {
  AAManager analyses;
  analyses.registerFunctionAnalysis<ScopedNoAliasAA>();
  analyses.registerFunctionAnalysis<BasicAA>();
  if (machine) {
    machine->registerEarlyDefaultAliasAnalyses(analyses);
    machine->registerDefaultAliasAnalyses(analyses);
  }
  return analyses;
}

} // namespace

void verifyEveryPass() {
  verifying() = true;
}

bool verifiesEveryPass() {
  return verifying();
}

PassRunner::PassRunner(Module& module, StringRef subject, TargetMachine* machine)
    : module_(module), subject_(subject), machine_(machine) {}

void PassRunner::run(StringRef name, function_ref<void()> pass) {
  pass();
  if (!settings().dump.empty())
    dump(module_, subject_, name);
  if (!verifying() && settings().dump.empty())
    return;
  std::string problems;
  raw_string_ostream stream(problems);
  if (verifyModule(module_, &stream))
    internalError(fmt::format("the pass '{}' broke {}: {}", name.str(), subject_, problems));
}

void PassRunner::runLlvm(StringRef name, StringRef pipeline) {
  run(name, [&] {
    // Kernels have no C library: a loop must not become memset, nor a user's `sinf` be folded.
    TargetLibraryInfoImpl library(module_.getTargetTriple());
    library.disableAllFunctions();

    PassBuilder builder(machine_);
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
    functions.registerPass([&] { return aliasAnalyses(machine_); });
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);

    ModulePassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
      internalError(toString(std::move(error)));
    passes.run(module_, modules);
  });
}

} // namespace cw::ir
