// Turns threadIdx and its kind into operations, and finds the sums of them that are global ids. A
// kernel that uses only those cannot observe its blocks, which leaves the CPU free to choose them.
//
//   blockIdx.x * blockDim.x + threadIdx.x   →   trunc(cw.global_id(0))
//   gridDim.x * blockDim.x                  →   trunc(cw.global_size(0))
#include "frontend/cuda/translate.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::frontend::cuda {
using namespace llvm;
using ir::Op;
namespace {

Value* copyIn(Function& function, const GlobalVariable& variable, Op op) {
  IRBuilder<> builder(function.getContext());
  builder.SetInsertPointPastAllocas(&function);
  AllocaInst* copy = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), 3));
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    builder.CreateStore(
        builder.CreateTrunc(ir::createCall(builder, op, builder.getInt32(dimension)),
                            builder.getInt32Ty()),
        builder.CreateConstGEP1_32(builder.getInt32Ty(), copy, dimension));
  return builder.CreateAddrSpaceCast(copy, variable.getType());
}

/// Every such value fits 31 bits, so any change of width to 32 or more keeps it.
bool isQuery(const Value* value, Op op, unsigned dimension) {
  while (isa<TruncInst, ZExtInst, SExtInst>(value) && value->getType()->getIntegerBitWidth() >= 32)
    value = cast<Instruction>(value)->getOperand(0);
  return ir::operationOf(*value) == op &&
         ir::constantOperand(cast<CallInst>(*value), 0) == dimension;
}

template <class Left, class Right>
bool combines(const Value* value, unsigned opcode, const Left& left, const Right& right) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  return operation && operation->getOpcode() == opcode &&
         ((left(operation->getOperand(0)) && right(operation->getOperand(1))) ||
          (left(operation->getOperand(1)) && right(operation->getOperand(0))));
}

std::optional<Op> globalQueryOf(const Instruction& instruction, unsigned dimension) {
  const auto is = [&](Op op) {
    return [=](const Value* value) { return isQuery(value, op, dimension); };
  };
  const auto isFirstOfBlock = [&](const Value* value) {
    return combines(value, Instruction::Mul, is(Op::GroupId), is(Op::LocalSize));
  };
  if (combines(&instruction, Instruction::Add, isFirstOfBlock, is(Op::LocalId)))
    return Op::GlobalId;
  if (combines(&instruction, Instruction::Mul, is(Op::GroupCount), is(Op::LocalSize)))
    return Op::GlobalSize;
  return std::nullopt;
}

} // namespace

void lowerGridVariables(Module& module) {
  for (const auto& [name, op] : {std::pair{"cw.cuda.thread", Op::LocalId},
                                 {"cw.cuda.block", Op::GroupId},
                                 {"cw.cuda.block_size", Op::LocalSize},
                                 {"cw.cuda.grid_size", Op::GroupCount}}) {
    GlobalVariable* variable = module.getNamedGlobal(name);
    if (!variable)
      continue;
    convertUsersOfConstantsToInstructions(variable);
    DenseMap<Function*, Value*> copies;
    for (Use& use : make_early_inc_range(variable->uses()))
      if (auto* user = dyn_cast<Instruction>(use.getUser())) {
        Value*& copy = copies[user->getFunction()];
        if (!copy)
          copy = copyIn(*user->getFunction(), *variable, op);
        use.set(copy);
      }
  }
}

void recogniseGlobalIds(Function& function) {
  for (Instruction& instruction : instructions(function))
    for (unsigned dimension = 0; dimension < 3 && instruction.getType()->isIntegerTy(); ++dimension)
      if (const std::optional<Op> op = globalQueryOf(instruction, dimension)) {
        IRBuilder<> builder(&instruction);
        instruction.replaceAllUsesWith(builder.CreateZExtOrTrunc(
            ir::createCall(builder, *op, builder.getInt32(dimension)), instruction.getType()));
      }
}

} // namespace cw::frontend::cuda
