#pragma once

#include "ir/program.hpp"

#include <memory>
#include <span>

namespace cw::tools {

/// An executable of one kernel of a Metal library. `constants` and `arguments` are NAME=VALUE. An
/// argument in constant memory is passed by value unless it is given as an array.
std::shared_ptr<const ir::Program> specialiseMetal(const ir::Program& library,
                                                   const ir::KernelInfo& kernel,
                                                   std::span<const std::string> constants,
                                                   std::span<const std::string> arguments = {});

} // namespace cw::tools
