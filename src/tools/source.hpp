// The step that `run` and `compile` share.
#pragma once

#include "ir/program.hpp"
#include "tools/commands.hpp"

#include <memory>
#include <span>

namespace cw::tools {

/// Compiles the file to kernel IR. Warnings go to standard error. Metal gives a Library.
std::shared_ptr<const ir::Program> compileSource(const SourceOptions& options);

/// The kernel that --kernel names, or else all of them.
std::span<const ir::KernelInfo> chosenKernels(const ir::Program& program,
                                              const SourceOptions& options);

/// The same, where there must be exactly one.
const ir::KernelInfo& chosenKernel(const ir::Program& program, const SourceOptions& options);

/// An executable of the chosen kernel of a Metal library. `arguments` are NAME=VALUE. One in
/// constant memory is passed by value unless it is given as an array.
std::shared_ptr<const ir::Program> specialiseMetal(const ir::Program& library,
                                                   const SourceOptions& options,
                                                   std::span<const std::string> arguments = {});

} // namespace cw::tools
