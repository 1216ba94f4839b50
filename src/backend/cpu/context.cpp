// Connects a kernel to the Context that the host fills in.
//
//   @tile = addrspace(3) global [64 x float]        %base = load ptr, Context::staticLocal
//   %g = call i64 @cw.group_id(i32 1)          →    %tile = getelementptr i8, ptr %base, i64 0
//                                                   %g = load i64, Context::groupId[1]
#include "backend/cpu/passes.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::cpu {
using namespace llvm;
using ir::Op;
namespace {

constexpr unsigned kLocalSpace = static_cast<unsigned>(ir::AddressSpace::Local);
constexpr std::uint64_t kCacheLine = 64;
/// These stay calls, of the host's functions.
constexpr std::array kHostOperations{Op::Printf, Op::IsLocal, Op::IsPrivate};

LoadInst* loadAt(IRBuilderBase& builder, Type* type, Value* base, std::uint64_t offset) {
  return builder.CreateAlignedLoad(
      type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset), Align(1));
}

/// Reads the Context at the top of one function.
class ContextReader {
public:
  ContextReader(Function& function, bool isEntry)
      : function_(function), isEntry_(isEntry),
        builder_(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
    // What follows may be replaced, so new code goes before a marker.
    marker_ = builder_.CreateIntrinsic(Intrinsic::donothing, {});
    builder_.SetInsertPoint(marker_);
  }
  ~ContextReader() { marker_->eraseFromParent(); }
  ContextReader(const ContextReader&) = delete;
  ContextReader& operator=(const ContextReader&) = delete;

  Value* query(Op op, unsigned dimension) {
    const auto wide = [&](std::size_t array) {
      return field(builder_.getInt64Ty(), array + (dimension * sizeof(std::uint64_t)));
    };
    const auto narrow = [&](std::size_t array) {
      return field(builder_.getInt32Ty(), array + (dimension * sizeof(std::uint32_t)));
    };
    switch (op) {
    case Op::WorkDimensions:
      return narrow(offsetof(Context, dimensions));
    case Op::GlobalId:
      return globalId(dimension);
    case Op::GlobalSize:
      return wide(offsetof(Context, globalSize));
    case Op::GlobalOffset:
      return wide(offsetof(Context, globalOffset));
    case Op::GroupId:
      return wide(offsetof(Context, groupId));
    case Op::GroupCount:
      return wide(offsetof(Context, groupCount));
    case Op::LocalId:
      return narrow(offsetof(Context, localId));
    case Op::LocalSize:
      return narrow(offsetof(Context, localSize));
    case Op::EnqueuedLocalSize:
      return narrow(offsetof(Context, enqueuedLocalSize));
    default:
      return nullptr;
    }
  }

  Value* localVariable(std::uint64_t offset) {
    Value* base = field(builder_.getPtrTy(kLocalSpace), offsetof(Context, staticLocal));
    return builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), base, offset);
  }

private:
  Value* globalId(unsigned dimension) {
    const auto wide = [&](Op op) {
      return builder_.CreateZExt(query(op, dimension), builder_.getInt64Ty());
    };
    Value* first = builder_.CreateMul(wide(Op::GroupId), wide(Op::EnqueuedLocalSize));
    return builder_.CreateAdd(builder_.CreateAdd(first, wide(Op::GlobalOffset)), wide(Op::LocalId));
  }

  Value* field(Type* type, std::size_t offset) {
    if (!context_ && isEntry_)
      context_ = function_.getArg(0);
    if (!context_)
      context_ = builder_.CreateCall(
          function_.getParent()->getOrInsertFunction(kContextSymbol, builder_.getPtrTy()));
    Value*& value = fields_[offset];
    if (!value)
      value = loadAt(builder_, type, context_, offset);
    return value;
  }

  Function& function_;
  bool isEntry_;
  IRBuilder<> builder_;
  Instruction* marker_ = nullptr;
  Value* context_ = nullptr;
  DenseMap<std::size_t, Value*> fields_;
};

using Offsets = DenseMap<const Value*, std::uint64_t>;

Offsets layOutLocalVariables(Module& module, VariantHeader& header) {
  Offsets offsets;
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != kLocalSpace)
      continue;
    const std::uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    const std::uint64_t alignment =
        std::max(module.getDataLayout().getPreferredAlign(&variable).value(),
                 size >= kCacheLine ? kCacheLine : 1);
    const std::uint64_t offset = offsets[&variable] = alignTo(header.staticLocalBytes, alignment);
    header.staticLocalBytes = offset + size;
    header.staticLocalAlignment = std::max(header.staticLocalAlignment, alignment);
    variables.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(variables);
  return offsets;
}

