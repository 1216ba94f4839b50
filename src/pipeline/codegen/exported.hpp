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

/// The name under which one of AheadOfTime::preferred is exported, before it is linked in and
/// hidden.
std::string variantName(const AheadOfTime& options, std::size_t index);
void linkVariant(llvm::Module& module, const std::string& bitcode, const std::string& name);

} // namespace cw::pipeline
