// What the attributes and the types of declarations mean to the host.
#pragma once

#include "frontend/metal/hooks.hpp"
#include "ir/kernel_info.hpp"

namespace cw::frontend::metal {

clang::DiagnosticsEngine& diagnosticsOf(const clang::Decl& declaration);

std::vector<std::uint32_t> numbersOf(const clang::Decl& declaration, llvm::StringRef name);
std::optional<std::uint32_t> numberOf(const clang::Decl& declaration, llvm::StringRef name);
std::string textOf(const clang::Decl& declaration, llvm::StringRef name);
/// The element and the size of `T[N]` or `array<T, N>`.
std::optional<std::pair<clang::QualType, std::uint64_t>> elementsOf(clang::QualType type,
                                                                    const clang::ASTContext& ast);
std::optional<ir::ArgumentKind> resourceKindOf(clang::QualType type);
/// The library's matrices, atomics and packed vectors are numbers to the host.
ir::DataType describe(clang::QualType type, const clang::ASTContext& ast);
std::string spell(clang::QualType type, const clang::ASTContext& ast);
/// Lists the id and the offset of each member of an argument buffer. Returns the next id.
std::uint64_t listIds(clang::QualType type, std::uint64_t id, std::uint64_t offset,
                      const clang::ASTContext& ast, std::vector<std::uint64_t>& list,
                      bool& isArgumentBuffer);

} // namespace cw::frontend::metal
