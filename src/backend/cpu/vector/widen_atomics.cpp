// Widens atomic operations. Lanes take turns, unless their updates of one address can be combined.
//
//   %old = atomicrmw add %counter, %x    →    %first = atomicrmw add %counter, sum(%x)
//                                             %old = %first + the sum of %x in earlier lanes
#include "backend/cpu/vector/widen_memory.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace cw::cpu::vector {
using namespace llvm;
namespace {

/// One thread runs the whole group, so nothing else can see its own memory.
bool isUnshared(Instruction& access) {
  return addressOf(access)->get()->getType()->getPointerAddressSpace() ==
         static_cast<unsigned>(ir::AddressSpace::Local);
}

std::optional<Intrinsic::ID> reductionFor(AtomicRMWInst::BinOp operation) {
  static constexpr std::array<std::pair<AtomicRMWInst::BinOp, Intrinsic::ID>, 9> kReductions{{
      {AtomicRMWInst::Add, Intrinsic::vector_reduce_add},
      {AtomicRMWInst::Sub, Intrinsic::vector_reduce_add},
      {AtomicRMWInst::And, Intrinsic::vector_reduce_and},
      {AtomicRMWInst::Or, Intrinsic::vector_reduce_or},
      {AtomicRMWInst::Xor, Intrinsic::vector_reduce_xor},
      {AtomicRMWInst::Max, Intrinsic::vector_reduce_smax},
      {AtomicRMWInst::Min, Intrinsic::vector_reduce_smin},
      {AtomicRMWInst::UMax, Intrinsic::vector_reduce_umax},
      {AtomicRMWInst::UMin, Intrinsic::vector_reduce_umin},
  }};
  for (const auto& [update, reduction] : kReductions)
    if (update == operation)
      return reduction;
  return std::nullopt;
}

Value* sumsOfEarlierLanes(PackBuilder& builder, Value* values) {
  Value* sums = values;
  for (unsigned distance = 1; distance < builder.lanes; distance *= 2)
    sums = builder.CreateAdd(sums,
                             builder.CreateShuffleVector(
                                 Constant::getNullValue(values->getType()), sums,
                                 createSequentialMask(builder.lanes - distance, builder.lanes, 0)));
  return builder.CreateSub(sums, values);
}

bool combine(PackBuilder& builder, AtomicRMWInst& update) {
  const std::optional<Intrinsic::ID> reduction = reductionFor(update.getOperation());
  if (!reduction || !builder.shapes.of(update.getPointerOperand()).isUniform() ||
      (!update.use_empty() && reduction != Intrinsic::vector_reduce_add))
    return false;
  Value* neutral = getReductionIdentity(*reduction, update.getType(), {});
  Value* values = builder.CreateSelect(builder.mask, builder.vectorOf(update.getValOperand()),
                                       builder.CreateVectorSplat(builder.lanes, neutral));
  Value* first = builder.cloneWith(update, {builder.baseOf(update.getPointerOperand()),
                                            builder.CreateUnaryIntrinsic(*reduction, values)});
  if (!update.use_empty())
    builder.defineByVector(update,
                           buildAtomicRMWValue(update.getOperation(), builder,
                                               builder.CreateVectorSplat(builder.lanes, first),
                                               sumsOfEarlierLanes(builder, values)));
  return true;
}

/// Cheap updates with no result. A full pack takes its operands from registers: a loop would load
/// them, and a processor that does not speculate past stores would wait for each address in turn.
void tally(PackBuilder& builder, ArrayRef<Value*> operands,
           function_ref<Value*(ArrayRef<Value*>)> turn) {
  builder.either(
      builder.isFull() ? builder.getTrue() : builder.all(builder.mask),
      [&] {
        for (unsigned lane = 0; lane < builder.lanes; ++lane)
          turn(to_vector(map_range(operands, [&](Value* operand) {
            return operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, lane)
                                                    : operand;
          })));
        return PackBuilder::Values();
      },
      [&] {
        builder.forEachLane(operands, turn);
        return PackBuilder::Values();
      });
}

void takeTurns(PackBuilder& builder, Instruction& access) {
  const Use& address = *addressOf(access);
  const Addresses addresses = addressesOf(builder, address);
  SmallVector<Value*> operands;
  for (const Use& operand : access.operands())
    operands.push_back(&operand == &address ? addresses.lanes : builder.compactOf(operand));
  // Each update waits for the one before, so their misses would not overlap.
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access) && !isUnshared(access) &&
      !builder.shapes.of(address).hasStride())
    builder.forEachLane({addresses.lanes}, [&](ArrayRef<Value*> lane) -> Value* {
      Value* pointer = addresses.pointers(builder, lane[0]);
      builder.CreateIntrinsic(Intrinsic::prefetch, pointer->getType(),
                              {pointer, /*write*/ builder.getInt32(1), /*keep*/ builder.getInt32(3),
                               /*data*/ builder.getInt32(1)});
      return nullptr;
    });
  auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  const auto turn = [&](ArrayRef<Value*> lane) -> Value* {
    SmallVector<Value*> own(lane);
    own[address.getOperandNo()] = addresses.pointers(builder, own[address.getOperandNo()]);
    Instruction* copy = builder.cloneWith(access, own);
    if (!exchange)
      return access.use_empty() ? nullptr : copy;
    cast<AtomicCmpXchgInst>(copy)->setWeak(false);
    return builder.CreateExtractValue(copy, 0);
  };
  Value* old = nullptr;
  if (isa<AtomicRMWInst>(access) && isUnshared(access) && access.use_empty())
    tally(builder, operands, turn);
  else
    old = builder.forEachLane(operands, turn);
  if (exchange) {
    Value* succeeded = builder.CreateICmpEQ(old, builder.vectorOf(exchange->getCompareOperand()));
    old = builder.CreateInsertValue(PoisonValue::get(builder.widen(access.getType())), old, 0);
    old = builder.CreateInsertValue(old, succeeded, 1);
  }
  if (old)
    builder.defineByVector(access, old);
}

} // namespace

bool widenAtomic(PackBuilder& builder, Instruction& instruction) {
  if (!addressOf(instruction) || (!instruction.isAtomic() && !instruction.isVolatile()))
    return false;
  if (isa<LoadInst, StoreInst>(instruction) &&
      (isUnshared(instruction) || builder.shapes.of(*addressOf(instruction)).isUniform()))
    return false;
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction); !update || !combine(builder, *update))
    takeTurns(builder, instruction);
  return true;
}

void unlockLocalAtomics(Function& kernel) {
  for (BasicBlock& block : kernel) {
    for (Instruction& access : make_early_inc_range(block)) {
      if (!addressOf(access) || !isUnshared(access))
        continue;
      if (auto* update = dyn_cast<AtomicRMWInst>(&access))
        lowerAtomicRMWInst(update);
      else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access))
        lowerAtomicCmpXchgInst(exchange);
      else if (auto* load = dyn_cast<LoadInst>(&access))
        load->setAtomic(AtomicOrdering::NotAtomic);
      else
        cast<StoreInst>(access).setAtomic(AtomicOrdering::NotAtomic);
    }
  }
}

} // namespace cw::cpu::vector
