// Metal's vectors are Clang's, with these differences.
//
//   float4(int4), static_cast<half2>(v)   convert each element, where Clang would keep the bits
//   float4(v.xy, 0, 1)                    is a constructor
//   a < b, !a                             give a vector of bool, with 1 for true
//   ++a, packed.zyx                       exist
//
// Clang packs a vector of bool into bits, so its elements are char8_t here. What is built in a
// template is analysed again in each instance, so every rule must leave its own result as it is.
#include "frontend/metal/hooks.hpp"

#include <clang/Sema/Initialization.h>
#include <clang/Sema/Sema.h>

namespace cw::frontend::metal {
using namespace clang;
namespace {

const ExtVectorType* vectorOf(const Expr* value) {
  return value && !value->getType().isNull() ? value->getType()->getAs<ExtVectorType>() : nullptr;
}

QualType elementOf(QualType type) {
  const auto* vector = type->getAs<ExtVectorType>();
  return vector ? vector->getElementType() : type;
}

bool isSettled(const Expr* value) {
  return value && !value->getType().isNull() && !value->isTypeDependent() &&
         !isa<InitListExpr>(value);
}

/// Builds the expressions of one place. Each gives null after an error, and passes a null on.
class Builder {
public:
  Builder(Sema& sema, SourceLocation place) : sema_(sema), ast_(sema.Context), place_(place) {}

  Expr* number(unsigned value) const {
    return IntegerLiteral::Create(ast_, llvm::APInt(32, value), ast_.IntTy, place_);
  }

  Expr* binary(BinaryOperatorKind kind, Expr* left, Expr* right) const {
    return left ? sema_.CreateBuiltinBinOp(place_, kind, left, right).get() : nullptr;
  }

  Expr* staticCast(Expr* value, QualType type) const {
    if (!value || ast_.hasSameUnqualifiedType(value->getType(), type))
      return value;
    return sema_
        .BuildCXXNamedCast(place_, tok::kw_static_cast, written(type), value, place_, place_)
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
      return binary(BO_NE, value, number(0));
    return convertElements(needsFloat(from, element) ? convertElements(value, ast_.FloatTy) : value,
                           element);
  }

  Expr* unpack(Expr* value) const {
    if (!isSettled(value) || libraryClassOf(value->getType()) != "packed_vec")
      return value;
    const ArrayRef<TemplateArgument> arguments = templateArgumentsOf(value->getType());
    const QualType element = arguments[0].getAsType();
    return staticCast(value,
                      ast_.getExtVectorType(element->isBooleanType() ? ast_.Char8Ty : element,
                                            arguments[1].getAsIntegral().getZExtValue()));
  }

  Expr* construct(QualType type, ArrayRef<Expr*> arguments) const {
    SmallVector<Expr*> parts;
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
      sema_.Diag(place_, diag::err_vector_incorrect_num_elements)
          << (count < wanted) << wanted << count << /*initialisation*/ 0;
      return nullptr;
    }
    auto* list = new (ast_) InitListExpr(ast_, place_, parts, place_);
    list->setType(type);
    return new (ast_) CompoundLiteralExpr(place_, written(type), type, VK_PRValue, list, false);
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
    const ExprResult result = right ? build(right) : ExprError();
    auto* operation = dyn_cast_or_null<BinaryOperator>(result.get());
    if (!vectorOf(operation) || !(operation->isComparisonOp() || operation->isLogicalOp()))
      return result;
    return checked(binary(BO_And, convertElements(operation, ast_.Char8Ty), number(1)));
  }

  /// Nothing if Clang's rule holds.
  std::optional<ExprResult> unaryRules(UnaryOperatorKind kind, Expr* operand) const {
    if (!isMetal() || !vectorOf(operand))
      return std::nullopt;
    if (kind == UO_LNot || (kind == UO_Not && elementOf(operand->getType())->isChar8Type()))
      return checked(binary(BO_EQ, operand, number(0)));
    if (!UnaryOperator::isIncrementDecrementOp(kind))
      return std::nullopt;
    const bool adds = UnaryOperator::isIncrementOp(kind);
    Expr* changed = binary(adds ? BO_AddAssign : BO_SubAssign, operand, number(1));
    if (!UnaryOperator::isPostfix(kind))
      return checked(changed);
    return checked(binary(adds ? BO_Sub : BO_Add, changed, number(1)));
  }

