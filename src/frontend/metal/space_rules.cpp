// Metal's address spaces. tokens.cpp gives Clang OpenCL's qualifiers for three of them, and erases
// `thread`. That default space contains the others, so that implicit members work in all of them.
// strictness.cpp warns where a program relies on it.
#include "frontend/metal/hooks.hpp"

#include <clang/Sema/DeclSpec.h>
#include <clang/Sema/Sema.h>

namespace cw::frontend::metal {
using namespace clang;
namespace {

void setQualifiers(TypeSourceInfo& written, Qualifiers qualifiers, const ASTContext& ast) {
  const auto* type = written.getType()->castAs<FunctionProtoType>();
  FunctionProtoType::ExtProtoInfo details = type->getExtProtoInfo();
  details.TypeQuals = qualifiers;
  written.overrideType(ast.getFunctionType(type->getReturnType(), type->getParamTypes(), details));
}

/// Gives `restrict` to the earlier overloads of a method, if `force`. Returns whether they have it.
bool restrictOverloads(Sema& sema, Declarator& declarator, bool force) {
  const CXXScopeSpec& scope = declarator.getCXXScopeSpec();
  const DeclContext* owner = scope.isSet() ? sema.computeDeclContext(scope, true) : sema.CurContext;
  if (!isa_and_nonnull<CXXRecordDecl>(owner))
    return false;
  for (NamedDecl* found : owner->lookup(sema.GetNameForDeclarator(declarator).getName())) {
    auto* method = dyn_cast_or_null<CXXMethodDecl>(found->getAsFunction());
    if (!method || method->isStatic() || method->isImplicit())
      continue;
    Qualifiers qualifiers = method->getMethodQualifiers();
    if (qualifiers.hasRestrict())
      return true;
    if (force && isa<FunctionProtoType>(method->getTypeSourceInfo()->getType())) {
      qualifiers.addRestrict();
      setQualifiers(*method->getTypeSourceInfo(), qualifiers, sema.Context);
      method->setType(method->getTypeSourceInfo()->getType());
    }
  }
  return force;
}

/// `T& get() device`. Clang compares an object's space with a method's only if their other
/// qualifiers differ, so all the overloads of such a method are also `restrict`.
void qualifyMethod(Sema& sema, Declarator& declarator, TypeSourceInfo& written) {
  const auto* type = dyn_cast<FunctionProtoType>(written.getType());
  const DeclSpec& specifiers = declarator.getDeclSpec();
  if (!type || specifiers.isFriendSpecified() || !declarator.hasName() ||
      specifiers.getStorageClassSpec() != DeclSpec::SCS_unspecified)
    return;
  Qualifiers qualifiers = type->getMethodQuals();
  if (const DeclSpec* trailing = declarator.getFunctionTypeInfo().MethodQualifiers)
    for (const ParsedAttr& attribute : trailing->getAttributes())
      if (attribute.asOpenCLLangAS() != kThread)
        qualifiers.setAddressSpace(attribute.asOpenCLLangAS());
  if (!declarator.isCtorOrDtor()) {
    if (qualifiers.getAddressSpace() == kConstant)
      qualifiers.addConst();
    if (restrictOverloads(sema, declarator, qualifiers.hasAddressSpace()))
      qualifiers.addRestrict();
  }
  if (qualifiers != type->getMethodQuals())
    setQualifiers(written, qualifiers, sema.Context);
}

/// `threadgroup float tile[64], *row;` shares its specifiers. The `static` that only the first
/// needs is told from a written one by its place, which is that of the type.
void makeStatic(Sema& sema, Declarator& declarator, bool isStatic) {
  DeclSpec& specifiers = declarator.getMutableDeclSpec();
  const SourceLocation mark = specifiers.getTypeSpecTypeLoc();
  if (specifiers.getStorageClassSpecLoc() == mark)
    specifiers.ClearStorageClassSpecs();
  if (!isStatic || specifiers.getStorageClassSpec() != DeclSpec::SCS_unspecified)
    return;
  const char* previous = nullptr;
  unsigned problem = 0;
  specifiers.SetStorageClassSpec(sema, DeclSpec::SCS_static, mark, previous, problem,
                                 sema.getPrintingPolicy());
}

LangAS spaceOf(const VarDecl& variable) {
  return variable.getASTContext().getBaseElementType(variable.getType()).getAddressSpace();
}

/// Leaves its address space behind.
Expr* valueOf(Sema& sema, Expr* place) {
  const QualType type = place->getType().getUnqualifiedType();
  if (!type->isRecordType())
    return sema.DefaultFunctionArrayLvalueConversion(place).get();
  return sema
      .ImpCastExprToType(place, type.withConst(), CK_AddressSpaceConversion, place->getValueKind())
      .get();
}

} // namespace

CW_HOOK(bool, isSuperset, LangAS outer, LangAS inner, const ASTContext& ast) {
  return isMetal() ? outer == kThread : isSuperset(outer, inner, ast);
}

CW_HOOK(TypeSourceInfo*, typeForDeclarator, Sema* sema, Declarator& declarator) {
  TypeSourceInfo* written = typeForDeclarator(sema, declarator);
  ASTContext& ast = sema->Context;
  if (!isMetal() || declarator.isInvalidType())
    return written;
  const QualType type = written->getType();
  const LangAS space = ast.getBaseElementType(type).getAddressSpace();
  if (declarator.isPrototypeContext() && type->isArrayType() && space != kThread)
    return ast.getTrivialTypeSourceInfo(ast.getArrayDecayedType(type), declarator.getBeginLoc());
  if (declarator.getContext() == DeclaratorContext::Block)
    makeStatic(*sema, declarator, space == kThreadgroup || space == kConstant);
  else if (declarator.isFunctionDeclarator())
    qualifyMethod(*sema, declarator, *written);
  return written;
}

/// The host defines a function constant, and nothing constructs a threadgroup variable.
CW_HOOK(void, actOnUninitialised, Sema* sema, Decl* declaration) {
  auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  if (!variable || !isMetal() || variable->getType()->isUndeducedType()) {
    actOnUninitialised(sema, declaration);
  } else if (findAttribute(*variable, "function_constant")) {
    variable->setConstexpr(false);
    variable->setStorageClass(SC_Extern);
  } else if ((spaceOf(*variable) != kThreadgroup || variable->getType()->isIncompleteType()) &&
             !variable->getAnyInitializer()) {
    actOnUninitialised(sema, declaration);
  }
}

/// OpenCL allows a threadgroup variable no initialiser, so it leaves that space for a moment.
CW_HOOK(void, addInitialiser, Sema* sema, Decl* declaration, Expr* value, bool isDirect) {
  auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  const bool leaves = isMetal() && variable && spaceOf(*variable) == kThreadgroup &&
                      !variable->getType()->isDependentType();
  if (leaves)
    variable->setType(sema->Context.removeAddrSpaceQualType(variable->getType()));
  addInitialiser(sema, declaration, value, isDirect);
  if (leaves)
    variable->setType(sema->Context.getAddrSpaceQualType(variable->getType(), kThreadgroup));
}

CW_HOOK(ExprResult, actOnConditional, Sema* sema, SourceLocation question, SourceLocation colon,
        Expr* condition, Expr* left, Expr* right) {
  if (isMetal() && left && right && !left->isTypeDependent() && !right->isTypeDependent() &&
      left->getType().getAddressSpace() != right->getType().getAddressSpace())
    for (Expr** side : {&left, &right})
      if ((*side)->getType().hasAddressSpace())
        *side = valueOf(*sema, *side);
  // A packed vector converts both to and from its plain twin.
  if (isMetal() && left && right && !left->isTypeDependent() && !right->isTypeDependent())
    for (const auto [side, other] : {std::pair(&left, right), std::pair(&right, left)})
      if (libraryClassOf((*side)->getType()) == "packed_vec" && other->getType()->isExtVectorType())
        if (Expr* plain =
                sema->PerformImplicitConversion(*side, other->getType().getUnqualifiedType(),
                                                AssignmentAction::Converting)
                    .get())
          *side = plain;
  return actOnConditional(sema, question, colon, condition, left, right);
}

} // namespace cw::frontend::metal
