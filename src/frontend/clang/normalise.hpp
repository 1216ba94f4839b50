#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace cw::frontend {

/// Removes from Clang's output what is particular to NVPTX or to C, and would mislead a back end.
void normaliseClangOutput(llvm::Module& module);

/// Makes conversions from floating point to integer give some value, not poison, out of range.
void freezeConversions(llvm::Module& module);

void inferAddressSpaces(llvm::Function& function);

} // namespace cw::frontend
