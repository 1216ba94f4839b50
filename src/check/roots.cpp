#include "check/roots.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace cw::check {
using namespace llvm;
namespace {

void describeShape(Type* whole, const DataLayout& layout, Root& root) {
  Type* element = whole;
  for (; element->isArrayTy(); element = element->getArrayElementType())
    if (element != whole && element->getArrayNumElements() != 0)
      root.rowLengths.push_back(element->getArrayNumElements());
  root.elementSize = std::max<std::uint64_t>(layout.getTypeAllocSize(element), 1);
}

Type* indexedTypeOf(const Value& address, std::uint64_t size) {
  for (const User* user : address.users()) {
    if (const auto* step = dyn_cast<GetElementPtrInst>(user);
        step && step->getDataLayout().getTypeAllocSize(step->getSourceElementType()) == size)
      return step->getSourceElementType();
    if (Type* type = isa<AddrSpaceCastInst>(user) ? indexedTypeOf(*user, size) : nullptr)
      return type;
  }
  return nullptr;
}

/// The offset, if `value` is `base` and a constant number of bytes.
std::optional<std::uint64_t> offsetFrom(const Value* base, const Value& value) {
  const auto* step = dyn_cast<GetElementPtrInst>(&value);
  APInt offset(64, 0);
  if (!step || step->getPointerOperand() != base || !step->getSourceElementType()->isIntegerTy(8) ||
      !step->accumulateConstantOffset(step->getDataLayout(), offset))
    return std::nullopt;
  return offset.getZExtValue();
}

} // namespace

Roots::Roots(const ir::Program& program, Function& kernel, const ir::KernelInfo& info) {
  for (Argument& argument : kernel.args()) {
    const ir::ArgumentInfo& described = info.arguments[argument.getArgNo()];
    if (described.kind == ir::ArgumentKind::Value || described.kind == ir::ArgumentKind::Sampler)
      continue;
    values_.push_back(&argument);
    roots_.push_back({.name = described.name,
                      .space = described.space,
                      .argument = static_cast<std::int32_t>(argument.getArgNo()),
                      .elementSize = std::max<std::uint64_t>(described.type.size, 1),
                      .isImage = described.kind == ir::ArgumentKind::Image});
  }
  if (info.takesVariables)
    addVariablesOfBlock(program.variables, kernel);
  const DataLayout& layout = kernel.getDataLayout();
  for (GlobalVariable& variable : kernel.getParent()->globals()) {
    const auto space = static_cast<ir::AddressSpace>(variable.getAddressSpace());
    values_.push_back(&variable);
    roots_.push_back(
        {.name = sourceNameOf(variable.getName()),
         .space = space == ir::AddressSpace::Local ? space : ir::AddressSpace::Constant,
         .size = layout.getTypeAllocSize(variable.getValueType())});
    describeShape(variable.getValueType(), layout, roots_.back());
  }
}

/// Those that the kernel names. Only the way in which it indexes one tells its type.
void Roots::addVariablesOfBlock(const ir::VariableBlock& block, Function& kernel) {
  Argument* base = kernel.getArg(kernel.arg_size() - 1);
  for (User* address : base->users()) {
    const auto variable = find_if(block.variables, [&](const ir::Variable& each) {
      return each.size != 0 && offsetFrom(base, *address) == each.offset;
    });
    if (variable == block.variables.end() || indexOf(*address))
      continue;
    Root root{.name = sourceNameOf(variable->name),
              .argument = static_cast<std::int32_t>(base->getArgNo()),
              .size = variable->size,
              .offset = variable->offset,
              .elementSize = variable->size};
    if (Type* type = indexedTypeOf(*address, root.size))
      describeShape(type, kernel.getDataLayout(), root);
    values_.push_back(base);
    roots_.push_back(std::move(root));
  }
}

std::optional<std::int32_t> Roots::indexOf(const Value& origin) const {
  for (const auto [index, root, value] : enumerate(roots_, values_))
    if (root.argument >= 0 && root.size != 0 ? offsetFrom(value, origin) == root.offset
                                             : value == &origin)
      return static_cast<std::int32_t>(index);
  return std::nullopt;
}

Value* Roots::strip(Value* pointer) const {
  while (!indexOf(*pointer)) {
    Value* nearer = getUnderlyingObject(pointer, 1);
    if (nearer == pointer)
      break;
    pointer = nearer;
  }
  return pointer;
}

SmallVector<Value*> Roots::originsOf(Value* pointer) const {
  SmallVector<Value*> origins;
  SmallSetVector<Value*, 8> reached;
  reached.insert(strip(pointer));
  for (std::size_t next = 0; next < reached.size(); ++next) {
    Value* value = reached[next];
    if (!isa<PHINode, SelectInst>(value))
      origins.push_back(value);
    else
      for (Value* source :
           drop_begin(cast<User>(value)->operands(), isa<SelectInst>(value) ? 1 : 0))
        reached.insert(strip(source));
  }
  return origins;
}

Value* Roots::originOf(Value* pointer) const {
  const SmallVector<Value*> origins = originsOf(pointer);
  return origins.size() == 1 ? origins[0] : pointer;
}

Value* Roots::chosenIndexOf(Value* pointer) {
  const auto isRoot = [&](const Value* origin) { return indexOf(*origin).has_value(); };
  return all_of(originsOf(pointer), isRoot) ? followChoice(pointer) : nullptr;
}

Value* Roots::followChoice(Value* pointer) {
  pointer = strip(pointer);
  Type* type = Type::getInt32Ty(pointer->getContext());
  if (const std::optional<std::int32_t> index = indexOf(*pointer))
    return ConstantInt::get(type, *index);
  if (Value* known = choices_.lookup(pointer))
    return known;
  if (auto* phi = dyn_cast<PHINode>(pointer)) {
    PHINode* index = PHINode::Create(type, phi->getNumIncomingValues(), "", phi->getIterator());
    choices_[phi] = index;
    for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
      index->addIncoming(followChoice(value), block);
    return index;
  }
  auto* select = cast<SelectInst>(pointer);
  Value* unset = PoisonValue::get(type);
  SelectInst* index =
      SelectInst::Create(select->getCondition(), unset, unset, "", select->getIterator());
  choices_[select] = index;
  index->setTrueValue(followChoice(select->getTrueValue()));
  index->setFalseValue(followChoice(select->getFalseValue()));
  return index;
}

} // namespace cw::check
