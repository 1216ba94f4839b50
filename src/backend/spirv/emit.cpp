// Prints a function as SPIR-V, an instruction for each of LLVM's.
//
// Needs: structured control flow; scalars of SPIR-V's types; no call but those of instructions.hpp.
#include "backend/spirv/declarations.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/Module.h>

namespace cw::spirv {
using namespace llvm;
namespace {

class Emitter {
public:
  Emitter(const Job& job, const Constructs& constructs, ModuleWriter& writer)
      : kernel_(job.kernel), constructs_(constructs), writer_(writer), declarations_(job, writer) {}

  void run() {
    const Id nothing = declarations_.type(kernel_.getReturnType());
    const Id function = writer_.createId();
    add(spv::OpFunction, {nothing, function, spv::FunctionControlMaskNone,
                          writer_.declare(spv::OpTypeFunction, 0, {nothing})});
    for (const BasicBlock& block : kernel_) {
      add(spv::OpLabel, {idOf(&block)});
      if (block.isEntryBlock())
        declarePrivateVariables();
      for (const Instruction& instruction : block) {
        current_ = &instruction;
        instruction.isTerminator() ? emitTerminator(instruction) : emitValue(instruction);
      }
    }
    add(spv::OpFunctionEnd, {});
    declarations_.addEntryPoint(function);
  }

private:
  void add(spv::Op op, const Words& operands) {
    writer_.add(ModuleWriter::Section::Code, op, operands);
  }

  Id idOf(const Value* value) {
    if (const auto* constant = dyn_cast<Constant>(value)) {
      if (!isa<ConstantData>(constant) || declarations_.type(constant->getType()) == 0)
        refuse(*current_, "a constant of this kind");
      return declarations_.constant(*constant);
    }
    Id& id = ids_[value];
    return id == 0 ? id = writer_.createId() : id;
  }

  template <class Range>
  Words idsOf(Range&& values, Words before = {}) {
    for (const Value* value : values)
      before.push_back(idOf(value));
    return before;
  }

  /// An instruction that only helps the current one.
  Id helper(spv::Op op, Id type, Words operands) {
    const Id id = writer_.createId();
    operands.insert(operands.begin(), {type, id});
    add(op, operands);
    return id;
  }

  /// The instruction that gives the current one's result.
  void define(spv::Op op, Words operands) {
    const Id type = declarations_.type(current_->getType());
    if (type == 0)
      refuse(*current_, current_->getType()->isDoubleTy()
                            ? "without the driver's shaderFloat64, double"
                            : "a value of this type");
    if (!current_->getType()->isVoidTy())
      operands.insert(operands.begin(), {type, idOf(current_)});
    add(op, operands);
    if (mustBeExact(*current_))
      writer_.decorate(idOf(current_), spv::DecorationNoContraction);
  }

  /// Otherwise a driver may contract it or, as Mesa does, cancel one conversion against another.
  static bool mustBeExact(const Instruction& instruction) {
    if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst, FPTruncInst, FPExtInst, FCmpInst>(
            instruction))
      return true;
    if (instructionOf(instruction) == kHalfOperation)
      return instruction.getType()->isFloatTy();
    if (instructionOf(instruction) == spv::OpExtInst)
      return ir::constantOperand(cast<CallInst>(instruction), 0) == GLSLstd450Fma;
    return instruction.isBinaryOp() && instruction.getType()->isFloatingPointTy() &&
           !instruction.hasApproxFunc();
  }

  void declarePrivateVariables() {
    for (const GlobalVariable& variable : kernel_.getParent()->globals())
      if (!variable.use_empty() && !variable.hasInitializer() &&
          storageOf(variable) == spv::StorageClassFunction)
        declarations_.variable(variable);
  }

  void emitTerminator(const Instruction& instruction) {
    if (const Construct construct = constructs_.lookup(instruction.getParent());
        construct.continueTarget)
      add(spv::OpLoopMerge,
          {idOf(construct.merge), idOf(construct.continueTarget), spv::LoopControlMaskNone});
    else if (construct.merge)
      add(spv::OpSelectionMerge, {idOf(construct.merge), spv::SelectionControlMaskNone});

    if (const auto* choice = dyn_cast<SwitchInst>(&instruction)) {
      Words operands{idOf(choice->getCondition()), idOf(choice->getDefaultDest())};
      for (const auto& entry : choice->cases()) {
        append_range(operands, literalOf(entry.getCaseValue()->getValue()));
        operands.push_back(idOf(entry.getCaseSuccessor()));
      }
      add(spv::OpSwitch, operands);
    } else if (instruction.getNumSuccessors() == 2) {
      add(spv::OpBranchConditional,
          {idOf(instruction.getOperand(0)), idOf(instruction.getSuccessor(0)),
           idOf(instruction.getSuccessor(1))});
    } else if (instruction.getNumSuccessors() == 1) {
      add(spv::OpBranch, {idOf(instruction.getSuccessor(0))});
    } else {
      add(spv::OpReturn, {});
    }
  }

