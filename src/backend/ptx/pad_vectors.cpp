// LLVM 22 writes a vector of three in a PTX initialiser without its padding, which displaces all
// that follows it. Runs last.
//
//   @v = [2 x <3 x i32>] [<1, 2, 3>, <4, 5, 6>]   →   @v = [2 x <4 x i32>] [<1, 2, 3, 0>, <4, 5, 6,
//   0>]
#include "backend/ptx/passes.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace cw::ptx {
using namespace llvm;
namespace {

/// It has the same layout.
Type* padded(Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    return FixedVectorType::get(vector->getElementType(), PowerOf2Ceil(vector->getNumElements()));
  if (type->isArrayTy())
    return ArrayType::get(padded(type->getArrayElementType()), type->getArrayNumElements());
  const auto* structure = dyn_cast<StructType>(type);
  if (!structure)
    return type;
  const SmallVector<Type*> members(map_range(structure->elements(), padded));
  return structure->elements().equals(members)
             ? type
             : StructType::get(type->getContext(), members, structure->isPacked());
}

Constant* pad(Constant* value) {
  Type* type = padded(value->getType());
  if (type == value->getType())
    return value;
  if (isa<UndefValue>(value))
    return UndefValue::get(type);
  if (value->isNullValue())
    return Constant::getNullValue(type);
  SmallVector<Constant*> parts;
  while (Constant* part = value->getAggregateElement(parts.size()))
    parts.push_back(pad(part));
  if (auto* array = dyn_cast<ArrayType>(type))
    return ConstantArray::get(array, parts);
  if (auto* structure = dyn_cast<StructType>(type))
    return ConstantStruct::get(structure, parts);
  parts.resize(PowerOf2Ceil(parts.size()), Constant::getNullValue(type->getScalarType()));
  return ConstantVector::get(parts);
}

} // namespace

void padVectors(Module& module) {
  for (GlobalVariable& variable : module.globals())
    if (variable.hasInitializer())
      variable.replaceInitializer(pad(variable.getInitializer()));
}

} // namespace cw::ptx
