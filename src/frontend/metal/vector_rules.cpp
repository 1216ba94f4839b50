// Metal's vectors are Clang's, with these differences.
//
//   float4(int4), static_cast<half2>(v)   convert each element, where Clang would keep the bits
//   float4(v.xy, 0, 1)                    is a constructor
//   a < b, !a                             give a vector of bool, with 1 for true
//   ++a, packed.zyx                       exist
//
// Clang packs a vector of bool into bits, so its elements are char8_t here. What is built in a
// template is analysed again in each instance, so every rule must leave its own result as it is.
#include "frontend/metal/vector_builder.hpp"

#include <clang/Sema/Initialization.h>

namespace cw::frontend::metal {
using namespace clang;
namespace {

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
