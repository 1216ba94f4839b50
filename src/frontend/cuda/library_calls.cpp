// Replaces the calls that devlib/cuda and <cmath> leave, and gives atomics their scopes.
//
//   call @expf(%x), call @llvm.exp.f32(%x)   →   call @cw.math.exp.f32(%x)
//   call @vprintf(%format, %values)          →   call @cw.printf(%format, %values)
//   call @llvm.memcpy(a float4)              →   load <4 x float>, store <4 x float>
#include "frontend/cuda/translate.hpp"
#include "ir/math_operations.hpp"
#include "ir/operations.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::cuda {
using namespace llvm;
using ir::Op;
namespace {

constexpr unsigned kVectorBytes = 16;

bool isShared(const Value& value) {
  return isa<GlobalVariable>(value) && value.getType()->getPointerAddressSpace() ==
                                           static_cast<unsigned>(ir::AddressSpace::Local);
}

class Lowering {
public:
  Lowering(Instruction& site, bool fastMath) : site_(site), builder_(&site), fastMath_(fastMath) {}

  /// What takes the place of the instruction, or null if it stays.
  Value* run() {
    if (site_.getOpcode() == Instruction::FRem)
      return maths("fmod", to_vector(site_.operand_values()));
    if (site_.getOpcode() == Instruction::FDiv && fastMath_ && site_.hasAllowContract())
      return maths("divide", to_vector(site_.operand_values()));
    auto* call = dyn_cast<CallInst>(&site_);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration())
      return nullptr;
    if (auto* copy = dyn_cast<MemCpyInst>(call))
      return vectorCopy(*copy);
    const SmallVector<Value*> operands(call->args());
    StringRef name = callee->getName();
    if (name == "vprintf")
      return ir::createCall(builder_, Op::Printf, operands);
    if (name.starts_with("llvm.nvvm.barrier.cta.sync.aligned.all") || name == "__syncthreads") {
      Value* group = builder_.getInt32(static_cast<unsigned>(ir::Scope::Group));
      return ir::createCall(
          builder_, Op::Barrier,
          {group, group,
           builder_.getInt32(ir::kLocalSpaceBit | ir::kGlobalSpaceBit | ir::kImageSpaceBit)});
    }
    if (const std::optional<Op> op = ir::operationNamed(name))
      return ir::createCall(builder_, *op, operands);
    if (const auto operation = ir::mathOperationNamed(name))
      return builder_.CreateCall(ir::declare(*site_.getModule(), *operation), operands);
    if (operands.empty())
      return nullptr;
    if (name.consume_front("llvm."))
      return maths(name.split('.').first, operands);
    if (operands[0]->getType()->isFloatTy() && !name.consume_back("f"))
      return nullptr;
    return maths(name, operands);
  }

private:
  /// Programs copy a float4 or an int4 to get one wide access, which must survive its being split.
  Value* vectorCopy(MemCpyInst& copy) {
    const auto* length = dyn_cast<ConstantInt>(copy.getLength());
    // Through a cast, Clang gives a __shared__ array the alignment of its own elements. The other
    // side's then shows that of the type that is copied.
    const auto isAligned = [](MaybeAlign own, Value* side, MaybeAlign other, Value* otherSide) {
      return own.valueOrOne() >= kVectorBytes ||
             (other.valueOrOne() >= kVectorBytes && isa<LoadInst>(getUnderlyingObject(otherSide)) &&
              isShared(*getUnderlyingObject(side)));
    };
    if (!length || length->getZExtValue() != kVectorBytes || copy.isVolatile() ||
        !isAligned(copy.getDestAlign(), copy.getDest(), copy.getSourceAlign(), copy.getSource()) ||
        !isAligned(copy.getSourceAlign(), copy.getSource(), copy.getDestAlign(), copy.getDest()))
      return nullptr;
    Type* type = FixedVectorType::get(builder_.getInt32Ty(), kVectorBytes / 4);
    for (const Value* side : {copy.getRawDest(), copy.getRawSource()}) {
      const auto* variable = dyn_cast<AllocaInst>(side);
      const auto* fields = variable ? dyn_cast<StructType>(variable->getAllocatedType()) : nullptr;
      if (!fields)
        continue;
      if (!fields->containsHomogeneousTypes() ||
          fields->getElementType(0)->getPrimitiveSizeInBits() * fields->getNumElements() !=
              8 * kVectorBytes ||
          !VectorType::isValidElementType(fields->getElementType(0)))
        return nullptr;
      type = FixedVectorType::get(fields->getElementType(0), fields->getNumElements());
    }
    return builder_.CreateAlignedStore(
        builder_.CreateAlignedLoad(type, copy.getRawSource(), Align(kVectorBytes)),
        copy.getRawDest(), Align(kVectorBytes));
  }

  Value* maths(StringRef name, ArrayRef<Value*> operands) {
    Type* type = operands[0]->getType();
    if (!type->isFloatTy() && !type->isDoubleTy())
      return nullptr;
    if (is_contained({"lrint", "llrint", "lround", "llround"}, name))
      return builder_.CreateFPToSI(
          builder_.CreateUnaryIntrinsic(ir::findMathIntrinsic(name.ltrim('l')), operands[0]),
          site_.getType());
    name = StringSwitch<StringRef>(name)
               .Case("nearbyint", "rint")
               .Case("scalbn", "ldexp")
               .Case("powi", "pown")
               .Default(name);
    std::optional<ir::MathOperation> operation;
    if (fastMath_)
      operation = ir::findMathOperation(name, type->isDoubleTy(), /*isFast=*/true);
    if (!operation)
      operation = ir::findMathOperation(name, type->isDoubleTy());
    const FunctionType* wanted = FunctionType::get(
        site_.getType(), map_to_vector(operands, std::mem_fn(&Value::getType)), false);
    if (operation && operation->type(site_.getContext()) == wanted)
      return builder_.CreateCall(ir::declare(*site_.getModule(), *operation), operands);
    const Intrinsic::ID intrinsic = ir::findMathIntrinsic(name);
    if (intrinsic && Intrinsic::getType(site_.getContext(), intrinsic, type) == wanted)
      return builder_.CreateIntrinsic(intrinsic, type, operands);
    return nullptr;
  }

  Instruction& site_;
  IRBuilder<> builder_;
  bool fastMath_;
};

void applyScope(CallInst& marker) {
  constexpr std::array kNames{"singlethread", "subgroup", "workgroup", "device", ""};
  const SyncScope::ID scope =
      marker.getContext().getOrInsertSyncScopeID(kNames.at(ir::constantOperand(marker, 0)));
  for (Instruction& instruction : instructions(*marker.getFunction()))
    if (instruction.isAtomic())
      setAtomicSyncScopeID(&instruction, scope);
  marker.eraseFromParent();
}

} // namespace

void lowerLibraryCalls(Module& module, bool fastMath) {
  if (Function* marker = module.getFunction("cw.cuda.scope"))
    for (User* call : make_early_inc_range(marker->users()))
      applyScope(*cast<CallInst>(call));
  // Programs read them as vectors without asking for the alignment.
  for (GlobalVariable& variable : module.globals())
    if (isShared(variable) && variable.getValueType()->isArrayTy())
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(kVectorBytes)));
  SmallVector<CallInst*> assembly;
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->isInlineAsm()) {
        assembly.push_back(call);
      } else if (Value* replacement = Lowering(instruction, fastMath).run()) {
        if (!instruction.use_empty())
          instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
    }
  for (CallInst* call : assembly)
    translatePtx(*call);
}

} // namespace cw::frontend::cuda
