#include "backend/ptx/passes.hpp"
#include "support/error.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace cw::ptx {
using namespace llvm;
namespace {

/// Two passes that share the arithmetic of addresses take quadratic time in a block's integer sums.
/// A block with very many is a hash or the like, where they find nothing.
class QuadraticPassGate final : public OptPassGate {
public:
  explicit QuadraticPassGate(Module& module)
      : context_(module.getContext()), usual_(context_.getOptPassGate()) {
    constexpr unsigned kMostSums = 600;
    for (const Function& function : module)
      for (const BasicBlock& block : function)
        isClosed_ |= count_if(block, [](const Instruction& instruction) {
                       return instruction.getOpcode() == Instruction::Add;
                     }) > kMostSums;
    context_.setOptPassGate(*this);
  }
  ~QuadraticPassGate() override { context_.setOptPassGate(usual_); }

  [[nodiscard]] bool isEnabled() const override { return isClosed_; }
  [[nodiscard]] bool shouldRunPass(StringRef name, StringRef /*subject*/) const override {
    return name != "slsr" && name != "nary-reassociate";
  }

private:
  LLVMContext& context_;
  OptPassGate& usual_;
  bool isClosed_ = false;
};

// From version 8.0 LLVM computes on pairs of shorts, and NVIDIA's compiler drops a constant from
// such a sum if only one half is used. Inline PTX may need 8.0, so the text says that all the same.
constexpr StringLiteral kFeatures = "+ptx78";
constexpr std::string_view kGeneratedVersion = ".version 7.8";
constexpr std::string_view kStatedVersion = ".version 8.0";

} // namespace

std::unique_ptr<TargetMachine> createMachine(const Target& target) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  const Triple triple("nvptx64-nvidia-cuda");
  std::string problem;
  const llvm::Target* backEnd = TargetRegistry::lookupTarget(triple, problem);
  if (!backEnd)
    internalError(problem);
  TargetOptions options;
  // Every operation then names its rounding, which also stops the driver from contracting it.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(
      backEnd->createTargetMachine(triple, "sm_" + std::to_string(target.architecture), kFeatures,
                                   options, std::nullopt, std::nullopt, CodeGenOptLevel::Default));
}

std::string generateCode(Module& module, TargetMachine& machine) {
  // PTX allows fewer characters in a name than the languages do.
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage())
      value.setName(symbolFor("local_", value.getName()));

  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile))
    internalError("LLVM cannot generate PTX");
  QuadraticPassGate gate(module);
  passes.run(module);
  std::string text = avoidDriverFaults(code);
  return text.replace(text.find(kGeneratedVersion), kGeneratedVersion.size(), kStatedVersion);
}

} // namespace cw::ptx
