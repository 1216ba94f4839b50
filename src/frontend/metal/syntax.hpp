// The steps of parsing that need Clang's own types.
#pragma once

#include "frontend/metal/translate.hpp"

#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseSet.h>

namespace clang {
class CodeGenerator;
class Decl;
class DiagnosticsEngine;
class Preprocessor;
} // namespace clang

namespace cw::frontend::metal {

using Places = llvm::DenseSet<clang::SourceLocation>;

/// Drops the parts of the library that nothing names.
void pruneLibrary(std::vector<clang::Token>& tokens);

/// Makes preprocessed Metal into C++. `threadPointers` gets the place of each `*` and `&` that an
/// erased `thread` stood before.
std::vector<clang::Token> rewriteTokens(llvm::ArrayRef<clang::Token> tokens,
                                        clang::Preprocessor& preprocessor, Places& threadPointers);

/// Reports what C++ allows in a declaration and Metal does not.
void checkStrictly(const clang::Decl& declaration, const Places& threadPointers);

/// Finds the kernels and function constants of the generator's module, or reports their faults.
void describeLibrary(clang::CodeGenerator& generator, Library& library);

/// Replaces Clang's names for types and address spaces.
std::string inMetalsWords(std::string text);

void reportError(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation place,
                 const llvm::Twine& problem);
/// A warning that Apple's compiler would give an error.
void reportRejected(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation place,
                    const llvm::Twine& problem);

} // namespace cw::frontend::metal
