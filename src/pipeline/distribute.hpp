#pragma once

#include "pipeline/expr.hpp"

namespace cw::pipeline {

/// Moves each sum inside its mins and maxes, so that what cancels is not bounded twice:
/// min(w, x + 8) - x becomes min(w - x, 8).
Expr distributed(const Expr& e);

} // namespace cw::pipeline
