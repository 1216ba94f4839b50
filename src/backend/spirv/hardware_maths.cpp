// Uses GLSL.std.450's functions where Vulkan's bound on their error is within the kernel IR's.
//
//   %y = call @cw.math.fast.exp2.f32(%x)      →      %y = OpExtInst Exp2 %x
#include "backend/spirv/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace cw::spirv {
using namespace llvm;
namespace {

constexpr std::pair<StringLiteral, GLSLstd450> kFunctions[] = {
    {"cw.math.fast.exp.f32", GLSLstd450Exp},   {"cw.math.fast.exp2.f32", GLSLstd450Exp2},
    {"cw.math.fast.log.f32", GLSLstd450Log},   {"cw.math.fast.log2.f32", GLSLstd450Log2},
    {"cw.math.fast.sin.f32", GLSLstd450Sin},   {"cw.math.fast.cos.f32", GLSLstd450Cos},
    {"cw.math.fast.sqrt.f32", GLSLstd450Sqrt}, {"cw.math.fast.rsqrt.f32", GLSLstd450InverseSqrt},
};

void replaceCalls(Module& module, StringRef name, function_ref<Value*(Builder&, CallInst&)> build) {
  Function* function = module.getFunction(name);
  if (!function)
    return;
  for (User* user : make_early_inc_range(function->users())) {
    auto& call = cast<CallInst>(*user);
    Builder builder(&call);
    replace(call, build(builder, call));
  }
  function->eraseFromParent();
}

Value* approximateQuotient(Builder& builder, CallInst& call) {
  FastMathFlags flags;
  flags.setApproxFunc();
  Value* dividend = call.arg_size() == 2 ? call.getOperand(0) : ConstantFP::get(call.getType(), 1);
  return builder.CreateFDivFMF(dividend, call.getOperand(call.arg_size() - 1), flags);
}

} // namespace

void useHardwareMaths(Module& module, const Target& target) {
  if (!target.hasFastMaths)
    return;
  const auto use = [&](StringRef name, GLSLstd450 op) {
    replaceCalls(module, name, [&](Builder& builder, CallInst& call) {
      return createGlsl(builder, op, call.getOperand(0));
    });
  };
  for (const auto& [name, op] : kFunctions)
    use(name, op);
  use("cw.math.rsqrt.f32", GLSLstd450InverseSqrt);
  replaceCalls(module, "cw.math.fast.divide.f32", approximateQuotient);
  replaceCalls(module, "cw.math.fast.recip.f32", approximateQuotient);
}

/// The maths library's bounds leave room for a quotient or a root that is rounded the wrong way.
void relaxLibraryDivisions(Module& module) {
  MDNode* accuracy = MDBuilder(module.getContext()).createFPMath(1);
  for (Function& function : module)
    if (function.getName().starts_with(ir::kMathPrefix))
      for (Instruction* instruction : collect(function))
        if (instruction->getOpcode() == Instruction::FDiv ||
            PatternMatch::match(instruction, PatternMatch::m_Sqrt(PatternMatch::m_Value())))
          instruction->setMetadata(LLVMContext::MD_fpmath, accuracy);
}

} // namespace cw::spirv
