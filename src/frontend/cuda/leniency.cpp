// What nvcc accepts and Clang has no option to. The linker puts each of these functions in place of
// one of Clang's checks, which it calls in every other case. CMakeLists.txt lists them.
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/CharInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaCUDA.h>

using namespace clang;

#define CW_WRAP(symbol, Result, name, ...)                                                         \
  Result name(__VA_ARGS__) __asm__("__real_" symbol);                                              \
  Result name##Leniently(__VA_ARGS__) __asm__("__wrap_" symbol);                                   \
  Result name##Leniently(__VA_ARGS__)

namespace {

template <class Space>
void addSpace(FunctionDecl& function) {
  if (!function.hasAttr<Space>())
    function.addAttr(Space::CreateImplicit(function.getASTContext()));
}

} // namespace

/// A __shared__ object may have a constructor. Neither compiler runs it.
CW_WRAP("_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE", void, checkInitialiser,
        SemaCUDA* sema, VarDecl* variable) {
  if (!variable->hasAttr<CUDASharedAttr>() ||
      !isa_and_nonnull<CXXConstructExpr>(variable->getInit()))
    checkInitialiser(sema, variable);
}

/// Declarations that differ only in __host__ and __device__ are of one function, which has both.
CW_WRAP("_ZN5clang4Sema13CheckOverloadEPNS_5ScopeEPNS_12FunctionDeclERKNS_12LookupResultERPNS_"
        "9NamedDeclEb",
        OverloadKind, checkOverload, Sema* sema, Scope* scope, FunctionDecl* later,
        const LookupResult& found, NamedDecl*& match, bool usingRules) {
  const auto isUsers = [&](const FunctionDecl* function) {
    return function && !function->hasAttr<CUDAGlobalAttr>() && !function->isImplicit() &&
           !sema->getSourceManager().isInSystemHeader(function->getLocation());
  };
  if (sema->getLangOpts().CUDA && isUsers(later))
    for (NamedDecl* each : found) {
      FunctionDecl* earlier = isa<UsingShadowDecl>(each) ? nullptr : each->getAsFunction();
      if (!isUsers(earlier) || earlier->isDefined() ||
          sema->IsOverload(later, earlier, usingRules, /*ConsiderCudaAttrs=*/false))
        continue;
      const bool onDevice = earlier->hasAttr<CUDADeviceAttr>() || later->hasAttr<CUDADeviceAttr>();
      const bool onHost = earlier->hasAttr<CUDAHostAttr>() || later->hasAttr<CUDAHostAttr>() ||
                          !earlier->hasAttr<CUDADeviceAttr>();
      for (FunctionDecl* function : {earlier, later}) {
        if (onDevice)
          addSpace<CUDADeviceAttr>(*function);
        if (onDevice && onHost)
          addSpace<CUDAHostAttr>(*function);
      }
    }
  return checkOverload(sema, scope, later, found, match, usingRules);
}

/// A __host__ __device__ function may call the host's, as long as no kernel reaches it. Clang
/// allows that only if it is inline. If a kernel does reach it, the call is an undefined reference.
CW_WRAP("_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE", bool, checkCall,
        SemaCUDA* sema, SourceLocation place, FunctionDecl* callee) {
  const FunctionDecl* caller = sema->SemaRef.getCurFunctionDecl(/*AllowLambda=*/true);
  return (sema->getLangOpts().CUDAIsDevice && caller && !caller->isInlined() &&
          !caller->isTemplateInstantiation() &&
          sema->IdentifyTarget(caller) == CUDAFunctionTarget::HostDevice) ||
         checkCall(sema, place, callee);
}

/// In inline PTX, `%laneid` needs no second percent sign.
CW_WRAP("_ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_14IdentifierInfoEN4"
        "llvm15MutableArrayRefIPNS_4ExprEEES9_S8_S9_jS1_",
        StmtResult, checkAssembly, Sema* sema, SourceLocation place, bool isSimple, bool isVolatile,
        unsigned outputs, unsigned inputs, IdentifierInfo** names, MultiExprArg constraints,
        MultiExprArg operands, Expr* text, MultiExprArg clobbers, unsigned labels,
        SourceLocation end) {
  const FunctionDecl* function = sema->getCurFunctionDecl(/*AllowLambda=*/true);
  const auto* literal = dyn_cast<clang::StringLiteral>(text);
  if (literal && !isSimple && function && sema->getLangOpts().CUDA &&
      (function->hasAttr<CUDAGlobalAttr>() || function->hasAttr<CUDADeviceAttr>()) &&
      (sema->getLangOpts().CUDAIsDevice || !function->hasAttr<CUDAHostAttr>())) {
    std::string escaped;
    bool isPending = false;
    for (const char character : literal->getBytes()) {
      if (isPending && (isLetter(character) || character == '_'))
        escaped += '%';
      isPending = character == '%' && !isPending;
      escaped += character;
    }
    ASTContext& ast = sema->getASTContext();
    text = clang::StringLiteral::Create(ast, escaped, StringLiteralKind::Ordinary, false,
                                        ast.getStringLiteralArrayType(ast.CharTy, escaped.size()),
                                        literal->getBeginLoc());
  }
  return checkAssembly(sema, place, isSimple, isVolatile, outputs, inputs, names, constraints,
                       operands, text, clobbers, labels, end);
}
