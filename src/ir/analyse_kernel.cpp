// Derives from a kernel's code what the runtime needs to know of it. Calls are followed without
// regard to their call site, so each answer errs towards "may".
#include "ir/contract.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::ir {
using namespace llvm;
namespace {

/// Stops far past every limit, so that a sum of huge arrays cannot wrap round to a small one.
std::uint64_t addSizes(std::uint64_t total, std::uint64_t more) {
  return std::min(total + more, std::uint64_t{1} << 62);
}

constexpr unsigned kLocal = static_cast<unsigned>(AddressSpace::Local);

/// The functions and variables that `kernel` can reach, and the constants on the way.
SetVector<const Constant*> reachableFrom(const Function& kernel) {
  SetVector<const Constant*> reached;
  const auto reachOperands = [&](const User& user) {
    for (const Value* operand : user.operands())
      if (isa_and_nonnull<Constant>(operand) && !isa<ConstantData>(operand))
        reached.insert(cast<Constant>(operand));
  };
  reached.insert(&kernel);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    reachOperands(*reached[next]);
    if (const auto* function = dyn_cast<Function>(reached[next]))
      for (const Instruction& instruction : instructions(*function))
        reachOperands(instruction);
  }
  return reached;
}

/// Follows every pointer that is derived from one argument.
class UseTracker {
public:
  explicit UseTracker(ArgumentInfo& info) : info_(info) {}

  void run(const Argument& argument) {
    info_.read = info_.written = info_.escapes = false;
    derived_.insert(&argument);
    for (std::size_t next = 0; next < derived_.size(); ++next)
      for (const Use& use : derived_[next]->uses())
        visit(use, *cast<Instruction>(use.getUser()));
    info_.read |= info_.escapes;
    info_.written |= info_.escapes;
  }

private:
  void visit(const Use& use, const Instruction& user) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user)) {
      derived_.insert(&user);
    } else if (info_.kind == ArgumentKind::Image && isa<IntToPtrInst, PtrToIntInst>(user)) {
      derived_.insert(&user);
    } else if (isa<LoadInst>(user)) {
      info_.read = true;
    } else if (isa<StoreInst>(user) && use.getOperandNo() == 1) {
      info_.written = true;
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user) && use.getOperandNo() == 0) {
      info_.read = info_.written = true;
    } else if (isa<MemIntrinsic>(user)) {
      (use.getOperandNo() == 0 ? info_.written : info_.read) = true;
    } else if (isa<ReturnInst>(user)) {
      for (const User* caller : user.getFunction()->users())
        if (isa<CallInst>(caller))
          derived_.insert(caller);
        else
          info_.escapes = true;
    } else if (const auto* call = dyn_cast<CallInst>(&user)) {
      visitCall(use, *call);
    } else if (!isa<ICmpInst>(user)) {
      info_.escapes = true;
    }
  }

  void visitCall(const Use& use, const CallInst& call) {
    const Function* callee = call.getCalledFunction();
    const std::optional<Op> op = operationOf(call);
    if (callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size())
      derived_.insert(callee->getArg(use.getOperandNo()));
    else if (op == Op::ImageLevel || op == Op::ImageAddress)
      derived_.insert(&call);
    else if (op == Op::Printf || (op && isImageOperation(*op)))
      (op == Op::ImageWrite ? info_.written : info_.read) = true;
    else if (!isAssumeLikeIntrinsic(&call))
      info_.escapes = true;
  }

  ArgumentInfo& info_;
  SetVector<const Value*> derived_;
};

void noteOperation(Op op, KernelInfo& info) {
  if (isImageOperation(op)) {
    info.touchesUnknownMemory = true;
    return;
  }
  info.usesBarriers |= op == Op::Barrier;
  info.usesSubgroups |= isSubgroupOperation(op);
  info.prints |= op == Op::Printf;
  info.observesGroups |=
      !is_contained({Op::WorkDimensions, Op::GlobalId, Op::GlobalSize, Op::GlobalOffset, Op::Printf,
                     Op::HasPtx, Op::IsLocal, Op::IsPrivate},
                    op);
}

void noteInstruction(const Instruction& instruction, KernelInfo& info) {
  if (const std::optional<Op> op = operationOf(instruction))
    noteOperation(*op, info);
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
    info.privateBytes = addSizes(
        info.privateBytes,
        variable->getAllocationSize(instruction.getDataLayout()).value_or(TypeSize::getZero()));
  if (instruction.isAtomic() || instruction.isVolatile()) {
    const Value* pointer = instruction.getNumOperands() == 0
                               ? nullptr
                               : instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
    info.communicates |= !pointer || (pointer->getType()->getPointerAddressSpace() != kLocal &&
                                      !isa<AllocaInst>(getUnderlyingObject(pointer)));
    // An atomic of a narrow scope excludes only the work-items of that scope.
    if (const auto scope = getAtomicSyncScopeID(&instruction))
      info.observesGroups |=
          instruction.getContext().getSyncScopeName(*scope).value_or("").ends_with("group");
  }
  info.touchesUnknownMemory |= isa<IntToPtrInst>(instruction) ||
                               (isa<LoadInst>(instruction) && instruction.getType()->isPointerTy());
}

