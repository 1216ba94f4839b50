// Control flow, and the choice of the code that translates each other instruction.
#include "frontend/spirv/translation.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::spirv {
using namespace spv;
using llvm::BasicBlock;
using llvm::Value;
namespace {

constexpr std::uint64_t kMaxInstructions = 2'000'000;

/// One call of a function.
class Expansion {
public:
  Expansion(Translation& t, std::span<const Operand> arguments) : t_(t), arguments_(arguments) {}

  Operand run(std::span<const Inst> function) {
    for (const Inst& inst : function.subspan(1)) {
      if (++t_.instructionCount > kMaxInstructions)
        t_.refuse(
            fmt::format("the shader has over {} instructions after inlining", kMaxInstructions));
      if (branch(inst))
        labels_[t_.b.GetInsertBlock()] = label_;
      else if (!declare(inst))
        translate(t_, inst);
    }
    if (label_ == 0)
      t_.refuse(
          fmt::format("undefined reference to function '{}'", t_.binary.nameOf(function[0][1])));
    for (const auto& [phi, inst] : phis_)
      connect(*phi, *inst);
    return leave(t_.type(function[0][0]));
  }

private:
  BasicBlock* block(Id label) {
    BasicBlock*& made = blocks_[label];
    return made = made ? made : BasicBlock::Create(t_.b.getContext(), "", t_.prologue->getParent());
  }

  void copyTarget(Operand& pointer) {
    const llvm::Align alignment(pointer.target->alignment);
    Value* copy = t_.allocate(*pointer.target);
    t_.b.CreateMemCpy(copy, alignment, pointer.value, alignment, pointer.target->size);
    pointer.value = copy;
  }

  bool declare(const Inst& inst) {
    switch (inst.op) {
    case OpFunctionParameter:
      if (arguments_.empty())
        t_.refuse("invalid SPIR-V: a call has too few arguments");
      t_.operands[inst[1]] = arguments_.front();
      if (t_.isKernel &&
          t_.binary.decoration(inst[1], DecorationFuncParamAttr) == FunctionParameterAttributeByVal)
        copyTarget(t_.operands[inst[1]]);
      arguments_ = arguments_.subspan(1);
      return true;
    case OpLabel:
      if (label_ == 0)
        t_.b.CreateBr(block(inst[0]));
      label_ = inst[0];
      t_.b.SetInsertPoint(block(label_));
      return true;
    case OpPhi:
      if (t_.type(inst[0]).isOpaque() && !t_.isKernel)
        t_.refuse("an image or a sampler cannot be chosen by a branch; index an array of them");
      t_.define(inst,
                phis_.emplace_back(t_.b.CreatePHI(t_.lower(t_.type(inst[0])), 2), &inst).first);
      return true;
    default:
      return inst.op == OpSelectionMerge || inst.op == OpLoopMerge;
    }
  }

  bool branch(const Inst& inst) {
    switch (inst.op) {
    case OpBranch:
      return t_.b.CreateBr(block(inst[0]));
    case OpBranchConditional:
      return t_.b.CreateCondBr(t_.value(inst[0]), block(inst[1]), block(inst[2]));
    case OpSwitch: {
      Value* selector = t_.value(inst[0]);
      const unsigned bits = selector->getType()->getIntegerBitWidth();
      const std::size_t words = bits > 32 ? 2 : 1;
      llvm::SwitchInst* choice = t_.b.CreateSwitch(selector, block(inst[1]));
      for (std::size_t at = 2; at < inst.size(); at += words + 1) {
        const llvm::APInt value(64, llvm::Make_64(words == 2 ? inst[at + 1] : 0, inst[at]));
        choice->addCase(t_.b.getInt(value.trunc(bits)), block(inst[at + words]));
      }
      return true;
    }
    case OpReturnValue:
      results_.emplace_back(t_.operand(inst[0]), t_.b.GetInsertBlock());
      [[fallthrough]];
    case OpReturn:
      return t_.b.CreateBr(block(0));
    case OpUnreachable:
      return t_.b.CreateUnreachable();
    default:
      return false;
    }
  }

  Value* incoming(Value* value, const llvm::PHINode& phi) {
    if (!value || value->getType() != phi.getType())
      t_.refuse("a branch cannot choose between these pointers");
    return value;
  }

  void connect(llvm::PHINode& phi, const Inst& inst) {
    for (BasicBlock* from : predecessors(phi.getParent()))
      for (std::size_t at = 2; at < inst.size(); at += 2)
        if (inst[at + 1] == labels_[from])
          phi.addIncoming(incoming(t_.value(inst[at]), phi), from);
  }

