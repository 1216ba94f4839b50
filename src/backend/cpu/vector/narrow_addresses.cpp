// Rewrites the address of each access to an object under 2 GiB as a 32-bit offset from its start.
//
//   %j = add i32 %i, 1                           %o = mul i32 %i, 4
//   %k = zext i32 %j to i64                 →    %b = ptradd %a, cw.cpu.offset(%o)
//   %p = getelementptr float, ptr %a, %k         %p = ptradd %b, 4
//
// An access that happens is inside its object, so its offset is right modulo 2^32 whatever casts
// the source made on the way. Strides then survive `int` and `uint` indices, neighbouring accesses
// share a base, and gathers need only 32-bit indices.
#include "backend/cpu/vector/passes.hpp"
#include "backend/cpu/vector/shapes.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace cw::cpu::vector {
using namespace llvm;
using namespace PatternMatch;
namespace {

constexpr unsigned kDeepestSum = 8;
/// Together with a pack's own extent, this fits in what ir::kSmallBufferBytes leaves spare.
constexpr std::int32_t kLargestConstant = 1 << 24;

/// A linear combination, modulo 2^32.
struct Sum {
  SmallMapVector<Value*, std::uint32_t, 4> terms;
  std::uint32_t constant = 0;
};

void addInteger(Sum& sum, Value* value, std::uint32_t factor, unsigned depth = 0) {
  const auto low = [](const APInt* number) {
    return static_cast<std::uint32_t>(number->sextOrTrunc(32).getZExtValue());
  };
  const auto wide = [](const Value* operand) {
    return operand->getType()->getIntegerBitWidth() >= 32;
  };
  const APInt* number = nullptr;
  Value* left = nullptr;
  Value* right = nullptr;
  const bool open = depth++ < kDeepestSum && wide(value);
  if (match(value, m_APInt(number))) {
    sum.constant += factor * low(number);
  } else if (open && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
    addInteger(sum, left, factor, depth);
    addInteger(sum, right, factor, depth);
  } else if (open && match(value, m_Sub(m_Value(left), m_Value(right)))) {
    addInteger(sum, left, factor, depth);
    addInteger(sum, right, -factor, depth);
  } else if (open && match(value, m_Not(m_Value(left)))) {
    sum.constant -= factor;
    addInteger(sum, left, -factor, depth);
  } else if (open && match(value, m_Mul(m_Value(left), m_APInt(number)))) {
    addInteger(sum, left, factor * low(number), depth);
  } else if (open && match(value, m_Shl(m_Value(left), m_APInt(number))) && number->ult(32)) {
    addInteger(sum, left, factor << low(number), depth);
  } else if (open && ((match(value, m_And(m_Value(left), m_APInt(number))) && low(number) == ~0U) ||
                      (match(value, m_ZExtOrSExt(m_Value(left))) && wide(left)) ||
                      match(value, m_Trunc(m_Value(left))))) {
    addInteger(sum, left, factor, depth);
  } else {
    sum.terms[value] += factor;
  }
}

class Narrower {
public:
  Narrower(Function& kernel, bool smallBuffers)
      : kernel_(kernel), smallBuffers_(smallBuffers), builder_(kernel.getContext()) {}

  void run() {
    for (Argument& argument : kernel_.args())
      position_.try_emplace(&argument, position_.size() + 1);
    SmallVector<Use*, 0> addresses;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel_)) {
      for (Instruction& instruction : *block) {
        position_.try_emplace(&instruction, position_.size() + 1);
        if (Use* address = addressOf(instruction))
          addresses.push_back(address);
        if (isa<AllocaInst>(instruction) || instruction.isAtomic() || isLaneId(instruction))
          markVarying(instruction);
      }
    }
    for (Use* address : addresses)
      if (varying_.contains(address->get()))
        narrow(*address);
  }

