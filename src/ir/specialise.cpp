// Folds the facts of a launch into a kernel. With groups of 64 on a small grid:
//
//   %i = call i64 @cw.global_id(i32 0)        %g = call range(i64 0, 16777216) i64 @cw.group_id(..)
//                                             %l = call range(i32 0, 64) i32 @cw.local_id(i32 0)
//                                        →    %n = add nuw nsw i32 (trunc %g) * 64, %l
//                                             %i = zext nneg i32 %n to i64
//
// The usual `int i = get_global_id(0)` then cancels the extension, and is known not to wrap.
#include "ir/specialise.hpp"

#include "ir/image_format.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::ir {
using namespace llvm;
namespace {

constexpr std::uint64_t kSmallGridLimit = std::uint64_t{1} << 30;
constexpr std::uint64_t kGridLimit = std::uint64_t{1} << 62;
constexpr std::uint64_t kGroupLimit = std::uint64_t{1} << 16;

/// The least and the greatest value of an operation.
struct Bounds {
  std::uint64_t low;
  std::uint64_t high;
};

class Specialiser {
public:
  Specialiser(LLVMContext& context, const KernelInfo& info, const LaunchFacts& facts)
      : builder_(context), facts_(facts),
        enqueued_(facts.groupSize ? facts.groupSize : info.requiredGroupSize) {}

  void rewrite(CallInst& call, Op op) {
    if (signatureOf(op).drop_front() != "K")
      return;
    builder_.SetInsertPoint(&call);
    call.replaceAllUsesWith(query(op, constantOperand(call, 0)));
    call.eraseFromParent();
  }

private:
  Value* query(Op op, unsigned dimension) {
    if (op == Op::GlobalId && facts_.smallGrid)
      return builder_.CreateZExt(smallGlobalId(dimension), builder_.getInt64Ty(), "", true);
    const std::optional<Bounds> bounds = boundsOf(op, dimension);
    const unsigned width = signatureOf(op).front() == 'l' ? 64 : 32;
    if (bounds && bounds->low == bounds->high)
      return builder_.getIntN(width, bounds->low);
    CallInst* call = createCall(builder_, op, builder_.getInt32(dimension));
    call->addRetAttr(Attribute::NoUndef);
    if (bounds)
      call->addRangeRetAttr(
          ConstantRange(APInt(width, bounds->low), APInt(width, bounds->high + 1)));
    return call;
  }

  Value* smallGlobalId(unsigned dimension) {
    Value* group =
        builder_.CreateTrunc(query(Op::GroupId, dimension), builder_.getInt32Ty(), "", true, true);
    Value* first =
        builder_.CreateMul(group, query(Op::EnqueuedLocalSize, dimension), "", true, true);
    return builder_.CreateAdd(first, query(Op::LocalId, dimension), "", true, true);
  }

  [[nodiscard]] std::optional<Bounds> boundsOf(Op op, unsigned dimension) const {
    const auto exactly = [](std::uint64_t value) { return Bounds{value, value}; };
    const Bounds group = enqueued_ ? exactly((*enqueued_)[dimension]) : Bounds{1, kGroupLimit};
    const Bounds grid = facts_.gridSize
                            ? exactly((*facts_.gridSize)[dimension])
                            : Bounds{1, facts_.smallGrid ? kSmallGridLimit : kGridLimit};
    const Bounds count{divideCeil(grid.low, group.high), divideCeil(grid.high, group.low)};
    switch (op) {
    case Op::GlobalSize:
      return grid;
    case Op::GlobalOffset:
      return facts_.smallGrid ? std::optional(exactly(0)) : std::nullopt;
    case Op::GroupId:
      return Bounds{0, count.high - 1};
    case Op::GroupCount:
      return count;
    case Op::LocalId:
      return Bounds{0, group.high - 1};
    case Op::LocalSize:
      return facts_.groupSize ? group : Bounds{1, group.high};
    case Op::EnqueuedLocalSize:
      return group;
    default:
      return std::nullopt;
    }
  }

  IRBuilder<> builder_;
  const LaunchFacts& facts_;
  std::optional<GroupSize> enqueued_;
};

void foldArguments(Function& kernel, const KernelInfo& info, const LaunchFacts& facts) {
  // Every change makes a new list of all the attributes, so there is only one.
  const AttributeList before = kernel.getAttributes();
  SmallVector<AttributeSet> attributes;
  for (Argument& argument : kernel.args()) {
    AttributeSet& own = attributes.emplace_back(before.getParamAttrs(argument.getArgNo()));
    const ArgumentKind kind = info.arguments[argument.getArgNo()].kind;
    const auto scalar = facts.scalars.find(argument.getArgNo());
    if (scalar != facts.scalars.end() && kind == ArgumentKind::Image) {
      IRBuilder<> builder(&kernel.getEntryBlock(),
                          kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Value* address = builder.CreateAnd(&argument, kDescriptorMask);
      argument.replaceUsesWithIf(builder.CreateOr(address, scalar->second),
                                 [&](const Use& use) { return use.getUser() != address; });
    } else if (scalar != facts.scalars.end() && argument.getType()->isIntegerTy()) {
      const APInt value =
          APInt(64, scalar->second).zextOrTrunc(argument.getType()->getIntegerBitWidth());
      argument.replaceAllUsesWith(ConstantInt::get(argument.getType(), value));
    } else if (kind == ArgumentKind::Buffer || kind == ArgumentKind::Local) {
      const Align known(kind == ArgumentKind::Local ? kLocalAlignment : facts.bufferAlignment);
      const Align best = std::max(known, argument.getParamAlign().valueOrOne());
      own = AttributeSet::get(kernel.getContext(),
                              AttrBuilder(kernel.getContext(), own).addAlignmentAttr(best));
    }
  }
  kernel.setAttributes(AttributeList::get(kernel.getContext(), before.getFnAttrs(),
                                          before.getRetAttrs(), attributes));
}

} // namespace

void specialise(Function& kernel, const KernelInfo& info, const LaunchFacts& facts) {
  foldArguments(kernel, info, facts);
  SmallVector<std::pair<CallInst*, Op>> calls;
  for (Function& function : *kernel.getParent())
    for (Instruction& instruction : instructions(function))
      if (const std::optional<Op> op = operationOf(instruction))
        calls.emplace_back(cast<CallInst>(&instruction), *op);
  Specialiser specialiser(kernel.getContext(), info, facts);
  for (const auto& [call, op] : calls)
    specialiser.rewrite(*call, op);
}

} // namespace cw::ir
