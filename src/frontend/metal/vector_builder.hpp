// The expressions that vector_rules.cpp puts in place of Clang's.
#pragma once

#include "frontend/metal/hooks.hpp"

#include <clang/Sema/Sema.h>

namespace cw::frontend::metal {
using clang::ASTContext, clang::BinaryOperatorKind, clang::Expr, clang::ExprResult,
    clang::ExtVectorType, clang::InitListExpr, clang::QualType, clang::Sema, clang::SourceLocation,
    clang::UnaryOperator, clang::UnaryOperatorKind;
using llvm::ArrayRef, llvm::isa, llvm::dyn_cast, llvm::dyn_cast_or_null, llvm::all_of, llvm::any_of;

inline const ExtVectorType* vectorOf(const Expr* value) {
  return value && !value->getType().isNull() ? value->getType()->getAs<ExtVectorType>() : nullptr;
}

inline QualType elementOf(QualType type) {
  const auto* vector = type->getAs<ExtVectorType>();
  return vector ? vector->getElementType() : type;
}

inline bool isSettled(const Expr* value) {
  return value && !value->getType().isNull() && !value->isTypeDependent() &&
         !isa<InitListExpr>(value);
}

/// Builds the expressions of one place. Each gives null after an error, and passes a null on.
class Builder {
public:
  Builder(Sema& sema, SourceLocation place) : sema_(sema), ast_(sema.Context), place_(place) {}

  Expr* number(unsigned value) const {
    return clang::IntegerLiteral::Create(ast_, llvm::APInt(32, value), ast_.IntTy, place_);
  }

  Expr* binary(BinaryOperatorKind kind, Expr* left, Expr* right) const {
    return left ? sema_.CreateBuiltinBinOp(place_, kind, left, right).get() : nullptr;
  }

  Expr* staticCast(Expr* value, QualType type) const {
    if (!value || ast_.hasSameUnqualifiedType(value->getType(), type))
      return value;
    return sema_
        .BuildCXXNamedCast(place_, clang::tok::kw_static_cast, written(type), value, place_, place_)
        .get();
  }

  Expr* convertElements(Expr* vector, QualType element) const {
    vector = vector ? sema_.DefaultLvalueConversion(vector).get() : nullptr;
    if (!vector)
      return nullptr;
    const QualType type = ast_.getExtVectorType(element, vectorOf(vector)->getNumElements());
    return sema_.ConvertVectorExpr(vector, written(type), place_, place_).get();
  }

  /// A scalar or a vector, with elements of another type.
  Expr* convert(Expr* value, QualType element) const {
    const QualType from = elementOf(value->getType());
    if (ast_.hasSameUnqualifiedType(from, element))
      return value;
    if (!vectorOf(value))
      return staticCast(value, element);
    if (element->isChar8Type())
      return binary(clang::BO_NE, value, number(0));
    return convertElements(needsFloat(from, element) ? convertElements(value, ast_.FloatTy) : value,
                           element);
  }

  Expr* unpack(Expr* value) const {
    if (!isSettled(value) || libraryClassOf(value->getType()) != "packed_vec")
      return value;
    const ArrayRef<clang::TemplateArgument> arguments = templateArgumentsOf(value->getType());
    const QualType element = arguments[0].getAsType();
    return staticCast(value,
                      ast_.getExtVectorType(element->isBooleanType() ? ast_.Char8Ty : element,
                                            arguments[1].getAsIntegral().getZExtValue()));
  }

  Expr* construct(QualType type, ArrayRef<Expr*> arguments) const {
    clang::SmallVector<Expr*> parts;
    unsigned count = 0;
    for (Expr* argument : arguments) {
      Expr* part = unpack(argument);
      part = part ? convert(part, elementOf(type)) : nullptr;
      if (!part)
        return nullptr;
      parts.push_back(sema_.DefaultLvalueConversion(part).get());
      count += vectorOf(part) ? vectorOf(part)->getNumElements() : 1;
    }
    if (const unsigned wanted = type->castAs<ExtVectorType>()->getNumElements(); count != wanted) {
      sema_.Diag(place_, clang::diag::err_vector_incorrect_num_elements)
          << (count < wanted) << wanted << count << /*initialisation*/ 0;
      return nullptr;
    }
    auto* list = new (ast_) InitListExpr(ast_, place_, parts, place_);
    list->setType(type);
    return new (ast_)
        clang::CompoundLiteralExpr(place_, written(type), type, clang::VK_PRValue, list, false);
  }

