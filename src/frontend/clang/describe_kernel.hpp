#pragma once

#include "ir/kernel_info.hpp"

namespace clang {
class ASTContext;
class FunctionDecl;
class QualType;
} // namespace clang

namespace cw::frontend {

ir::DataType describeType(clang::QualType qualified, const clang::ASTContext& ast);

/// What the declaration of a kernel says of it. ir::analyseKernel adds what its code does.
ir::KernelInfo describeKernel(const clang::FunctionDecl& kernel);

} // namespace cw::frontend
