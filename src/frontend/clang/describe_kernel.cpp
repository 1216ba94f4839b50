#include "frontend/clang/describe_kernel.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cw::frontend {
using namespace clang;
using ir::DataType;
using ir::ScalarKind;
namespace {

std::optional<ScalarKind> scalarKindOf(QualType type, const ASTContext& ast) {
  using enum ScalarKind;
  if (type->isBooleanType())
    return Bool;
  const std::uint64_t bits = ast.getTypeSize(type);
  if (type->isIntegralOrEnumerationType() && bits <= 64) {
    constexpr std::array kIntegers{I8, U8, I16, U16, I32, U32, I64, U64};
    return kIntegers[2 * llvm::Log2_64(bits / 8) + type->isUnsignedIntegerOrEnumerationType()];
  }
  if (!type->isRealFloatingType() || bits > 64)
    return std::nullopt;
  if (bits == 16)
    return type->isBFloat16Type() ? BF16 : F16;
  return bits == 32 ? F32 : F64;
}

/// `count` elements are Numbers only if no padding parts them.
void describeElements(DataType& described, const DataType& element, std::uint64_t count,
                      const ASTContext& ast, QualType elementType) {
  const auto* vector = elementType->getAs<VectorType>();
  if (element.kind != DataType::Kind::Numbers || (vector && vector->getNumElements() == 3) ||
      ast.getTypeSize(elementType) == 0 || count * element.count > UINT32_MAX)
    return;
  described.kind = DataType::Kind::Numbers;
  described.scalar = element.scalar;
  described.count = count * element.count;
}

/// As OpenCL reports it: no qualifiers, and `uint` for `unsigned int`.
std::string nameOf(QualType type, const ASTContext& ast) {
  if (type->isPointerType())
    return nameOf(type->getPointeeType(), ast) + '*';
  std::string name = type.getUnqualifiedType().getAsString(ast.getPrintingPolicy());
  StringRef rest = name;
  if (!ast.getLangOpts().OpenCL)
    return name;
  if (rest.consume_front("unsigned "))
    return 'u' + rest.str();
  rest.consume_front("signed ");
  return rest.str();
}

ir::ArgumentInfo describeArgument(const ParmVarDecl& parameter, const ASTContext& ast) {
  const QualType type = parameter.getType();
  ir::ArgumentInfo info{.name = parameter.getNameAsString(), .typeName = nameOf(type, ast)};
  if (type->isImageType() || type->isSamplerT()) {
    info.kind = type->isImageType() ? ir::ArgumentKind::Image : ir::ArgumentKind::Sampler;
    if (type->isImageType()) // "__read_only image2d_t", whatever the source calls it.
      info.typeName = nameOf(type.getCanonicalType(), ast).substr(2);
    return info;
  }
  if (!type->isPointerType()) {
    info.type = describeType(type, ast);
    return info;
  }
  const QualType pointee = type->getPointeeType();
  info.space = static_cast<ir::AddressSpace>(ast.getTargetAddressSpace(pointee.getAddressSpace()));
  info.kind =
      info.space == ir::AddressSpace::Local ? ir::ArgumentKind::Local : ir::ArgumentKind::Buffer;
  info.type = describeType(pointee, ast);
  info.isConst = pointee.isConstQualified() || info.space == ir::AddressSpace::Constant;
  info.isVolatile = pointee.isVolatileQualified();
  info.isRestrict = type.isRestrictQualified();
  return info;
}

std::string declarationOf(const ir::ArgumentInfo& argument) {
  using enum ir::AddressSpace;
  const char* space = argument.space == Global     ? "global "
                      : argument.space == Local    ? "local "
                      : argument.space == Constant ? "constant "
                                                   : "";
  const bool showsConst = argument.isConst && argument.space != Constant;
  return fmt::format("{}{}{} {}", space, showsConst ? "const " : "", argument.typeName,
                     argument.name);
}

template <class Attribute>
ir::GroupSize sizeIn(const Attribute& attribute, const ASTContext& ast) {
  const auto valueOf = [&](const Expr* expression) {
    return static_cast<std::uint32_t>(expression->EvaluateKnownConstInt(ast).getZExtValue());
  };
  return {valueOf(attribute.getXDim()), valueOf(attribute.getYDim()), valueOf(attribute.getZDim())};
}

void describeAttributes(const FunctionDecl& kernel, ir::KernelInfo& info) {
  const ASTContext& ast = kernel.getASTContext();
  std::vector<std::string> spelt;
  for (const Attr* attribute : kernel.attrs()) {
    if (const auto* required = dyn_cast<ReqdWorkGroupSizeAttr>(attribute)) {
      info.requiredGroupSize = sizeIn(*required, ast);
      spelt.push_back(
          fmt::format("reqd_work_group_size({})", fmt::join(*info.requiredGroupSize, ",")));
    } else if (const auto* hint = dyn_cast<WorkGroupSizeHintAttr>(attribute)) {
      spelt.push_back(fmt::format("work_group_size_hint({})", fmt::join(sizeIn(*hint, ast), ",")));
    } else if (const auto* type = dyn_cast<VecTypeHintAttr>(attribute)) {
      spelt.push_back(fmt::format("vec_type_hint({})", nameOf(type->getTypeHint(), ast)));
    }
  }
  info.attributes = fmt::format("{}", fmt::join(spelt, " "));
}

} // namespace

