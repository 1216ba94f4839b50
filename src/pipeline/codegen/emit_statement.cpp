#include "ir/operations.hpp"
#include "pipeline/codegen/emitter.hpp"
#include "support/error.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace cw::pipeline {
using namespace llvm;

Emitter::Emitter(Unit& unit, llvm::Function& function, bool isKernel)
    : unit_(unit), function_(function), isKernel_(isKernel),
      builder_(BasicBlock::Create(function.getContext(), "entry", &function)) {}

void Emitter::emitFunctionBody(const Block& block) {
  emit(block);
  for (const Buffer& buffer : owned_)
    if (buffer.isKept)
      release(buffer);
  if (isKernel_)
    builder_.CreateRetVoid();
  else
    builder_.CreateRet(builder_.getInt32(0));
  if (!failure_)
    return;
  builder_.SetInsertPoint(failure_->getParent());
  for (const Buffer& buffer : owned_)
    release(buffer);
  builder_.CreateRet(failure_);
}

AllocaInst* Emitter::local(llvm::Type* type, std::int64_t count) {
  BasicBlock& entry = function_.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin())
      .CreateAlloca(count == 1 ? type : ArrayType::get(type, count));
}

Value* Emitter::slot(llvm::Type* type) {
  AllocaInst* made = local(type);
  IRBuilder<>(made->getParent(), std::next(made->getIterator()))
      .CreateStore(Constant::getNullValue(type), made);
  return made;
}