void layOutArguments(const Function& kernel, KernelInfo& info) {
  std::uint64_t end = 0;
  for (const Argument& argument : kernel.args()) {
    Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    Align alignment = kernel.getDataLayout().getABITypeAlign(type);
    if (argument.hasByValAttr())
      alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
    ArgumentInfo& described = info.arguments[argument.getArgNo()];
    described.offset = alignTo(end, alignment);
    described.size = kernel.getDataLayout().getTypeAllocSize(type);
    end = std::uint64_t{described.offset} + described.size;
  }
  info.argumentBlockSize = std::min<std::uint64_t>(end, UINT32_MAX);
}

DataType describeType(Type* type, const DataLayout& layout) {
  DataType described{.size = layout.getTypeAllocSize(type),
                     .alignment = static_cast<std::uint32_t>(layout.getABITypeAlign(type).value())};
  const Type* scalar = type->getScalarType();
  constexpr std::array kIntegers{ScalarKind::I8, ScalarKind::I16, ScalarKind::I32, ScalarKind::I64};
  if (scalar->isIntegerTy() && is_contained({8U, 16U, 32U, 64U}, scalar->getIntegerBitWidth()))
    described.scalar = kIntegers[Log2_32(scalar->getIntegerBitWidth() / 8)];
  else if (scalar->isFloatTy() || scalar->isDoubleTy())
    described.scalar = scalar->isFloatTy() ? ScalarKind::F32 : ScalarKind::F64;
  else if (scalar->is16bitFPTy())
    described.scalar = scalar->isHalfTy() ? ScalarKind::F16 : ScalarKind::BF16;
  else
    return described;
  described.kind = DataType::Kind::Numbers;
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    described.count = vector->getNumElements();
  return described;
}

} // namespace

KernelInfo describeFromCode(const Function& kernel) {
  KernelInfo info{.name = kernel.getName().str(), .allowsRaggedGroups = true};
  info.signature = info.name + '(';
  for (const Argument& argument : kernel.args()) {
    ArgumentInfo& described = info.arguments.emplace_back();
    described.name =
        argument.hasName() ? argument.getName().str() : "arg" + std::to_string(argument.getArgNo());
    Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    raw_string_ostream(described.typeName) << *type;
    if (type->isPointerTy()) {
      described.space = static_cast<AddressSpace>(type->getPointerAddressSpace());
      described.kind =
          described.space == AddressSpace::Local ? ArgumentKind::Local : ArgumentKind::Buffer;
      described.isRestrict = argument.hasNoAliasAttr();
    } else {
      described.type = describeType(type, kernel.getDataLayout());
    }
    info.signature += (argument.getArgNo() ? ", " : "") + described.typeName + ' ' + described.name;
  }
  info.signature += ')';
  return info;
}

void analyseKernel(const Function& kernel, KernelInfo& info) {
  layOutArguments(kernel, info);
  info.staticLocalBytes = info.privateBytes = 0;
  info.usesBarriers = info.usesSubgroups = info.communicates = false;
  info.observesGroups = info.prints = info.touchesUnknownMemory = false;

  for (const Constant* reached : reachableFrom(kernel)) {
    if (const auto* function = dyn_cast<Function>(reached))
      for (const Instruction& instruction : instructions(*function))
        noteInstruction(instruction, info);
    const auto* variable = dyn_cast<GlobalVariable>(reached);
    if (variable && variable->getAddressSpace() == kLocal) {
      const DataLayout& layout = kernel.getDataLayout();
      info.staticLocalBytes =
          addSizes(alignTo(info.staticLocalBytes, layout.getPreferredAlign(variable)),
                   layout.getTypeAllocSize(variable->getValueType()));
      info.observesGroups = true;
    }
  }

  bool anyEscapes = false;
  for (const Argument& argument : kernel.args()) {
    ArgumentInfo& described = info.arguments[argument.getArgNo()];
    info.observesGroups |= described.kind == ArgumentKind::Local;
    if (described.kind != ArgumentKind::Buffer && described.kind != ArgumentKind::Image)
      continue;
    UseTracker(described).run(argument);
    anyEscapes |= described.escapes;
    if (described.space == AddressSpace::Constant)
      described.written = false;
  }
  info.touchesUnknownMemory |= anyEscapes;
}

} // namespace cw::ir
