#include "backend/ptx/passes.hpp"
#include "support/error.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/FormatVariadic.h>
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

/// NVIDIA's compiler (CUDA 13.0, driver 580) loses a negation when it joins two minima or maxima
/// into one instruction. LLVM would undo any other spelling of one, so this is done on the text.
std::string spellOutNegations(StringRef code) {
  std::string result;
  for (const StringRef line : split(code.rtrim('\n'), '\n')) {
    StringRef operands = line;
    if (!operands.consume_front("\tneg.s32 \t%r")) {
      result += line.str() + '\n';
      continue;
    }
    const StringRef target = operands.split(',').first;
    result += formatv("\tnot.b32 \t%r{0}\n\tadd.s32 \t%r{1}, %r{1}, 1;\n", operands, target);
  }
  return result;
}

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
      backEnd->createTargetMachine(triple, "sm_" + std::to_string(target.architecture), "+ptx80",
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
  return spellOutNegations(code);
}

} // namespace cw::ptx
