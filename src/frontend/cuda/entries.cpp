// Gives a kernel the arguments that the kernel IR wants. Needs its calls inlined.
//
//   @tile = external addrspace(3) global [0 x float]
//   define @k(ptr %data, i1 %flag)   →   define @k(ptr addrspace(1) %data, i8 %flag,
//                                                  ptr addrspace(3) %tile)
#include "frontend/cuda/translate.hpp"
#include "ir/contract.hpp"
#include "ir/retype_kernel.hpp"
#include "support/error.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::frontend::cuda {
using namespace llvm;
using ir::AddressSpace;
namespace {

constexpr StringLiteral kGridBarrier = "__cw_grid_barrier";
constexpr StringLiteral kAssertionFailed = "__cw_assertion_failed";

bool isDynamicShared(const Value& value) {
  const auto* variable = dyn_cast<GlobalVariable>(&value);
  return variable && variable->isDeclaration() &&
         variable->getAddressSpace() == static_cast<unsigned>(AddressSpace::Local);
}

bool calls(const Instruction& instruction, StringRef name) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == name;
}

/// What a kernel's code needs that its arguments do not give.
struct Needs {
  SmallVector<Use*> shared;
  SmallVector<Instruction*> gridBarrier;
  bool asserts = false;
};

Needs needsOf(Function& kernel) {
  for (GlobalVariable& variable : kernel.getParent()->globals())
    if (isDynamicShared(variable))
      convertUsersOfConstantsToInstructions(&variable);
  Needs needs;
  for (Instruction& instruction : instructions(kernel)) {
    for (Use& use : instruction.operands())
      if (isDynamicShared(*use))
        needs.shared.push_back(&use);
    if (calls(instruction, kGridBarrier))
      needs.gridBarrier.push_back(&instruction);
    needs.asserts |= calls(instruction, kAssertionFailed);
  }
  return needs;
}

Type* parameterType(Type* type, const ir::ArgumentInfo& argument) {
  if (argument.kind != ir::ArgumentKind::Value)
    return PointerType::get(type->getContext(), static_cast<unsigned>(argument.space));
  return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext())
                              : Type::getInt64Ty(type->getContext());
}

} // namespace

void buildEntry(Function& kernel, ir::KernelInfo& info) {
  const Needs needs = needsOf(kernel);
  if (needs.asserts)
    info.attributes += " asserts()";
  if (!needs.shared.empty()) {
    const std::string name = demangle(needs.shared.front()->get()->getName());
    info.arguments.push_back({.name = name,
                              .typeName = "void*",
                              .kind = ir::ArgumentKind::Local,
                              .space = AddressSpace::Local});
  }
  if (!needs.gridBarrier.empty())
    info.arguments.push_back({.name = std::string(kGridBarrierArgument),
                              .typeName = "void*",
                              .kind = ir::ArgumentKind::Buffer});

  IRBuilder<> builder(kernel.getContext());
  SmallVector<Type*> types;
  for (auto [index, argument] : enumerate(info.arguments)) {
    if (argument.kind == ir::ArgumentKind::Buffer)
      argument.space = AddressSpace::Global;
    Type* type = index < kernel.arg_size() ? kernel.getArg(index)->getType() : builder.getPtrTy();
    const bool changes =
        type->isIntegerTy(1) ||
        (type->isPointerTy() && !kernel.hasParamAttribute(index, Attribute::ByVal));
    types.push_back(changes ? parameterType(type, argument) : type);
  }
  Function* entry = ir::retypeKernel(kernel, types);

  builder.SetInsertPointPastAllocas(entry);
  for (auto [old, parameter] : zip(kernel.args(), entry->args())) {
    if (old.hasByValAttr()) {
      parameter.addAttr(old.getAttribute(Attribute::ByVal));
      parameter.addAttr(old.getAttribute(Attribute::Alignment));
    }
    old.replaceAllUsesWith(
        builder.CreateCast(CastInst::getCastOpcode(&parameter, false, old.getType(), false),
                           &parameter, old.getType()));
  }
  for (Use* use : needs.shared)
    use->set(entry->getArg(kernel.arg_size()));
  for (Instruction* call : needs.gridBarrier) {
    builder.SetInsertPoint(call);
    call->replaceAllUsesWith(
        builder.CreateAddrSpaceCast(std::prev(entry->arg_end()), call->getType()));
    call->eraseFromParent();
  }
  kernel.replaceAllUsesWith(entry);
  kernel.eraseFromParent();
}

void finishEntries(Module& module) {
  if (Function* failed = module.getFunction(kAssertionFailed))
    failed->replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(&module, Intrinsic::trap));
  for (GlobalValue& value : module.global_values())
    if (isDynamicShared(value) || value.getName() == kGridBarrier)
      for (User* user : value.users())
        if (const auto* instruction = dyn_cast<Instruction>(user))
          throw Error(ErrorKind::InvalidSource,
                      ir::locationOf(*instruction) +
                          "error: a function that is recursive, or called through a pointer, can "
                          "neither name extern __shared__ memory nor synchronise the grid\n");
}

} // namespace cw::frontend::cuda
