// Where Metal's rules differ from those of C++, the linker puts a function of ours in place of one
// of Clang's. That reaches only the calls between Clang's object files, so one rule may need a hook
// for the parser and another for templates. tests/metal/kernels/language.metal needs every one.
#pragma once

#include "frontend/metal/hooked.def"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

/// Declares Clang's own function as `name`, and begins the definition of the one that replaces it.
#define CW_HOOK(Result, name, ...)                                                                 \
  Result name(__VA_ARGS__) __asm__("__real_" CW_SYMBOL_##name);                                    \
  Result name##ForMetal(__VA_ARGS__) __asm__("__wrap_" CW_SYMBOL_##name);                          \
  Result name##ForMetal(__VA_ARGS__)

namespace cw::frontend::metal {

/// Whether this thread is parsing Metal. Every dialect goes through the hooks.
inline bool& isMetal() {
  thread_local bool is = false;
  return is;
}

inline constexpr clang::LangAS kThread = clang::LangAS::Default;
inline constexpr clang::LangAS kDevice = clang::LangAS::opencl_global;
inline constexpr clang::LangAS kThreadgroup = clang::LangAS::opencl_local;
inline constexpr clang::LangAS kConstant = clang::LangAS::opencl_constant;

/// Metal's `[[name]]`, which tokens.cpp made an annotation. The last one counts.
inline const clang::AnnotateAttr* findAttribute(const clang::Decl& declaration,
                                                llvm::StringRef name) {
  const clang::AnnotateAttr* found = nullptr;
  for (const auto* attribute : declaration.specific_attrs<clang::AnnotateAttr>())
    if (attribute->getAnnotation() == name)
      found = attribute;
  return found;
}

/// The name of a class of <metal_stdlib>, or nothing for any other type.
inline llvm::StringRef libraryClassOf(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  const auto* scope = record ? dyn_cast<clang::NamespaceDecl>(record->getDeclContext()) : nullptr;
  return scope && scope->getName() == "metal" ? record->getName() : "";
}

inline llvm::ArrayRef<clang::TemplateArgument> templateArgumentsOf(clang::QualType type) {
  return cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
      ->getTemplateArgs()
      .asArray();
}

} // namespace cw::frontend::metal
