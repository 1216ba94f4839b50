// Gives instructions the meaning that they have in Metal.
//
//   shl i32 %x, %n          →   shl i32 %x, (%n & 31)
//   fptosi float %x         →   llvm.fptosi.sat: NaN gives 0, and the rest saturates
//   fdiv float              →   may be out by 2.5 ULPs, with fast maths
#include "frontend/metal/translate.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

namespace cw::frontend::metal {
using namespace llvm;
namespace {

constexpr float kFastDivisionUlps = 2.5;

/// What takes the place of the call, or null if it stays.
Value* lowerCall(CallInst& call, IRBuilder<>& builder, bool contracts) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
      assembly && assembly->getAsmString().starts_with("mma.sync"))
    call.addFnAttr(Attribute::get(call.getContext(), ir::kPtxAttribute));
  switch (call.getIntrinsicID()) {
  case Intrinsic::var_annotation:
  case Intrinsic::ptr_annotation:
    return call.getArgOperand(0);
  case Intrinsic::invariant_start:
    return PoisonValue::get(call.getType());
  case Intrinsic::fmuladd:
    return contracts ? nullptr
                     : builder.CreateFAdd(
                           builder.CreateFMul(call.getArgOperand(0), call.getArgOperand(1)),
                           call.getArgOperand(2));
  default:
    return nullptr;
  }
}

Value* lower(Instruction& instruction, bool fastMath, bool contracts) {
  IRBuilder<> builder(&instruction);
  Type* type = instruction.getType();
  if (instruction.isShift()) {
    instruction.dropPoisonGeneratingFlags();
    instruction.setOperand(
        1, builder.CreateAnd(instruction.getOperand(1), type->getScalarSizeInBits() - 1));
  } else if (instruction.getOpcode() == Instruction::FDiv && fastMath &&
             type->getScalarType()->isFloatTy()) {
    instruction.setMetadata(LLVMContext::MD_fpmath,
                            MDBuilder(type->getContext()).createFPMath(kFastDivisionUlps));
  } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    Value* source = instruction.getOperand(0);
    if (source->getType()->getScalarSizeInBits() == 16)
      source = builder.CreateFPExt(source, type->getWithNewType(builder.getFloatTy()));
    return builder.CreateIntrinsic(
        type, isa<FPToSIInst>(instruction) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, source);
  } else if (auto* call = dyn_cast<CallInst>(&instruction)) {
    return lowerCall(*call, builder, contracts);
  }
  return nullptr;
}

} // namespace

void lowerArithmetic(Function& function, bool fastMath, bool contracts) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (Value* replacement = lower(instruction, fastMath, contracts)) {
      if (!instruction.use_empty())
        instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
}

} // namespace cw::frontend::metal
