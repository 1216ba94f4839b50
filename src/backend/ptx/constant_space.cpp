// Space 4 of the kernel IR is read-only global memory, but to PTX it is a bank of 64 KiB that no
// buffer can be in. This retypes every pointer to space 4, and moves every variable in it, to
// space 1. Functions whose type changes are replaced.
//
//   @table = addrspace(4) constant [2 x i32] ..      @table = addrspace(1) constant [2 x i32] ..
//   %x = load i32, ptr addrspace(4) %p           →   %x = load i32, ptr addrspace(1) %p
#include "backend/ptx/passes.hpp"
#include "backend/ptx/rewriting.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace cw::ptx {
using namespace llvm;
namespace {

constexpr auto kConstant = static_cast<unsigned>(ir::AddressSpace::Constant);
constexpr auto kGlobal = static_cast<unsigned>(ir::AddressSpace::Global);

class Retyper final : public ValueMapTypeRemapper {
public:
  Type* remapType(Type* type) override {
    if (type->isPointerTy())
      return type->getPointerAddressSpace() == kConstant
                 ? PointerType::get(type->getContext(), kGlobal)
                 : type;
    if (type->subtypes().empty())
      return type;
    if (Type* known = mapped_.lookup(type))
      return known;
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes())
      parts.push_back(remapType(part));
    return mapped_[type] = type->subtypes().equals(parts) ? type : rebuild(type, parts);
  }

private:
  static Type* rebuild(Type* type, ArrayRef<Type*> parts) {
    if (const auto* function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts.front(), parts.drop_front(), function->isVarArg());
    if (const auto* structure = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, structure->isPacked());
    if (const auto* vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts.front(), vector->getElementCount());
    return ArrayType::get(parts.front(), type->getArrayNumElements());
  }

  DenseMap<Type*, Type*> mapped_;
};

/// A variable of the new type, still with the old initialiser to come, or null if none is needed.
GlobalVariable* retype(GlobalVariable& old, Retyper& types) {
  Type* type = types.remapType(old.getValueType());
  const unsigned space = types.remapType(old.getType())->getPointerAddressSpace();
  if (type == old.getValueType() && space == old.getAddressSpace())
    return nullptr;
  auto* variable =
      new GlobalVariable(*old.getParent(), type, old.isConstant() || space != old.getAddressSpace(),
                         old.getLinkage(), nullptr, "", &old, old.getThreadLocalMode(), space);
  variable->copyAttributesFrom(&old);
  variable->takeName(&old);
  return variable;
}

void retype(Function& old, Retyper& types) {
  auto* type = cast<FunctionType>(types.remapType(old.getFunctionType()));
  if (type == old.getFunctionType())
    return;
  // Only a function that is named from the start is known as an intrinsic.
  const std::string name = old.getName().str();
  old.setName("");
  Function* function = Function::Create(type, old.getLinkage(), name, old.getParent());
  function->copyAttributesFrom(&old);
  function->splice(function->end(), &old);
  for (auto [from, to] : zip(old.args(), function->args())) {
    from.mutateType(to.getType());
    from.replaceAllUsesWith(&to);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  // The names of intrinsics such as llvm.memcpy spell out their pointers' spaces.
  if (const std::optional<Function*> renamed = Intrinsic::remangleIntrinsicFunction(function)) {
    function->replaceAllUsesWith(*renamed);
    function->eraseFromParent();
  }
}

} // namespace

void moveConstantsToGlobalSpace(Module& module) {
  Retyper types;
  for (Function* function : to_vector(make_pointer_range(module)))
    retype(*function, types);

  ValueToValueMapTy values;
  const SmallVector<GlobalVariable*> variables = to_vector(make_pointer_range(module.globals()));
  SmallVector<GlobalVariable*> replaced;
  for (GlobalVariable* old : variables) {
    if (GlobalVariable* variable = retype(*old, types)) {
      values[old] = variable;
      replaced.push_back(old);
    }
  }

  ValueMapper mapper(values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
  for (GlobalVariable* old : variables)
    if (old->hasInitializer())
      cast<GlobalVariable>(mapper.mapValue(*old))
          ->setInitializer(mapper.mapConstant(*old->getInitializer()));
  for (Function& function : module)
    mapper.remapFunction(function);
  for (AddrSpaceCastInst* conversion : instructionsOf<AddrSpaceCastInst>(module))
    if (conversion->getSrcTy() == conversion->getDestTy())
      replaceInstruction(*conversion, conversion->getPointerOperand());

  for (GlobalVariable* old : replaced)
    old->dropAllReferences();
  for (GlobalVariable* old : replaced) {
    old->removeDeadConstantUsers();
    old->eraseFromParent();
  }
}

} // namespace cw::ptx
