// Access chains, loads and stores. An index into a buffer adds a condition to the pointer:
//
//   OpAccessChain %block 0 %i       %p = getelementptr [4 x i8], ptr %block, %i
//   OpStore                     →   br (%i < %size / 4), %store, %after
#include "frontend/spirv/translation.hpp"
#include "ir/kernel_info.hpp"
#include "support/settings.hpp"

namespace cw::frontend::spirv {
using namespace spv;
using llvm::Value;
namespace {

constexpr std::uint64_t kUnrolledBytes = 256;

ir::AddressSpace spaceOf(const Operand& pointer) {
  return static_cast<ir::AddressSpace>(pointer.value->getType()->getPointerAddressSpace());
}

Value* subtractOrZero(Translation& t, Value* bytes, std::uint64_t less) {
  return less == 0
             ? bytes
             : t.b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, bytes, t.b.getInt64(less));
}

/// How many strides fit `bytes`, as an int.
Value* lengthOf(Translation& t, Value* bytes, const Type& array) {
  Value* length = t.b.CreateUDiv(bytes, t.b.getInt64(std::max<std::uint64_t>(array.stride, 1)));
  return t.b.CreateTrunc(
      t.b.CreateBinaryIntrinsic(llvm::Intrinsic::umin, length, t.b.getInt64(INT32_MAX)),
      t.b.getInt32Ty());
}

Operand memberOf(Translation& t, Operand pointer, std::uint64_t index) {
  const Type& type = *pointer.target;
  if (type.kind == Kind::Struct ? index >= type.members.size() : !type.hasElements())
    t.refuse("invalid SPIR-V: an access chain leaves its type");
  const Member member = type.kind == Kind::Struct ? type.members[index]
                                                  : Member{"", type.element, index * type.stride};
  if (member.offset != 0)
    pointer.value = t.b.CreateInBoundsPtrAdd(pointer.value, t.b.getInt64(member.offset));
  pointer.target = member.type;
  pointer.isCoherent |= member.isCoherent;
  return pointer;
}

void choose(Translation& t, Value* condition, const Operand& other, Operand& chosen) {
  for (const auto field : {&Operand::value, &Operand::sampler, &Operand::room})
    if (chosen.*field)
      chosen.*field = t.b.CreateSelect(condition, other.*field, chosen.*field);
  for (std::size_t index = 0; index < chosen.parts.size(); ++index)
    choose(t, condition, other.parts[index], chosen.parts[index]);
}

Operand resourceAt(Translation& t, const Operand& all, Value* index) {
  const auto* known = dyn_cast<llvm::ConstantInt>(index);
  Operand chosen = all.parts[known ? known->getLimitedValue(all.parts.size() - 1) : 0];
  for (std::size_t other = 1; !known && other < all.parts.size(); ++other)
    choose(t, t.b.CreateICmpEQ(index, llvm::ConstantInt::get(index->getType(), other)),
           all.parts[other], chosen);
  chosen.isCoherent |= all.isCoherent;
  return chosen;
}

/// Null if the index needs no guard, or if it is the checker's to report.
Value* limitOf(Translation& t, const Operand& pointer, const Value* index) {
  const Type& type = *pointer.target;
  if (!settings().check.empty() || t.isKernel || spaceOf(pointer) == ir::AddressSpace::Generic ||
      spaceOf(pointer) == ir::AddressSpace::Local)
    return nullptr;
  if (pointer.room && type.kind == Kind::Array) {
    // The last element needs no padding after it.
    const std::uint64_t padding = type.stride - std::min(type.stride, type.element->size);
    return lengthOf(t, t.b.CreateAdd(pointer.room, t.b.getInt64(padding)), type);
  }
  return type.count == 0 || isa<llvm::Constant>(index) ? nullptr : t.b.getInt32(type.count);
}

Value* offsetBy(Translation& t, Value* pointer, std::uint64_t stride, Value* index, bool isSigned) {
  return t.b.CreateInBoundsGEP(llvm::ArrayType::get(t.b.getInt8Ty(), stride), pointer,
                               t.b.CreateIntCast(index, t.b.getInt64Ty(), isSigned));
}

Operand step(Translation& t, Operand pointer, Id id) {
  const Operand& index = t.operand(id);
  const Type& type = *pointer.target;
  if (!pointer.parts.empty())
    return resourceAt(t, pointer, index.value);
  if (!type.hasElements()) {
    pointer = memberOf(t, pointer, t.constant(id));
    if (pointer.room)
      pointer.room = subtractOrZero(t, pointer.room, type.members[t.constant(id)].offset);
    return pointer;
  }
  if (Value* limit = limitOf(t, pointer, index.value)) {
    llvm::Type* wide = t.b.getIntNTy(std::max<unsigned>(32, 8 * index.type->size));
    Value* inside =
        t.b.CreateICmpULT(t.b.CreateZExt(index.value, wide), t.b.CreateZExt(limit, wide));
    pointer.inside = pointer.inside ? t.b.CreateAnd(pointer.inside, inside) : inside;
  }
  pointer.value =
      offsetBy(t, pointer.value, type.stride, index.value, index.type->isSigned || t.isKernel);
  pointer.target = type.element;
  pointer.room = nullptr;
  return pointer;
}

Operand accessChain(Translation& t, const Inst& inst) {
  Operand pointer = t.pointerAt(inst[2]);
  const bool hasElement = inst.op == OpPtrAccessChain || inst.op == OpInBoundsPtrAccessChain;
  if (hasElement) {
    const std::uint64_t stride = pointer.type->stride;
    pointer.value = offsetBy(t, t.value(inst[2]), stride != 0 ? stride : pointer.target->size,
                             t.value(inst[3]), true);
    pointer.room = nullptr;
  }
  for (const Id index : inst.from(hasElement ? 4 : 3))
    pointer = step(t, std::move(pointer), index);
  pointer.type = &t.type(inst[0]);
  if (t.isKernel)
    pointer.target = pointer.type->element;
  return pointer;
}

/// Whether one instruction loads or stores all of it.
bool isWhole(const Type& type) {
  return type.kind == Kind::Vector ? type.stride == type.element->size
                                   : !type.hasElements() && type.kind != Kind::Struct;
}

llvm::Type* inMemory(Translation& t, const Type& type) {
  if ((type.isOpaque() && !t.isKernel) || type.kind == Kind::Void)
    t.refuse("an image or a sampler cannot be kept in a variable; legalise the module first");
  return type.scalar().kind == Kind::Bool ? t.lower(type)->getWithNewBitWidth(32) : t.lower(type);
}

/// Only the alignment of a whole access is taken from `stated`.
llvm::Align alignmentOf(const Type& type, unsigned stated) {
  return llvm::Align(llvm::isPowerOf2_32(stated) ? stated : type.scalar().alignment);
}

unsigned ofParts(unsigned stated, const Operand& part) {
  return std::min(stated, part.target->alignment);
}

Value* load(Translation& t, const Operand& pointer, unsigned alignment) {
  const Type& type = *pointer.target;
  if (!pointer.parts.empty())
    t.refuse("images and blocks cannot be copied as part of an array or a struct");
  if (!isWhole(type))
    return t.compose(t.lower(type), [&](unsigned index) {
      const Operand part = memberOf(t, pointer, index);
      return load(t, part, ofParts(alignment, part));
    });
  Value* loaded = t.b.CreateAlignedLoad(inMemory(t, type), pointer.value,
                                        alignmentOf(type, alignment), pointer.isCoherent);
  return type.scalar().kind == Kind::Bool ? t.b.CreateIsNotNull(loaded) : loaded;
}

/// Applies the memory operands at `index` to `pointer`, and returns the alignment that they state.
unsigned applyOperands(const Inst& inst, std::size_t index, Operand& pointer) {
  const std::uint32_t mask = index < inst.size() ? inst[index] : 0;
  pointer.isCoherent |= (mask & (MemoryAccessVolatileMask | MemoryAccessMakePointerAvailableMask |
                                 MemoryAccessMakePointerVisibleMask)) != 0 &&
                        spaceOf(pointer) != ir::AddressSpace::Local;
  return (mask & MemoryAccessAlignedMask) != 0 ? inst[index + 1] : 0;
}

Value* loadAt(Translation& t, const Inst& inst, Id id, std::size_t operands) {
  Operand pointer = t.pointerAt(id);
  const unsigned alignment = pointer.value ? applyOperands(inst, operands, pointer) : 0;
  return t.guarded(pointer.inside, [&] { return load(t, pointer, alignment); });
}

void storeAt(Translation& t, const Inst& inst, Value* value) {
  Operand pointer = t.pointerAt(inst[0]);
  if (t.binary.onlyValueOf(inst[0]) != 0 && isa_and_nonnull<llvm::GlobalVariable>(pointer.value) &&
      spaceOf(pointer) == ir::AddressSpace::Constant)
    return;
  if (!pointer.parts.empty() || (pointer.target->isOpaque() && !t.isKernel))
    t.refuse("an image or a sampler cannot be kept in a variable; legalise the module first");
  if (spaceOf(pointer) == ir::AddressSpace::Constant)
    t.refuse("invalid SPIR-V: a uniform is written");
  const unsigned alignment = applyOperands(inst, 2, pointer);
  t.guarded(pointer.inside, [&] {
    store(t, pointer, value, alignment);
    return nullptr;
  });
}

Value* arrayLength(Translation& t, const Inst& inst) {
  const Operand& block = t.pointerAt(inst[2]);
  if (!block.room || inst[3] >= block.target->members.size())
    t.refuse("the length of this array is not known");
  const Member& array = block.target->members[inst[3]];
  return lengthOf(t, subtractOrZero(t, block.room, array.offset), *array.type);
}

} // namespace

