// Answers the questions about ids and sizes, from the hardware's registers and from the entry's
// last parameter, a GridParameter. Runs after optimisation, which needs the ranges on the calls.
//
//   %g = call i64 @cw.group_id(i32 1)   →   %g = add i64 (zext %ctaid.y), (%grid.firstGroup[1])
//
// A function that could not be inlined reads a copy of the parameter in work-group memory.
#include "backend/ptx/launch.hpp"
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"
#include "ir/operations.hpp"
#include "ir/retype_kernel.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <cstddef>

namespace cw::ptx {
using namespace llvm;
using ir::Op;
namespace {

using Registers = std::array<Intrinsic::ID, 3>;
constexpr Registers kThreadId{Intrinsic::nvvm_read_ptx_sreg_tid_x,
                              Intrinsic::nvvm_read_ptx_sreg_tid_y,
                              Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr Registers kBlockSize{Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                               Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                               Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers kBlockId{Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                             Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                             Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

class QueryLowering {
public:
  QueryLowering(Function& entry, const ir::LaunchFacts& facts)
      : builder_(entry.getContext()), parameter_(*entry.getArg(entry.arg_size() - 1)),
        facts_(facts) {}

  void lower(CallInst& call, std::optional<Op> op) {
    builder_.SetInsertPoint(&call);
    const unsigned operand = call.arg_empty() ? 0 : ir::constantOperand(call, 0);
    Value* answer = op ? query(*op, operand) : field(operand, 0);
    replaceInstruction(call, builder_.CreateZExtOrTrunc(answer, call.getType()));
  }

private:
  Value* query(Op op, unsigned dimension) {
    switch (op) {
    case Op::WorkDimensions:
      return field(offsetof(GridParameter, dimensions), 0);
    case Op::GlobalSize:
      return field(offsetof(GridParameter, size), dimension);
    case Op::GlobalOffset:
      return field(offsetof(GridParameter, offset), dimension);
    case Op::GroupCount:
      return field(offsetof(GridParameter, groupCount), dimension);
    case Op::EnqueuedLocalSize:
      return facts_.groupSize ? builder_.getInt64((*facts_.groupSize)[dimension])
                              : field(offsetof(GridParameter, enqueuedGroup), dimension);
    case Op::LocalId:
      return read(kThreadId[dimension]);
    case Op::LocalSize:
      return read(kBlockSize[dimension]);
    case Op::GroupId:
      return groupId(dimension);
    default:
      return globalId(dimension);
    }
  }

  Value* groupId(unsigned dimension) {
    Value* block = read(kBlockId[dimension]);
    return isNeverCut(dimension)
               ? block
               : builder_.CreateAdd(block, field(offsetof(GridParameter, firstGroup), dimension));
  }

  Value* globalId(unsigned dimension) {
    Value* group = groupId(dimension);
    Value* first = builder_.CreateMul(group, query(Op::EnqueuedLocalSize, dimension));
    first = builder_.CreateAdd(first, query(Op::GlobalOffset, dimension));
    return builder_.CreateAdd(first, query(Op::LocalId, dimension));
  }

  /// Whether forEachPart leaves this dimension whole in every launch for which the facts hold.
  [[nodiscard]] bool isNeverCut(unsigned dimension) const {
    if (!facts_.groupSize)
      return false;
    if (facts_.gridSize)
      return (*facts_.gridSize)[dimension] / (*facts_.groupSize)[dimension] <=
             kMaxGroupCount[dimension];
    return facts_.smallGrid && dimension == 0;
  }

  Value* read(Intrinsic::ID hardwareRegister) {
    return builder_.CreateZExt(builder_.CreateIntrinsic(hardwareRegister, {}),
                               builder_.getInt64Ty());
  }

  Value* field(std::size_t offset, unsigned dimension) {
    const unsigned index = (offset / sizeof(std::uint64_t)) + dimension;
    if (builder_.GetInsertBlock()->getParent() == parameter_.getParent())
      return builder_.CreateExtractValue(&parameter_, index);
    return builder_.CreateLoad(
        builder_.getInt64Ty(),
        builder_.CreateConstInBoundsGEP1_32(builder_.getInt64Ty(), sharedCopy(), index));
  }

  /// Every work-item stores the same values before it reads any, so no barrier is needed.
  GlobalVariable* sharedCopy() {
    if (!sharedCopy_) {
      Function& entry = *parameter_.getParent();
      for (Function& function : *entry.getParent())
        if (!function.isDeclaration())
          function.removeFnAttr(Attribute::Memory); // What the optimiser inferred no longer holds.
      Type* type = parameter_.getType();
      sharedCopy_ =
          new GlobalVariable(*entry.getParent(), type, false, GlobalValue::InternalLinkage,
                             UndefValue::get(type), "cw.grid", nullptr, GlobalValue::NotThreadLocal,
                             static_cast<unsigned>(ir::AddressSpace::Local));
      IRBuilder<>(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
          .CreateStore(&parameter_, sharedCopy_);
    }
    return sharedCopy_;
  }

  IRBuilder<> builder_;
  Argument& parameter_;
  const ir::LaunchFacts& facts_;
  GlobalVariable* sharedCopy_ = nullptr;
};

/// Every byte of the parameters adds to the cost of a launch.
void dropLastParameter(Function& entry) {
  const unsigned kept = entry.arg_size() - 1;
  Function* shorter = ir::retypeKernel(entry, entry.getFunctionType()->params().drop_back());
  shorter->setCallingConv(entry.getCallingConv());
  shorter->setAttributes(entry.getAttributes().removeParamAttributes(entry.getContext(), kept));
  for (auto [from, to] : zip(entry.args(), shorter->args()))
    from.replaceAllUsesWith(&to);
  entry.eraseFromParent();
}

} // namespace

void lowerGridQueries(Function& entry, const ir::LaunchFacts& facts) {
  QueryLowering lowering(entry, facts);
  Module& module = *entry.getParent();
  for (CallInst* call : instructionsOf<CallInst>(module)) {
    const std::optional<Op> op = ir::operationOf(*call);
    if (op ? op == Op::WorkDimensions || ir::signatureOf(*op).drop_front() == "K"
           : call->getCalledOperand() == module.getFunction(kGridField))
      lowering.lower(*call, op);
  }
  if (entry.getArg(entry.arg_size() - 1)->use_empty())
    dropLastParameter(entry);
}

} // namespace cw::ptx
