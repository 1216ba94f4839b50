// OpenCL C to kernel IR. Both steps run on the compile thread.
#pragma once

#include "frontend/clang/driver.hpp"
#include "frontend/frontend.hpp"

namespace cw::frontend::opencl {

Parsed parse(const Source& source, llvm::LLVMContext& context);

/// Turns Clang's module into kernel IR. Throws ErrorKind::InvalidSource for what is not supported.
void lower(Parsed& parsed, ir::ProgramKind kind);

} // namespace cw::frontend::opencl
