#include "pipeline/codegen/emitter.hpp"
#include "pipeline/linear.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

namespace cw::pipeline {
using namespace llvm;
namespace {

/// Up to this stride, whole vectors are loaded and shuffled.
constexpr std::int64_t kLargestShuffledStride = 4;

Align alignmentOf(const Expr& access) {
  return Align(access->type.bytes());
}

/// Whether the index is that of a boundary condition, whose lanes are neighbours but at the edges.
bool isMostlyDense(const Expr& index) {
  const auto isVector = [](const Expr& e) {
    return contains(
        e, [](const Expr& node) { return node->op == Op::Ramp || node->op == Op::Interleave; });
  };
  if (index->op == Op::Ramp || !isVector(index))
    return index->op == Op::Ramp && isConstant(index[1], 1);
  if (index->op == Op::Select)
    return isMostlyDense(index[1]) || isMostlyDense(index[2]);
  const bool joins = index->op == Op::Add || index->op == Op::Min || index->op == Op::Max;
  if ((joins || index->op == Op::Sub) && !isVector(index[1]))
    return isMostlyDense(index[0]);
  return joins && !isVector(index[0]) && isMostlyDense(index[1]);
}

/// `e` over `factor`, if it is a sum of multiples of that.
Expr quotient(const Expr& e, int factor) {
  if (e->op == Op::Mul && e[1]->op == Op::Const && e[1]->value % factor == 0)
    return e[0] * constant(kInt, e[1]->value / factor);
  if (e->op != Op::Add && e->op != Op::Sub)
    return {};
  const Expr a = quotient(e[0], factor);
  const Expr b = quotient(e[1], factor);
  return a && b ? remake(e, {a, b}) : Expr();
}

} // namespace

llvm::Type* Emitter::storedTypeOf(Type type) {
  return type.is_bool() ? builder_.getInt8Ty() : typeOf(type);
}

Instruction* Emitter::tagged(const Expr& access, Instruction* instruction) {
  if (isKernel_) // The runtime tells each launch which of its buffers overlap.
    return instruction;
  LLVMContext& context = builder_.getContext();
  SmallVector<Metadata*> others;
  for (const auto& [name, scope] : unit_.scopes)
    if (name != access->name)
      others.push_back(scope);
  instruction->setMetadata(LLVMContext::MD_alias_scope,
                           MDNode::get(context, unit_.scopes.at(access->name)));
  instruction->setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
  return instruction;
}

/// The host sums in 64 bits, so that LLVM can step pointers through loops.
Value* Emitter::offset(const Expr& index) {
  if (const auto found = index->op == Op::Var ? indices_.find(index->name) : indices_.end();
      found != indices_.end())
    return found->second;
  const bool isSum = index->op == Op::Add || index->op == Op::Sub;
  // LLVM joins a thread's accesses only if it sees their alignment, which a long sum hides.
  if (const Expr quads = isKernel_ && isSum ? quotient(index, 4) : Expr())
    return builder_.CreateNSWMul(builder_.CreateSExt(value(quads), builder_.getInt64Ty()),
                                 builder_.getInt64(4));
  if (isKernel_ ? !isSum || index[1]->op != Op::Const : !isSum && index->op != Op::Mul)
    return builder_.CreateSExt(value(index), builder_.getInt64Ty());
  Value* a = offset(index[0]);
  Value* b = offset(index[1]);
  if (index->op == Op::Mul)
    return builder_.CreateNSWMul(a, b);
  return index->op == Op::Add ? builder_.CreateNSWAdd(a, b) : builder_.CreateNSWSub(a, b);
}

Value* Emitter::address(const Expr& access, const Expr& index) {
  return builder_.CreateGEP(storedTypeOf(access->type), buffers_.at(access->name).memory,
                            offset(index));
}

/// A pointer and a vector of offsets from it; or a pointer alone, if the index is a scalar.
std::pair<Value*, Value*> Emitter::laneAddresses(const Expr& access) {
  if (lanesOf(value(access[0])) == 0)
    return {address(access, access[0]), nullptr};
  Linear common(access[0]);
  Linear varying;
  for (const auto& [atom, factor] : common.terms)
    if (lanesOf(value(atom)) != 0)
      varying.add(atom, factor);
  return {address(access, common.add(varying, -1).expr()), value(varying.expr())};
}

Value* Emitter::loadStrided(const Expr& access, std::int64_t stride, unsigned lanes) {
  llvm::Type* element = storedTypeOf(access->type);
  llvm::Type* vector = FixedVectorType::get(element, lanes);
  Value* first = address(access, access[0][0]);
  if (stride == 0)
    return widened(tagged(access, builder_.CreateAlignedLoad(element, first, alignmentOf(access))),
                   lanes);
  if (mask_)
    return tagged(access, builder_.CreateMaskedLoad(vector, first, alignmentOf(access), mask_,
                                                    Constant::getNullValue(vector)));
  // The last vector is moved back, so that it ends at the last element that is needed.
  const std::int64_t span = ((lanes - 1) * std::abs(stride)) + 1;
  const std::int64_t start = stride < 0 ? 1 - span : 0;
  std::vector<Value*> parts;
  for (std::int64_t at = 0; at < span; at += lanes) {
    Value* from = builder_.CreateConstGEP1_64(element, first, start + std::min(at, span - lanes));
    parts.push_back(tagged(access, builder_.CreateAlignedLoad(vector, from, alignmentOf(access))));
  }
  if (stride == 1)
    return parts[0];
  const std::int64_t moved = (std::ssize(parts) * lanes) - span;
  std::vector<int> picks;
  for (std::int64_t lane = 0; lane < lanes; ++lane) {
    const std::int64_t at = (lane * stride) - start;
    picks.push_back(static_cast<int>(at / lanes + 1 == std::ssize(parts) ? at + moved : at));
  }
  return builder_.CreateShuffleVector(concatenate(parts), picks);
}

Value* Emitter::gather(const Expr& access) {
  llvm::Type* element = storedTypeOf(access->type);
  const auto [pointer, offsets] = laneAddresses(access);
  const auto read = [&](llvm::Type* type, Value* from) {
    return tagged(access, builder_.CreateAlignedLoad(type, from, alignmentOf(access)));
  };
  if (!offsets)
    return read(element, pointer);
  Value* base = builder_.CreateFreeze(pointer); // Or LLVM would fold it into 64-bit offsets.
  const unsigned lanes = lanesOf(offsets);
  llvm::Type* vector = FixedVectorType::get(element, lanes);
  Value* none = Constant::getNullValue(vector);
  const auto at = [&](Value* offset) { return builder_.CreateGEP(element, base, offset); };

  const auto apart = [&](bool isRare) -> Value* {
    if (unit_.hasGather && access->type.bits() >= 32)
      return tagged(access, builder_.CreateMaskedGather(vector, at(offsets), alignmentOf(access),
                                                        mask_, none));
    // A lane that is masked off reads the buffer's own first element.
    Value* safe = offsets;
    if (mask_) {
      Value* back = builder_.CreatePtrDiff(element, buffers_.at(access->name).memory, base);
      safe = builder_.CreateSelect(
          mask_, offsets, widened(builder_.CreateTrunc(back, builder_.getInt32Ty()), lanes));
    }
    if (!isRare) {
      Value* result = PoisonValue::get(vector);
      for (unsigned i = 0; i < lanes; ++i)
        result = builder_.CreateInsertElement(
            result, read(element, at(builder_.CreateExtractElement(safe, i))), i);
      return result;
    }
    Value* list = spill(safe);
    Value* results = local(vector);
    loop(builder_.getInt64(0), builder_.getInt64(lanes), [&](Value* i) {
      Value* offset = builder_.CreateLoad(builder_.getInt32Ty(),
                                          builder_.CreateGEP(builder_.getInt32Ty(), list, i));
      builder_.CreateStore(read(element, at(offset)), builder_.CreateGEP(element, results, i));
    });
    return builder_.CreateLoad(vector, results);
  };
  if (!isMostlyDense(access[0]))
    return apart(isCold_);

  Value* first = builder_.CreateExtractElement(offsets, std::uint64_t{0});
  Value* dense =
      builder_.CreateAdd(widened(first, lanes), builder_.CreateStepVector(offsets->getType()));
  Value* result = local(vector);
  when(
      builder_.CreateAndReduce(builder_.CreateICmpEQ(offsets, dense)),
      [&] {
        builder_.CreateStore(
            mask_ ? tagged(access, builder_.CreateMaskedLoad(vector, at(first), alignmentOf(access),
                                                             mask_, none))
                  : read(vector, at(first)),
            result);
      },
      [&] { builder_.CreateStore(apart(true), result); });
  return builder_.CreateLoad(vector, result);
}

Value* Emitter::load(const Expr& access) {
  const Expr& index = access[0];
  const std::int64_t stride = index->op == Op::Ramp ? index[1]->value : INT32_MAX;
  const bool isRegular =
      mask_ ? stride == 0 || stride == 1 : std::abs(stride) <= kLargestShuffledStride;
  Value* stored =
      isRegular ? loadStrided(access, stride, static_cast<unsigned>(index->value)) : gather(access);
  return access->type.is_bool() ? builder_.CreateIsNotNull(stored) : stored;
}

void Emitter::storeAtomically(const Expr& access, const Expr& update) {
  Value* at = address(access, access[0]);
  const SyncScope::ID scope =
      isKernel_ ? builder_.getContext().getOrInsertSyncScopeID("device") : SyncScope::System;
  const auto reads = [&](const Expr& e) {
    return contains(e, [&](const Expr& node) { return same(node, access); });
  };
  Expr addend;
  if (access->type == kInt && Linear(update).factorOf(access) == 1)
    addend = Linear(update).add(access, -1).expr();
  else if (update->op == Op::Add && same(update[0], access) && !access->type.is_bool())
    addend = update[1];
  if (addend && !reads(addend)) {
    builder_.CreateAtomicRMW(access->type.is_float() ? AtomicRMWInst::FAdd : AtomicRMWInst::Add, at,
                             value(addend), alignmentOf(access), AtomicOrdering::Monotonic, scope);
    return;
  }

  llvm::Type* bits = builder_.getIntNTy(access->type.bytes() * 8);
  LoadInst* first = builder_.CreateAlignedLoad(bits, at, alignmentOf(access));
  first->setAtomic(AtomicOrdering::Monotonic, scope);
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* retry = BasicBlock::Create(builder_.getContext(), "", &function_);
  BasicBlock* done = BasicBlock::Create(builder_.getContext(), "", &function_);
  builder_.CreateBr(retry);
  builder_.SetInsertPoint(retry);
  PHINode* old = builder_.CreatePHI(bits, 2);
  values_[access->id] = builder_.CreateTruncOrBitCast(old, typeOf(access->type));
  Value* exchanged = builder_.CreateAtomicCmpXchg(
      at, old, builder_.CreateZExtOrBitCast(value(update), bits), alignmentOf(access),
      AtomicOrdering::Monotonic, AtomicOrdering::Monotonic, scope);
  old->addIncoming(first, before);
  old->addIncoming(builder_.CreateExtractValue(exchanged, 0), builder_.GetInsertBlock());
  builder_.CreateCondBr(builder_.CreateExtractValue(exchanged, 1), done, retry);
  builder_.SetInsertPoint(done);
}

void Emitter::store(const Statement& s) {
  if (s.isAtomic && !s.isLocked) {
    for (std::size_t i = 0; i < s.exprs.size(); i += 2)
      storeAtomically(s.exprs[i], s.exprs[i + 1]);
    return;
  }
  for (std::size_t i = 0; i < s.exprs.size(); i += 2) {
    value(s.exprs[i][0]);
    value(s.exprs[i + 1]);
  }
  for (std::size_t i = 0; i < s.exprs.size(); i += 2) {
    const Expr& access = s.exprs[i];
    const Expr& index = access[0];
    const Align alignment = alignmentOf(access);
    llvm::Type* element = storedTypeOf(access->type);
    Value* data = widened(value(s.exprs[i + 1]), lanesOf(value(index)));
    if (access->type.is_bool())
      data = builder_.CreateZExt(data, data->getType()->getWithNewType(element));
    if (lanesOf(data) == 0 || (index->op == Op::Ramp && isConstant(index[1], 1))) {
      Value* at = address(access, lanesOf(data) == 0 ? index : index[0]);
      if (mask_)
        tagged(access, builder_.CreateMaskedStore(data, at, alignment, mask_));
      else
        tagged(access, builder_.CreateAlignedStore(data, at, alignment));
      continue;
    }
    const auto [base, offsets] = laneAddresses(access);
    if (mask_) {
      tagged(access, builder_.CreateMaskedScatter(data, builder_.CreateGEP(element, base, offsets),
                                                  alignment, mask_));
      continue;
    }
    for (unsigned lane = 0; lane < lanesOf(data); ++lane)
      tagged(access,
             builder_.CreateAlignedStore(
                 builder_.CreateExtractElement(data, lane),
                 builder_.CreateGEP(element, base, builder_.CreateExtractElement(offsets, lane)),
                 alignment));
  }
}

} // namespace cw::pipeline