  Operand leave(const Type& type) {
    block(0)->moveAfter(t_.b.GetInsertBlock());
    t_.b.SetInsertPoint(block(0));
    if (type.kind == Kind::Void)
      return {};
    if (results_.size() == 1)
      return results_.front().first;
    if (results_.empty())
      return {&type, llvm::Constant::getNullValue(t_.lower(type)), type.element};
    llvm::PHINode* phi = t_.b.CreatePHI(t_.lower(type), results_.size());
    for (const auto& [result, from] : results_)
      phi->addIncoming(incoming(result.value, *phi), from);
    return {&type, phi, type.kind == Kind::Pointer ? type.element : nullptr};
  }

  Translation& t_;
  std::span<const Operand> arguments_;
  Id label_ = 0;
  std::unordered_map<Id, BasicBlock*> blocks_; ///< 0 is where the function returns to.
  std::unordered_map<const BasicBlock*, Id> labels_;
  std::vector<std::pair<llvm::PHINode*, const Inst*>> phis_;
  std::vector<std::pair<Operand, BasicBlock*>> results_;
};

void setLine(Translation& t, Id source, unsigned line, unsigned column) {
  const std::string name = t.binary.nameOf(source);
  llvm::DIFile* file = t.lines.createFile(name.empty() ? t.options.name : name, "");
  t.b.SetCurrentDebugLocation(llvm::DILocation::get(t.b.getContext(), line, column,
                                                    t.lines.createLexicalBlockFile(t.scope, file)));
}

void debugPrintf(Translation& t, const Inst& inst) {
  std::vector<Value*> arguments{t.b.CreateGlobalString(t.binary.nameOf(inst[4]))};
  for (const Id id : inst.from(5))
    arguments.push_back(t.value(id));
  print(t, arguments);
  cast<llvm::GlobalVariable>(arguments.front())->eraseFromParent();
}

void extendedInstruction(Translation& t, const Inst& inst) {
  const std::string set = t.binary.nameOf(inst[2]);
  if (set == "GLSL.std.450")
    t.define(inst, glslFunction(t, inst));
  else if (set == "SPV_AMD_shader_trinary_minmax")
    t.define(inst, trinaryFunction(t, inst));
  else if (set == "NonSemantic.DebugPrintf")
    debugPrintf(t, inst);
  else if (set == kDebugSet && inst[3] == kDebugLine)
    setLine(t, inst[4], t.constant(inst[5]), t.constant(inst[7]));
  else if (!set.starts_with("NonSemantic.") && set.find("DebugInfo") == std::string::npos)
    t.refuse(fmt::format("the instruction set '{}' is not supported", set));
}

void callFunction(Translation& t, const Inst& inst) {
  std::vector<Operand> arguments;
  for (const Id id : inst.from(3))
    arguments.push_back(t.operand(id));
  const llvm::DebugLoc caller = t.b.getCurrentDebugLocation();
  const Linkage* linkage = linkageOf(t, inst[2]);
  t.operands[inst[1]] = linkage && linkage->type == LinkageTypeImport
                            ? callImported(t, inst[2], arguments)
                            : expandCall(t, inst[2], arguments);
  t.b.SetCurrentDebugLocation(caller);
}

/// Hints, and those that Binary and the reader look up when they need them.
bool isAnnotation(Op op) {
  return op == OpNop || (op >= OpSourceContinued && op <= OpString) ||
         (op >= OpDecorate && op <= OpGroupMemberDecorate) ||
         llvm::is_contained({OpExtension, OpExtInstImport, OpMemoryModel, OpEntryPoint,
                             OpExecutionMode, OpExecutionModeId, OpCapability, OpNoLine,
                             OpModuleProcessed, OpDecorateId, OpDecorateString,
                             OpMemberDecorateString, OpAssumeTrueKHR},
                            op);
}

} // namespace

Operand expandCall(Translation& t, Id function, std::span<const Operand> arguments) {
  if (!t.activeFunctions.insert(function).second)
    t.refuse(fmt::format("'{}' is recursive", t.binary.nameOf(function)));
  Operand result = Expansion(t, arguments).run(t.binary.function(function));
  t.activeFunctions.erase(function);
  return result;
}

void translate(Translation& t, const Inst& inst) {
  setPrecision(t, inst);
  if (t.isKernel && translateOpenCl(t, inst))
    return;
  if (inst.op == OpLine)
    setLine(t, inst[0], inst[1], inst[2]);
  else if (inst.op == OpFunctionCall)
    callFunction(t, inst);
  else if (inst.op == OpExtInst)
    extendedInstruction(t, inst);
  else if (!isAnnotation(inst.op) && !translateMemory(t, inst) && !translateType(t, inst) &&
           !translateConstant(t, inst) && !translateArithmetic(t, inst) &&
           !translateComposite(t, inst) && !translateSynchronisation(t, inst) &&
           !translateSubgroup(t, inst) && !translateImage(t, inst))
    t.refuse(inst.name() + " is not supported");
}

} // namespace cw::frontend::spirv