void store(Translation& t, const Operand& pointer, Value* value, unsigned alignment) {
  const Type& type = *pointer.target;
  if (isWhole(type)) {
    t.b.CreateAlignedStore(
        type.scalar().kind == Kind::Bool ? t.b.CreateZExt(value, inMemory(t, type)) : value,
        pointer.value, alignmentOf(type, alignment), pointer.isCoherent);
    return;
  }
  // WGSL's compilers clear each variable so. Only a buffer's padding must be kept.
  if (type.size > kUnrolledBytes && isa<llvm::ConstantAggregateZero>(value) &&
      spaceOf(pointer) != ir::AddressSpace::Global) {
    t.b.CreateMemSet(pointer.value, t.b.getInt8(0), type.size, llvm::Align(type.alignment));
    return;
  }
  for (unsigned index = 0; index < countOf(value->getType()); ++index) {
    const Operand part = memberOf(t, pointer, index);
    store(t, part, t.component(value, index), ofParts(alignment, part));
  }
}

bool translateMemory(Translation& t, const Inst& inst) {
  switch (inst.op) {
  case OpVariable:
    if (inst[2] == StorageClassFunction)
      t.operands[inst[1]] = makeVariable(t, inst);
    else
      t.variables[inst[1]] = &inst;
    return true;
  case OpAccessChain:
  case OpInBoundsAccessChain:
  case OpPtrAccessChain:
  case OpInBoundsPtrAccessChain:
    t.operands[inst[1]] = accessChain(t, inst);
    return true;
  case OpLoad:
    if (const Operand& from = t.pointerAt(inst[2]); from.target->isOpaque() && !t.isKernel)
      t.operands[inst[1]] = {.type = from.target, .value = from.value, .sampler = from.sampler};
    else
      t.define(inst, loadAt(t, inst, inst[2], 3));
    return true;
  case OpStore:
    storeAt(t, inst, t.value(inst[1]));
    return true;
  case OpCopyMemory:
    storeAt(t, inst, loadAt(t, inst, inst[1], 2));
    return true;
  case OpCopyMemorySized:
    t.b.CreateMemCpy(t.value(inst[0]), {}, t.value(inst[1]), {}, t.value(inst[2]));
    return true;
  case OpArrayLength:
    t.define(inst, arrayLength(t, inst));
    return true;
  case OpLifetimeStart:
  case OpLifetimeStop:
    return true;
  default:
    return false;
  }
}

} // namespace cw::frontend::spirv