  static ExprResult checked(Expr* value) { return value ? ExprResult(value) : ExprError(); }

private:
  /// Clang has no conversion between half and bfloat.
  static bool needsFloat(QualType from, QualType to) {
    return (from->isFloat16Type() && to->isBFloat16Type()) ||
           (from->isBFloat16Type() && to->isFloat16Type());
  }

  [[nodiscard]] TypeSourceInfo* written(QualType type) const {
    return ast_.getTrivialTypeSourceInfo(type, place_);
  }

  Sema& sema_;
  ASTContext& ast_;
  SourceLocation place_;
};

bool hasRules(QualType type) {
  return isMetal() && !type.isNull() && !type->isDependentType() &&
         (type->isExtVectorType() || type->isArithmeticType());
}

bool isConstruction(QualType type, MultiExprArg arguments) {
  return arguments.size() > 1 && hasRules(type) && type->isExtVectorType() &&
         all_of(arguments, isSettled);
}

bool isSwizzle(const IdentifierInfo* name) {
  return isMetal() && name && name->getLength() > 1 &&
         name->getName().find_first_not_of("xyzwrgba") == StringRef::npos;
}

} // namespace

CW_HOOK(QualType, buildVectorType, Sema* sema, QualType element, Expr* size, SourceLocation place) {
  if (isMetal())
    element = element->isBooleanType() ? sema->Context.Char8Ty : element.getUnqualifiedType();
  return buildVectorType(sema, element, size, place);
}

/// So that `{1, 2, 3}` can be an argument.
CW_HOOK(bool, isAggregate, const Type* type) {
  return (type->isExtVectorType() && isMetal()) || isAggregate(type);
}

/// Changes the caller's first argument, which it then passes to performInitialisation.
CW_HOOK(void, planInitialisation, InitializationSequence* sequence, Sema& sema,
        const InitializedEntity& entity, const InitializationKind& kind, MultiExprArg arguments,
        bool isTopLevel, bool unavailableIsInvalid) {
  const bool constructs = isConstruction(entity.getType(), arguments);
  if (constructs || (arguments.size() == 1 && hasRules(entity.getType()))) {
    const QualType type = entity.getType().getUnqualifiedType();
    const Builder builder(sema, arguments[0]->getExprLoc());
    Expr* value = constructs ? builder.construct(type, arguments)
                             : builder.adapt(type, arguments[0], !kind.isCopyInit());
    arguments[0] = value ? value : new (sema.Context) ImplicitValueInitExpr(type);
    arguments = arguments.take_front();
  }
  planInitialisation(sequence, sema, entity, kind, arguments, isTopLevel, unavailableIsInvalid);
}

CW_HOOK(ExprResult, performInitialisation, InitializationSequence* sequence, Sema& sema,
        const InitializedEntity& entity, const InitializationKind& kind, MultiExprArg arguments,
        QualType* type) {
  if (isConstruction(entity.getType(), arguments))
    arguments = arguments.take_front();
  return performInitialisation(sequence, sema, entity, kind, arguments, type);
}

CW_HOOK(ExprResult, copyInitialise, Sema* sema, const InitializedEntity& entity,
        SourceLocation place, ExprResult value, bool isTopLevel, bool allowsExplicit) {
  if (value.isUsable() && hasRules(entity.getType()))
    value = Builder::checked(Builder(*sema, value.get()->getExprLoc())
                                 .adapt(entity.getType().getUnqualifiedType(), value.get(), false));
  return copyInitialise(sema, entity, place, value, isTopLevel, allowsExplicit);
}

CW_HOOK(ExprResult, actOnBinary, Sema* sema, Scope* scope, SourceLocation place,
        tok::TokenKind kind, Expr* left, Expr* right) {
  return Builder(*sema, place).binaryRules(kind == tok::equal, left, right, [&](Expr* adapted) {
    return actOnBinary(sema, scope, place, kind, left, adapted);
  });
}

