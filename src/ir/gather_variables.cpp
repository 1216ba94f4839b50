// Moves program-scope variables into one block, which the runtime allocates like any buffer.
//
//   @count = addrspace(1) global i32 7          define void @k(ptr addrspace(1) %variables) {
//   define void @k() {                     →      store i32 0, ptr addrspace(1) (%variables + 0)
//     store i32 0, ptr addrspace(1) @count
#include "ir/whole_program.hpp"
#include "support/error.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace cw::ir {
using namespace llvm;
namespace {

constexpr unsigned kGlobal = static_cast<unsigned>(AddressSpace::Global);
constexpr std::uint64_t kLargestAlignment = 128;

using Offsets = MapVector<GlobalVariable*, std::uint64_t>;

/// What a moved variable points to must move with it, and so must what points to it.
SetVector<Constant*> chooseVariables(Module& module, const VariableSet& alsoMoved) {
  SetVector<Constant*> reached;
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer() && !variable.getName().starts_with("llvm.") &&
        variable.getAddressSpace() != static_cast<unsigned>(AddressSpace::Local) &&
        (!variable.isConstant() || variable.isExternallyInitialized() ||
         alsoMoved.contains(&variable)))
      reached.insert(&variable);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (Value* operand : reached[next]->operand_values())
      if (!isa<ConstantData>(operand))
        reached.insert(cast<Constant>(operand));
    for (User* user : reached[next]->users())
      if (auto* constant = dyn_cast<Constant>(user))
        reached.insert(constant);
  }
  reached.remove_if([](const Constant* constant) { return !isa<GlobalVariable>(constant); });
  return reached;
}

class InitialiserWriter {
public:
  InitialiserWriter(const DataLayout& layout, const Offsets& offsets, VariableBlock& block)
      : layout_(layout), offsets_(offsets), block_(block) {}

  void write(Constant& value, std::uint64_t offset) {
    Type* type = value.getType();
    if (value.isNullValue() || isa<UndefValue>(value))
      return;
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
      put(asBytes(data->getRawDataValues()), offset);
    } else if (auto* structure = dyn_cast<StructType>(type)) {
      for (unsigned index = 0; index < structure->getNumElements(); ++index)
        write(*value.getAggregateElement(index),
              offset + layout_.getStructLayout(structure)->getElementOffset(index));
    } else if (type->isArrayTy() || type->isVectorTy()) {
      for (unsigned index = 0; Constant* element = value.getAggregateElement(index); ++index)
        write(*element, offset + (index * layout_.getTypeAllocSize(element->getType())));
    } else if (const auto* integer = dyn_cast<ConstantInt>(&value)) {
      put(integer->getValue(), offset);
    } else if (const auto* real = dyn_cast<ConstantFP>(&value)) {
      put(real->getValue().bitcastToAPInt(), offset);
    } else {
      writeAddress(value, offset);
    }
  }

private:
  void writeAddress(Constant& value, std::uint64_t offset) {
    APInt distance(64, 0);
    Value* base = value.stripAndAccumulateConstantOffsets(layout_, distance, true);
    if (const auto* conversion = dyn_cast<ConstantExpr>(base); conversion && conversion->isCast())
      return write(*conversion->getOperand(0), offset);
    if (isa<ConstantPointerNull>(base))
      return put(distance, offset);
    const auto* target = offsets_.find(dyn_cast<GlobalVariable>(base));
    if (target == offsets_.end())
      throw Error(
          ErrorKind::InvalidSource,
          "error: a program-scope variable's initialiser is not a plain constant or address");
    put(distance + target->second, offset);
    block_.pointers.push_back(offset);
  }

  void put(const APInt& number, std::uint64_t offset) {
    put(std::as_bytes(std::span(number.getRawData(), number.getNumWords()))
            .first(divideCeil(number.getBitWidth(), 8)),
        offset);
  }

  void put(ByteView bytes, std::uint64_t offset) {
    block_.contents.resize(std::max(block_.contents.size(), offset + bytes.size()));
    copy(bytes, &block_.contents[offset]);
  }

  const DataLayout& layout_;
  const Offsets& offsets_;
  VariableBlock& block_;
};