/// The work-items of a group share a thread, so only a wider scope needs the processor's help.
void lowerFence(CallInst& call, AtomicOrdering order) {
  if (static_cast<ir::Scope>(ir::constantOperand(call, 1)) >= ir::Scope::Device)
    IRBuilder<>(&call).CreateFence(order);
  call.eraseFromParent();
}

void bind(Instruction& instruction, ContextReader& reader) {
  const std::optional<Op> op = ir::operationOf(instruction);
  auto* call = dyn_cast<CallInst>(&instruction);
  if (op == Op::Fence) {
    const bool sequential =
        static_cast<ir::MemoryOrder>(ir::constantOperand(*call, 0)) == ir::MemoryOrder::Sequential;
    lowerFence(*call, sequential ? AtomicOrdering::SequentiallyConsistent
                                 : AtomicOrdering::AcquireRelease);
  } else if (op && !is_contained(kHostOperations, *op)) {
    call->replaceAllUsesWith(
        reader.query(*op, call->arg_empty() ? 0 : ir::constantOperand(*call, 0)));
    call->eraseFromParent();
  } else if (isa<UnreachableInst>(instruction) ||
             (call && call->getIntrinsicID() == Intrinsic::trap)) {
    IRBuilder<> builder(&instruction);
    builder.CreateCall(
        instruction.getModule()->getOrInsertFunction(kTrapSymbol, builder.getVoidTy()));
    if (call)
      call->eraseFromParent();
  }
}

} // namespace

Function* createEntry(Function& kernel, const ir::KernelInfo& info) {
  IRBuilder<> builder(kernel.getContext());
  Function* entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                       Function::ExternalLinkage, kEntrySymbol, kernel.getParent());
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", entry));
  Value* block =
      loadAt(builder, builder.getPtrTy(), entry->getArg(0), offsetof(Context, arguments));

  SmallVector<Value*> operands;
  for (const Argument& argument : kernel.args()) {
    const ir::ArgumentInfo& described = info.arguments[argument.getArgNo()];
    if (described.kind == ir::ArgumentKind::Local) {
      Value* base =
          loadAt(builder, argument.getType(), entry->getArg(0), offsetof(Context, dynamicLocal));
      operands.push_back(builder.CreateInBoundsPtrAdd(
          base, loadAt(builder, builder.getInt64Ty(), block, described.offset)));
    } else if (described.kind == ir::ArgumentKind::Value && argument.getType()->isPointerTy()) {
      AllocaInst* copy = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), described.size));
      copy->setAlignment(std::max(argument.getParamAlign().valueOrOne(), Align(kCacheLine)));
      builder.CreateMemCpy(copy, copy->getAlign(),
                           builder.CreateConstGEP1_64(builder.getInt8Ty(), block, described.offset),
                           Align(1), described.size);
      operands.push_back(builder.CreateAddrSpaceCast(copy, argument.getType()));
    } else {
      operands.push_back(loadAt(builder, argument.getType(), block, described.offset));
    }
  }
  builder.CreateCall(&kernel, operands)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
  kernel.setLinkage(Function::InternalLinkage);
  return entry;
}

void bindToContext(Function& entry, VariantHeader& header) {
  Module& module = *entry.getParent();
  const Offsets offsets = layOutLocalVariables(module, header);
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    SmallVector<Instruction*, 0> original(make_pointer_range(instructions(function)));
    ContextReader reader(function, &function == &entry);
    for (Instruction* instruction : original) {
      for (Use& operand : instruction->operands())
        if (const auto offset = offsets.find(operand.get()); offset != offsets.end())
          operand.set(reader.localVariable(offset->second));
      if (const auto* variable = dyn_cast<AllocaInst>(instruction))
        if (const auto size = variable->getAllocationSize(module.getDataLayout()))
          header.stackBytes += size->getFixedValue() + variable->getAlign().value();
      bind(*instruction, reader);
    }
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (offsets.contains(&variable)) {
      variable.replaceAllUsesWith(PoisonValue::get(variable.getType()));
      variable.eraseFromParent();
    }
  }
}

} // namespace cw::cpu
