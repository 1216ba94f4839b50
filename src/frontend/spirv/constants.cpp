// Constants. A specialisation constant takes its value here, so the kernel IR has none.
#include "frontend/spirv/translation.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <cstring>

namespace cw::frontend::spirv {
using namespace spv;
using llvm::APInt;
using llvm::Constant;
namespace {

std::optional<std::uint64_t> parseBits(llvm::StringRef text, const Type& type,
                                       llvm::Type* lowered) {
  if (type.kind == Kind::Float) {
    llvm::APFloat number(lowered->getFltSemantics());
    if (!llvm::expectedToOptional(
            number.convertFromString(text, llvm::APFloat::rmNearestTiesToEven)))
      return std::nullopt;
    return number.bitcastToAPInt().getZExtValue();
  }
  if (type.kind == Kind::Bool && (text == "true" || text == "false"))
    return text == "true";
  const unsigned bits = lowered->getIntegerBitWidth();
  if (std::int64_t number = 0;
      type.isSigned && llvm::to_integer(text, number) && llvm::isIntN(bits, number))
    return number;
  if (std::uint64_t number = 0;
      !type.isSigned && llvm::to_integer(text, number) && llvm::isUIntN(bits, number))
    return number;
  return std::nullopt;
}

std::uint64_t specialised(Translation& t, const Inst& inst, std::uint64_t bits) {
  const std::optional<std::uint32_t> id = t.binary.decoration(inst[1], DecorationSpecId);
  if (!id)
    return bits;
  const Type& type = t.type(inst[0]);
  const std::string name = t.binary.nameOf(inst[1]);
  t.constants.push_back({name.empty() ? std::to_string(*id) : name, *id, describe(type)});
  if (type.kind == Kind::Bool)
    t.constants.back().type = {ir::DataType::Kind::Numbers, ir::ScalarKind::Bool, 1, 1};
  if (const auto given = t.options.constantBits.find(*id); given != t.options.constantBits.end())
    return type.kind == Kind::Bool ? given->second != 0 : given->second;
  for (const auto& [key, text] : t.options.constants) {
    if (key != t.constants.back().name && key != std::to_string(*id))
      continue;
    if (const std::optional<std::uint64_t> parsed = parseBits(text, type, t.lower(type)))
      return *parsed;
    throw Error(
        ErrorKind::InvalidArgument,
        fmt::format("constant '{}' is {}, which cannot hold '{}'", key, nameOf(type), text));
  }
  return bits;
}

Constant* number(Translation& t, const Inst& inst, std::uint64_t bits) {
  llvm::Type* type = t.lower(t.type(inst[0]));
  const APInt value =
      APInt(64, specialised(t, inst, bits)).zextOrTrunc(type->getScalarSizeInBits());
  return llvm::ConstantExpr::getBitCast(t.b.getInt(value), type);
}

/// A constant in memory. Addresses are not known yet, so they are kept apart, by their offsets.
class Image {
public:
  Image(Translation& t, llvm::Value* constant, const Type& type) : bytes(type.size), t_(t) {
    if (!isa<Constant>(constant))
      t.refuse("this initialiser is not supported");
    write(cast<Constant>(constant), type, 0);
  }

  Bytes bytes;
  std::map<std::uint64_t, Constant*> addresses;

private:
  void write(Constant* constant, const Type& type, std::uint64_t offset) {
    if (!constant || constant->isNullValue() || isa<llvm::UndefValue>(constant))
      return;
    for (unsigned index = 0; type.hasElements() && index < type.count; ++index)
      write(constant->getAggregateElement(index), *type.element, offset + (index * type.stride));
    for (const auto [index, member] : llvm::enumerate(type.members))
      write(constant->getAggregateElement(index), *member.type, offset + member.offset);
    if (type.hasElements() || type.kind == Kind::Struct)
      return;
    if (offset + type.size > bytes.size())
      t_.refuse("invalid SPIR-V: an array's elements overlap");
    if (!isa<llvm::ConstantInt, llvm::ConstantFP>(constant)) {
      addresses[offset] = constant;
      return;
    }
    const auto* real = dyn_cast<llvm::ConstantFP>(constant);
    const std::uint64_t bits =
        (real ? real->getValue().bitcastToAPInt() : constant->getUniqueInteger()).getZExtValue();
    std::memcpy(&bytes[offset], &bits, type.size);
  }

  Translation& t_;
};

} // namespace

Bytes bytesOf(Translation& t, llvm::Value* constant, const Type& type) {
  Image image(t, constant, type);
  if (!image.addresses.empty())
    t.refuse("a shader's initialiser cannot hold a pointer");
  return std::move(image.bytes);
}

Constant* contentsOf(Translation& t, llvm::Value* constant, const Type& type) {
  const Image image(t, constant, type);
  std::vector<Constant*> parts;
  std::uint64_t done = 0;
  const auto addBytesUpTo = [&](std::uint64_t end) {
    if (end < done)
      t.refuse("invalid SPIR-V: a struct's members overlap");
    parts.push_back(llvm::ConstantDataArray::getString(
        t.b.getContext(), asText(image.bytes).substr(done, end - done), false));
  };
  for (const auto& [offset, address] : image.addresses) {
    addBytesUpTo(offset);
    parts.push_back(address);
    done = offset + t.module.getDataLayout().getTypeAllocSize(address->getType());
  }
  addBytesUpTo(type.size);
  return parts.size() == 1 ? parts.front() : llvm::ConstantStruct::getAnon(parts, /*Packed=*/true);
}

bool translateConstant(Translation& t, const Inst& inst) {
  switch (inst.op) {
  case OpConstantTrue:
  case OpConstantFalse:
  case OpSpecConstantTrue:
  case OpSpecConstantFalse:
    t.define(inst, number(t, inst, inst.op == OpConstantTrue || inst.op == OpSpecConstantTrue));
    return true;
  case OpConstant:
  case OpSpecConstant:
    t.define(inst, number(t, inst, llvm::Make_64(inst.size() > 3 ? inst[3] : 0, inst[2])));
    return true;
  case OpConstantComposite:
  case OpSpecConstantComposite:
    return translateComposite(t, {OpCompositeConstruct, inst.words});
  case OpConstantNull:
  case OpUndef:
    if (const Type& type = t.type(inst[0]); type.kind != Kind::Void)
      t.define(inst, Constant::getNullValue(t.lower(type)));
    return true;
  case OpSpecConstantOp: {
    Words words{inst[0], inst[1]};
    llvm::append_range(words, inst.from(3));
    translate(t, {static_cast<Op>(inst[2]), words});
    return true;
  }
  default:
    return false;
  }
}

} // namespace cw::frontend::spirv
