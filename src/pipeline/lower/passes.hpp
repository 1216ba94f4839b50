// The passes of lowering. lower.cpp gives their order, and each file opens with its purpose.
#pragma once

#include "pipeline/interval.hpp"
#include "pipeline/lower/graph.hpp"
#include "pipeline/statement.hpp"

namespace cw::pipeline {

/// The factor by which a function's storage is folded in one dimension.
struct Fold {
  std::size_t dimension;
  std::int64_t factor;
};

struct Nest {
  Block body;
  std::size_t regionCount = 0; ///< The statements at its start, which only settle regions.
  std::map<std::string, Fold> folds; ///< By the `stage` of a Realise.
};

void inlineFunctions(Graph& graph);
void settleLevels(Graph& graph);
void clampIndirections(Graph& graph);
Nest buildLoopNest(const Graph& graph);
void boundStorage(const Graph& graph, Nest& nest);
void checkArguments(const Graph& graph, Block& body);
void flattenStorage(const Graph& graph, Nest& nest, bool onGpu);
void simplify(Block& body);
void legaliseLoops(Block& body, bool onGpu);
void unrollLoops(Block& body);
void partitionLoops(Block& body);
void vectoriseLoops(Block& body);
void outlineKernels(Block& body);
void placeBuffers(const Graph& graph, Block& body);

} // namespace cw::pipeline