private:
  /// Roughly: it only spares the rewriting of addresses that a pack will compute just once.
  void markVarying(Value& source) {
    SmallVector<Value*> work{&source};
    while (!work.empty())
      if (Value* value = work.pop_back_val(); varying_.insert(value).second)
        append_range(work, value->users());
  }

  /// The one small object that `pointer` is derived from, or null.
  Value* rootOf(Value* pointer) const {
    SmallPtrSet<Value*, 8> seen;
    SmallVector<Value*> work{pointer};
    Value* root = nullptr;
    while (!work.empty()) {
      Value* value = work.pop_back_val();
      if (!seen.insert(value).second)
        continue;
      if (isa<GEPOperator, AddrSpaceCastOperator>(value))
        work.push_back(cast<Operator>(value)->getOperand(0));
      else if (auto* phi = dyn_cast<PHINode>(value))
        append_range(work, phi->incoming_values());
      else if (auto* select = dyn_cast<SelectInst>(value))
        work.append({select->getTrueValue(), select->getFalseValue()});
      else if (std::exchange(root, value))
        return nullptr;
    }
    const bool local = root && root->getType()->getPointerAddressSpace() ==
                                   static_cast<unsigned>(ir::AddressSpace::Local);
    const bool small = isa_and_nonnull<AllocaInst, GlobalVariable>(root) ||
                       (isa_and_nonnull<Argument>(root) && (smallBuffers_ || local));
    return small ? root : nullptr;
  }

  void narrow(Use& address) {
    Value* root = rootOf(address);
    if (!root)
      return;
    Sum sum = sumOf(address);
    auto constant = static_cast<std::int32_t>(sum.constant);
    if (constant < -kLargestConstant || constant > kLargestConstant)
      constant = 0;
    sum.constant -= constant;
    builder_.SetInsertPoint(cast<Instruction>(address.getUser()));
    address.set(createNarrowAddress(builder_, root, emit(sum), constant));
  }

  Sum sumOf(Value* pointer) const {
    Sum sum;
    for (; isa<GEPOperator, AddrSpaceCastOperator>(pointer);
         pointer = cast<Operator>(pointer)->getOperand(0)) {
      const auto* step = dyn_cast<GEPOperator>(pointer);
      SmallMapVector<Value*, APInt, 4> indices;
      APInt constant(64, 0);
      if (step)
        step->collectOffset(kernel_.getDataLayout(), 64, indices, constant);
      sum.constant += constant.getZExtValue();
      for (const auto& [index, scale] : indices)
        addInteger(sum, index, scale.getZExtValue());
    }
    if (isa<PHINode, SelectInst>(pointer))
      sum.terms[pointer] += 1;
    return sum;
  }

  /// The oldest terms come first, so that equal sums look alike and loops can hoist their start.
  Value* emit(const Sum& sum) {
    auto terms = to_vector(sum.terms);
    sort(terms, [&](const auto& left, const auto& right) {
      return position_.lookup(left.first) < position_.lookup(right.first);
    });
    Value* total = builder_.getInt32(sum.constant);
    for (const auto& [value, factor] : terms) {
      Value* term = lowBits(value);
      if (factor != 1)
        term = builder_.CreateMul(term, builder_.getInt32(factor));
      total = match(total, m_Zero()) ? term : builder_.CreateAdd(total, term);
    }
    return total;
  }

  Value* emitInteger(Value* value) {
    Sum sum;
    addInteger(sum, value, 1);
    return emit(sum);
  }

  Value* lowBits(Value* value) {
    const bool isPointer = value->getType()->isPointerTy();
    const bool isProduct = value->getType()->isIntegerTy(64) && isa<Instruction>(value) &&
                           match(value, m_Mul(m_Value(), m_Unless(m_Constant())));
    if (!isPointer && !isProduct)
      return builder_.CreateSExtOrTrunc(value, builder_.getInt32Ty());
    if (Value* known = narrowed_.lookup(value))
      return known;
    const IRBuilderBase::InsertPointGuard guard(builder_);
    auto* instruction = cast<Instruction>(value);
    builder_.SetInsertPoint(instruction);
    if (auto* phi = dyn_cast<PHINode>(value))
      return offsetPhi(*phi);
    const unsigned last = instruction->getNumOperands() - 1;
    const auto operand = [&](unsigned index) {
      Value* used = instruction->getOperand(index);
      return isPointer ? emit(sumOf(used)) : emitInteger(used);
    };
    Value* left = operand(last - 1);
    Value* right = operand(last);
    return narrowed_[value] = isPointer
                                  ? builder_.CreateSelect(instruction->getOperand(0), left, right)
                                  : builder_.CreateMul(left, right);
  }

  Value* offsetPhi(PHINode& pointer) {
    PHINode* offset = builder_.CreatePHI(builder_.getInt32Ty(), pointer.getNumIncomingValues());
    narrowed_[&pointer] = offset;
    for (const auto& [value, block] : zip(pointer.incoming_values(), pointer.blocks())) {
      builder_.SetInsertPoint(block->getTerminator());
      const int same = offset->getBasicBlockIndex(block);
      offset->addIncoming(same < 0 ? emit(sumOf(value)) : offset->getIncomingValue(same), block);
    }
    return offset;
  }

  Function& kernel_;
  bool smallBuffers_;
  IRBuilder<> builder_;
  DenseMap<const Value*, unsigned> position_;
  DenseSet<const Value*> varying_;
  DenseMap<const Value*, Value*> narrowed_;
};

} // namespace

Value* createNarrowAddress(IRBuilderBase& builder, Value* root, Value* offset,
                           std::int64_t constant) {
  if (!match(offset, m_Zero())) {
    auto* extend = cast<Function>(
        builder.GetInsertBlock()
            ->getModule()
            ->getOrInsertFunction(kOffsetFunction, builder.getInt64Ty(), builder.getInt32Ty())
            .getCallee());
    extend->setDoesNotAccessMemory();
    extend->setDoesNotThrow();
    extend->setWillReturn();
    extend->setSpeculatable();
    root = builder.CreatePtrAdd(root, builder.CreateCall(extend, offset));
  }
  return constant == 0 ? root : builder.CreatePtrAdd(root, builder.getInt64(constant));
}

Value* narrowOffsetOf(Value* pointer, Value*& root) {
  Value* offset = nullptr;
  if (!match(pointer, m_PtrAdd(m_Value(root), m_Value(offset))) || !isNarrowOffset(*offset))
    return nullptr;
  return cast<CallInst>(offset)->getArgOperand(0);
}

void expandOffsets(Module& module) {
  Function* extend = module.getFunction(kOffsetFunction);
  while (extend && !extend->use_empty()) {
    auto* call = cast<CallInst>(extend->user_back());
    call->replaceAllUsesWith(IRBuilder<>(call).CreateSExt(call->getArgOperand(0), call->getType()));
    call->eraseFromParent();
  }
}

void narrowAddresses(Function& kernel, bool smallBuffers) {
  Narrower(kernel, smallBuffers).run();
}

} // namespace cw::cpu::vector