Value* Emitter::callRuntime(const char* name, llvm::Type* result, std::vector<Value*> arguments) {
  arguments.insert(arguments.begin(), function_.getArg(0));
  const auto types = map_to_vector(arguments, std::mem_fn(&Value::getType));
  return builder_.CreateCall(
      unit_.host.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
}

void Emitter::when(Value* condition, const std::function<void()>& body,
                   const std::function<void()>& otherwise) {
  LLVMContext& context = builder_.getContext();
  BasicBlock* yes = BasicBlock::Create(context, "", &function_);
  BasicBlock* no = otherwise ? BasicBlock::Create(context, "", &function_) : nullptr;
  BasicBlock* after = BasicBlock::Create(context, "", &function_);
  builder_.CreateCondBr(condition, yes, no ? no : after);
  for (const auto& [block, arm] : {std::pair(yes, &body), std::pair(no, &otherwise)}) {
    if (!block)
      continue;
    const IdMap<Value*> outside = values_;
    builder_.SetInsertPoint(block);
    (*arm)();
    builder_.CreateBr(after);
    values_ = outside;
  }
  builder_.SetInsertPoint(after);
}

/// `first` is below `end`.
void Emitter::loop(Value* first, Value* end, const std::function<void(Value*)>& body) {
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* head = BasicBlock::Create(builder_.getContext(), "", &function_);
  builder_.CreateBr(head);
  builder_.SetInsertPoint(head);
  PHINode* index = builder_.CreatePHI(first->getType(), 2);
  body(index);
  Value* next = builder_.CreateNSWAdd(index, ConstantInt::get(first->getType(), 1));
  index->addIncoming(first, before);
  index->addIncoming(next, builder_.GetInsertBlock());
  BasicBlock* after = BasicBlock::Create(builder_.getContext(), "", &function_);
  builder_.CreateCondBr(builder_.CreateICmpSLT(next, end), head, after);
  builder_.SetInsertPoint(after);
}

void Emitter::failUnless(Value* condition, const std::function<Value*()>& code) {
  if (isKernel_)
    refuse("a GPU kernel cannot check a condition: move require(), specialize_fail() or "
           "bound_storage() out of it");
  LLVMContext& context = builder_.getContext();
  if (!failure_)
    failure_ = IRBuilder<>(BasicBlock::Create(context, "failed", &function_))
                   .CreatePHI(builder_.getInt32Ty(), 8);
  BasicBlock* bad = BasicBlock::Create(context, "", &function_);
  BasicBlock* good = BasicBlock::Create(context, "", &function_);
  builder_.CreateCondBr(condition, good, bad, MDBuilder(context).createLikelyBranchWeights());
  const IdMap<Value*> outside = values_;
  builder_.SetInsertPoint(bad);
  Value* result = code();
  failure_->addIncoming(result, builder_.GetInsertBlock());
  builder_.CreateBr(failure_->getParent());
  values_ = outside;
  builder_.SetInsertPoint(good);
}

void Emitter::failIfNonZero(Value* code) {
  failUnless(builder_.CreateIsNull(code), [&] { return code; });
}

void Emitter::emitIf(const Statement& s) {
  Value* condition = value(s.exprs[0]);
  if (lanesOf(condition) == 0) {
    const auto otherwise = [&] { emit(s.otherwise); };
    when(
        condition, [&] { emit(s.body); },
        s.otherwise.empty() ? std::function<void()>() : otherwise);
    return;
  }
  Value* outer = mask_;
  for (const Block* arm : {&s.body, &s.otherwise}) {
    if (arm->empty())
      continue;
    mask_ = arm == &s.body ? condition : builder_.CreateNot(condition);
    mask_ = outer ? builder_.CreateAnd(outer, mask_) : mask_;
    when(builder_.CreateOrReduce(mask_), [&] { emit(*arm); });
  }
  mask_ = outer;
}

/// All copies of a stage's statement share one lock.
void Emitter::emitLocked(const Statement& s) {
  llvm::Type* word = builder_.getInt32Ty();
  GlobalVariable* lock = unit_.host.getOrInsertGlobal("lock." + s.stage, word);
  lock->setInitializer(builder_.getInt32(0));
  lock->setLinkage(GlobalValue::PrivateLinkage);
  BasicBlock* retry = BasicBlock::Create(builder_.getContext(), "", &function_);
  BasicBlock* wait = BasicBlock::Create(builder_.getContext(), "", &function_);
  BasicBlock* held = BasicBlock::Create(builder_.getContext(), "", &function_);
  builder_.CreateBr(retry);
  builder_.SetInsertPoint(retry);
  Value* wasHeld = builder_.CreateAtomicRMW(AtomicRMWInst::Xchg, lock, builder_.getInt32(1),
                                            Align(4), AtomicOrdering::Acquire);
  builder_.CreateCondBr(builder_.CreateIsNull(wasHeld), held, wait);
  builder_.SetInsertPoint(wait);
  builder_.CreateCall(unit_.host.getOrInsertFunction("sched_yield", word));
  builder_.CreateBr(retry);
  builder_.SetInsertPoint(held);
  store(s);
  builder_.CreateAlignedStore(builder_.getInt32(0), lock, Align(4))
      ->setAtomic(AtomicOrdering::Release);
}

void Emitter::bindIndex(const std::string& name, Value* index) {
  variables_[name] = builder_.CreateTrunc(index, builder_.getInt32Ty());
  if (!isKernel_)
    indices_[name] = builder_.CreateSExt(index, builder_.getInt64Ty());
}

void Emitter::emitFor(const Statement& s) {
  llvm::Type* counter = builder_.getIntNTy(isKernel_ ? 32 : 64);
  const auto bound = [&](int i) { return builder_.CreateSExt(value(s.exprs[i]), counter); };
  const auto run = [&](Value* first, Value* end, const Block& body) {
    when(builder_.CreateICmpSLT(first, end), [&] {
      loop(first, end, [&](Value* index) {
        bindIndex(s.name, index);
        emit(body);
      });
    });
  };
  Value* zero = ConstantInt::get(counter, 0);
  Value* end = bound(0);
  if (s.exprs.size() == 1) {
    run(zero, end, s.body);
  } else if (isConstant(s.exprs[1], 0)) {
    Value* steadyEnd = builder_.CreateBinaryIntrinsic(Intrinsic::smax, bound(2), zero);
    run(zero, steadyEnd, s.body);
    const bool wasCold = std::exchange(isCold_, true);
    run(steadyEnd, end, s.otherwise);
    isCold_ = wasCold;
  } else {
    // Two rounds share one copy of the slow body: before the steady state, and after it.
    Value* steadyFirst = builder_.CreateBinaryIntrinsic(Intrinsic::smin, bound(1), end);
    Value* steadyEnd = builder_.CreateBinaryIntrinsic(Intrinsic::smax, bound(2), steadyFirst);
    loop(zero, ConstantInt::get(counter, 2), [&](Value* round) {
      Value* isFirst = builder_.CreateIsNull(round);
      const bool wasCold = std::exchange(isCold_, true);
      run(builder_.CreateSelect(isFirst, zero, steadyEnd),
          builder_.CreateSelect(isFirst, steadyFirst, end), s.otherwise);
      isCold_ = wasCold;
      when(isFirst, [&] { run(steadyFirst, steadyEnd, s.body); });
    });
  }
  variables_.erase(s.name);
  indices_.erase(s.name);
}

void Emitter::emit(const Statement& s) {
  switch (s.kind) {
  case Kind::Let:
    variables_[s.name] = value(s.exprs[0]);
    break;
  case Kind::For:
    return s.loop == LoopKind::Parallel ? emitParallel(s) : emitFor(s);
  case Kind::If:
    return emitIf(s);
  case Kind::Check:
    return failUnless(value(s.exprs[0]), [&] {
      report(s.number, ArrayRef(s.exprs).drop_front());
      return builder_.getInt32(s.number);
    });
  case Kind::Produce:
    return emit(s.body);
  case Kind::Allocate:
    return s.space == Space::Shared ? void() : allocate(s);
  case Kind::Evaluate:
    value(s.exprs[0]);
    break;
  case Kind::Answer:
    return answer(s);
  case Kind::Free:
    return release(buffers_.at(s.name));
  case Kind::Store:
    return s.isLocked ? emitLocked(s) : store(s);
  case Kind::ToHost:
    return failIfNonZero(
        callRuntime("crosswarp_to_host_v1", builder_.getInt32Ty(),
                    {buffers_.at(s.name).descriptor, builder_.getInt32(s.number)}));
  case Kind::Launch:
    return emitLaunch(s);
  case Kind::Barrier: {
    Value* group = builder_.getInt32(static_cast<unsigned>(ir::Scope::Group));
    ir::createCall(builder_, ir::Op::Barrier,
                   {group, group, builder_.getInt32(ir::kLocalSpaceBit | ir::kGlobalSpaceBit)});
    break;
  }
  case Kind::Prefetch:
  case Kind::Realise:
  case Kind::Provide:
    internalError("lowering left the storage of " + s.name);
  }
}

void Emitter::emit(const Block& block) {
  for (const Statement& s : block) {
    values_.clear();
    emit(s);
  }
  values_.clear();
  for (const Statement& s : block) {
    if (s.kind == Kind::Let)
      variables_.erase(s.name);
    if (s.kind == Kind::Allocate)
      buffers_.erase(s.name);
  }
}

} // namespace cw::pipeline
