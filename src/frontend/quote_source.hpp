#pragma once

#include "frontend/frontend.hpp"

namespace cw::frontend {

/// Adds the line of `source` and a caret, as Clang does, under each of `diagnostics` that begins
/// with a line and a column in it.
std::string quoteSource(std::string_view diagnostics, const Source& source);

} // namespace cw::frontend
