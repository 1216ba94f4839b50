// Building and taking apart vectors, matrices, arrays and structs, and the products of matrices.
#include "frontend/spirv/translation.hpp"

namespace cw::frontend::spirv {
using namespace spv;
using llvm::Value;
namespace {

Value* construct(Translation& t, const Inst& inst, llvm::Type* type) {
  std::vector<Value*> parts;
  for (const Id id : inst.from(2)) {
    Value* given = t.value(id);
    for (unsigned index = 0; type->isVectorTy() && index < countOf(given->getType()); ++index)
      parts.push_back(t.component(given, index));
    if (!type->isVectorTy())
      parts.push_back(given);
  }
  if (parts.size() != countOf(type))
    t.refuse("a composite has the wrong number of parts");
  return t.compose(type, [&](unsigned index) { return parts[index]; });
}

Value* insert(Translation& t, Value* whole, Value* part, std::span<const std::uint32_t> path) {
  if (path.empty())
    return part;
  part = insert(t, t.component(whole, path.front()), part, path.subspan(1));
  return whole->getType()->isVectorTy() ? t.b.CreateInsertElement(whole, part, path.front())
                                        : t.b.CreateInsertValue(whole, part, path.front());
}

Value* isIndex(Translation& t, Value* index, unsigned value) {
  return t.b.CreateICmpEQ(index, llvm::ConstantInt::get(index->getType(), value));
}

Value* select(Translation& t, Value* condition, Value* yes, Value* no) {
  if (yes->getType() != no->getType())
    t.refuse("OpSelect cannot choose between these pointers");
  if (!yes->getType()->isAggregateType())
    return t.b.CreateSelect(condition, yes, no);
  return t.compose(yes->getType(), [&](unsigned index) {
    return select(t, condition, t.component(yes, index), t.component(no, index));
  });
}

Value* transform(Translation& t, Value* matrix, Value* vector) {
  Value* sum = scale(t, t.component(matrix, 0), t.component(vector, 0));
  for (unsigned column = 1; column < countOf(matrix->getType()); ++column)
    sum = t.b.CreateFAdd(scale(t, t.component(matrix, column), t.component(vector, column)), sum);
  return sum;
}

Value* compute(Translation& t, const Inst& inst) {
  const auto at = [&](std::size_t index) { return t.value(inst[2 + index]); };
  const auto type = [&] { return t.lower(t.type(inst[0])); };
  const auto each = [&](llvm::function_ref<Value*(unsigned)> part) {
    return t.compose(type(), part);
  };
  switch (inst.op) {
  case OpCompositeConstruct:
    return construct(t, inst, type());
  case OpCompositeExtract: {
    Value* part = at(0);
    for (const std::uint32_t index : inst.from(3))
      part = t.component(part, index);
    return part;
  }
  case OpCompositeInsert:
    return insert(t, at(1), at(0), inst.from(4));
  case OpCopyLogical:
    return at(0);
  case OpVectorShuffle:
    return each([&](unsigned index) {
      const unsigned first = countOf(at(0)->getType());
      const std::uint32_t from = inst[4 + index] == UINT32_MAX ? 0 : inst[4 + index];
      return from < first ? t.component(at(0), from) : t.component(at(1), from - first);
    });
  case OpVectorExtractDynamic: {
    Value* chosen = t.component(at(0), 0);
    for (unsigned index = 1; index < countOf(at(0)->getType()); ++index)
      chosen = t.b.CreateSelect(isIndex(t, at(1), index), t.component(at(0), index), chosen);
    return chosen;
  }
  case OpVectorInsertDynamic:
    return each([&](unsigned index) {
      return t.b.CreateSelect(isIndex(t, at(2), index), at(1), t.component(at(0), index));
    });
  case OpSelect:
    return select(t, at(0), at(1), at(2));
  case OpDot:
    return dot(t, at(0), at(1));
  case OpTranspose:
    return each([&](unsigned row) {
      return t.compose(type()->getArrayElementType(), [&](unsigned column) {
        return t.component(t.component(at(0), column), row);
      });
    });
  case OpMatrixTimesScalar:
    return each([&](unsigned column) { return scale(t, t.component(at(0), column), at(1)); });
  case OpVectorTimesMatrix:
    return each([&](unsigned column) { return dot(t, at(0), t.component(at(1), column)); });
  case OpMatrixTimesVector:
    return transform(t, at(0), at(1));
  case OpMatrixTimesMatrix:
    return each([&](unsigned column) { return transform(t, at(0), t.component(at(1), column)); });
  case OpOuterProduct:
    return each([&](unsigned column) { return scale(t, at(0), t.component(at(1), column)); });
  default:
    return nullptr;
  }
}

} // namespace

Value* scale(Translation& t, Value* vector, Value* scalar) {
  return t.b.CreateFMul(vector, t.spread(scalar, vector->getType()));
}

Value* dot(Translation& t, Value* left, Value* right) {
  const auto product = [&](unsigned index) {
    Value* factor = t.component(left, index);
    return t.b.CreateFMul(factor, t.component(right, index));
  };
  Value* sum = product(0);
  for (unsigned index = 1; index < countOf(left->getType()); ++index)
    sum = t.b.CreateFAdd(product(index), sum);
  return sum;
}

bool translateComposite(Translation& t, const Inst& inst) {
  if (inst.op == OpCopyObject || inst.op == OpExpectKHR) {
    t.operands[inst[1]] = Operand(t.operand(inst[2]));
    return true;
  }
  Value* result = compute(t, inst);
  if (result)
    t.define(inst, result);
  return result != nullptr;
}

} // namespace cw::frontend::spirv