CW_HOOK(ExprResult, buildBinary, Sema* sema, Scope* scope, SourceLocation place,
        BinaryOperatorKind kind, Expr* left, Expr* right, bool isFold) {
  return Builder(*sema, place).binaryRules(kind == BO_Assign, left, right, [&](Expr* adapted) {
    return buildBinary(sema, scope, place, kind, left, adapted, isFold);
  });
}

CW_HOOK(ExprResult, createBinary, Sema* sema, SourceLocation place, BinaryOperatorKind kind,
        Expr* left, Expr* right, bool isFold) {
  return Builder(*sema, place).binaryRules(kind == BO_Assign, left, right, [&](Expr* adapted) {
    return createBinary(sema, place, kind, left, adapted, isFold);
  });
}

CW_HOOK(ExprResult, actOnUnary, Sema* sema, Scope* scope, SourceLocation place,
        tok::TokenKind token, Expr* operand, bool isAfterAmpersand) {
  const UnaryOperatorKind kind = token == tok::exclaim      ? UO_LNot
                                 : token == tok::tilde      ? UO_Not
                                 : token == tok::plusplus   ? UO_PreInc
                                 : token == tok::minusminus ? UO_PreDec
                                                            : UO_Plus;
  const auto result = Builder(*sema, place).unaryRules(kind, operand);
  return result ? *result : actOnUnary(sema, scope, place, token, operand, isAfterAmpersand);
}

CW_HOOK(ExprResult, actOnPostfix, Sema* sema, Scope* scope, SourceLocation place,
        tok::TokenKind token, Expr* operand) {
  const auto result =
      Builder(*sema, place).unaryRules(token == tok::plusplus ? UO_PostInc : UO_PostDec, operand);
  return result ? *result : actOnPostfix(sema, scope, place, token, operand);
}

CW_HOOK(ExprResult, buildUnary, Sema* sema, Scope* scope, SourceLocation place,
        UnaryOperatorKind kind, Expr* operand, bool isAfterAmpersand) {
  const auto result = Builder(*sema, place).unaryRules(kind, operand);
  return result ? *result : buildUnary(sema, scope, place, kind, operand, isAfterAmpersand);
}

CW_HOOK(ExprResult, createUnary, Sema* sema, SourceLocation place, UnaryOperatorKind kind,
        Expr* operand, bool isAfterAmpersand) {
  const auto result = Builder(*sema, place).unaryRules(kind, operand);
  return result ? *result : createUnary(sema, place, kind, operand, isAfterAmpersand);
}

CW_HOOK(ExprResult, actOnMember, Sema* sema, Scope* scope, Expr* base, SourceLocation place,
        tok::TokenKind kind, CXXScopeSpec& qualifier, SourceLocation keyword, UnqualifiedId& member,
        Decl* objectiveC) {
  if (member.getKind() == UnqualifiedIdKind::IK_Identifier && isSwizzle(member.Identifier))
    base = Builder(*sema, place).unpack(base);
  return base ? actOnMember(sema, scope, base, place, kind, qualifier, keyword, member, objectiveC)
              : ExprError();
}

CW_HOOK(ExprResult, buildMember, Sema* sema, Expr* base, QualType type, SourceLocation place,
        bool isArrow, CXXScopeSpec& qualifier, SourceLocation keyword, NamedDecl* first,
        const DeclarationNameInfo& name, const TemplateArgumentListInfo* arguments,
        const Scope* scope, Sema::ActOnMemberAccessExtraArgs* extra) {
  if (base && isSwizzle(name.getName().getAsIdentifierInfo()))
    if (Expr* vector = Builder(*sema, place).unpack(base); vectorOf(vector)) {
      base = vector;
      type = vector->getType();
    }
  return buildMember(sema, base, type, place, isArrow, qualifier, keyword, first, name, arguments,
                     scope, extra);
}

} // namespace cw::frontend::metal
