// Replaces function pointers by numbers, which mean the same in every kernel and on every device.
//
//   store ptr @add, ptr %slot             store ptr inttoptr (i64 16), ptr %slot
//   %r = call i32 %f(i32 %x)         →    switch %f: 16 → %r = call i32 @add(i32 %x)
//                                                    otherwise trap
#include "ir/operations.hpp"
#include "ir/whole_program.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cw::ir {
using namespace llvm;
namespace {

/// A C++ pointer to a member function keeps a flag in its lowest bit.
std::uint64_t numberOf(std::size_t index) {
  return (index + 1) * 16;
}

bool takesAddress(const Use& use) {
  const auto* call = dyn_cast<CallBase>(use.getUser());
  return !call || !call->isCallee(&use);
}

void addHolders(Value& value, VariableSet& holders) {
  for (User* user : value.users()) {
    if (auto* variable = dyn_cast<GlobalVariable>(user))
      holders.insert(variable);
    else if (isa<Constant>(user) && !isa<GlobalValue>(user))
      addHolders(*user, holders);
  }
}

void dispatch(CallInst& call, ArrayRef<Function*> targets) {
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  IRBuilder<> builder(&call);
  PHINode* result = call.getType()->isVoidTy() ? nullptr : builder.CreatePHI(call.getType(), 0);
  const auto startBlock = [&] {
    builder.SetInsertPoint(BasicBlock::Create(call.getContext(), "", before->getParent(), after));
    return builder.GetInsertBlock();
  };
  const auto finishBlock = [&](Value* value) {
    if (result)
      result->addIncoming(value ? value : PoisonValue::get(call.getType()),
                          builder.GetInsertBlock());
    builder.CreateBr(after);
  };
  BasicBlock* invalid = startBlock();
  builder.CreateIntrinsic(Intrinsic::trap, {});
  finishBlock(nullptr);
  builder.SetInsertPoint(before);
  SwitchInst* choice = builder.CreateSwitch(
      builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), invalid);
  for (const auto& [index, target] : enumerate(targets)) {
    if (target->getFunctionType() != call.getFunctionType())
      continue;
    choice->addCase(builder.getInt64(numberOf(index)), startBlock());
    auto* direct = builder.Insert(cast<CallInst>(call.clone()));
    direct->setCalledFunction(target);
    finishBlock(direct);
  }
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

} // namespace

VariableSet numberFunctions(Module& module) {
  // They have kept their entries alive until now.
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.getName() == "llvm.used" || variable.getName() == "llvm.compiler.used")
      variable.eraseFromParent();

  VariableSet holders;
  SmallVector<Function*> targets;
  SmallVector<CallInst*> calls;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction);
          call && !call->getCalledFunction() && !call->isInlineAsm())
        calls.push_back(call);
    function.removeDeadConstantUsers();
    if (none_of(function.uses(), takesAddress))
      continue;
    addHolders(function, holders);
    // A pure virtual function, or a kernel, cannot be called.
    const bool callable = !function.isDeclaration() && !function.hasFnAttribute(kKernelAttribute);
    const std::uint64_t number = callable ? numberOf(targets.size()) : numberOf(0) / 2;
    function.replaceUsesWithIf(
        ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(module.getContext()), number),
                                  function.getType()),
        takesAddress);
    if (callable)
      targets.push_back(&function);
  }
  for (CallInst* call : calls)
    dispatch(*call, targets);
  return holders;
}

} // namespace cw::ir
