// People use Crosswarp to vet code that is meant for a Mac. This reports what our rules let through
// and Apple's do not.
#include "frontend/metal/hooks.hpp"
#include "frontend/metal/syntax.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace cw::frontend::metal {
using namespace clang;
namespace {

bool isInput(const VarDecl& variable) {
  bool found = false;
#define CW_INPUT(name, width) found |= findAttribute(variable, #name) != nullptr;
#include "frontend/metal/attributes.def"
  return found;
}

class Strictness {
public:
  Strictness(const ASTContext& ast, const Places& threadPointers)
      : ast_(ast), threadPointers_(threadPointers) {}

  void visit(const Decl& declaration) {
    if (declaration.isImplicit() || isOurs(declaration.getLocation()))
      return;
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(&declaration))
      visitTemplate(*pattern);
    else if (const auto* pattern = dyn_cast<ClassTemplateDecl>(&declaration))
      visitTemplate(*pattern);
    else if (const auto* function = dyn_cast<FunctionDecl>(&declaration))
      visitFunction(*function);
    else if (const auto* variable = dyn_cast<VarDecl>(&declaration))
      visitVariable(*variable);
    else if (const auto* field = dyn_cast<FieldDecl>(&declaration))
      checkPointers(*field);
    else if (const auto* scope = dyn_cast<DeclContext>(&declaration))
      for (const Decl* inner : scope->decls())
        visit(*inner);
  }

private:
  [[nodiscard]] bool isOurs(SourceLocation place) const {
    return place.isValid() && ast_.getSourceManager().isInSystemHeader(place);
  }

  /// A template's instances share their places.
  void reject(SourceLocation place, const Twine& problem) {
    if (reported_.insert(place).second)
      reportRejected(ast_.getDiagnostics(), place, problem);
  }

  template <class Template>
  void visitTemplate(const Template& pattern) {
    if (pattern.isCanonicalDecl())
      for (const Decl* instance : pattern.specializations())
        visit(*instance);
  }

  void visitFunction(const FunctionDecl& function) {
    if (function.isDependentContext())
      return;
    const FunctionDecl* outer = std::exchange(function_, &function);
    for (const ParmVarDecl* parameter : function.parameters())
      checkPointers(*parameter);
    if (function.doesThisDeclarationHaveABody())
      visit(function.getBody());
    function_ = outer;
  }

  void visitVariable(const VarDecl& variable) {
    if (variable.isTemplated() || variable.getName() == "__cw_instance")
      return;
    checkPointers(variable);
    const LangAS space = ast_.getBaseElementType(variable.getType()).getAddressSpace();
    if (space == kThreadgroup) {
      if (!function_ || !findAttribute(*function_, "kernel"))
        reject(variable.getLocation(), "only a kernel may declare a threadgroup variable");
    } else if (variable.hasGlobalStorage() && space != kConstant && !isInput(variable)) {
      if (!variable.getType().isConstant(ast_))
        reportError(ast_.getDiagnostics(), variable.getLocation(),
                    "a static or program-scope variable must be in the constant address space");
      else if (libraryClassOf(ast_.getBaseElementType(variable.getType())) != "sampler" &&
               !variable.isStaticLocal())
        reject(variable.getLocation(), "a program-scope variable lacks 'constant'");
    }
    visit(variable.getInit());
  }

  void checkPointers(const DeclaratorDecl& declaration) {
    const TypeSourceInfo* written = declaration.getTypeSourceInfo();
    for (TypeLoc part = written ? written->getTypeLoc() : TypeLoc(); part;
         part = part.getNextTypeLoc()) {
      SourceLocation sign;
      if (const auto pointer = part.getAs<PointerTypeLoc>())
        sign = pointer.getSigilLoc();
      else if (const auto reference = part.getAs<LValueReferenceTypeLoc>())
        sign = reference.getSigilLoc();
      if (sign.isInvalid() || threadPointers_.contains(sign) || isOurs(sign))
        continue;
      const QualType target = part.getType()->getPointeeType();
      if (!ast_.getBaseElementType(target).hasAddressSpace() && !target->isFunctionType() &&
          !ast_.getBaseElementType(target)->isPointerType() && !target->getContainedAutoType() &&
          !target->getAs<SubstTemplateTypeParmType>())
        reject(sign, "a pointer or reference does not say its address space, such as 'thread'");
    }
  }

  void visit(const Stmt* statement) {
    if (!statement)
      return;
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* declaration : declarations->decls())
        visit(*declaration);
      return;
    }
    if (const auto* conversion = dyn_cast<CastExpr>(statement))
      checkConversion(*conversion);
    const bool anySpace = takesAnySpace(*statement);
    for (const Stmt* child : statement->children()) {
      for (const ImplicitCastExpr* implicit = nullptr;
           (implicit = dyn_cast_or_null<ImplicitCastExpr>(child)) && anySpace &&
           implicit->getCastKind() != CK_FloatingCast;)
        child = implicit->getSubExpr();
      visit(child);
    }
  }

  /// Apple's compiler has a form of these for each address space.
  [[nodiscard]] bool takesAnySpace(const Stmt& user) const {
    const Decl* callee = nullptr;
    if (const auto* call = dyn_cast<CallExpr>(&user))
      callee = call->getCalleeDecl();
    else if (const auto* construction = dyn_cast<CXXConstructExpr>(&user))
      callee = construction->getConstructor();
    else if (const auto* member = dyn_cast<MemberExpr>(&user))
      callee = member->getMemberDecl();
    else
      return isa<ConditionalOperator>(user);
    const auto* function = dyn_cast_or_null<FunctionDecl>(callee);
    return !function || function->isDefaulted() || isOurs(function->getLocation());
  }

  void checkConversion(const CastExpr& conversion) {
    QualType from = conversion.getSubExpr()->getType();
    QualType to = conversion.getType();
    if (isOurs(conversion.getExprLoc()))
      return;
    if (conversion.getCastKind() == CK_FloatingCast && to->isBFloat16Type() &&
        isa<ImplicitCastExpr>(conversion) &&
        !cast<ImplicitCastExpr>(conversion).isPartOfExplicitCast() &&
        !conversion.getSubExpr()->isEvaluatable(ast_))
      reject(conversion.getExprLoc(), "a float becomes a bfloat without a cast");
    if (conversion.isPRValue() && from->isPointerType() && to->isPointerType()) {
      from = from->getPointeeType();
      to = to->getPointeeType();
    } else if (conversion.isPRValue()) {
      return;
    }
    if (from.getAddressSpace() != to.getAddressSpace() &&
        !isa<StringLiteral>(conversion.IgnoreParenCasts()))
      reject(conversion.getExprLoc(), Twine("a pointer or reference to ") + nameOf(from) +
                                          " memory is used as one to " + nameOf(to) + " memory");
  }

  static const char* nameOf(QualType type) {
    const LangAS space = type.getAddressSpace();
    return space == kDevice        ? "device"
           : space == kThreadgroup ? "threadgroup"
           : space == kConstant    ? "constant"
                                   : "thread";
  }

  const ASTContext& ast_;
  const Places& threadPointers_;
  const FunctionDecl* function_ = nullptr;
  Places reported_;
};

} // namespace

void checkStrictly(const Decl& declaration, const Places& threadPointers) {
  Strictness(declaration.getASTContext(), threadPointers).visit(declaration);
}

} // namespace cw::frontend::metal