  void emitValue(const Instruction& instruction) {
    if (const std::optional<spv::Op> op = instructionOf(instruction))
      emitCall(cast<CallInst>(instruction), *op);
    else if (const auto* call = dyn_cast<CallInst>(&instruction))
      refuse(instruction, "a call of '" + call->getCalledOperand()->getName() + "'");
    else if (const auto* phi = dyn_cast<PHINode>(&instruction))
      emitPhi(*phi);
    else if (const auto* extract = dyn_cast<ExtractValueInst>(&instruction))
      define(spv::OpCompositeExtract,
             {idOf(extract->getAggregateOperand()), extract->getIndices().front()});
    else if (!emitBooleanCast(instruction) && !emitNanTest(instruction))
      define(opcodeOf(instruction), idsOf(instruction.operand_values()));
  }

  void emitPhi(const PHINode& phi) {
    Words operands;
    SmallPtrSet<const BasicBlock*, 8> seen;
    for (const auto& [value, block] : zip(phi.incoming_values(), phi.blocks()))
      if (seen.insert(block).second)
        operands.insert(operands.end(), {idOf(value), idOf(block)});
    define(spv::OpPhi, operands);
  }

  bool emitBooleanCast(const Instruction& cast) {
    if (!isa<CastInst>(cast))
      return false;
    const Value* source = cast.getOperand(0);
    const auto number = [&](const Value* like, int value) {
      return idOf(ConstantInt::getSigned(like->getType(), value));
    };
    if (source->getType()->isIntegerTy(1))
      define(spv::OpSelect,
             {idOf(source), number(&cast, isa<SExtInst>(cast) ? -1 : 1), number(&cast, 0)});
    else if (cast.getType()->isIntegerTy(1))
      define(spv::OpINotEqual, {helper(spv::OpBitwiseAnd, declarations_.type(source->getType()),
                                       {idOf(source), number(source, 1)}),
                                number(source, 0)});
    else
      return false;
    return true;
  }

  /// OpOrdered and OpUnordered are not for shaders.
  bool emitNanTest(const Instruction& instruction) {
    const auto* compare = dyn_cast<FCmpInst>(&instruction);
    if (!compare || !is_contained({CmpInst::FCMP_ORD, CmpInst::FCMP_UNO}, compare->getPredicate()))
      return false;
    const Id boolean = declarations_.type(compare->getType());
    const Id either = helper(spv::OpLogicalOr, boolean,
                             {helper(spv::OpIsNan, boolean, {idOf(compare->getOperand(0))}),
                              helper(spv::OpIsNan, boolean, {idOf(compare->getOperand(1))})});
    define(compare->getPredicate() == CmpInst::FCMP_ORD ? spv::OpLogicalNot : spv::OpCopyObject,
           {either});
    return true;
  }

  void emitCall(const CallInst& call, spv::Op op) {
    if (op == spv::OpReadClockKHR) {
      writer_.require("SPV_KHR_shader_clock");
      writer_.require(spv::CapabilityShaderClockKHR);
    }
    if (op == kReadBuiltIn)
      emitBuiltIn(static_cast<spv::BuiltIn>(ir::constantOperand(call, 0)),
                  ir::constantOperand(call, 1));
    else if (op == kHalfOperation)
      emitHalfOperation(call);
    else if (op == spv::OpExtInst)
      define(op, idsOf(drop_begin(call.args()), {writer_.glsl(), ir::constantOperand(call, 0)}));
    else if (op == spv::OpLoad || op == spv::OpStore)
      emitTransfer(call, op);
    else if (call.getArgOperand(0)->getType()->isPointerTy())
      emitAtomic(call, op);
    else
      define(op, idsOf(call.args()));
  }

  void emitHalfOperation(const CallInst& call) {
    const Id half = declarations_.half();
    const Id bits = declarations_.type(Type::getInt16Ty(call.getContext()));
    const auto op = static_cast<spv::Op>(ir::constantOperand(call, 0));
    Words operands = op == spv::OpExtInst ? Words{writer_.glsl(), GLSLstd450Fma} : Words{};
    for (const Value* value : drop_begin(call.args()))
      operands.push_back(
          value->getType()->isFloatTy()
              ? idOf(value)
              : helper(spv::OpBitcast, half, {helper(spv::OpUConvert, bits, {idOf(value)})}));
    if (call.getType()->isFloatTy()) {
      define(op, operands);
      return;
    }
    const Id result = helper(op, half, operands);
    writer_.decorate(result, spv::DecorationNoContraction);
    define(spv::OpUConvert, {helper(spv::OpBitcast, bits, {result})});
  }