DataType describeType(QualType qualified, const ASTContext& ast) {
  const QualType type = qualified.getCanonicalType().getAtomicUnqualifiedType();
  if (type->isIncompleteType() || type->isFunctionType())
    return {};
  DataType described{
      .size = static_cast<std::uint64_t>(ast.getTypeSizeInChars(qualified).getQuantity()),
      .alignment = static_cast<std::uint32_t>(ast.getTypeAlignInChars(qualified).getQuantity())};
  const auto describeMany = [&](QualType element, std::uint64_t count) {
    describeElements(described, describeType(element, ast), count, ast, element);
  };

  if (const auto* vector = type->getAs<VectorType>()) {
    describeMany(vector->getElementType(), vector->getNumElements());
  } else if (const ConstantArrayType* array = ast.getAsConstantArrayType(type)) {
    describeMany(array->getElementType(), array->getZExtSize());
  } else if (type->isPointerType()) {
    described.kind = DataType::Kind::Pointer;
  } else if (type->isStructureOrClassType()) {
    described.kind = DataType::Kind::Struct;
    for (const FieldDecl* field : type->getAsRecordDecl()->fields())
      if (!field->isBitField())
        described.fields.push_back({field->getNameAsString(), ast.getFieldOffset(field) / 8,
                                    describeType(field->getType(), ast)});
    // CUDA's small floats hold their bits in an integer.
    const StringRef name = type->getAsRecordDecl()->getName();
    if ((name == "__half" || name == "__nv_bfloat16") && described.fields.size() == 1)
      described.fields[0].type.scalar = name == "__half" ? ScalarKind::F16 : ScalarKind::BF16;
  } else if (const std::optional<ScalarKind> scalar = scalarKindOf(type, ast)) {
    described.kind = DataType::Kind::Numbers;
    described.scalar = *scalar;
  }
  return described;
}

ir::KernelInfo describeKernel(const FunctionDecl& kernel) {
  ir::KernelInfo info{.name = kernel.getNameAsString()};
  std::vector<std::string> declarations;
  for (const ParmVarDecl* parameter : kernel.parameters()) {
    info.arguments.push_back(describeArgument(*parameter, kernel.getASTContext()));
    declarations.push_back(declarationOf(info.arguments.back()));
  }
  info.signature = fmt::format("{}({})", info.name, fmt::join(declarations, ", "));
  describeAttributes(kernel, info);
  return info;
}

} // namespace cw::frontend
