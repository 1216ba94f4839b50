#pragma once

#include "ir/kernel_info.hpp"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cw::frontend {

/// What the declaration of a kernel says of it. ir::analyseKernel adds what its code does.
ir::KernelInfo describeKernel(const clang::FunctionDecl& kernel);

} // namespace cw::frontend