  void emitBuiltIn(spv::BuiltIn builtIn, unsigned component) {
    const Id word = declarations_.type(current_->getType());
    if (builtIn == spv::BuiltInWorkgroupSize)
      define(spv::OpCopyObject, {declarations_.groupSize(component)});
    else if (builtIn == spv::BuiltInWorkgroupId || builtIn == spv::BuiltInLocalInvocationId)
      define(spv::OpLoad,
             {helper(spv::OpAccessChain, declarations_.pointer(spv::StorageClassInput, word),
                     {declarations_.builtIn(builtIn, true), declarations_.word(component)})});
    else
      define(spv::OpLoad, {declarations_.builtIn(builtIn, false)});
  }

  /// The pointer to the Place that `call` names.
  Id pointerTo(const CallInst& call, Type* element, bool readOnly = false) {
    const Id type = declarations_.type(element);
    const Id index = idOf(call.getArgOperand(1));
    if (const auto* variable = dyn_cast<GlobalVariable>(call.getArgOperand(0))) {
      const auto [id, inBlock] = declarations_.variable(*variable);
      return helper(spv::OpAccessChain, declarations_.pointer(storageOf(*variable), type),
                    inBlock ? Words{id, declarations_.word(0), index} : Words{id, index});
    }
    if (element->isIntegerTy(8) || element->isIntegerTy(16))
      writer_.require(element->isIntegerTy(8) ? spv::CapabilityStorageBuffer8BitAccess
                                              : spv::CapabilityStorageBuffer16BitAccess);
    constexpr spv::StorageClass kGlobal = spv::StorageClassPhysicalStorageBuffer;
    const Id block =
        helper(spv::OpConvertUToPtr,
               declarations_.pointer(kGlobal, declarations_.block(type, readOnly)), {index});
    return helper(spv::OpAccessChain, declarations_.pointer(kGlobal, type),
                  {block, declarations_.word(0)});
  }

  void emitTransfer(const CallInst& call, spv::Op op) {
    const unsigned mask = ir::constantOperand(call, kPlaceOperands);
    const unsigned alignment = ir::constantOperand(call, kPlaceOperands + 1);
    const auto values = drop_begin(call.args(), kPlaceOperands + kMemoryAccessOperands);
    Type* element = values.empty()             ? call.getType()
                    : hasSingleElement(values) ? values.begin()->get()->getType()
                                               : fourWords(call.getContext());
    Words operands{pointerTo(call, element, mask & kReadOnlyMask)};
    if (!values.empty())
      operands.push_back(
          hasSingleElement(values)
              ? idOf(*values.begin())
              : helper(spv::OpCompositeConstruct, declarations_.type(element), idsOf(values)));
    operands.push_back((mask & ~kReadOnlyMask) |
                       (alignment == 0 ? 0 : spv::MemoryAccessAlignedMask));
    if (alignment != 0)
      operands.push_back(alignment);
    if (mask &
        (spv::MemoryAccessMakePointerAvailableMask | spv::MemoryAccessMakePointerVisibleMask))
      operands.push_back(idOf(call.getArgOperand(kPlaceOperands + 2)));
    define(op, operands);
  }

  void emitAtomic(const CallInst& call, spv::Op op) {
    Type* element = op == spv::OpAtomicStore ? call.getArgOperand(call.arg_size() - 1)->getType()
                                             : call.getType();
    if (element->isIntegerTy(64))
      writer_.require(spv::CapabilityInt64Atomics);
    if (op == spv::OpAtomicFAddEXT) {
      writer_.require("SPV_EXT_shader_atomic_float_add");
      writer_.require(spv::CapabilityAtomicFloat32AddEXT);
    }
    define(op, idsOf(drop_begin(call.args(), kPlaceOperands), {pointerTo(call, element)}));
  }

  Function& kernel_;
  const Constructs& constructs_;
  ModuleWriter& writer_;
  Declarations declarations_;
  DenseMap<const Value*, Id> ids_;
  const Instruction* current_ = nullptr;
};

} // namespace

void emit(const Job& job, const Constructs& constructs, ModuleWriter& writer) {
  Emitter(job, constructs, writer).run();
}

} // namespace cw::spirv
