// Runs the passes of one compilation, ours and LLVM's, so that all can be dumped and verified.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace cw::ir {

class PassRunner {
public:
  /// `subject` names the dump files. `machine` informs LLVM's cost models, and may be null.
  PassRunner(llvm::Module& module, llvm::StringRef subject, llvm::TargetMachine* machine = nullptr);

  /// Runs one of our passes. With CROSSWARP_DUMP, the IR is then written under the pass's name.
  /// With that or in tests it is verified too, and an error names the pass that broke it.
  void run(llvm::StringRef name, llvm::function_ref<void()> pass);

  /// The same for LLVM's passes, given in the syntax of `opt -passes=`.
  void runLlvm(llvm::StringRef name, llvm::StringRef pipeline);

private:
  llvm::Module& module_;
  std::string subject_;
  llvm::TargetMachine* machine_;
};

} // namespace cw::ir
