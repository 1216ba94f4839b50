// What an ahead-of-time pipeline has beyond its entry.
#pragma once

#include "pipeline/codegen/compile.hpp"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cw::pipeline {

/// Hides `entry` behind the three functions that the header declares.
void exportPipeline(llvm::Function& entry, const Request& request, const AheadOfTime& options);

/// Adds devlib/pipeline/runtime.cpp, whose symbols are weak.
void linkRuntime(llvm::Module& module);

} // namespace cw::pipeline
