// The instructions that LLVM and SPIR-V have in common.
#include "backend/spirv/instructions.hpp"

namespace cw::spirv {
using namespace llvm;
namespace {

using Entry = std::pair<unsigned, spv::Op>;

constexpr Entry kOnBooleans[] = {
    {Instruction::And, spv::OpLogicalAnd},
    {Instruction::Or, spv::OpLogicalOr},
    {Instruction::Xor, spv::OpLogicalNotEqual},
};

constexpr Entry kOperations[] = {
    {Instruction::Add, spv::OpIAdd},
    {Instruction::Sub, spv::OpISub},
    {Instruction::Mul, spv::OpIMul},
    {Instruction::UDiv, spv::OpUDiv},
    {Instruction::SDiv, spv::OpSDiv},
    {Instruction::URem, spv::OpUMod},
    {Instruction::Shl, spv::OpShiftLeftLogical},
    {Instruction::LShr, spv::OpShiftRightLogical},
    {Instruction::AShr, spv::OpShiftRightArithmetic},
    {Instruction::And, spv::OpBitwiseAnd},
    {Instruction::Or, spv::OpBitwiseOr},
    {Instruction::Xor, spv::OpBitwiseXor},
    {Instruction::FNeg, spv::OpFNegate},
    {Instruction::FAdd, spv::OpFAdd},
    {Instruction::FSub, spv::OpFSub},
    {Instruction::FMul, spv::OpFMul},
    {Instruction::FDiv, spv::OpFDiv},
    {Instruction::Trunc, spv::OpUConvert},
    {Instruction::ZExt, spv::OpUConvert},
    {Instruction::SExt, spv::OpSConvert},
    {Instruction::FPTrunc, spv::OpFConvert},
    {Instruction::FPExt, spv::OpFConvert},
    {Instruction::FPToUI, spv::OpConvertFToU},
    {Instruction::FPToSI, spv::OpConvertFToS},
    {Instruction::UIToFP, spv::OpConvertUToF},
    {Instruction::SIToFP, spv::OpConvertSToF},
    {Instruction::BitCast, spv::OpBitcast},
    {Instruction::Select, spv::OpSelect},
    {Instruction::Freeze, spv::OpCopyObject},
};

constexpr Entry kComparisons[] = {
    {CmpInst::ICMP_EQ, spv::OpIEqual},
    {CmpInst::ICMP_NE, spv::OpINotEqual},
    {CmpInst::ICMP_UGT, spv::OpUGreaterThan},
    {CmpInst::ICMP_UGE, spv::OpUGreaterThanEqual},
    {CmpInst::ICMP_ULT, spv::OpULessThan},
    {CmpInst::ICMP_ULE, spv::OpULessThanEqual},
    {CmpInst::ICMP_SGT, spv::OpSGreaterThan},
    {CmpInst::ICMP_SGE, spv::OpSGreaterThanEqual},
    {CmpInst::ICMP_SLT, spv::OpSLessThan},
    {CmpInst::ICMP_SLE, spv::OpSLessThanEqual},
    {CmpInst::FCMP_OEQ, spv::OpFOrdEqual},
    {CmpInst::FCMP_ONE, spv::OpFOrdNotEqual},
    {CmpInst::FCMP_OGT, spv::OpFOrdGreaterThan},
    {CmpInst::FCMP_OGE, spv::OpFOrdGreaterThanEqual},
    {CmpInst::FCMP_OLT, spv::OpFOrdLessThan},
    {CmpInst::FCMP_OLE, spv::OpFOrdLessThanEqual},
    {CmpInst::FCMP_UEQ, spv::OpFUnordEqual},
    {CmpInst::FCMP_UNE, spv::OpFUnordNotEqual},
    {CmpInst::FCMP_UGT, spv::OpFUnordGreaterThan},
    {CmpInst::FCMP_UGE, spv::OpFUnordGreaterThanEqual},
    {CmpInst::FCMP_ULT, spv::OpFUnordLessThan},
    {CmpInst::FCMP_ULE, spv::OpFUnordLessThanEqual},
};

} // namespace

spv::Op opcodeOf(const Instruction& instruction) {
  ArrayRef<Entry> table = kOperations;
  unsigned key = instruction.getOpcode();
  if (const auto* compare = dyn_cast<CmpInst>(&instruction)) {
    table = kComparisons;
    key = compare->getPredicate();
  } else if (instruction.isBinaryOp() && instruction.getType()->isIntegerTy(1)) {
    table = kOnBooleans;
  }
  for (const auto& [known, op] : table)
    if (known == key)
      return op;
  refuse(instruction, Twine("the instruction '") + instruction.getOpcodeName() + "'");
}

} // namespace cw::spirv
