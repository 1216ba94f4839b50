#pragma once

namespace clang {
class Preprocessor;
} // namespace clang

namespace cw::frontend {

/// Abandons the compilation if its macros expand without measure.
void limitMacros(clang::Preprocessor& preprocessor);

} // namespace cw::frontend
