#include "backend/spirv/memory.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace cw::spirv {
using namespace llvm;
namespace {

/// A pointer's offset into its region, as a sum in 32 bits.
class Offset {
public:
  Offset(Builder& builder, Value* pointer, unsigned extra, bool isPrivate)
      : builder_(builder), constant_(64, extra) {
    while (isa<GEPOperator, AddrSpaceCastOperator>(pointer)) {
      if (auto* gep = dyn_cast<GEPOperator>(pointer))
        gep->collectOffset(builder.GetInsertBlock()->getDataLayout(), 64, terms_, constant_);
      pointer = cast<User>(pointer)->getOperand(0);
    }
    base_ = builder.CreateZExtOrTrunc(isa<IntToPtrInst>(pointer)
                                          ? cast<User>(pointer)->getOperand(0)
                                          : builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                                      builder.getInt32Ty());
    // NVIDIA's driver picks the wrong element of a private array if it sees that the index can have
    // only two values.
    if (isPrivate && !(terms_.empty() && isa<Constant>(base_)))
      base_ = builder.CreateAdd(base_, createOpaqueZero(builder, builder.getInt32Ty()));
  }

  /// The offset, which is a multiple of 2 to the `shift`, divided by that. Dividing term by term
  /// shows the driver which accesses are a constant apart.
  Value* dividedBy(unsigned shift) {
    const auto divides = [&](const APInt& number) { return number.countr_zero() >= shift; };
    if (!divides(constant_) || !all_of(make_second_range(terms_), divides))
      return builder_.CreateLShr(dividedBy(0), shift);
    const auto scaled = [&](const APInt& number) {
      return builder_.getInt(number.ashr(shift).trunc(32));
    };
    Value* base = builder_.CreateAShr(base_, shift);
    Value* sum = isa<Constant>(base) ? builder_.getInt32(0) : base;
    for (const auto& [index, scale] : terms_)
      sum = builder_.CreateAdd(sum, builder_.CreateMul(narrow(index), scaled(scale)));
    return builder_.CreateAdd(sum, isa<Constant>(base) ? builder_.CreateAdd(base, scaled(constant_))
                                                       : scaled(constant_));
  }

private:
  Value* narrow(Value* index) { return builder_.CreateSExtOrTrunc(index, builder_.getInt32Ty()); }

  Builder& builder_;
  Value* base_;
  SmallMapVector<Value*, APInt, 4> terms_;
  APInt constant_;
};

Value* addressOf(Builder& builder, Value* pointer, unsigned offset) {
  return builder.CreateAdd(builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                           builder.getInt64(offset));
}

unsigned sizeOf(Builder& builder, Type* type) {
  return builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
}

} // namespace

std::uint64_t Region::reserve(std::uint64_t bytes, Align alignment) {
  const std::uint64_t offset = alignTo(bytes_, alignment);
  bytes_ = offset + bytes;
  return offset;
}

GlobalVariable* Region::view(Builder& builder, Type* element) {
  GlobalVariable*& variable = views_[element];
  if (!variable)
    variable = createVariable(*builder.GetInsertBlock()->getModule(), "memory", storage_, element,
                              divideCeil(bytes_, sizeOf(builder, element)));
  return variable;
}

Place Region::locate(Builder& builder, Value* pointer, unsigned offset, Type* element) {
  if (isGlobal())
    return {nullptr, addressOf(builder, pointer, offset)};
  return {
      view(builder, element),
      Offset(builder, pointer, offset, isPrivate()).dividedBy(Log2_32(sizeOf(builder, element)))};
}

std::pair<Place, Value*> Region::locateWithin(Builder& builder, Value* pointer, unsigned offset,
                                              Type* container) {
  const std::uint64_t size = sizeOf(builder, container);
  Value* byte = isGlobal() ? addressOf(builder, pointer, offset)
                           : Offset(builder, pointer, offset, isPrivate()).dividedBy(0);
  Value* bit = builder.CreateShl(builder.CreateAnd(byte, size - 1), 3);
  const Place place =
      isGlobal() ? Place{nullptr, builder.CreateAnd(byte, ~(size - 1))}
                 : Place{view(builder, container), builder.CreateLShr(byte, Log2_64(size))};
  return {place, builder.CreateZExtOrTrunc(bit, container)};
}

} // namespace cw::spirv
