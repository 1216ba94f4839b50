#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace cw::ir {

/// Takes away the front end's calling conventions and target attributes, and what would let the
/// optimiser give the variants of a kernel different results or punish a slip in the source.
///
///   %z = fadd fast float %x, %y      →      %z = fadd nnan float %x, %y
void dropAssumptions(llvm::Module& module);

} // namespace cw::ir
