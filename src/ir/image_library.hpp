#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace cw::ir {

/// Gives each cw.image operation that `module` declares an internal body from devlib/image.
void linkImages(llvm::Module& module);

} // namespace cw::ir
