#pragma once

#include "pipeline/lower/graph.hpp"
#include "pipeline/statement.hpp"

namespace cw::pipeline {

/// From a graph of functions to one host function, with its kernels nested in it. Throws
/// Halide::CompileError.
Block lower(Graph graph, bool onGpu);

/// The first part of that: the loops, as the schedule gives them.
Block lowerToLoops(Graph graph);

} // namespace cw::pipeline
