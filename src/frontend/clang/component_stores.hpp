#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace cw::frontend {

/// Makes an assignment to some components of a vector in memory write only those.
void narrowComponentStores(llvm::Module& module);

} // namespace cw::frontend
