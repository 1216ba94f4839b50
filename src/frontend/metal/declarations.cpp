#include "frontend/metal/declarations.hpp"

#include "frontend/clang/describe_kernel.hpp"
#include "frontend/metal/syntax.hpp"

#include <clang/AST/Expr.h>

namespace cw::frontend::metal {
using namespace clang;
using ir::ArgumentKind;
using ir::DataType;

DiagnosticsEngine& diagnosticsOf(const Decl& declaration) {
  return declaration.getASTContext().getDiagnostics();
}

std::vector<std::uint32_t> numbersOf(const Decl& declaration, StringRef name) {
  std::vector<std::uint32_t> numbers;
  if (const AnnotateAttr* attribute = findAttribute(declaration, name))
    for (const Expr* argument : attribute->args()) {
      const auto value = argument->getIntegerConstantExpr(declaration.getASTContext());
      if (!value || value->isNegative() || *value > INT32_MAX)
        reportError(diagnosticsOf(declaration), attribute->getLocation(),
                    "'" + name + "' needs a whole number that is not negative");
      else
        numbers.push_back(value->getZExtValue());
    }
  return numbers;
}

std::optional<std::uint32_t> numberOf(const Decl& declaration, StringRef name) {
  const std::vector<std::uint32_t> numbers = numbersOf(declaration, name);
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

std::string textOf(const Decl& declaration, StringRef name) {
  const AnnotateAttr* attribute = findAttribute(declaration, name);
  if (!attribute)
    return {};
  std::optional<std::string> text;
  if (attribute->args_size() == 1)
    text = (*attribute->args_begin())->tryEvaluateString(declaration.getASTContext());
  if (!text || text->empty())
    reportError(diagnosticsOf(declaration), attribute->getLocation(),
                "'" + name + "' needs a string");
  return text.value_or("");
}

std::optional<std::pair<QualType, std::uint64_t>> elementsOf(QualType type, const ASTContext& ast) {
  if (const ConstantArrayType* array = ast.getAsConstantArrayType(type))
    return std::pair(array->getElementType(), array->getZExtSize());
  if (libraryClassOf(type) != "array")
    return std::nullopt;
  const ArrayRef<TemplateArgument> arguments = templateArgumentsOf(type);
  return std::pair(arguments[0].getAsType(), arguments[1].getAsIntegral().getZExtValue());
}

std::optional<ArgumentKind> resourceKindOf(QualType type) {
  if (type->isPointerType() || type->isReferenceType())
    return type->getPointeeType().getAddressSpace() == kThreadgroup ? ArgumentKind::Local
                                                                    : ArgumentKind::Buffer;
  const StringRef name = libraryClassOf(type);
  if (name.starts_with("texture") || name.starts_with("depth"))
    return ArgumentKind::Image;
  return name == "sampler" ? std::optional(ArgumentKind::Sampler) : std::nullopt;
}

DataType describe(QualType type, const ASTContext& ast) {
  DataType described = describeType(type, ast);
  if (described.kind != DataType::Kind::Struct) {
    if (const auto* vector = type->getAs<VectorType>();
        vector && vector->getElementType()->isChar8Type())
      described.scalar = ir::ScalarKind::Bool;
  } else if (is_contained({"atomic", "packed_vec", "matrix"}, libraryClassOf(type))) {
    const DataType element = describeType(templateArgumentsOf(type)[0].getAsType(), ast);
    described = {DataType::Kind::Numbers, element.scalar,
                 static_cast<std::uint32_t>(described.size / element.size), described.size,
                 described.alignment};
  } else {
    auto next = described.fields.begin();
    for (const FieldDecl* field : type->getAsRecordDecl()->fields())
      if (!field->isBitField())
        next++->type = describe(field->getType(), ast);
  }
  return described;
}

std::string spell(QualType type, const ASTContext& ast) {
  PrintingPolicy policy = ast.getPrintingPolicy();
  policy.SuppressScope = true;
  return inMetalsWords(type.getAsString(policy));
}

std::uint64_t listIds(QualType type, std::uint64_t id, std::uint64_t offset, const ASTContext& ast,
                      std::vector<std::uint64_t>& list, bool& isArgumentBuffer) {
  constexpr std::uint64_t kMostIds = 1 << 20;
  if (const auto elements = elementsOf(type, ast)) {
    const std::uint64_t stride = ast.getTypeSize(elements->first) / 8;
    if (!isArgumentBuffer && !resourceKindOf(ast.getBaseElementType(elements->first)))
      return listIds(elements->first, id, offset, ast, list, isArgumentBuffer) + elements->second -
             1;
    for (std::uint64_t index = 0; index < elements->second && id < kMostIds; ++index)
      id = listIds(elements->first, id, offset + index * stride, ast, list, isArgumentBuffer);
    return id;
  }
  if (!type->isStructureOrClassType() || type->isIncompleteType() ||
      !libraryClassOf(type).empty()) {
    isArgumentBuffer |= resourceKindOf(type).has_value();
    list.insert(list.end(), {id, offset});
    return id + 1;
  }
  const std::uint64_t first = id;
  for (const FieldDecl* field : type->getAsRecordDecl()->fields()) {
    if (const auto own = numberOf(*field, "id")) {
      isArgumentBuffer = true;
      id = first + *own;
    }
    id = listIds(field->getType(), id, offset + ast.getFieldOffset(field) / 8, ast, list,
                 isArgumentBuffer);
  }
  return id;
}

} // namespace cw::frontend::metal