/// Those that start as zero come last, and take no room in the stored program.
Offsets layOut(ArrayRef<Constant*> variables, VariableBlock& block) {
  Offsets offsets;
  for (const bool zero : {false, true}) {
    for (Constant* constant : variables) {
      auto& variable = *cast<GlobalVariable>(constant);
      const Constant* initial = variable.getInitializer();
      if ((initial->isNullValue() || isa<UndefValue>(initial)) != zero)
        continue;
      const DataLayout& layout = variable.getDataLayout();
      const Align alignment = layout.getPreferredAlign(&variable);
      if (alignment > kLargestAlignment)
        throw Error(ErrorKind::InvalidSource, "error: variable '" + variable.getName().str() +
                                                  "' is aligned to more than 128 bytes");
      const std::uint64_t offset = offsets[&variable] = alignTo(block.size, alignment);
      const std::uint64_t size = layout.getTypeAllocSize(variable.getValueType());
      block.variables.push_back({variable.getName().str(), offset, size});
      block.size = offset + std::max<std::uint64_t>(size, 1);
      if (block.size > std::uint64_t{1} << 40) // Before a sum can wrap round.
        throw Error(ErrorKind::InvalidSource,
                    "error: the program's variables take more than 1 TiB");
    }
  }
  return offsets;
}

Function* withBlockArgument(Function& function) {
  SmallVector<Type*> parameters(function.getFunctionType()->params());
  parameters.push_back(PointerType::get(function.getContext(), kGlobal));
  Function* wider =
      Function::Create(FunctionType::get(function.getReturnType(), parameters, false),
                       function.getLinkage(), function.getAddressSpace(), "", function.getParent());
  wider->copyAttributesFrom(&function);
  wider->removeFnAttr(Attribute::Memory);
  wider->copyMetadata(&function, 0);
  wider->takeName(&function);
  wider->splice(wider->begin(), &function);
  for (const auto& [old, argument] : zip(function.args(), wider->args())) {
    argument.takeName(&old);
    old.replaceAllUsesWith(&argument);
  }
  return wider;
}

Value* blockIn(Instruction& user) {
  return std::prev(user.getFunction()->arg_end());
}

/// Returns the names of the functions that now take the block.
StringSet<> passBlockAround(const Offsets& offsets) {
  SetVector<Function*> users;
  for (const auto& [variable, offset] : offsets)
    for (User* user : variable->users())
      users.insert(cast<Instruction>(user)->getFunction());
  for (std::size_t next = 0; next < users.size(); ++next)
    for (User* call : users[next]->users())
      users.insert(cast<Instruction>(call)->getFunction());

  StringSet<> names;
  const auto replacements =
      map_to_vector(users, [](Function* function) { return withBlockArgument(*function); });
  for (const auto& [old, wider] : zip(users, replacements)) {
    for (User* user : make_early_inc_range(old->users())) {
      auto* call = cast<CallInst>(user);
      SmallVector<Value*> operands(call->args());
      operands.push_back(blockIn(*call));
      CallInst* replacement = IRBuilder<>(call).CreateCall(wider, operands);
      replacement->setAttributes(
          call->getAttributes().removeFnAttribute(call->getContext(), Attribute::Memory));
      replacement->setCallingConv(call->getCallingConv());
      call->replaceAllUsesWith(replacement);
      call->eraseFromParent();
    }
    old->eraseFromParent();
    names.insert(wider->getName());
  }
  return names;
}

} // namespace

VariableBlock gatherVariables(Module& module, const VariableSet& alsoMoved,
                              std::vector<KernelInfo>& kernels) {
  VariableBlock block;
  const SetVector<Constant*> variables = chooseVariables(module, alsoMoved);
  const Offsets offsets = layOut(variables.getArrayRef(), block);
  for (const auto& [variable, offset] : offsets) {
    InitialiserWriter(module.getDataLayout(), offsets, block)
        .write(*variable->getInitializer(), offset);
    variable->setInitializer(nullptr);
  }
  convertUsersOfConstantsToInstructions(variables.getArrayRef());
  for (Constant* variable : variables)
    variable->removeDeadConstantUsers();

  const StringSet<> users = passBlockAround(offsets);
  for (const auto& [variable, offset] : offsets) {
    DenseMap<const Function*, Value*> addresses;
    for (Use& use : make_early_inc_range(variable->uses())) {
      auto& user = *cast<Instruction>(use.getUser());
      Value*& address = addresses[user.getFunction()];
      if (!address) {
        IRBuilder<> builder(module.getContext());
        builder.SetInsertPointPastAllocas(user.getFunction());
        address = builder.CreateAddrSpaceCast(
            builder.CreateInBoundsPtrAdd(blockIn(user), builder.getInt64(offset)),
            variable->getType());
      }
      use.set(address);
    }
    variable->eraseFromParent();
  }
  for (KernelInfo& kernel : kernels) {
    kernel.takesVariables = users.contains(kernel.name);
    if (kernel.takesVariables)
      kernel.arguments.push_back({.name = "program-scope variables",
                                  .typeName = "void*",
                                  .kind = ArgumentKind::Buffer,
                                  .space = AddressSpace::Global});
  }
  return block;
}

} // namespace cw::ir
