#include "backend/cpu/passes.hpp"
#include "support/error.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <mutex>

namespace cw::cpu {
using namespace llvm;
namespace {

/// The processor with only the oldest instructions, so that the target's list says what is used.
StringRef baselineOf(const Triple& triple) {
  return triple.isX86() ? "x86-64" : "generic";
}

/// The scheduler orders each memory access against a window of others, in time that grows with the
/// square of the window. With its default of 1,000, a long block of stores takes many seconds.
void narrowSchedulingWindow() {
  constexpr StringLiteral kName = "dag-maps-huge-region";
  if (cl::Option* window = cl::getRegisteredOptions().lookup(kName))
    window->addOccurrence(0, kName, "200");
}

} // namespace

std::unique_ptr<TargetMachine> createMachine(const Target& target, bool optimise) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    narrowSchedulingWindow();
  });
  const Triple triple(sys::getProcessTriple());
  std::string problem;
  const llvm::Target* backEnd = TargetRegistry::lookupTarget(triple, problem);
  if (!backEnd)
    internalError(problem);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  std::unique_ptr<TargetMachine> machine(backEnd->createTargetMachine(
      triple, baselineOf(triple), target.features, options, Reloc::PIC_, CodeModel::Small,
      optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
  // AArch64's choice for unoptimised code, which has seen little but C's one address space.
  machine->setGlobalISel(false);
  return machine;
}

void setTargetAttributes(Module& module, const Target& target) {
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("target-cpu", baselineOf(module.getTargetTriple()));
    function.addFnAttr("tune-cpu", target.processor);
    function.addFnAttr("target-features", target.features);
    function.addFnAttr("prefer-vector-width", std::to_string(target.vectorBits));
    function.addFnAttr("min-legal-vector-width", std::to_string(target.vectorBits));
    // Only with a frame pointer are spilled vectors aligned. Otherwise they straddle cache lines.
    function.addFnAttr("frame-pointer", "all");
    function.addFnAttr("no-builtins");
    function.setDoesNotThrow();
  }
}

std::string generateCode(Module& module, TargetMachine& machine, CodeForm form) {
  distrustBufferAlignment(module);
  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  form == CodeForm::Object ? CodeGenFileType::ObjectFile
                                                           : CodeGenFileType::AssemblyFile))
    internalError("LLVM cannot generate code for this processor");
  passes.run(module);
  return std::string(code);
}

} // namespace cw::cpu
