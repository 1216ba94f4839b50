// AVX-512 computes any bitwise function of three vectors in one instruction, but LLVM joins only
// two operations into it. Hash functions are full of three and four. Runs last, on whole registers.
//
//   %m = or(and(%a, %b), and(%c, xor(%a, %b)))      →      %m = pternlog %a, %b, %c, 0xe8
#include "backend/cpu/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cw::cpu {
using namespace llvm;
namespace {

constexpr unsigned kWords = 16; // In a register.
constexpr unsigned kFewestOperations = 3;
constexpr unsigned kMostOperations = 8;
/// Each input's column of a truth table.
constexpr std::array<std::uint8_t, 3> kColumns{0xf0, 0xcc, 0xaa};

using Inputs = SmallSetVector<Value*, 8>;

bool isLogic(const Value* value) {
  return isa<Instruction>(value) && cast<Instruction>(value)->isBitwiseLogicOp();
}

bool isAllOnes(Value* value) {
  return PatternMatch::match(value, PatternMatch::m_AllOnes());
}

/// Those of the largest tree under `root` that has at most three. None if that is small.
Inputs findInputs(Instruction& root) {
  Inputs inputs;
  Inputs best;
  Instruction* next = &root;
  for (unsigned operations = 1; next && operations <= kMostOperations; ++operations) {
    inputs.remove(next);
    for (Value* operand : next->operand_values())
      if (!isAllOnes(operand))
        inputs.insert(operand);
    if (operations >= kFewestOperations && inputs.size() <= kColumns.size())
      best = inputs;
    const auto* inner = find_if(inputs, [&](const Value* input) {
      return isLogic(input) && input->hasOneUse() &&
             cast<Instruction>(input)->getParent() == root.getParent();
    });
    next = inner == inputs.end() ? nullptr : cast<Instruction>(*inner);
  }
  return best;
}

std::uint8_t truthTable(Value* value, const Inputs& inputs) {
  if (inputs.contains(value))
    return kColumns.at(find(inputs, value) - inputs.begin());
  if (isAllOnes(value))
    return UINT8_MAX;
  auto* operation = cast<Instruction>(value);
  const std::uint8_t left = truthTable(operation->getOperand(0), inputs);
  const std::uint8_t right = truthTable(operation->getOperand(1), inputs);
  if (operation->getOpcode() == Instruction::Xor)
    return left ^ right;
  return operation->getOpcode() == Instruction::And ? left & right : left | right;
}

void join(Instruction& root, const Inputs& inputs, unsigned words) {
  IRBuilder<> builder(&root);
  Type* type = FixedVectorType::get(builder.getInt32Ty(), words);
  SmallVector<Value*> registers;
  for (unsigned first = 0; first < words; first += kWords) {
    SmallVector<Value*> operands;
    for (unsigned index = 0; index < kColumns.size(); ++index)
      operands.push_back(
          builder.CreateShuffleVector(builder.CreateBitCast(inputs[index % inputs.size()], type),
                                      createSequentialMask(first, kWords, 0)));
    operands.push_back(builder.getInt32(truthTable(&root, inputs)));
    registers.push_back(builder.CreateIntrinsic(Intrinsic::x86_avx512_pternlog_d_512, operands));
  }
  root.replaceAllUsesWith(builder.CreateBitCast(
      registers.size() == 1 ? registers[0] : concatenateVectors(builder, registers),
      root.getType()));
  RecursivelyDeleteTriviallyDeadInstructions(&root);
}

} // namespace

void joinTernaryLogic(Module& module, const Target& target) {
  if (!target.hasMaskRegisters)
    return;
  for (Function& function : module) {
    SmallVector<WeakVH, 0> operations;
    for (Instruction& instruction : instructions(function))
      if (isLogic(&instruction) && instruction.getType()->getScalarSizeInBits() >= 32)
        operations.emplace_back(&instruction);
    for (Value* root : reverse(operations)) {
      const unsigned bits = root ? root->getType()->getPrimitiveSizeInBits().getFixedValue() : 0;
      if (bits == 0 || bits % (32 * kWords) != 0 || !root->getType()->isVectorTy())
        continue;
      if (const Inputs inputs = findInputs(*cast<Instruction>(root)); !inputs.empty())
        join(*cast<Instruction>(root), inputs, bits / 32);
    }
  }
}

} // namespace cw::cpu