  /// What Clang should initialise `type` from, in place of `value`.
  Expr* adapt(QualType type, Expr* value, bool isExplicit) const {
    const auto* vector = type->getAs<ExtVectorType>();
    if (auto* list = dyn_cast<InitListExpr>(value)) {
      const auto isWide = [](const Expr* part) {
        return vectorOf(part) || libraryClassOf(part->getType()) == "packed_vec";
      };
      return vector && all_of(list->inits(), isSettled) &&
                     (any_of(list->inits(), isWide) ||
                      (elementOf(type)->isChar8Type() &&
                       list->getNumInits() == vector->getNumElements()))
                 ? construct(type, list->inits())
                 : value;
    }
    if (!isSettled(value))
      return value;
    const QualType from = value->getType();
    if (vector && isExplicit && !from->isScalarType()) {
      const bool isPacked =
          libraryClassOf(from) == "packed_vec" &&
          !ast_.hasSameType(templateArgumentsOf(from)[0].getAsType(), elementOf(type));
      Expr* source = isPacked && !elementOf(type)->isChar8Type() ? unpack(value) : value;
      if (!vectorOf(source))
        return source;
      return vectorOf(source)->getNumElements() == vector->getNumElements()
                 ? convert(source, elementOf(type))
                 : construct(type, source);
    }
    if (!from->isArithmeticType() || from->isChar8Type())
      return value;
    // Clang would fill a vector with -1 for true.
    if (vector && (isExplicit || from->isBooleanType() || elementOf(type)->isChar8Type()))
      return staticCast(value, elementOf(type));
    if (type->isChar8Type())
      return staticCast(value, ast_.BoolTy);
    return isExplicit && needsFloat(from, type) ? staticCast(value, ast_.FloatTy) : value;
  }

  template <class Build>
  ExprResult binaryRules(bool assigns, Expr* left, Expr* right, const Build& build) const {
    if (!isMetal() || !isSettled(left) || !right)
      return build(right);
    if (assigns)
      right = adapt(left->getType().getUnqualifiedType(), right, /*isExplicit=*/false);
    const ExprResult result = right ? build(right) : clang::ExprError();
    auto* operation = dyn_cast_or_null<clang::BinaryOperator>(result.get());
    if (!vectorOf(operation) || !(operation->isComparisonOp() || operation->isLogicalOp()))
      return result;
    return checked(binary(clang::BO_And, convertElements(operation, ast_.Char8Ty), number(1)));
  }

  /// Nothing if Clang's rule holds.
  std::optional<ExprResult> unaryRules(UnaryOperatorKind kind, Expr* operand) const {
    if (!isMetal() || !vectorOf(operand))
      return std::nullopt;
    if (kind == clang::UO_LNot ||
        (kind == clang::UO_Not && elementOf(operand->getType())->isChar8Type()))
      return checked(binary(clang::BO_EQ, operand, number(0)));
    if (!UnaryOperator::isIncrementDecrementOp(kind))
      return std::nullopt;
    const bool adds = UnaryOperator::isIncrementOp(kind);
    Expr* changed = binary(adds ? clang::BO_AddAssign : clang::BO_SubAssign, operand, number(1));
    if (!UnaryOperator::isPostfix(kind))
      return checked(changed);
    return checked(binary(adds ? clang::BO_Sub : clang::BO_Add, changed, number(1)));
  }

  static ExprResult checked(Expr* value) { return value ? ExprResult(value) : clang::ExprError(); }

private:
  /// Clang has no conversion between half and bfloat.
  static bool needsFloat(QualType from, QualType to) {
    return (from->isFloat16Type() && to->isBFloat16Type()) ||
           (from->isBFloat16Type() && to->isFloat16Type());
  }

  [[nodiscard]] clang::TypeSourceInfo* written(QualType type) const {
    return ast_.getTrivialTypeSourceInfo(type, place_);
  }

  Sema& sema_;
  ASTContext& ast_;
  SourceLocation place_;
};

} // namespace cw::frontend::metal
