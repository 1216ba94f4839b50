// Types. A value's LLVM type has no layout: a matrix is an array of vectors, and a bool is i1.
// Memory is addressed in bytes, by the offsets and strides of Type.
#include "frontend/spirv/translation.hpp"
#include "ir/kernel_info.hpp"

#include <fmt/format.h>

namespace cw::frontend::spirv {
using namespace spv;
namespace {

/// Sums and products of sizes below this cannot overflow.
constexpr std::uint64_t kMaxBytes = std::uint64_t{1} << 31;

Type scalar(Translation& t, Kind kind, std::uint32_t bits, bool isSigned = false) {
  if (!llvm::isPowerOf2_32(bits) || bits > 64 || bits < (kind == Kind::Float ? 16 : 8))
    t.refuse(fmt::format("numbers of {} bits are not supported", bits));
  return {.kind = kind, .size = bits / 8, .alignment = bits / 8, .isSigned = isSigned};
}

Type sequence(Kind kind, const Type& element, std::uint32_t count, std::uint64_t stride) {
  return {kind, count * stride, element.alignment, &element, count, stride};
}

/// A matrix's layout is stated on the member that holds it, so that member gets a type of its own.
const Type* withMatrixLayout(Translation& t, const Type* type, std::uint32_t stride,
                             bool isRowMajor) {
  if (type->kind != Kind::Array && type->kind != Kind::Matrix)
    return type;
  Type& copy = t.types.emplace_back(*type);
  if (type->kind == Kind::Array) {
    copy.element = withMatrixLayout(t, type->element, stride, isRowMajor);
    return &copy;
  }
  Type& column = t.types.emplace_back(*type->element);
  copy.element = &column;
  copy.size = std::uint64_t{stride} * (isRowMajor ? column.count : copy.count);
  copy.stride = isRowMajor ? column.stride : stride;
  column.stride = isRowMajor ? stride : column.stride;
  return &copy;
}

Type structure(Translation& t, const Inst& inst) {
  const Id id = inst[0];
  const Binary& binary = t.binary;
  Type made{.kind = Kind::Struct, .name = binary.nameOf(id)};
  made.isStorage = binary.decoration(id, DecorationBufferBlock).has_value();
  made.isBlock = made.isStorage || binary.decoration(id, DecorationBlock);
  const bool isPacked = binary.decoration(id, DecorationCPacked).has_value();
  for (std::uint32_t index = 0; index + 1 < inst.size(); ++index) {
    const Type* type = &t.type(inst[index + 1]);
    if (const auto stride = binary.decoration(id, DecorationMatrixStride, index))
      type = withMatrixLayout(t, type, *stride,
                              binary.decoration(id, DecorationRowMajor, index).has_value());
    const std::uint32_t alignment = isPacked ? 1 : type->alignment;
    const auto stated = binary.decoration(id, DecorationOffset, index);
    const std::uint64_t offset = stated ? *stated : llvm::alignTo(made.size, alignment);
    std::string name = binary.nameOf(id, index);
    const bool isBool = std::erase(name, kBoolMark) != 0;
    made.members.push_back({name.empty() ? std::to_string(index) : name, type, offset,
                            binary.isCoherent(id, index), isBool});
    made.size = std::max(made.size, offset + type->size);
    made.alignment = std::max(made.alignment, alignment);
  }
  made.size = llvm::alignTo(made.size, made.alignment);
  return made;
}

Type array(Translation& t, const Inst& inst) {
  const Type& element = t.type(inst[1]);
  const std::uint64_t count = inst.op == OpTypeArray ? t.constant(inst[2]) : 0;
  if (inst.op == OpTypeArray && (count == 0 || count >= kMaxBytes))
    t.refuse(fmt::format("an array cannot have {} elements", static_cast<std::int32_t>(count)));
  return sequence(Kind::Array, element, count,
                  t.binary.decoration(inst[0], DecorationArrayStride).value_or(element.size));
}

Type vector(Translation& t, const Inst& inst) {
  const Type& element = t.type(inst[1]);
  Type made = sequence(Kind::Vector, element, inst[2], element.size);
  if (t.isKernel)
    made.size = made.alignment = llvm::PowerOf2Ceil(made.size);
  return made;
}

Type image(Translation& t, const Inst& inst) {
  if (inst[2] > DimBuffer || inst[5] != 0)
    t.refuse("multisample images and subpass inputs are not supported");
  return {.kind = Kind::Image,
          .element = &t.type(inst[1]),
          .isStorage = inst[6] != 1,
          .shape = static_cast<Type::Shape>(inst[2]),
          .isLayered = inst[4] != 0,
          .isShadow = inst[3] == 1};
}

std::optional<Type> readType(Translation& t, const Inst& inst) {
  switch (inst.op) {
  case OpTypeVoid:
  case OpTypeFunction:
  case OpTypeOpaque:
    return Type{};
  case OpTypeBool:
    return scalar(t, Kind::Bool, 32);
  case OpTypeEvent:
    return scalar(t, Kind::Integer, 64);
  case OpTypeInt: // OpenCL's have no sign. This is only for the command line.
    return scalar(t, Kind::Integer, inst[1], t.isKernel ? inst[1] > 8 : inst[2] != 0);
  case OpTypeFloat:
    return scalar(t, Kind::Float, inst[1]);
  case OpTypeVector:
    return vector(t, inst);
  case OpTypeMatrix:
    return sequence(Kind::Matrix, t.type(inst[1]), inst[2], t.type(inst[1]).size);
  case OpTypeArray:
  case OpTypeRuntimeArray:
    return array(t, inst);
  case OpTypeStruct:
    return structure(t, inst);
  case OpTypeForwardPointer:
  case OpTypePointer:
    return Type{.kind = Kind::Pointer,
                .size = 8,
                .alignment = 8,
                .element = inst.op == OpTypePointer ? &t.type(inst[2]) : &t.types.emplace_back(),
                .stride = t.binary.decoration(inst[0], DecorationArrayStride).value_or(0),
                .storage = inst[1]};
  case OpTypeImage:
    return image(t, inst);
  case OpTypeSampler:
    return Type{.kind = Kind::Sampler};
  case OpTypeSampledImage: {
    Type sampled = t.type(inst[1]);
    sampled.kind = Kind::SampledImage;
    return sampled;
  }
  default:
    return std::nullopt;
  }
}

ir::AddressSpace spaceOf(const Translation& t, const Type& pointer) {
  switch (pointer.storage) {
  case StorageClassWorkgroup:
    return ir::AddressSpace::Local;
  case StorageClassUniformConstant:
    return t.isKernel ? ir::AddressSpace::Constant : ir::AddressSpace::Generic;
  case StorageClassCrossWorkgroup:
  case StorageClassStorageBuffer:
  case StorageClassPhysicalStorageBuffer:
  case StorageClassImage:
    return ir::AddressSpace::Global;
  default:
    return ir::AddressSpace::Generic;
  }
}

std::string prefixOf(const Type& scalar) {
  const std::string bits = scalar.size == 4 ? "" : std::to_string(8 * scalar.size);
  if (scalar.kind == Kind::Integer)
    return (scalar.isSigned ? "i" : "u") + bits;
  if (scalar.kind == Kind::Float)
    return scalar.size == 8 ? "d" : scalar.size == 2 ? "f16" : "";
  return scalar.kind == Kind::Bool ? "b" : "";
}

} // namespace

bool translateType(Translation& t, const Inst& inst) {
  const std::optional<Type> made = readType(t, inst);
  if (!made)
    return false;
  if (made->size >= kMaxBytes)
    t.refuse("a type must be smaller than 2 GiB");
  Type*& known = t.typeIds[inst[0]];
  known = known ? known : &t.types.emplace_back();
  *known = *made;
  if (t.isKernel && made->isOpaque())
    known->size = known->alignment = sizeof(std::uint64_t);
  return true;
}

llvm::Type* Translation::lower(const Type& type) {
  switch (type.kind) {
  case Kind::Void:
    return b.getVoidTy();
  case Kind::Bool:
    return b.getInt1Ty();
  case Kind::Integer:
    return b.getIntNTy(8 * type.size);
  case Kind::Float:
    return type.size == 2 ? b.getHalfTy() : type.size == 4 ? b.getFloatTy() : b.getDoubleTy();
  case Kind::Vector:
    return llvm::FixedVectorType::get(lower(*type.element), type.count);
  case Kind::Matrix:
  case Kind::Array:
    return llvm::ArrayType::get(lower(*type.element), type.count);
  case Kind::Struct: {
    std::vector<llvm::Type*> members;
    members.reserve(type.members.size());
    for (const Member& member : type.members)
      members.push_back(lower(*member.type));
    return llvm::StructType::get(b.getContext(), members);
  }
  case Kind::Pointer:
    return b.getPtrTy(static_cast<unsigned>(spaceOf(*this, type)));
  default:
    return b.getInt64Ty();
  }
}

std::string nameOf(const Type& type) {
  constexpr std::array kShapes{"1D", "2D", "3D", "Cube", "2DRect", "Buffer"};
  const std::string bits = type.size == 4 ? "" : fmt::format("{}_t", 8 * type.size);
  switch (type.kind) {
  case Kind::Void:
    return "void";
  case Kind::Bool:
    return "bool";
  case Kind::Integer:
    return (type.isSigned ? "int" : "uint") + bits;
  case Kind::Float:
    return type.size == 8 ? "double" : "float" + bits;
  case Kind::Vector:
    return fmt::format("{}vec{}", prefixOf(type.scalar()), type.count);
  case Kind::Matrix:
    return fmt::format("{}mat{}", prefixOf(type.scalar()), type.count) +
           (type.count == type.element->count ? "" : fmt::format("x{}", type.element->count));
  case Kind::Array:
    return nameOf(*type.element) + (type.count == 0 ? "[]" : fmt::format("[{}]", type.count));
  case Kind::Struct:
    return type.name.empty() ? "struct" : type.name;
  case Kind::Pointer:
    return type.element->kind == Kind::Pointer ? "pointer" : nameOf(*type.element) + '*';
  case Kind::Sampler:
    return "sampler";
  default:
    return fmt::format("{}{}{}{}{}", prefixOf(*type.element),
                       type.kind == Kind::SampledImage ? "sampler"
                       : type.isStorage                ? "image"
                                                       : "texture",
                       kShapes[static_cast<unsigned>(type.shape)], type.isLayered ? "Array" : "",
                       type.isShadow ? "Shadow" : "");
  }
}

std::uint64_t locationCount(const Type& type) {
  if (type.kind == Kind::Array)
    return type.count * locationCount(*type.element);
  std::uint64_t count = type.kind == Kind::Struct ? 0 : 1;
  for (const Member& member : type.members)
    count += locationCount(*member.type);
  return count;
}

} // namespace cw::frontend::spirv
