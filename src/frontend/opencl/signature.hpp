// The mangled names of OpenCL C's built-in functions. LLVM's types do not say what is signed.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace cw::frontend::opencl {

struct Parameter {
  llvm::StringRef pointer; ///< The mangling of a pointer and its target's qualifiers, or empty.
  llvm::StringRef scalar;  ///< The mangling of the value, or of each component: "f", "j".
  unsigned width = 1;

  [[nodiscard]] bool isSigned() const;
};

struct Signature {
  llvm::StringRef name;
  llvm::SmallVector<Parameter, 4> parameters;

  /// The mangled name of the overload on scalars, of the function called `scalarName`.
  [[nodiscard]] std::string scalarSymbol(llvm::StringRef scalarName) const;
};

/// Reads as much of Itanium's mangling as built-ins use. The result points into `symbol`.
std::optional<Signature> parseSignature(llvm::StringRef symbol);

} // namespace cw::frontend::opencl
