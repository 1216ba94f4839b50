// For nvptx64, Clang 22 takes anything declared `kernel` for a function, and crashes on a slip such
// as `kernel void f {}`. It has no hook there, so the linker sends it through this check.
#include <clang/Sema/DeclSpec.h>
#include <clang/Sema/Sema.h>

namespace cw::frontend {
using namespace clang;

#define PROCESS_ATTRIBUTES                                                                         \
  "_ZN5clang4Sema21ProcessDeclAttributesEPNS_5ScopeEPNS_4DeclERKNS_10DeclaratorE"

void processAttributes(Sema&, Scope*, Decl*, const Declarator&) asm("__real_" PROCESS_ATTRIBUTES);
void checkAttributes(Sema&, Scope*, Decl*, const Declarator&) asm("__wrap_" PROCESS_ATTRIBUTES);

namespace {

void refuseKernel(Sema& sema, const ParsedAttributesView& attributes) {
  for (const ParsedAttr& attribute : attributes) {
    if (attribute.getKind() != ParsedAttr::AT_DeviceKernel || attribute.isInvalid())
      continue;
    DiagnosticsEngine& diagnostics = sema.getDiagnostics();
    diagnostics.Report(
        attribute.getLoc(),
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "only a function can be a kernel"));
    attribute.setInvalid();
  }
}

} // namespace

void checkAttributes(Sema& sema, Scope* scope, Decl* declaration, const Declarator& declarator) {
  if (!isa<FunctionDecl>(declaration)) {
    refuseKernel(sema, declarator.getDeclSpec().getAttributes());
    refuseKernel(sema, declarator.getAttributes());
    for (const DeclaratorChunk& chunk : declarator.type_objects())
      refuseKernel(sema, chunk.getAttrs());
  }
  processAttributes(sema, scope, declaration, declarator);
}

} // namespace cw::frontend
