#include "frontend/spirv/translation.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

namespace cw::frontend::spirv {
using llvm::BasicBlock;
using llvm::Value;
namespace {

/// A value of more parts would take very long to copy, one part at a time.
constexpr unsigned kMaxParts = 1 << 16;

} // namespace

unsigned countOf(llvm::Type* type) {
  if (const auto* vector = dyn_cast<llvm::FixedVectorType>(type))
    return vector->getNumElements();
  if (type->isArrayTy())
    return type->getArrayNumElements();
  return type->isStructTy() ? type->getStructNumElements() : 1;
}

void Translation::refuse(const std::string& problem) const {
  const llvm::DebugLoc place = b.getCurrentDebugLocation();
  throw Error(
      ErrorKind::InvalidSource,
      place && place.getLine() != 0
          ? fmt::format("{}:{}: error: {}\n", place->getFilename().str(), place.getLine(), problem)
          : fmt::format("{}: error: {}\n", options.name, problem));
}

const Type& Translation::type(Id id) const {
  const auto found = typeIds.find(id);
  if (found == typeIds.end())
    refuse(fmt::format("the type %{} is not supported", id));
  return *found->second;
}

const Operand& Translation::operand(Id id) {
  if (const auto found = operands.find(id); found != operands.end())
    return found->second;
  const auto variable = variables.extract(id);
  if (!variable)
    refuse(fmt::format("invalid SPIR-V: %{} is not a value", id));
  const llvm::IRBuilderBase::InsertPointGuard resume(b);
  const llvm::DebugLoc use = b.getCurrentDebugLocation();
  b.SetInsertPoint(prologue->getTerminator());
  b.SetCurrentDebugLocation(use);
  Operand made = makeVariable(*this, *variable.mapped());
  return operands[id] = std::move(made);
}

Value* Translation::value(Id id) {
  Value* result = operand(id).value;
  if (!result)
    refuse(fmt::format("%{} cannot be used as a value", id));
  return result;
}

const Operand& Translation::pointerAt(Id id) {
  const Operand& pointer = operand(id);
  if (!pointer.target)
    refuse("invalid SPIR-V: a pointer is expected");
  return pointer;
}

std::uint64_t Translation::constant(Id id) {
  const auto* number = dyn_cast<llvm::ConstantInt>(value(id));
  if (!number)
    refuse(fmt::format("%{} must be an integer constant", id));
  return number->getZExtValue();
}

std::uint64_t Translation::constantOr(Id id, std::uint64_t fallback) {
  return isKernel && !isa<llvm::Constant>(value(id)) ? fallback : constant(id);
}

void Translation::define(const Inst& inst, Value* result) {
  const Type& given = type(inst[0]);
  if (!result || result->getType() != lower(given))
    refuse(fmt::format("invalid SPIR-V: {} does not give its result's type", inst.name()));
  operands[inst[1]] = {&given, result, given.kind == Kind::Pointer ? given.element : nullptr};
}

Value* Translation::call(ir::Op op, llvm::ArrayRef<Value*> arguments) {
  return ir::createCall(b, op, arguments);
}

Value* Translation::spread(Value* value, llvm::Type* like) {
  return like->isVectorTy() && !value->getType()->isVectorTy()
             ? b.CreateVectorSplat(countOf(like), value)
             : value;
}

Value* Translation::component(Value* whole, unsigned index) {
  if (index >= countOf(whole->getType()))
    refuse("invalid SPIR-V: a value has too few components");
  if (whole->getType()->isVectorTy())
    return b.CreateExtractElement(whole, index);
  return whole->getType()->isAggregateType() ? b.CreateExtractValue(whole, index) : whole;
}

Value* Translation::compose(llvm::Type* type, llvm::function_ref<Value*(unsigned)> part) {
  if (!type->isVectorTy() && !type->isAggregateType())
    return part(0);
  if (countOf(type) > kMaxParts)
    refuse(fmt::format("an array that is copied whole may have at most {} elements", kMaxParts));
  std::vector<Value*> parts;
  std::vector<llvm::Constant*> known;
  for (unsigned index = 0; index < countOf(type); ++index)
    if (auto* constant = dyn_cast<llvm::Constant>(parts.emplace_back(part(index))))
      known.push_back(constant);
  if (type->isArrayTy() && known.size() == parts.size())
    return llvm::ConstantArray::get(cast<llvm::ArrayType>(type), known);
  Value* whole = llvm::PoisonValue::get(type);
  for (unsigned index = 0; index < parts.size(); ++index)
    whole = type->isVectorTy() ? b.CreateInsertElement(whole, parts[index], index)
                               : b.CreateInsertValue(whole, parts[index], index);
  return whole;
}

Value* Translation::allocate(const Type& type, const std::string& name) {
  return new llvm::AllocaInst(llvm::ArrayType::get(b.getInt8Ty(), type.size), 0, nullptr,
                              llvm::Align(type.alignment), name, prologue->begin());
}

Value* Translation::guarded(Value* condition, llvm::function_ref<Value*()> access) {
  if (!condition)
    return access();
  BasicBlock* before = b.GetInsertBlock();
  BasicBlock* inside = BasicBlock::Create(b.getContext(), "", before->getParent());
  BasicBlock* after = BasicBlock::Create(b.getContext(), "", before->getParent());
  b.CreateCondBr(condition, inside, after);
  b.SetInsertPoint(inside);
  Value* result = access();
  b.CreateBr(after);
  b.SetInsertPoint(after);
  if (!result)
    return nullptr;
  llvm::PHINode* merged = b.CreatePHI(result->getType(), 2);
  merged->addIncoming(result, inside);
  merged->addIncoming(llvm::Constant::getNullValue(result->getType()), before);
  return merged;
}

} // namespace cw::frontend::spirv
